/* Adds to each left row the columns of the first right row that matches it, or blanks. */
#pragma once

#include "ops/matching.h"

typedef enum { MISS_BLANK, MISS_DROP, MISS_FAIL } OnMiss;

typedef struct {
    Matching matching;
    bool is_ranged; /* the left row's value must also lie from the right row's start to its end */
    size_t value_column, start_column, end_column;
    OnMiss on_miss;
    const char *match_column; /* added last, with 1 or 0; may be NULL */
    bool is_quiet;            /* the log does not count the misses */
} LookupPlan;

Flow *lookup_new(const char *name, const LookupPlan *plan);
