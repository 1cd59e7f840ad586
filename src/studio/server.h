/* The studio's web server. It guards the door and serves the page; a child process answers everything else
 * (job.h, request.h).
 *
 * A script can run commands, so whoever reaches the server can too. Hence it listens on loopback only, every
 * address starts with a random token, and a request whose Host or Origin is not the server's own
 * is refused. */
#pragma once

#include "studio/request.h"

/* Prints the address, and serves until SIGINT, SIGTERM or SIGHUP. Port 0 takes any free one. */
MUST_USE Status server_run(const Studio *studio, uint16_t port, Error *err);
