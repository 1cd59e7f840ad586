/* The attributes that say how to log in to a server and whom to trust, for whatever reads or writes there. */
#pragma once

#include "io/remote/client.h"
#include "objects/object.h"

extern const Attribute remote_login_attributes[];

/* Completes `server`, which holds what a URL or other attributes say, and gives a client that lasts as long
 * as the task. Does not connect. `encoding` is the server's. */
MUST_USE Status remote_login_bind(Task *task, const Settings *settings, Encoding encoding,
                                  RemoteServer server, RemoteClient **client, Error *err);
/* An attribute's value in the server's encoding, fit to send; NULL if it is absent or blank. */
MUST_USE Status remote_setting(const Settings *settings, const char *attribute, Encoding encoding,
                               const char **value, Error *err);
/* Text in the server's encoding, fit to send. `what` is for messages. */
MUST_USE Status remote_encode(Encoding encoding, const char *text, const char *what, Arena *arena,
                              const char **bytes, Error *err);
/* A name from the server as text or, if it is not valid in the encoding, as it is. For matching and for
 * messages. */
const char *remote_decode_leniently(Encoding encoding, const char *name, Arena *arena);

/* The encoding of names and logins. No protocol sends them in a two-byte one. */
static inline Encoding remote_encoding(const Task *task, Encoding stated) {
    Encoding encoding = task_encoding(task, stated);
    return encoding.is_wide ? encoding_utf8() : encoding;
}
