/* Remote directories. MLSD tells files from directories. NLST, which is all that some FTP servers have, and
 * SFTP give only names, so an entry's kind is found by trying to enter it. The long listing has no set form,
 * so only permissions are taken from it. */
#include "io/remote/connection.h"

#include <stdlib.h>

#define LONGEST_LISTING_BYTES (256 * MIB)

typedef enum { NAMES_ONLY, WITH_FACTS, LONG_FORM } ListingForm;

typedef struct {
    ListingForm form;
    Buffer text;
} Listing;

static void prepare_listing(Connection *connection, void *context) {
    Listing *listing = context;
    listing->text.len = 0;
    CONNECTION_SET(connection, CURLOPT_DIRLISTONLY, (long)(listing->form != LONG_FORM));
    if (listing->form == WITH_FACTS) CONNECTION_SET(connection, CURLOPT_CUSTOMREQUEST, "MLSD");
}

static bool take_listing(void *context, Str bytes) {
    Listing *listing = context;
    buffer_add(&listing->text, bytes);
    return listing->text.len <= LONGEST_LISTING_BYTES;
}

static bool was_command_refused(const Connection *connection) {
    return connection->refusal[0] &&
           (connection->result == CURLE_OK || connection->result == CURLE_FTP_COULDNT_RETR_FILE);
}

static Status run_listing(Connection *connection, Listing *listing, Error *err) {
    Status status = connection_run(connection, err);
    if (listing->text.len > LONGEST_LISTING_BYTES)
        return fail(err, "the listing of %s is longer than the limit of 256 MiB", connection->request.name);
    if (!was_command_refused(connection)) return status;
    if (listing->form == WITH_FACTS) {
        connection->client->lacks_mlsd = true;
        listing->form = NAMES_ONLY;
        return run_listing(connection, listing, err);
    }
    /* Several servers refuse to list an empty directory, with "No files found" or the like. libcurl takes
     * every 450 for that, even a busy server's. */
    return strcasestr(connection->refusal, "found") ? OK : connection_explain(connection, err);
}

static Status fetch(RemoteClient *client, const char *directory, const char *name, Listing *listing,
                    Error *err) {
    Connection *connection;
    TRY(connection_take(client, (Request){"list", name, directory, prepare_listing, take_listing, listing},
                        &connection, err));
    Status status = run_listing(connection, listing, err);
    connection_give_back(connection);
    return status;
}

/* Reads "type=file;size=12;". Returns false for the directory itself and its parent. */
static bool read_facts(Str facts, RemoteEntry *entry) {
    while (facts.len) {
        Str value = str_take_until(&facts, ';'), fact = str_take_until(&value, '=');
        if (str_is_keyword(fact, "size")) entry->size_bytes = strtoull(value.ptr, NULL, 10);
        if (!str_is_keyword(fact, "type")) continue;
        if (str_in_keywords(value, "cdir|pdir")) return false;
        if (str_is_keyword(value, "file")) entry->kind = ENTRY_FILE;
        if (str_is_keyword(value, "dir")) entry->kind = ENTRY_DIRECTORY;
    }
    return true;
}

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const RemoteEntry *)a)->name, ((const RemoteEntry *)b)->name);
}

static void read_entries(const Listing *listing, Arena *arena, RemoteEntries *entries) {
    for (Str rest = arena_copy(arena, buffer_text(&listing->text)); rest.len;) {
        Str name = str_take_line(&rest);
        RemoteEntry entry = {0};
        if (listing->form == WITH_FACTS && !read_facts(str_take_until(&name, ' '), &entry)) continue;
        /* Some servers put the directory before each name, and some mark a directory with a slash
         * after it. */
        if (str_ends_with(name, STR("/"))) name.len--;
        const char *slash = memrchr(name.ptr, '/', name.len);
        if (slash) name = str_between(slash + 1, str_end(name));
        if (!name.len || str_in_keywords(name, ".|..")) continue;
        entry.name = arena_copy(arena, name).ptr;
        LIST_PUSH(arena, *entries, entry);
    }
    if (entries->count) qsort(entries->items, entries->count, sizeof *entries->items, compare_entries);
}

Status remote_list(RemoteClient *client, const char *directory, const char *name, Arena *arena,
                   RemoteEntries *entries, Error *err) {
    *entries = (RemoteEntries){0};
    if (client->server.protocol == PROTOCOL_HTTPS) return fail(err, "an https server cannot list its files");
    Listing listing = {protocol_is_ftp(client->server.protocol) && !client->lacks_mlsd ? WITH_FACTS
                                                                                       : NAMES_ONLY};
    Status status = fetch(client, directory, name[0] ? name : "the login directory", &listing, err);
    if (status == OK) read_entries(&listing, arena, entries);
    buffer_free(&listing.text);
    return status;
}

/* From a line such as "-rw-r----- 1 ann staff 12 May  1 09:30 NAME". */
static int permissions_in(Str line, Str name) {
    const size_t mode_bytes = 10;
    if (line.len < mode_bytes + 2 + name.len || line.ptr[0] != '-' || !str_ends_with(line, name)) return -1;
    const char *before_name = str_end(line) - name.len - 2;
    if (!is_digit(before_name[0]) || before_name[1] != ' ') return -1;
    int permissions = 0;
    for (size_t i = 1; i < mode_bytes; i++) permissions = 2 * permissions + is_one_of(line.ptr[i], "rwxst");
    return permissions;
}

int remote_permissions(RemoteClient *client, const char *directory, const char *name) {
    Listing listing = {LONG_FORM};
    Error unlisted;
    int permissions = -1;
    if (fetch(client, directory, directory, &listing, &unlisted) == OK)
        for (Str rest = buffer_text(&listing.text); rest.len;)
            permissions &= permissions_in(str_take_line(&rest), str_of(name));
    buffer_free(&listing.text);
    return permissions;
}

/* In SFTP, libcurl opens a directory only to list it. */
static void prepare_entering(Connection *connection, void *context) {
    (void)context;
    CONNECTION_SET(connection, CURLOPT_DIRLISTONLY, 1L);
    CONNECTION_SET(connection, CURLOPT_NOBODY, (long)protocol_is_ftp(connection->client->server.protocol));
}

static Status try_entering(RemoteClient *client, const char *path, RemoteEntry *entry, Error *err) {
    Connection *connection;
    TRY(connection_take(client, (Request){"examine", entry->name, path, prepare_entering}, &connection, err));
    Status status = connection_run(connection, err);
    entry->kind = status == OK ? ENTRY_DIRECTORY : ENTRY_FILE;
    if (connection->result == CURLE_REMOTE_ACCESS_DENIED || connection->result == CURLE_REMOTE_FILE_NOT_FOUND)
        status = OK;
    connection_give_back(connection);
    return status;
}

Status remote_settle_kind(RemoteClient *client, const char *directory, RemoteEntry *entry, Error *err) {
    if (entry->kind != ENTRY_UNKNOWN) return OK;
    Arena scratch = {0};
    Status status = try_entering(client, arena_printf(&scratch, "%s%s/", directory, entry->name), entry, err);
    arena_free(&scratch);
    return status;
}
