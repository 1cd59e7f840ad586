#include "base/log.h"
#include "base/machine.h"
#include "io/remote/connection.h"

#include <inttypes.h>
#include <sys/random.h>
#include <sys/stat.h>

static Status keep(ByteSink *self, Str bytes, Error *err) {
    SpillExtent extent;
    return spill_file_write(&((Upload *)self)->bytes, bytes, &extent, err);
}

void upload_init(Upload *upload, RemoteClient *client, RemoteUrl target, const char *name,
                 bool creates_directory) {
    *upload = (Upload){.sink = {.write = keep, .name = name},
                       .client = client,
                       .target = target,
                       .creates_directory = creates_directory};
    spill_file_init(&upload->bytes, NULL);
}

static const char *path_of(Upload *upload, const char *name) {
    return arena_printf(&upload->arena, "%s%s", upload->target.directory, name);
}

typedef struct {
    Upload *upload;
    Connection *connection;
    uint64_t sent_bytes;
    bool has_begun;  /* so the server has created the file */
    bool has_failed; /* to read the local file */
    Error failure;
} Sending;

static size_t on_room(char *into, size_t one, size_t capacity, void *context) {
    Sending *sending = context;
    SpillFile *bytes = &sending->upload->bytes;
    SpillExtent piece = {sending->sent_bytes, MIN(one * capacity, bytes->size_bytes - sending->sent_bytes)};
    sending->connection->heard_ns = machine_nanoseconds();
    sending->has_begun = true;
    sending->sent_bytes += piece.len;
    sending->connection->data.is_all_sent = sending->sent_bytes == bytes->size_bytes;
    sending->has_failed = spill_file_read(bytes, piece, into, &sending->failure) != OK;
    return sending->has_failed ? CURL_READFUNC_ABORT : piece.len;
}

static void prepare_sending(Connection *connection, void *context) {
    Sending *sending = context;
    sending->sent_bytes = 0;
    connection->data.is_all_sent = !sending->upload->bytes.size_bytes;
    CONNECTION_SET(connection, CURLOPT_UPLOAD, 1L);
    CONNECTION_SET(connection, CURLOPT_READFUNCTION, on_room);
    CONNECTION_SET(connection, CURLOPT_READDATA, sending);
    CONNECTION_SET(connection, CURLOPT_INFILESIZE_LARGE, (curl_off_t)sending->upload->bytes.size_bytes);
    if (sending->upload->permissions >= 0)
        CONNECTION_SET(connection, CURLOPT_NEW_FILE_PERMS, (long)sending->upload->permissions | S_IWUSR);
    if (!sending->upload->creates_directory) return;
    CONNECTION_SET(connection, CURLOPT_FTP_CREATE_MISSING_DIRS, (long)CURLFTP_CREATE_DIR_RETRY);
    CONNECTION_SET(connection, CURLOPT_FTP_FILEMETHOD, (long)CURLFTPMETHOD_MULTICWD);
}

static Status send_temporary(Upload *upload, Error *err) {
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) != sizeof unique)
        return fail_errno(err, "cannot name a temporary file");
    /* Nothing of the real name is in it, so that no pattern which waits for the file takes this one. */
    upload->temporary = arena_printf(&upload->arena, ".penstock-%016" PRIx64 ".part", unique);
    Sending sending = {.upload = upload};
    Request request = {"write", upload->sink.name, path_of(upload, upload->temporary), prepare_sending,
                       NULL,    &sending};
    TRY(connection_take(upload->client, request, &sending.connection, err));
    Status status = connection_run(sending.connection, err);
    CURLcode result = sending.connection->result;
    connection_give_back(sending.connection);
    if (sending.has_failed) *err = sending.failure;
    if (status != OK && !sending.has_begun) upload->temporary = NULL;
    if (!upload->creates_directory &&
        (result == CURLE_REMOTE_ACCESS_DENIED || result == CURLE_REMOTE_FILE_NOT_FOUND))
        error_append(err, "; if the directory is missing, create_directory = \"true\" makes it");
    return status;
}

static void prepare_asking_size(Connection *connection, void *context) {
    (void)context;
    CONNECTION_SET(connection, CURLOPT_NOBODY, 1L);
}

/* In FTP an upload ends when its connection does, so the server cannot tell a cut from the end. */
static Status confirm_size(Upload *upload, Error *err) {
    Connection *connection;
    Request request = {"confirm the size of", upload->sink.name, path_of(upload, upload->temporary),
                       prepare_asking_size};
    TRY(connection_take(upload->client, request, &connection, err));
    Status status = connection_run(connection, err);
    int64_t size = connection_stated_size(connection);
    bool will_not_say = connection->refusal[0] == '5';
    connection_give_back(connection);
    if (status != OK) return will_not_say ? OK : FAILED;
    if (size < 0 || (uint64_t)size == upload->bytes.size_bytes) return OK;
    return fail(err, "cannot write %s: %" PRIu64 " bytes were sent, but the server has %" PRId64,
                upload->sink.name, upload->bytes.size_bytes, size);
}

