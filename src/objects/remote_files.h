/* The files that an ftp object names, as a FileSet. */
#pragma once

#include "objects/remote_place.h"

typedef struct {
    const char *directory, *name; /* as the server has them */
    const char *spelling;         /* as a script would name it beside the same `directory` attribute */
} RemoteFile;

typedef struct {
    FileSet files;
    RemotePlace place;
    LIST(RemoteFile) found; /* beside files.names */
    bool prefers_ascii; /* FTP's ASCII mode, for the files that it would not damage; the caller may set it */
} RemoteFiles;

/* Expands patterns from the server's listings. A plain name is taken on trust, which works where listing is
 * forbidden, unless `confirms_names` or a missing file is allowed. Under `check` the set is empty, and
 * nothing connects. */
MUST_USE Status remote_files_bind(const Binding *binding, bool confirms_names, RemoteFiles **files,
                                  Error *err);
