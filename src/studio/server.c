#include "studio/server.h"

#include "io/descriptor.h"
#include "studio/job.h"
#include "studio/page.h"

#include <microhttpd.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/signalfd.h>

#define MOST_CONNECTIONS 64
#define MOST_BODY_BYTES (2 * LONGEST_VALUE_BYTES) /* the longest script, escaped */
#define IDLE_SECONDS 60U
#define TOKEN_BYTES 16

// clang-format off
#define HTTPD_FUNCTIONS(X)                                                                                  \
    X(MHD_start_daemon) X(MHD_stop_daemon) X(MHD_run) X(MHD_get_timeout) X(MHD_get_daemon_info)             \
    X(MHD_get_connection_info) X(MHD_lookup_connection_value) X(MHD_suspend_connection)                     \
    X(MHD_resume_connection) X(MHD_create_response_from_buffer) X(MHD_create_response_from_callback)        \
    X(MHD_add_response_header) X(MHD_queue_response) X(MHD_destroy_response)
// clang-format on
DECLARE_LIBRARY(httpd, HTTPD_FUNCTIONS)
DEFINE_LIBRARY(httpd, "libmicrohttpd.so.12", HTTPD_FUNCTIONS)

typedef struct MHD_Connection Connection;
typedef enum MHD_Result Result;

/* One request to the API, from its first byte to the end of its answer. */
typedef struct {
    const Studio *studio;
    Connection *connection; /* NULL if this slot is free */
    const RequestType *type;
    Buffer body;
    Job job;
    bool has_job, is_suspended;
} Exchange;

typedef struct {
    const Studio *studio;
    uint16_t port;
    char prefix[2 * TOKEN_BYTES + 3]; /* the token between slashes */
    Exchange exchanges[MOST_CONNECTIONS];
} Server;

static Result send_response(Connection *connection, unsigned status, const char *content_type,
                            struct MHD_Response *response) {
    const char *const headers[][2] = {
        {"Content-Type", content_type},
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self'; "
         "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; "
         "frame-ancestors 'none'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "same-origin"},
        {"Cache-Control", "no-store"},
    };
    if (!response) return MHD_NO;
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        httpd.MHD_add_response_header(response, headers[i][0], headers[i][1]);
    Result result = httpd.MHD_queue_response(connection, status, response);
    httpd.MHD_destroy_response(response);
    return result;
}

static Result send_bytes(Connection *connection, unsigned status, const char *content_type, Str bytes) {
    return send_response(
        connection, status, content_type,
        httpd.MHD_create_response_from_buffer(bytes.len, (void *)bytes.ptr, MHD_RESPMEM_MUST_COPY));
}

static Result send_text(Connection *connection, unsigned status, const char *text) {
    return send_bytes(connection, status, "text/plain; charset=utf-8", str_of(text));
}

/* Another name for this address could be one that a hostile site has pointed here. */
static bool is_addressed_to_us(const Server *server, Connection *connection) {
    const char *host = httpd.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host"),
               *origin = httpd.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin");
    char hosts[64];
    snprintf(hosts, sizeof hosts, "127.0.0.1:%u|localhost:%u", server->port, server->port);
    if (!host || !str_in_keywords(str_of(host), hosts)) return false;
    return !origin ||
           (str_starts_with(str_of(origin), STR("http://")) && strcmp(origin + strlen("http://"), host) == 0);
}

/* Takes the same time however much of a guess is right. */
static bool has_token(const Server *server, const char *url) {
    size_t len = strlen(server->prefix);
    if (strlen(url) < len) return false;
    volatile int difference = 0;
    for (size_t i = 0; i < len; i++) difference |= url[i] ^ server->prefix[i];
    return !difference;
}

static Job *find_running(Server *server) {
    for (Exchange *each = server->exchanges; each < server->exchanges + MOST_CONNECTIONS; each++)
        if (each->has_job && each->type->mode == MODE_RUN && !each->job.has_ended) return &each->job;
    return NULL;
}

static Result begin_request(Server *server, Connection *connection, const char *url, const char *method,
                            void **state) {
    if (!is_addressed_to_us(server, connection) || !has_token(server, url))
        return send_text(connection, MHD_HTTP_FORBIDDEN,
                         "Open the whole address that penstock studio printed.\n");
    const char *name = url + strlen(server->prefix);
    const bool is_post = strcmp(method, "POST") == 0;
    const PageFile *file = strcmp(method, "GET") == 0 ? page_find(name) : NULL;
    if (file)
        return send_bytes(connection, MHD_HTTP_OK, file->content_type, str_between(file->start, file->end));
    if (is_post && strcmp(name, "cancel") == 0) {
        Job *running = find_running(server);
        if (running) job_cancel(running);
        return send_text(connection, MHD_HTTP_OK, "{\"result\":{}}\n");
    }
    const RequestType *type = is_post ? request_type_find(name) : NULL;
    if (!type) return send_text(connection, MHD_HTTP_NOT_FOUND, "There is nothing at this address.\n");
    Exchange *exchange = server->exchanges;
    while (exchange->connection) exchange++; /* there is a slot for every connection */
    *exchange = (Exchange){server->studio, connection, type};
    *state = exchange;
    return MHD_YES;
}

static void answer_in_child(void *context, int events_fd) {
    const Exchange *exchange = context;
    request_answer(exchange->studio, exchange->type, buffer_text(&exchange->body), events_fd);
}

