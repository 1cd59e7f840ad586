/* Picks one server's keys out of an OpenSSH known_hosts file, for libcurl to check the server against.
 *
 * libcurl cannot be given the file itself. It asks the server for the kind of key in the file's first hashed
 * line, whichever host that line is for; it stops reading at a line that it does not know; and it ignores
 * @revoked. */
#pragma once

#include "io/remote/server.h"

/* Sets *fd to a known_hosts file in memory, which the caller closes. Fails if the server has no key in
 * `path`. */
MUST_USE Status known_hosts_select(const char *path, const RemoteServer *server, Arena *arena, int *fd,
                                   Error *err);
