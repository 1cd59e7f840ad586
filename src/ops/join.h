/* Joins two flows on equal keys, whatever their order. Rows come out in the order of the key as text; within
 * a key, each left row in its order, with each right row in its own. */
#pragma once

#include "ops/matching.h"

typedef enum {
    PAIRS_CROSSED,
    PAIRS_IN_STEP, /* the n-th left row of a key meets only its n-th right row */
    PAIRS_LEFT,    /* a left row that has partners comes out once, and the flow has no right columns */
    PAIRS_NONE,    /* nor does it come out */
} Pairing;

typedef struct {
    Matching matching;
    bool keeps_lone_left, keeps_lone_right;
    Pairing pairing;
} JoinPlan;

/* The key columns must be marked as needed, unless the flow has the columns of both sides. */
Flow *join_new(const char *name, const JoinPlan *plan);