static void prepare_commands(Connection *connection, void *commands) {
    CONNECTION_SET(connection, CURLOPT_NOBODY, 1L);
    /* FTP's go after the change of directory. */
    CONNECTION_SET(connection,
                   protocol_is_ftp(connection->client->server.protocol) ? CURLOPT_POSTQUOTE : CURLOPT_QUOTE,
                   commands);
}

/* Makes one attempt only: if a reply is lost, nobody knows whether the command was carried out. */
static Status command(Upload *upload, const char *verb, const char *first, const char *second,
                      bool *was_refused, Error *err) {
    struct curl_slist next = {(char *)second, NULL}, commands = {(char *)first, second ? &next : NULL};
    Request request = {verb, upload->sink.name, upload->target.directory, prepare_commands, NULL, &commands};
    Connection *connection;
    *was_refused = false;
    TRY(connection_take(upload->client, request, &connection, err));
    connection_start(connection);
    Status status = connection_wait(connection, NULL, err);
    *was_refused = connection->result == CURLE_QUOTE_ERROR;
    connection_give_back(connection);
    return status;
}

/* As an argument of one of libcurl's SFTP commands. */
static const char *quoted_path(Upload *upload, const char *name) {
    const char *path = path_of(upload, name);
    char *quoted = arena_zeroed(&upload->arena, 2 * strlen(path) + 3), *to = quoted;
    for (*to++ = '"'; *path; *to++ = *path++)
        if (is_one_of(*path, "\"\\")) *to++ = '\\';
    *to = '"';
    return quoted;
}

/* A server may refuse this; its own rule for new files then holds. */
static Status keep_permissions(Upload *upload, Error *err) {
    const char *line =
        protocol_is_ftp(upload->client->server.protocol)
            ? arena_printf(&upload->arena, "SITE CHMOD %03o %s", upload->permissions, upload->temporary)
            : arena_printf(&upload->arena, "chmod %03o %s", upload->permissions,
                           quoted_path(upload, upload->temporary));
    bool was_refused;
    return command(upload, "keep the permissions of", line, NULL, &was_refused, err) == OK || was_refused
               ? OK
               : FAILED;
}

Status upload_send(Upload *upload, Error *err) {
    RemoteEntry old = {upload->target.name};
    TRY(remote_settle_kind(upload->client, upload->target.directory, &old, err));
    if (old.kind == ENTRY_DIRECTORY)
        return fail(err, "cannot write %s: it is a directory", upload->sink.name);
    upload->permissions = remote_permissions(upload->client, upload->target.directory, upload->target.name);
    TRY(send_temporary(upload, err));
    if (protocol_is_ftp(upload->client->server.protocol)) TRY(confirm_size(upload, err));
    return upload->permissions < 0 ? OK : keep_permissions(upload, err);
}

static Status move(Upload *upload, const char *from, const char *to, bool *was_refused, Error *err) {
    Arena *arena = &upload->arena;
    if (protocol_is_ftp(upload->client->server.protocol))
        return command(upload, "put in place", arena_printf(arena, "RNFR %s", from),
                       arena_printf(arena, "RNTO %s", to), was_refused, err);
    return command(upload, "put in place",
                   arena_printf(arena, "rename %s %s", quoted_path(upload, from), quoted_path(upload, to)),
                   NULL, was_refused, err);
}

static void discard(Upload *upload, const char *name) {
    const char *line = protocol_is_ftp(upload->client->server.protocol)
                           ? arena_printf(&upload->arena, "DELE %s", name)
                           : arena_printf(&upload->arena, "rm %s", quoted_path(upload, name));
    Error failure;
    bool was_refused;
    if (command(upload, "tidy up after", line, NULL, &was_refused, &failure) != OK)
        log_line(LOG_REPORT, "  %s; %s may be left there", failure.message, name);
}

/* For servers that will not rename over a file: SFTP ones, and FTP on Windows. The old file is set aside and
 * not deleted, so that it can be put back. `err` holds the refusal, which stands if there is no old file to
 * move. */
static Status replace_in_two_steps(Upload *upload, Error *err) {
    const char *name = upload->target.name,
               *aside = arena_printf(&upload->arena, "%s.old", upload->temporary);
    Error secondary;
    bool was_refused;
    if (move(upload, name, aside, &was_refused, &secondary) != OK) {
        if (!was_refused) error_append(err, "; the old file may now be %s", aside);
        return FAILED;
    }
    if (move(upload, upload->temporary, name, &was_refused, err) == OK) {
        discard(upload, aside);
        return OK;
    }
    if (move(upload, aside, name, &was_refused, &secondary) != OK)
        error_append(err, "; the old file is now %s", aside);
    return FAILED;
}

Status upload_commit(Upload *upload, Error *err) {
    bool was_refused;
    if (move(upload, upload->temporary, upload->target.name, &was_refused, err) != OK)
        TRY(was_refused ? replace_in_two_steps(upload, err) : FAILED);
    upload->temporary = NULL;
    return OK;
}

void upload_close(Upload *upload) {
    if (upload->temporary) discard(upload, upload->temporary);
    spill_file_close(&upload->bytes);
    arena_free(&upload->arena);
}
