/* The zip archive that holds a workbook's parts, read with libzip. One thread at a time. */
#pragma once

#include "io/source.h"

typedef struct {
    ByteSource *file;
    uint64_t offset; /* of libzip's next read */
    struct zip *archive;
} Package;

/* Takes over the file. Whether or not this succeeds, the package must be closed; it must not move. */
MUST_USE Status package_open(Package *package, ByteSource *file, Error *err);
/* A part's text as UTF-8, unchecked, and its size as stored. It is closed before the package is. Refuses a
 * part that expands beyond reason, before reading any of it. */
MUST_USE Status package_open_part(Package *package, const char *path, ByteSource **part, uint64_t *size_bytes,
                                  Error *err);
/* The whole of a small part. */
MUST_USE Status package_read_part(Package *package, const char *path, Arena *arena, Str *text, Error *err);
void package_close(Package *package);
