/* Which server to talk to and how, and the URLs that say so. All text here is bytes as the server
 * has them. */
#pragma once

#include "io/path.h"

#include "base/arena.h"
#include "base/error.h"

#define PROTOCOL_CHOICES "ftp, ftps, sftp, https"
typedef enum { PROTOCOL_FTP, PROTOCOL_FTPS, PROTOCOL_SFTP, PROTOCOL_HTTPS, PROTOCOL_COUNT } Protocol;

#define TLS_CHOICES "auto, required, off"
typedef enum { TLS_AUTO, TLS_REQUIRED, TLS_OFF } TlsUse;

typedef struct {
    Protocol protocol;
    const char *host;            /* an IPv6 address is in brackets */
    long port;                   /* 0 for the protocol's own */
    const char *user, *password; /* or NULL */
    const char *query;           /* what follows "?" in an https URL, or NULL */
    TlsUse tls;
    const char *ca_file, *key_file, *known_hosts; /* local paths, or NULL */
    long timeout_seconds, retry_count;
} RemoteServer;

typedef struct {
    const char *directory; /* ends with "/", or is "" for the login directory */
    const char *name;      /* may be "" */
    bool is_pattern;
    const char *shown_directory; /* the URL up to the name, with its password masked */
} RemoteUrl;

const char *protocol_scheme(Protocol protocol);

static inline bool protocol_is_ftp(Protocol protocol) {
    return protocol == PROTOCOL_FTP || protocol == PROTOCOL_FTPS;
}

/* Whether the text starts like a URL of any scheme. */
/* Sets what the URL says of the server, and has its secrets masked from now on. */
MUST_USE Status remote_url_parse(const char *text, Arena *arena, RemoteServer *server, RemoteUrl *url,
                                 Error *err);
/* Takes a name, or an address with or without brackets. */
MUST_USE Status remote_server_set_host(RemoteServer *server, Str host, Arena *arena, Error *err);
MUST_USE Status remote_server_set_port(RemoteServer *server, int64_t port, Error *err);
/* Refuses bytes that would end one command to a server and start another. */
MUST_USE Status remote_check_value(Str value, const char *what, Error *err);
