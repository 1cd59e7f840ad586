/* One connection of a RemoteClient, and the request that is running on it. Private to this folder.
 *
 * Take a connection, then either connection_run a whole request, or connection_start it and connection_wait
 * for one piece after another; then give the connection back. libcurl works only inside those calls, on the
 * caller's thread, so a reader that pauses holds the server back and buffers nothing, and its pause is not
 * silence. */
#pragma once

#include "base/library.h"
#include "io/remote/client.h"

#define CURL_DISABLE_TYPECHECK /* its macros cannot follow a struct's name */
#include <curl/curl.h>

/* clang-format off */
#define CURL_FUNCTIONS(X)                                                                           \
    X(curl_easy_init) X(curl_easy_reset) X(curl_easy_setopt) X(curl_easy_getinfo) X(curl_easy_cleanup) \
    X(curl_easy_escape) X(curl_easy_strerror) X(curl_free)                                          \
    X(curl_multi_init) X(curl_multi_add_handle) X(curl_multi_perform) X(curl_multi_poll)            \
    X(curl_multi_info_read) X(curl_multi_remove_handle) X(curl_multi_cleanup)
/* clang-format on */
DECLARE_LIBRARY(curl, CURL_FUNCTIONS)

typedef struct Connection Connection;

typedef struct {
    const char *verb; /* for "cannot VERB NAME" */
    const char *name;
    const char *path; /* need last only until the connection is taken */
    /* Sets the request's own options, before each attempt. May be NULL. */
    void (*prepare)(Connection *connection, void *context);
    /* Takes the next bytes of the body, or returns false to end the request. May be NULL. */
    bool (*take)(void *context, Str bytes);
    void *context;
} Request;

typedef struct {
    bool is_expected; /* the last command asked for a data connection */
    bool is_all_sent; /* an upload sets this */
    int socket;
} FtpData;

struct Connection {
    Connection *next; /* in RemoteClient.idle */
    RemoteClient *client;
    CURLM *multi;
    CURL *easy;

    Request request;
    Buffer url;
    long failure_count; /* of this request */
    bool is_running;
    uint64_t heard_ns; /* when the server last showed life, or we began to wait */
    FtpData data;
    CURLcode result;
    char reason[CURL_ERROR_SIZE];
    char refusal[256]; /* the server's last reply, from its code on, if that was 400 or more */
};

#define CONNECTION_SET(connection, option, value) curl.curl_easy_setopt((connection)->easy, option, value)

MUST_USE Status connection_take(RemoteClient *client, Request request, Connection **connection, Error *err);
/* Abandons a request that is still running. Accepts NULL. */
void connection_give_back(Connection *connection);

/* Begins an attempt at the request. */
void connection_start(Connection *connection);
/* Works until *has_enough, which may be NULL, or until the attempt ends. */
MUST_USE Status connection_wait(Connection *connection, const bool *has_enough, Error *err);
/* The file's size, if the server has stated it in this attempt, else -1. */
int64_t connection_stated_size(const Connection *connection);
/* Fails with the reason why the last attempt did. */
MUST_USE Status connection_explain(const Connection *connection, Error *err);
/* After a failure: whether another attempt is allowed and might succeed. If so, logs the failure
 * and pauses. */
bool connection_should_retry(Connection *connection, const Error *failure);
/* The whole request, with its retries. */
MUST_USE Status connection_run(Connection *connection, Error *err);
