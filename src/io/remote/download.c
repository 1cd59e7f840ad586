/* A remote file as a stream. libcurl's bytes go straight to the reader's buffer, and only a surplus waits
 * here.
 *
 * After a broken transfer the file is fetched again from its start, and what the reader has had already is
 * hashed and dropped. If the hashes agree, the reader gets exactly the file as the last attempt saw it; if
 * not, the file has changed and the read fails. Resuming at an offset would save traffic, but it trusts a
 * size and a time to the second, and does not work in ASCII mode or on every server. */
#include "base/memory.h"
#include "io/remote/connection.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    ByteSource source;
    Connection *connection; /* NULL once the transfer is over */
    bool is_ascii;

    char *into; /* the room left in the reader's buffer */
    size_t room_bytes;
    bool has_news;
    Buffer surplus;
    size_t surplus_given_bytes;

    XXH3_state_t *hash;     /* of this attempt's bytes */
    uint64_t attempt_bytes; /* received in this attempt */
    uint64_t kept_bytes;    /* the most received in any attempt */
    uint64_t kept_hash;     /* of those, as of the last failure */
    int64_t stated_size;    /* by the server, or -1 */
    bool has_changed;
} Download;

static void count(Download *download, Str bytes) {
    XXH3_64bits_update(download->hash, bytes.ptr, bytes.len);
    download->attempt_bytes += bytes.len;
}

/* Returns what follows the bytes that an earlier attempt gave. */
static Str pass_over_repeat(Download *download, Str bytes) {
    size_t len = MIN(bytes.len, download->kept_bytes - download->attempt_bytes);
    count(download, (Str){bytes.ptr, len});
    download->has_changed = connection_stated_size(download->connection) != download->stated_size ||
                            (download->attempt_bytes == download->kept_bytes &&
                             XXH3_64bits_digest(download->hash) != download->kept_hash);
    return str_skip(bytes, len);
}

static Str give(Download *download, Str bytes) {
    size_t len = MIN(bytes.len, download->room_bytes);
    if (len) download->into = mempcpy(download->into, bytes.ptr, len);
    download->room_bytes -= len;
    return str_skip(bytes, len);
}

static bool take(void *context, Str bytes) {
    Download *download = context;
    if (!download->kept_bytes) download->stated_size = connection_stated_size(download->connection);
    if (download->attempt_bytes < download->kept_bytes) bytes = pass_over_repeat(download, bytes);
    if (download->has_changed || !bytes.len) return !download->has_changed;
    count(download, bytes);
    download->kept_bytes += bytes.len;
    download->has_news = true;
    buffer_add(&download->surplus, give(download, bytes));
    return true;
}

static void prepare(Connection *connection, void *context) {
    Download *download = context;
    if (download->attempt_bytes == download->kept_bytes)
        download->kept_hash = XXH3_64bits_digest(download->hash);
    download->attempt_bytes = 0;
    XXH3_64bits_reset(download->hash);
    CONNECTION_SET(connection, CURLOPT_TRANSFERTEXT, (long)download->is_ascii);
}

/* Waits for new bytes, or for the end. */
static Status receive(Download *download, Error *err) {
    download->has_news = false;
    while (download->connection && !download->has_news) {
        Connection *connection = download->connection;
        Status status = connection_wait(connection, &download->has_news, err);
        if (download->has_changed || (status == OK && download->attempt_bytes < download->kept_bytes))
            return fail(err, "%s changed on %s while it was being read", download->source.name,
                        connection->client->server.host);
        if (status != OK) {
            if (!connection_should_retry(connection, err)) return FAILED;
            connection_start(connection);
        } else if (!connection->is_running) {
            connection_give_back(connection);
            download->connection = NULL;
        }
    }
    return OK;
}

static Status read_some(ByteSource *self, char *into, size_t capacity, size_t *got, Error *err) {
    Download *download = (Download *)self;
    download->into = into;
    download->room_bytes = capacity;
    Str left = give(download, str_skip(buffer_text(&download->surplus), download->surplus_given_bytes));
    if (!left.len) download->surplus.len = 0;
    download->surplus_given_bytes = download->surplus.len - left.len;
    if (download->room_bytes == capacity) TRY(receive(download, err));
    *got = capacity - download->room_bytes;
    return OK;
}

static void close_download(ByteSource *self) {
    Download *download = (Download *)self;
    download->room_bytes = 0;
    connection_give_back(download->connection);
    XXH3_freeState(download->hash);
    buffer_free(&download->surplus);
    memory_free(download, sizeof *download);
}

/* Even after a failure, the download must be closed. */
static Status begin(RemoteClient *client, const char *path, const char *name, bool is_ascii, Download **begun,
                    Error *err) {
    Download *download = *begun = memory_alloc(sizeof *download);
    *download = (Download){.source = {.read_some = read_some, .close = close_download, .name = name},
                           .is_ascii = is_ascii,
                           .hash = XXH3_createState()};
    if (!download->hash) memory_exhausted(sizeof *download->hash);
    XXH3_64bits_reset(download->hash);
    /* libcurl would answer with a listing. */
    if (client->server.protocol != PROTOCOL_HTTPS && (!path[0] || str_ends_with(str_of(path), STR("/"))))
        return fail(err, "\"%s\" names a directory, not a file", name);
    TRY(connection_take(client, (Request){"read", name, path, prepare, take, download}, &download->connection,
                        err));
    connection_start(download->connection);
    return receive(download, err);
}

Status remote_open(RemoteClient *client, const char *path, const char *name, bool is_ascii,
                   ByteSource **source, Error *err) {
    Download *download;
    Status status = begin(client, path, name, is_ascii, &download, err);
    if (status == OK)
        *source = &download->source;
    else
        source_close(&download->source);
    return status;
}

Status remote_web_has(RemoteClient *client, const char *path, const char *name, bool *is_there, Error *err) {
    Download *download;
    *is_there = begin(client, path, name, false, &download, err) == OK;
    bool is_absent =
        !*is_there && download->connection && strncmp(download->connection->refusal, "404", 3) == 0;
    source_close(&download->source);
    return *is_there || is_absent ? OK : FAILED;
}
