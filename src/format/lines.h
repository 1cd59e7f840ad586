/* Records that are lines, in which quotes mean nothing. */
#pragma once

#include "format/dialect.h"
#include "format/record_format.h"

/* Line i lies between the offsets ends[firsts[i]] and ends[firsts[i] + 1], as the one field of
 * a FieldRows. */
typedef struct {
    const char *base;
    const uint32_t *ends;
    uint32_t *firsts;
    size_t count, consumed_bytes;
    bool is_ascii; /* may be false if not known */
} Lines;

/* The whole lines of the text, empty ones too. `newline` is as in a Dialect. */
Lines lines_find(const Splitting *splitting, Str newline);

static inline Str lines_get(const Lines *lines, size_t index) {
    const uint32_t *ends = lines->ends + lines->firsts[index], start = ends[0] + 1;
    return (Str){lines->base + start, ends[1] - start};
}

/* Says in `records` that the first `count` lines were consumed. */
void lines_consume(const Lines *lines, size_t count, Records *records);
/* The last offset at or before `at` that follows a whole line end, or 0. A CR just before `boundary` is not
 * known to be whole. */
size_t lines_start_before(Str newline, Str text, size_t at, size_t boundary);
/* Takes `count` lines off the source, then a header and any empty lines above it, and counts them
 * in `head`. */
MUST_USE Status lines_pass_top(ByteSource *source, Str newline, size_t count, bool has_header, FileHead *head,
                               Error *err);
