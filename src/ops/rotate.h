/* Turns columns into rows: each row gives one for every label. The flow has the columns that are not rotated,
 * then the label, then the values. */
#pragma once

#include "flow/flow.h"

typedef struct {
    const char *label_name;
    Names value_names;
    const Str *labels; /* padded */
    size_t label_count;
    Indexes sources; /* for each label, the input column of each value; NOT_FOUND gives blank */
} RotatePlan;

Flow *rotate_new(Flow *input, const char *name, const RotatePlan *plan);
