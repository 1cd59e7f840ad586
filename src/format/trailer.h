/* The lines at the end of a file that are not rows, such as a count or a total. */
#pragma once

#include "io/source.h"

typedef struct {
    size_t line_count; /* empty lines are not counted */
    Str newline;       /* one character, or empty for CR, LF and CRLF */
} Trailer;

/* Makes *source end before its trailer. Even after a failure, closing *source closes everything. */
MUST_USE Status trailer_drop(ByteSource **source, Trailer trailer, Error *err);
