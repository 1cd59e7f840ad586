/* Finds the first of many ranges, which may overlap, that covers a value. Bounds and values are padded parts
 * of sort keys (ops/sort_key.h). */
#pragma once

#include "base/arena.h"

typedef struct {
    Str start, end; /* both included; an empty one is open */
    const char *row;
} KeyRange;

/* The sorted bounds cut the line into pieces: the gap below bound 0, bound 0, the gap above it, and so on. */
typedef struct {
    const Str *bounds;
    size_t bound_count;
    const char **rows; /* for each piece; NULL if nothing covers it */
} RangeIndex;

RangeIndex range_index_build(const KeyRange *ranges, size_t count, Arena *arena);
const char *range_index_find(const RangeIndex *index, Str value);
