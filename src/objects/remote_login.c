#include "objects/remote_login.h"

#include "base/secret.h"
#include "io/descriptor.h"
#include "io/file_source.h"
#include "io/remote/known_hosts.h"

#include <stdlib.h>

#define LONGEST_TIMEOUT_SECONDS 86400

const Attribute remote_login_attributes[] = {
    {"user", AS_STRING, "The name to log in with. FTP's default is anonymous."},
    {"password", AS_STRING, "The password or, with key_file, the key's passphrase."},
    {"password_file", AS_STRING, "A local file whose first line is the password.", IS_PATH},
    {"key_file", AS_STRING, "For SFTP: a local private key to log in with.", IS_PATH},
    {"known_hosts", AS_STRING,
     "For SFTP: the local file that holds the server's key. By default ~/.ssh/known_hosts.", IS_PATH},
    {"tls", AS_CHOICE,
     "For FTP: whether to encrypt. auto does if the server offers it. The certificate is checked.",
     .choices = TLS_CHOICES, .fallback = "auto"},
    {"ca_file", AS_STRING, "A local PEM file of certificates to trust beside the system's.", IS_PATH},
    {"timeout", AS_INTEGER,
     "The seconds of silence from the server, connecting included, that fail the task.", .fallback = "60"},
    {"retries", AS_INTEGER, "How many more times to try when a connection breaks or the server is busy.",
     .fallback = "3"},
    {0},
};

Status remote_encode(Encoding encoding, const char *text, const char *what, Arena *arena, const char **bytes,
                     Error *err) {
    Buffer encoded = {0};
    TRY(remote_check_value(str_of(text), what, err));
    Status status = encoding_encode(encoding, str_of(text), what, &encoded, err);
    *bytes = arena_copy(arena, buffer_text(&encoded)).ptr;
    buffer_free(&encoded);
    /* The encoder's own message would quote the text, which may hold a password. */
    return status == OK ? OK : fail(err, "%s holds a character that %s lacks", what, encoding.name);
}

const char *remote_decode_leniently(Encoding encoding, const char *name, Arena *arena) {
    Str text;
    Error invalid;
    return encoding_decode(encoding, str_of(name), name, arena, &text, &invalid) == OK ? text.ptr : name;
}

Status remote_setting(const Settings *settings, const char *attribute, Encoding encoding, const char **value,
                      Error *err) {
    const char *text = settings_string(settings, attribute);
    *value = NULL;
    if (!text || !text[0]) return OK;
    return settings_blame(settings, attribute,
                          remote_encode(encoding, text, attribute, settings->arena, value, err), err);
}

/* Under `check` the file need not exist, since an earlier task may write it. */
static Status find_local_file(Task *task, const Settings *settings, const char *attribute, const char **path,
                              Error *err) {
    const char *spelling = settings_string(settings, attribute);
    *path = NULL;
    if (!spelling || !spelling[0]) return OK;
    TRY(settings_blame(settings, attribute,
                       task_resolve_path(task, spelling, task->session->mode != MODE_CHECK, path, err), err));
    return *path ? OK
                 : settings_fail(settings, attribute, err, "cannot open %s: No such file or directory",
                                 spelling);
}

static Status read_password(const char *path, Encoding encoding, Arena *arena, const char **password,
                            Error *err) {
    Str text;
    Encoding signed_as = {0};
    TRY(file_read_all(path, MIB, arena, &text, err));
    text = str_skip(text, encoding_of_signature(text, &signed_as));
    if (encoding_decode(signed_as, text, path, arena, &text, err) != OK)
        return fail(err, "%s is not in the encoding that its signature states", path);
    text = arena_copy(arena, str_take_line(&text));
    if (!text.len) return fail(err, "the first line of %s is empty", path);
    secret_remember(text);
    TRY(remote_check_value(text, "the password", err));
    return remote_encode(signed_as.name ? encoding : (Encoding){0}, text.ptr, "the password", arena, password,
                         err);
}

