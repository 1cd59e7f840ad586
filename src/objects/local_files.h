/* The five ways in which a script names files to read, and those files on this machine. */
#pragma once

#include "objects/object.h"

extern const Attribute file_naming_attributes[];

typedef struct {
    Names spellings;
    bool are_patterns;
    bool is_unknown; /* under `check`, the list could not be read */
    const char *attribute;
} FileNames;

/* What the attributes say, whether the files are local or not. Reads file_list_input. */
MUST_USE Status file_names_read(const Binding *binding, FileNames *names, Error *err);

/* Adds to the set whatever files a name or pattern leads to, which may be none. */
typedef Status AddFiles(void *context, const char *spelling, bool is_pattern, Error *err);

/* Has each name added, and holds the outcome to require_files. *is_missing says that this is why
 * it failed. */
MUST_USE Status file_names_expand(const Binding *binding, const FileNames *names, const FileSet *files,
                                  AddFiles *add, void *context, bool *is_missing, Error *err);

typedef struct {
    FileSet files;
    Session *session;
    Names paths; /* beside files.names; NULL for standard input */
} LocalFiles;

/* Expands patterns, and tries `extension` on a name that has none. Under `check`, files that are not there
 * give a warning and an empty set, since an earlier task may write them. */
MUST_USE Status local_files_find(const Binding *binding, const FileNames *names, const char *extension,
                                 LocalFiles **files, Error *err);
/* Both steps. */
MUST_USE Status local_files_bind(const Binding *binding, const char *extension, LocalFiles **files,
                                 Error *err);
/* The names in one column of a flow, less the blank ones. */
MUST_USE Status file_names_from_flow(Flow *list, const char *column, FileNames *names, Error *err);
