/* Where an ftp object looks: a server and a directory on it, given by a URL or by separate attributes. */
#pragma once

#include "objects/remote_login.h"

extern const Attribute remote_place_attributes[];

typedef struct {
    RemoteClient *client;
    Encoding encoding; /* of names on the server */
    RemoteUrl start;   /* without a URL, its name is NULL and its shown_directory is the attribute's text */
} RemotePlace;

/* Reports conflicts between the attributes. Does not connect. */
MUST_USE Status remote_place_bind(Task *task, const Settings *settings, RemotePlace *place, Error *err);

/* For a browser: what a directory holds, with the names as text and every kind settled. `directory` is spelt
 * as the attribute of that name would be; NULL means the object's own. The settings are an ftp object's, and
 * need name no file. The entries last as long as the task. */
MUST_USE Status remote_place_browse(Task *task, const Settings *settings, const char *directory,
                                    RemoteEntries *entries, Error *err);
