/* The bounds between the sorter's ranges, and the search for the range that a record belongs to. */
#pragma once

#include "ops/sort_record.h"

#define MOST_RANGES ((size_t)1 << 16)

typedef struct {
    size_t range_count;
    const char **records;    /* range i starts at records[i]; there is none for range 0 */
    Uint128 *prefixes;       /* their first 16 bytes, which mostly decide */
    uint16_t *ranges_before; /* for each, the last range that starts with a lower prefix */
    Uint128 *tree;           /* the prefixes again; the children of node i are 2i and 2i + 1 */
    int depth;
} SortBounds;

/* Cuts a sorted sample into equal parts. With `keeps_groups` no key is in two ranges. */
SortBounds sort_bounds_of(RecordList sample, size_t range_count, bool keeps_groups, Arena *arena);
void sort_bounds_classify(const SortBounds *bounds, RecordList records, uint16_t *ranges);
