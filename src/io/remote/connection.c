#include "io/remote/connection.h"

#include "base/log.h"
#include "base/machine.h"
#include "base/memory.h"
#include "io/remote/ftp_data.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

DEFINE_LIBRARY(curl, "libcurl.so.4", CURL_FUNCTIONS)

#define TRANSFER_BUFFER_BYTES (256 * KIB)
#define MOST_REDIRECTS 10L
#define FIRST_PAUSE_MS 250
#define LONGEST_PAUSE_MS 60000
#define NS_PER_MS 1000000

RemoteClient remote_client(RemoteServer server) {
    return (RemoteClient){.server = server, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void remote_client_close(RemoteClient *client) {
    while (client->idle) {
        Connection *connection = client->idle;
        client->idle = connection->next;
        curl.curl_easy_cleanup(connection->easy);
        curl.curl_multi_cleanup(connection->multi);
        buffer_free(&connection->url);
        memory_free(connection, sizeof *connection);
    }
}

static void make_url(Connection *connection, Str path) {
    const RemoteServer *server = &connection->client->server;
    bool is_absolute = path.ptr[0] == '/';
    Buffer *url = &connection->url;
    url->len = 0;
    buffer_printf(url, "%s://%s", protocol_scheme(server->protocol), server->host);
    if (server->port) buffer_printf(url, ":%ld", server->port);
    if (!is_absolute || protocol_is_ftp(server->protocol)) buffer_add_char(url, '/');
    if (!is_absolute && server->protocol == PROTOCOL_SFTP) buffer_add(url, STR("~/"));
    while (path.len) {
        const char *start = path.ptr;
        Str part = str_take_until(&path, '/');
        char *escaped = curl.curl_easy_escape(connection->easy, part.len ? start : "", (int)part.len);
        if (!escaped) memory_exhausted(part.len);
        buffer_printf(url, "%s%s", escaped, start[part.len] ? "/" : "");
        curl.curl_free(escaped);
    }
    if (server->query) buffer_printf(url, "?%s", server->query);
    buffer_add_char(url, '\0');
}

Status connection_take(RemoteClient *client, Request request, Connection **taken, Error *err) {
    TRY(remote_check_value(str_of(request.path), "a remote file's name", err));
    TRY(curl_load(err));
    pthread_mutex_lock(&client->lock);
    Connection *connection = client->idle;
    if (connection) client->idle = connection->next;
    pthread_mutex_unlock(&client->lock);
    if (!connection) {
        connection = memory_alloc(sizeof *connection);
        *connection = (Connection){.client = client, .easy = curl.curl_easy_init()};
        if (!connection->easy) memory_exhausted(sizeof *connection);
    }
    connection->request = request;
    make_url(connection, str_of(request.path));
    connection->failure_count = 0;
    *taken = connection;
    return OK;
}

static void stop(Connection *connection) {
    if (connection->is_running) curl.curl_multi_remove_handle(connection->multi, connection->easy);
    connection->is_running = false;
}

void connection_give_back(Connection *connection) {
    if (!connection) return;
    connection->heard_ns = machine_nanoseconds();
    stop(connection);
    RemoteClient *client = connection->client;
    pthread_mutex_lock(&client->lock);
    connection->next = client->idle;
    client->idle = connection;
    pthread_mutex_unlock(&client->lock);
}

static uint64_t silent_ms(const Connection *connection) {
    return (machine_nanoseconds() - connection->heard_ns) / NS_PER_MS;
}

static bool has_timed_out(const Connection *connection) {
    return silent_ms(connection) / 1000 >= (uint64_t)connection->client->server.timeout_seconds;
}

/* libcurl asks this in the few places where it blocks, such as closing a file on an SFTP server. */
static int on_progress(void *connection, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent) {
    (void)to_get, (void)got, (void)to_send, (void)sent;
    return has_timed_out(connection);
}

static size_t on_reply(char *bytes, size_t one, size_t len, void *context) {
    Connection *connection = context;
    connection->heard_ns = machine_nanoseconds();
    Str line = str_trim_white((Str){bytes, len});
    if (str_starts_with(line, STR("HTTP/"))) str_take_until(&line, ' ');
    bool is_reply = line.len >= 3 && is_digit(line.ptr[0]) && (line.len == 3 || line.ptr[3] == ' ');
    /* The goodbye that may follow a refusal must not replace it. */
    if (is_reply && !str_starts_with(line, STR("221")))
        snprintf(connection->refusal, sizeof connection->refusal, "%.*s",
                 line.ptr[0] >= '4' ? (int)line.len : 0, line.ptr);
    return one * len;
}

/* Only a plain 200 is the file: other answers that libcurl lets pass carry a page about it, a part, or
 * nothing. */
static bool refuses_web_answer(Connection *connection) {
    long code = 200;
    if (connection->client->server.protocol == PROTOCOL_HTTPS)
        curl.curl_easy_getinfo(connection->easy, CURLINFO_RESPONSE_CODE, &code);
    if (code != 200) snprintf(connection->refusal, sizeof connection->refusal, "%ld", code);
    return code != 200;
}

static size_t on_body(char *bytes, size_t one, size_t len, void *context) {
    Connection *connection = context;
    const Request *request = &connection->request;
    connection->heard_ns = machine_nanoseconds();
    if (refuses_web_answer(connection)) return 0;
    return !request->take || request->take(request->context, (Str){bytes, len}) ? one * len : 0;
}

static void set_tls(Connection *connection, const RemoteServer *server) {
    static const long uses[] = {
        [TLS_AUTO] = CURLUSESSL_TRY, [TLS_REQUIRED] = CURLUSESSL_ALL, [TLS_OFF] = CURLUSESSL_NONE};
    CONNECTION_SET(connection, CURLOPT_USE_SSL,
                   uses[server->protocol == PROTOCOL_FTP ? server->tls : TLS_REQUIRED]);
    CONNECTION_SET(connection, CURLOPT_FTPSSLAUTH, (long)CURLFTPAUTH_TLS);
    /* The system's certificates are both in a bundle and in a directory. The directory is read on demand,
     * whereas the bundle would be parsed anew for each file, since each has a data connection of its own. */
    char *directory = NULL;
    curl.curl_easy_getinfo(connection->easy, CURLINFO_CAPATH, &directory);
    if (directory || server->ca_file) CONNECTION_SET(connection, CURLOPT_CAINFO, server->ca_file);
}

static void set_ssh(Connection *connection, const RemoteServer *server) {
    assert(server->known_hosts); /* without one, libcurl trusts any host */
    CONNECTION_SET(connection, CURLOPT_SSH_KNOWNHOSTS, server->known_hosts);
    CONNECTION_SET(
        connection, CURLOPT_SSH_AUTH_TYPES,
        (long)(server->key_file ? CURLSSH_AUTH_PUBLICKEY : CURLSSH_AUTH_PASSWORD | CURLSSH_AUTH_KEYBOARD));
    CONNECTION_SET(connection, CURLOPT_SSH_PRIVATE_KEYFILE, server->key_file);
    CONNECTION_SET(connection, CURLOPT_KEYPASSWD, server->password);
}

static void set_web(Connection *connection) {
    CONNECTION_SET(connection, CURLOPT_FAILONERROR, 1L);
    CONNECTION_SET(connection, CURLOPT_FOLLOWLOCATION, 1L);
    CONNECTION_SET(connection, CURLOPT_MAXREDIRS, MOST_REDIRECTS);
    CONNECTION_SET(connection, CURLOPT_USERAGENT, "penstock/" PENSTOCK_VERSION);
}

void connection_start(Connection *connection) {
    const RemoteServer *server = &connection->client->server;
    if (!connection->multi) connection->multi = curl.curl_multi_init();
    if (!connection->multi) memory_exhausted(sizeof *connection);
    curl.curl_easy_reset(connection->easy);
    CONNECTION_SET(connection, CURLOPT_URL, connection->url.data);
    CONNECTION_SET(connection, CURLOPT_PATH_AS_IS, (long)(server->protocol != PROTOCOL_HTTPS));
    CONNECTION_SET(connection, CURLOPT_PROTOCOLS_STR, protocol_scheme(server->protocol));
    CONNECTION_SET(connection, CURLOPT_USERNAME, server->user);
    CONNECTION_SET(connection, CURLOPT_PASSWORD, server->password);
    CONNECTION_SET(connection, CURLOPT_NOSIGNAL, 1L);
    CONNECTION_SET(connection, CURLOPT_TCP_KEEPALIVE, 1L);
    CONNECTION_SET(connection, CURLOPT_CONNECTTIMEOUT, server->timeout_seconds);
    CONNECTION_SET(connection, CURLOPT_SERVER_RESPONSE_TIMEOUT, server->timeout_seconds);
    CONNECTION_SET(connection, CURLOPT_FTP_FILEMETHOD, (long)CURLFTPMETHOD_SINGLECWD);
    CONNECTION_SET(connection, CURLOPT_BUFFERSIZE, (long)TRANSFER_BUFFER_BYTES);
    CONNECTION_SET(connection, CURLOPT_UPLOAD_BUFFERSIZE, (long)TRANSFER_BUFFER_BYTES);
    CONNECTION_SET(connection, CURLOPT_ERRORBUFFER, connection->reason);
    CONNECTION_SET(connection, CURLOPT_NOPROGRESS, 0L);
    CONNECTION_SET(connection, CURLOPT_XFERINFOFUNCTION, on_progress);
    CONNECTION_SET(connection, CURLOPT_XFERINFODATA, connection);
    CONNECTION_SET(connection, CURLOPT_HEADERFUNCTION, on_reply);
    CONNECTION_SET(connection, CURLOPT_HEADERDATA, connection);
    CONNECTION_SET(connection, CURLOPT_WRITEFUNCTION, on_body);
    CONNECTION_SET(connection, CURLOPT_WRITEDATA, connection);
    server->protocol == PROTOCOL_SFTP ? set_ssh(connection, server) : set_tls(connection, server);
    if (protocol_is_ftp(server->protocol)) ftp_data_watch(connection);
    if (server->protocol == PROTOCOL_HTTPS)
        set_web(connection);
    else /* a web proxy named in the environment would be handed the password in the clear */
        CONNECTION_SET(connection, CURLOPT_PROXY, "");
    if (connection->request.prepare) connection->request.prepare(connection, connection->request.context);
    connection->reason[0] = connection->refusal[0] = '\0';
    connection->is_running = true;
    curl.curl_multi_add_handle(connection->multi, connection->easy);
}

int64_t connection_stated_size(const Connection *connection) {
    curl_off_t size = -1;
    curl.curl_easy_getinfo(connection->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
    return size;
}

static const char *advice(const Connection *connection) {
    const RemoteServer *server = &connection->client->server;
    switch (connection->result) {
    case CURLE_PEER_FAILED_VERIFICATION:
        return server->protocol == PROTOCOL_SFTP ? "; the server's key is not the one in known_hosts"
                                                 : "; ca_file names a certificate to trust, and the server "
                                                   "must be called as its certificate has it";
    case CURLE_USE_SSL_FAILED: return server->tls == TLS_REQUIRED ? "; the server does not offer TLS" : "";
    case CURLE_LOGIN_DENIED:
        return server->key_file ? "; check the user and key_file, which may need to be other than RSA"
                                : "; check the user and password";
    case CURLE_UNSUPPORTED_PROTOCOL: return "; a redirect is followed only to https";
    default: return "";
    }
}

Status connection_explain(const Connection *connection, Error *err) {
    const RemoteServer *server = &connection->client->server;
    const Request *request = &connection->request;
    error_set(err, "cannot %s %s", request->verb, request->name);
    if (!path_is_url(request->name)) error_append(err, " on %s", server->host);
    error_append(err, ": ");
    if (connection->refusal[0])
        error_append(err, "the server answered \"%s\"", connection->refusal);
    else if (connection->result == CURLE_OPERATION_TIMEDOUT)
        error_append(err, "timed out, as the server was silent for %ld second%s; timeout sets the limit",
                     server->timeout_seconds, plural((uint64_t)server->timeout_seconds));
    else
        error_append(
            err, "%s%s", connection->result == CURLE_PARTIAL_FILE ? "the transfer was cut short: " : "",
            connection->reason[0] ? connection->reason : curl.curl_easy_strerror(connection->result));
    error_append(err, "%s", advice(connection));
    return FAILED;
}

static Status end_attempt(Connection *connection, CURLcode result, Error *err) {
    if (result == CURLE_OK && refuses_web_answer(connection)) result = CURLE_HTTP_RETURNED_ERROR;
    connection->result = result == CURLE_ABORTED_BY_CALLBACK ? CURLE_OPERATION_TIMEDOUT : result;
    stop(connection);
    return result == CURLE_OK ? OK : connection_explain(connection, err);
}

Status connection_wait(Connection *connection, const bool *has_enough, Error *err) {
    connection->heard_ns = machine_nanoseconds();
    for (int count;;) {
        uint64_t heard_before_ns = connection->heard_ns;
        if (curl.curl_multi_perform(connection->multi, &count) != CURLM_OK)
            return end_attempt(connection, CURLE_FAILED_INIT, err);
        const CURLMsg *ended = curl.curl_multi_info_read(connection->multi, &count);
        if (ended) return end_attempt(connection, ended->data.result, err);
        if (has_enough && *has_enough) return OK;
        if (has_timed_out(connection)) return end_attempt(connection, CURLE_OPERATION_TIMEDOUT, err);
        /* libcurl 7.88 sometimes has work to do but no socket to wait on, so it is called again at once after
         * a reply, and waits start short. */
        if (connection->heard_ns != heard_before_ns) continue;
        curl.curl_multi_poll(connection->multi, NULL, 0, (int)MIN(1 + silent_ms(connection) / 8, 100), NULL);
    }
}

static bool may_pass(const Connection *connection) {
    long code = strtol(connection->refusal, NULL, 10);
    if (code && connection->client->server.protocol == PROTOCOL_HTTPS)
        return code == 408 || code == 429 || code >= 500;
    if (code) return code < 500; /* FTP's 4xx replies say "not now", and its 5xx "no" */
    switch (connection->result) {
    case CURLE_COULDNT_CONNECT:
    case CURLE_FTP_CANT_GET_HOST:
    case CURLE_FTP_WEIRD_PASV_REPLY: /* how libcurl reports a data connection that was reset */
    case CURLE_GOT_NOTHING:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_SSH: return true;
    default: return false;
    }
}

bool connection_should_retry(Connection *connection, const Error *failure) {
    long most = connection->client->server.retry_count;
    if (connection->failure_count >= most || !may_pass(connection)) return false;
    int pause_ms = FIRST_PAUSE_MS;
    for (long i = 0; i < connection->failure_count; i++) pause_ms = MIN(4 * pause_ms, LONGEST_PAUSE_MS);
    log_line(LOG_REPORT, "  %s; retry %ld of %ld", failure->message, ++connection->failure_count, most);
    /* A connection that has failed may be a reply behind, so the next attempt makes a new one. */
    curl.curl_multi_cleanup(connection->multi);
    connection->multi = NULL;
    poll(NULL, 0, pause_ms);
    return true;
}

Status connection_run(Connection *connection, Error *err) {
    do {
        connection_start(connection);
        if (connection_wait(connection, NULL, err) == OK) return OK;
    } while (connection_should_retry(connection, err));
    return FAILED;
}
