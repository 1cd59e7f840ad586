/* Mends two faults in how libcurl 7.88 treats FTP's data connections under TLS. Private to this folder.
 *
 * It starts the handshake before it has sent the command that the connection is for, and some servers hang up
 * on that. So the kernel holds the greeting back until the command has gone.
 *
 * After an upload it closes the socket with the server's session tickets unread. The kernel then resets the
 * connection and drops what it has not yet sent, and some servers report the short file as complete. So we
 * close only once the server has. */
#pragma once

#include "io/remote/connection.h"

/* Call before each attempt. */
void ftp_data_watch(Connection *connection);
