/* Labels each row with its place in a run of neighbouring rows that have one key. */
#pragma once

#include "flow/flow.h"

typedef enum {
    BREAK_FIRST, /* 1 on a run's first row, else 0 */
    BREAK_LAST,  /* 1 on its last */
    BREAK_INDEX, /* the place in the run, from 1 */
    BREAK_LEVEL, /* how many key columns, from the first on, are as in the row before */
    BREAK_LABEL_COUNT
} BreakLabel;

typedef struct {
    Indexes keys;
    bool folds_case;
    const char *names[BREAK_LABEL_COUNT]; /* of the columns to add; NULL for none */
} BreakPlan;

Flow *break_new(Flow *input, const char *name, const BreakPlan *plan);