static ssize_t give_events(void *context, uint64_t position, char *into, size_t capacity) {
    Exchange *exchange = context;
    Buffer *ready = &exchange->job.ready;
    (void)position;
    size_t len = MIN(ready->len, capacity);
    if (len) {
        memcpy(into, ready->data, len);
        buffer_drop_front(ready, len);
        return (ssize_t)len;
    }
    if (exchange->job.has_ended) return MHD_CONTENT_READER_END_OF_STREAM;
    exchange->is_suspended = true;
    httpd.MHD_suspend_connection(exchange->connection);
    return 0;
}

static Result start_job(Server *server, Exchange *exchange) {
    Connection *connection = exchange->connection;
    if (exchange->type->mode == MODE_RUN && find_running(server))
        return send_text(connection, MHD_HTTP_CONFLICT, "Another run is still in progress.\n");
    Error err;
    Status status = job_start(&exchange->job, answer_in_child, exchange, &err);
    exchange->has_job = status == OK;
    if (status == OK)
        return send_response(
            connection, MHD_HTTP_OK, "application/x-ndjson",
            httpd.MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 64 * KIB, give_events, exchange, NULL));
    job_free(&exchange->job);
    return send_text(connection, MHD_HTTP_SERVICE_UNAVAILABLE, err.message);
}

/* Called once for the headers, once for each piece of the body, and once at its end. */
static Result handle(void *context, Connection *connection, const char *url, const char *method,
                     const char *version, const char *piece, size_t *piece_bytes, void **state) {
    Exchange *exchange = *state;
    (void)version;
    if (!exchange) return begin_request(context, connection, url, method, state);
    if (!*piece_bytes) return start_job(context, exchange);
    if (exchange->body.len + *piece_bytes > MOST_BODY_BYTES) return MHD_NO;
    buffer_add(&exchange->body, (Str){piece, *piece_bytes});
    *piece_bytes = 0;
    return MHD_YES;
}

static void end_request(void *context, Connection *connection, void **state,
                        enum MHD_RequestTerminationCode reason) {
    Exchange *exchange = *state;
    (void)context, (void)connection, (void)reason;
    if (!exchange) return;
    if (exchange->has_job) job_free(&exchange->job);
    buffer_free(&exchange->body);
    *exchange = (Exchange){0};
    *state = NULL;
}

static void resume(Exchange *exchange) {
    if (exchange->is_suspended) httpd.MHD_resume_connection(exchange->connection);
    exchange->is_suspended = false;
}

/* Waits for a connection, a child or a signal, and passes on what the children sent. False after a signal. */
static bool await_work(Server *server, struct MHD_Daemon *daemon, int signal_fd) {
    enum { PER_JOB = JOB_PIPE_COUNT + 1 };
    struct pollfd waits[2 + PER_JOB * MOST_CONNECTIONS] = {
        {signal_fd, POLLIN}, {httpd.MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN}};
    Exchange *working[MOST_CONNECTIONS];
    size_t count = 0;
    for (Exchange *each = server->exchanges; each < server->exchanges + MOST_CONNECTIONS; each++) {
        if (!each->has_job || each->job.has_ended) continue;
        struct pollfd *own = &waits[2 + PER_JOB * count];
        int client =
            httpd.MHD_get_connection_info(each->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        for (size_t i = 0; i < JOB_PIPE_COUNT; i++) own[i] = (struct pollfd){each->job.pipes[i], POLLIN};
        own[JOB_PIPE_COUNT] = (struct pollfd){each->job.is_cancelled ? -1 : client, POLLRDHUP};
        working[count++] = each;
    }
    MHD_UNSIGNED_LONG_LONG timeout_ms;
    poll(waits, 2 + PER_JOB * count,
         httpd.MHD_get_timeout(daemon, &timeout_ms) == MHD_YES ? (int)timeout_ms : -1);
    for (size_t i = 0; i < count; i++) {
        Job *job = &working[i]->job;
        if (waits[2 + PER_JOB * i + JOB_PIPE_COUNT].revents)
            job_cancel(job); /* nobody waits for the answer */
        job_read(job);
        if (job->ready.len || job->has_ended) resume(working[i]);
    }
    return !waits[0].revents;
}

static Status make_token(Server *server, Error *err) {
    unsigned char bytes[TOKEN_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes) return fail_errno(err, "cannot make a token");
    server->prefix[0] = '/';
    for (size_t i = 0; i < TOKEN_BYTES; i++) snprintf(server->prefix + 1 + 2 * i, 4, "%02x/", bytes[i]);
    return OK;
}

static Status serve(Server *server, int signal_fd, Error *err) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(server->port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct MHD_Daemon *daemon =
        httpd.MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, server->port, NULL, NULL, handle,
                               server, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_CONNECTION_LIMIT,
                               (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
                               MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL, MHD_OPTION_END);
    if (!daemon) return fail_errno(err, "cannot listen on port %u", server->port);
    server->port = httpd.MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    printf("http://127.0.0.1:%u%s\n", server->port, server->prefix);
    fflush(stdout);
    log_line(LOG_PROGRESS, "The studio is serving %s. Open the address above in a browser; Ctrl-C stops it.",
             server->studio->root);
    while (await_work(server, daemon, signal_fd)) httpd.MHD_run(daemon);
    for (size_t i = 0; i < MOST_CONNECTIONS; i++) resume(&server->exchanges[i]);
    httpd.MHD_stop_daemon(daemon);
    return OK;
}

Status server_run(const Studio *studio, uint16_t port, Error *err) {
    Server server = {studio, port};
    TRY(httpd_load(err));
    TRY(jansson_load(err));
    TRY(make_token(&server, err));
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    int signal_fd = signalfd(-1, &endings, SFD_CLOEXEC);
    Status status =
        signal_fd < 0 ? fail_errno(err, "cannot watch for signals") : serve(&server, signal_fd, err);
    descriptor_close(&signal_fd);
    return status;
}
