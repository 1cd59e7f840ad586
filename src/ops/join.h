/* Joins two flows on equal keys, whatever their order. Rows come out in the order of the key as text; within
 * a key, each left row in its order, with each right row in its own. */
#pragma once

#include "ops/matching.h"

typedef struct {
    Matching matching;
    bool keeps_lone_left, keeps_lone_right;
    bool pairs_in_step; /* the n-th left row of a key meets only its n-th right row */
} JoinPlan;

Flow *join_new(const char *name, const JoinPlan *plan);
