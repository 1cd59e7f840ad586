/* Files on an FTP, SFTP or HTTPS server, through libcurl.
 *
 * A client connects when it is first used, and keeps the connection for the next request. It opens another
 * only while two files are read at once. Close its sources before the client. Safe from any thread.
 *
 * A path is bytes as the server has them. One that starts with "/" is absolute; any other starts in the login
 * directory. A directory's path ends with "/", or is "". `name` is what messages call the path. */
#pragma once

#include "io/remote/server.h"
#include "io/sink.h"
#include "io/source.h"
#include "io/spill_file.h"

#include <stdatomic.h>

typedef struct {
    RemoteServer server;
    pthread_mutex_t lock;
    struct Connection *idle;
    atomic_bool lacks_mlsd;
} RemoteClient;

RemoteClient remote_client(RemoteServer server);
void remote_client_close(RemoteClient *client);

/* ---- Reading: download.c and listing.c */

/* Starts to fetch a file. The source gives all of one version of it, or fails. `is_ascii` asks an FTP server
 * to translate the text. */
MUST_USE Status remote_open(RemoteClient *client, const char *path, const char *name, bool is_ascii,
                            ByteSource **source, Error *err);
/* For a web server, which has no listing. */
MUST_USE Status remote_web_has(RemoteClient *client, const char *path, const char *name, bool *is_there,
                               Error *err);

typedef enum { ENTRY_UNKNOWN, ENTRY_FILE, ENTRY_DIRECTORY } EntryKind;

typedef struct {
    const char *name;
    EntryKind kind;
    uint64_t size_bytes; /* 0 if not known */
} RemoteEntry;

typedef LIST(RemoteEntry) RemoteEntries;

/* In byte order, without "." and "..". Some servers give only names, and a link's kind is never known. */
MUST_USE Status remote_list(RemoteClient *client, const char *directory, const char *name, Arena *arena,
                            RemoteEntries *entries, Error *err);
/* Asks the server, if the entry's kind is unknown. Whatever is not a directory counts as a file. */
MUST_USE Status remote_settle_kind(RemoteClient *client, const char *directory, RemoteEntry *entry,
                                   Error *err);

/* A file's Unix permissions, or -1 if there is no such file or the server does not show them. */
int remote_permissions(RemoteClient *client, const char *directory, const char *name);

/* ---- Writing: upload.c */

/* A file that appears on the server whole or not at all. Call init, write through `sink`, then send, commit
 * and close. The bytes wait in a local file without a name, so a slow task holds no connection and a failed
 * transfer can be repeated. They are sent under a temporary name, which commit changes and close otherwise
 * removes. */
typedef struct {
    ByteSink sink;
    RemoteClient *client;
    RemoteUrl target;
    bool creates_directory;
    int permissions; /* of the file that is replaced, or -1 */
    SpillFile bytes;
    Arena arena;
    const char *temporary; /* the name on the server, while it may exist */
} Upload;

void upload_init(Upload *upload, RemoteClient *client, RemoteUrl target, const char *name,
                 bool creates_directory);
MUST_USE Status upload_send(Upload *upload, Error *err);
MUST_USE Status upload_commit(Upload *upload, Error *err);
void upload_close(Upload *upload);
