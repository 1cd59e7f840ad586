/* Script text after parameter substitution, which remembers the parts that came from data. Whoever parses the
 * text (a formula, a shell command, SQL) must keep those parts from becoming syntax. */
#pragma once

#include "base/arena.h"

typedef struct {
    size_t start, end; /* byte offsets */
} Span;

typedef struct {
    Str text;        /* followed by a NUL */
    LIST(Span) data; /* in order */
} Filled;

static inline bool filled_is_data(const Filled *filled, size_t offset) {
    for (size_t i = 0; i < filled->data.count; i++)
        if (offset >= filled->data.items[i].start && offset < filled->data.items[i].end) return true;
    return false;
}
