/* URLs are taken apart here and not by libcurl, because scripts write them more freely than the standard
 * does:
 * "?" is a wildcard, and a name or password may hold spaces, "#" or "@". */
#include "io/remote/server.h"

#include "base/secret.h"
#include "value/text.h"

#include <ctype.h>
#include <stdlib.h>

/* A query that is long enough to hold a token is treated as one. */
#define SHORTEST_SECRET_QUERY_BYTES 12

const char *protocol_scheme(Protocol protocol) {
    static const char *const schemes[PROTOCOL_COUNT] = {"ftp", "ftps", "sftp", "https"};
    return schemes[protocol];
}

Status remote_check_value(Str value, const char *what, Error *err) {
    for (size_t i = 0; i < value.len; i++)
        if (!value.ptr[i] || is_line_end(value.ptr[i]))
            return fail(err, "%s holds a line break or a NUL byte, which cannot be sent to a server", what);
    return OK;
}

Status remote_server_set_host(RemoteServer *server, Str host, Arena *arena, Error *err) {
    if (str_starts_with(host, STR("[")) && str_ends_with(host, STR("]")))
        host = (Str){host.ptr + 1, host.len - 2};
    size_t colon_count = 0;
    bool is_valid = host.len > 0;
    for (size_t i = 0; i < host.len; i++) {
        colon_count += host.ptr[i] == ':';
        is_valid &= is_word_char(host.ptr[i]) || is_one_of(host.ptr[i], ".-:") || host.ptr[i] & 0x80;
    }
    if (!is_valid || colon_count == 1)
        return fail(err, "the server must be a host name or an address, with no scheme, user or port");
    host = text_to_case(arena_copy(arena, host), CASE_LOWER, arena); /* as known_hosts has it */
    server->host = arena_printf(arena, colon_count ? "[%.*s]" : "%.*s", (int)host.len, host.ptr);
    return OK;
}

Status remote_server_set_port(RemoteServer *server, int64_t port, Error *err) {
    server->port = port;
    return port >= 1 && port <= UINT16_MAX ? OK : fail(err, "the port must be a number from 1 to 65535");
}

/* A "%" that starts no escape stands for itself. */
static Status unescape(Str text, Arena *arena, const char **plain, Error *err) {
    char *to = arena_zeroed(arena, text.len + 1);
    *plain = to;
    for (size_t i = 0; i < text.len; i++, to++) {
        *to = text.ptr[i];
        if (*to != '%' || i + 2 >= text.len) continue;
        const char digits[] = {text.ptr[i + 1], text.ptr[i + 2], '\0'};
        if (!isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1])) continue;
        *to = (char)strtol(digits, NULL, 16);
        i += 2;
    }
    return remote_check_value(str_between(*plain, to), "the URL", err);
}

static Status parse_scheme(Str *rest, RemoteServer *server, Error *err) {
    for (server->protocol = 0; path_is_url(rest->ptr) && server->protocol < PROTOCOL_COUNT;
         server->protocol++) {
        Str after = *rest;
        if (!str_is_keyword(str_take_until(&after, ':'), protocol_scheme(server->protocol))) continue;
        *rest = str_skip(after, 2);
        return OK;
    }
    return fail(err, "a URL must start with ftp://, ftps://, sftp:// or https://");
}

/* Sets *shown to the login as it may be seen, with its "@". */
static Status parse_login(Str login, Arena *arena, RemoteServer *server, const char **shown, Error *err) {
    Str password = login, user = str_take_until(&password, ':');
    *shown = arena_printf(arena, "%.*s%s@", (int)user.len, user.ptr, password.len ? ":****" : "");
    if (user.len) TRY(unescape(user, arena, &server->user, err));
    if (!password.len) return OK;
    TRY(unescape(password, arena, &server->password, err));
    secret_remember(str_of(server->password));
    return OK;
}

static Status parse_host_and_port(Str address, Arena *arena, RemoteServer *server, Error *err) {
    const char *colon = str_ends_with(address, STR("]")) ? NULL : memrchr(address.ptr, ':', address.len);
    if (!colon) return remote_server_set_host(server, address, arena, err);
    char *end;
    long port = strtol(colon + 1, &end, 10);
    if (remote_server_set_port(server, end == str_end(address) ? port : 0, err) == OK)
        return remote_server_set_host(server, str_between(address.ptr, colon), arena, err);
    error_append(err, "; in a URL's user or password, write / as %%2F");
    return FAILED;
}

/* An FTP path starts in the login directory. The others start at the root, and in SFTP "~/" is the home. */
static Status parse_path(Str path, Arena *arena, const RemoteServer *server, RemoteUrl *url, Error *err) {
    const char *plain;
    TRY(unescape(path, arena, &plain, err));
    if (server->protocol == PROTOCOL_SFTP && strncmp(plain, "~/", 2) == 0)
        plain += 2;
    else if (!protocol_is_ftp(server->protocol) && plain[0] != '/')
        plain = arena_printf(arena, "/%s", plain);
    const char *slash = strrchr(plain, '/');
    url->name = slash ? slash + 1 : plain;
    url->directory = arena_copy(arena, str_between(plain, url->name)).ptr;
    return OK;
}

Status remote_url_parse(const char *text, Arena *arena, RemoteServer *server, RemoteUrl *url, Error *err) {
    Str rest = str_of(text);
    TRY(remote_check_value(rest, "the URL", err));
    TRY(parse_scheme(&rest, server, err));
    Str address = str_take_until(&rest, '/'), path = rest;
    const char *at = memrchr(address.ptr, '@', address.len), *shown_login = "";
    if (at) {
        TRY(parse_login(str_between(address.ptr, at), arena, server, &shown_login, err));
        address = str_between(at + 1, str_end(address));
    }
    TRY(parse_host_and_port(address, arena, server, err));
    if (server->protocol == PROTOCOL_HTTPS) {
        path = str_take_until(&rest, '?');
        if (rest.len) server->query = rest.ptr;
        if (rest.len >= SHORTEST_SECRET_QUERY_BYTES) secret_remember(rest);
    }
    const char *slash = memrchr(path.ptr, '/', path.len), *name = slash ? slash + 1 : path.ptr;
    url->is_pattern = server->protocol != PROTOCOL_HTTPS && strpbrk(name, "*?");
    url->shown_directory =
        arena_printf(arena, "%s://%s%.*s/%.*s", protocol_scheme(server->protocol), shown_login,
                     (int)address.len, address.ptr, (int)(name - path.ptr), path.ptr);
    return parse_path(path, arena, server, url, err);
}
