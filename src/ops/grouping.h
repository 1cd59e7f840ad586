/* What the two kinds of squash share: the layout of a group, and the work on groups that does not depend on
 * how they are found. A group is the position of its first row, followed by each aggregate's state. */
#pragma once

#include "flow/pipeline.h"
#include "ops/squash.h"

typedef struct {
    Flow flow;
    SquashPlan plan;
    Aggregates active; /* those whose results are needed, with their offsets */
    Indexes places;    /* of each one's result in the flow */
    size_t group_bytes;
    Positions **positions; /* by worker */
    Turn turn;
    uint64_t group_count, warning_count;
} Grouping;

static inline uint64_t *group_position(char *group) {
    return (uint64_t *)(void *)group;
}

/* Declares the flow's columns. */
void grouping_bind(Grouping *grouping, const SquashPlan *plan);
/* FlowClass.need */
void grouping_need(Flow *self, size_t column);
/* Call when the flow starts to run. */
void grouping_start(Grouping *grouping);

/* aggregates_read, for the active aggregates. */
MUST_USE Status grouping_read(const Grouping *grouping, const Batch *batch, const Amounts **amounts,
                              Error *err);
void grouping_update(const Grouping *grouping, GroupedRows rows);
/* Merges two parts of a group into the one that started first, and returns that. */
char *grouping_merge(const Grouping *grouping, char *a, char *b, Arena *arena);
/* Emits the groups as one morsel, or as its last part. */
MUST_USE Status grouping_emit(Grouping *grouping, Worker *worker, char *const *groups, const Str *keys,
                              size_t count, bool has_more, Error *err);

/* A group and its key as self-contained bytes. Saving returns their end; loading points into them. */
size_t grouping_saved_bytes(const Grouping *grouping, char *group, Str key);
char *grouping_save(const Grouping *grouping, char *group, Str key, char *to);
char *grouping_load(const Grouping *grouping, const char *saved, Str *key, Arena *arena);
