/* What lookup and join share: two flows, the pairs of columns that must be equal, and the columns that
 * result. */
#pragma once

#include "flow/flow.h"

typedef struct {
    Flow *left, *right;
    Indexes left_keys, right_keys;
    bool folds_case;
} Matching;

/* Gives the flow the left columns, then the right ones, less any right key that is named like its partner.
 * Marks the keys as needed. */
void matching_bind(const Matching *matching, Flow *flow);

/* The needed columns that a flow takes from one input: where they are there, and where they are in
 * the flow. */
typedef struct {
    Indexes sources, places;
} Passed;

Passed matching_passed(const Flow *flow, const Flow *input);
/* Whether right key `pair` is left out, being named like its partner. */
bool matching_folds_key(const Matching *matching, size_t pair);
