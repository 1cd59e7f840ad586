/* Local files and standard input as byte sources. */
#pragma once

#include "io/source.h"

/* `name` is what messages call the file. A regular file is read as far as its size at this moment. */
MUST_USE Status file_source_open(const char *path, const char *name, ByteSource **source, Error *err);
/* Takes over the descriptor, even on failure, and reads on from its current offset. */
MUST_USE Status file_source_adopt(int fd, const char *name, ByteSource **source, Error *err);
/* A whole small file, as it is. */
MUST_USE Status file_read_all(const char *path, size_t limit_bytes, Arena *arena, Str *contents, Error *err);