static Status read_credentials(Task *task, const Settings *settings, Encoding encoding, RemoteServer *server,
                               Error *err) {
    const char *user, *password, *password_file;
    TRY(remote_setting(settings, "user", encoding, &user, err));
    TRY(remote_setting(settings, "password", encoding, &password, err));
    if (user && server->user)
        return settings_fail(settings, "user", err, "user conflicts with the user in the URL");
    if (password && server->password)
        return settings_fail(settings, "password", err, "password conflicts with the password in the URL");
    const char *spelling = settings_string(settings, "password_file");
    if (spelling && spelling[0] && (password || server->password))
        return settings_fail(settings, "password_file", err, "password_file conflicts with %s",
                             password ? "password; give one or the other" : "the password in the URL");
    if (user) server->user = user;
    if (password) server->password = password;
    TRY(find_local_file(task, settings, "password_file", &password_file, err));
    if (password_file && task->session->mode != MODE_CHECK)
        TRY(settings_blame(settings, "password_file",
                           read_password(password_file, encoding, &task->arena, &server->password, err),
                           err));
    if (server->password) secret_remember(str_of(server->password));
    if (server->password && !server->user && protocol_is_ftp(server->protocol)) server->user = "anonymous";
    return OK;
}

static void close_descriptor(void *fd) {
    descriptor_close(fd);
}

static Status read_known_hosts(Task *task, const char *path, RemoteServer *server, Error *err) {
    const char *home = getenv("HOME");
    if (!path && !home) return fail(err, "SFTP needs known_hosts, as HOME is not set");
    if (!path) path = path_join(home, ".ssh/known_hosts", &task->arena);
    int *fd = ARENA_NEW(&task->arena, int);
    TRY(known_hosts_select(path, server, &task->arena, fd, err));
    task_defer(task, close_descriptor, fd);
    server->known_hosts = arena_printf(&task->arena, "/proc/self/fd/%d", *fd);
    return OK;
}

static Status read_ssh(Task *task, const Settings *settings, RemoteServer *server, Error *err) {
    if (!server->user) return settings_fail(settings, NULL, err, "SFTP needs a user");
    TRY(find_local_file(task, settings, "key_file", &server->key_file, err));
    const char *known_hosts;
    TRY(find_local_file(task, settings, "known_hosts", &known_hosts, err));
    if (task->session->mode == MODE_CHECK) return OK;
    if (!server->key_file && !server->password)
        return settings_fail(settings, NULL, err, "SFTP needs a password, a password_file or a key_file");
    return settings_blame(settings, "known_hosts", read_known_hosts(task, known_hosts, server, err), err);
}

static void close_client(void *client) {
    remote_client_close(client);
}

Status remote_login_bind(Task *task, const Settings *settings, Encoding encoding, RemoteServer server,
                         RemoteClient **client, Error *err) {
    server.tls = (TlsUse)settings_choice(settings, "tls");
    server.timeout_seconds = settings_integer(settings, "timeout", 0);
    server.retry_count = settings_integer(settings, "retries", 0);
    if (server.timeout_seconds < 1 || server.timeout_seconds > LONGEST_TIMEOUT_SECONDS)
        return settings_fail(settings, "timeout", err, "timeout must be from 1 to %d seconds",
                             LONGEST_TIMEOUT_SECONDS);
    if (server.retry_count < 0) return settings_fail(settings, "retries", err, "retries cannot be negative");
    TRY(read_credentials(task, settings, encoding, &server, err));
    TRY(server.protocol == PROTOCOL_SFTP ? read_ssh(task, settings, &server, err)
                                         : find_local_file(task, settings, "ca_file", &server.ca_file, err));
    *client = ARENA_NEW(&task->arena, RemoteClient);
    **client = remote_client(server);
    task_defer(task, close_client, *client);
    return OK;
}
