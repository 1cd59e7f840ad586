/* Groups rows and aggregates each group. The flow has the dimensions, then the aggregates. */
#pragma once

#include "ops/aggregate.h"

typedef LIST(Aggregate) Aggregates;

typedef struct {
    Indexes dimensions;
    Aggregates aggregates;
    bool folds_case;
    bool passes_unknown_columns;     /* if the input's schema is open, so is the result's */
    uint64_t warn_limit;             /* on warnings of rows that disagree */
    const char *disagreement_advice; /* if not NULL, such rows fail the task, with this advice */
} SquashPlan;

/* Groups come out in the order of their first rows. */
Flow *squash_new(Flow *input, const char *name, const SquashPlan *plan);
/* Only neighbouring rows are grouped, so it streams. */
Flow *squash_adjacent_new(Flow *input, const char *name, const SquashPlan *plan);
