/* Turns rows into columns: the rows of a group become one, with a column for each pairing of a label and a
 * value column. The flow has the dimensions, the other columns, and then the new ones. Groups come out in
 * order of first appearance. It fails rather than drop a value. */
#pragma once

#include "flow/flow.h"

typedef struct {
    Indexes dimensions, others, values;
    size_t label_column;
    const Str *labels; /* padded */
    size_t label_count;
    Names new_names; /* for each label, one for each value */
    bool folds_case;
    bool totals; /* the values that meet in one cell are added up, where otherwise they must be the same */
} UnrotatePlan;

/* Fails if a label is listed twice. */
MUST_USE Status unrotate_new(Flow *input, const char *name, const UnrotatePlan *plan, Flow **flow,
                             Error *err);
