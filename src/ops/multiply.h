/* Pairs each row with every row of its set, itself included. A set is the rows that have one key. Sets come
 * out in order of first appearance. */
#pragma once

#include "flow/flow.h"

typedef struct {
    Indexes keys;
    bool folds_case;
    Indexes sources; /* the columns that are taken from the other row of a pair */
    Names new_names; /* for each of those */
} MultiplyPlan;

Flow *multiply_new(Flow *input, const char *name, const MultiplyPlan *plan);
