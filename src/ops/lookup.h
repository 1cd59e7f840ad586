/* Adds to each left row the columns of the first right row that matches it, or blanks. */
#pragma once

#include "ops/matching.h"

typedef struct {
    Matching matching;
    bool is_ranged; /* the left row's value must also lie from the right row's start to its end */
    size_t value_column, start_column, end_column;
} LookupPlan;

Flow *lookup_new(const char *name, const LookupPlan *plan);
