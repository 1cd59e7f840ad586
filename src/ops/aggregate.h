/* What a squash computes for each group. An aggregate keeps a small state in the group, which starts zeroed.
 *
 * Each worker totals the rows that it happens to get, and states are merged later, perhaps after a trip to
 * disk. So the result must not depend on how the rows were shared out. */
#pragma once

#include "ops/amounts.h"

typedef struct Aggregate Aggregate;

/* One batch's rows, and the group of each. */
typedef struct {
    const Batch *batch;
    char *const *groups;
    const Amounts *amounts;  /* of the aggregate's column, if its class reads numbers */
    uint64_t first_position; /* of the batch's rows; see Positions */
    Arena *arena;            /* lasts as long as the states */
} GroupedRows;

#define MOST_HELD_TEXTS 2

typedef struct {
    size_t state_bytes; /* a multiple of 8 */
    bool reads_numbers;
    bool gives_cells; /* its results are cells of its column, not computed numbers */
    void (*update)(const Aggregate *self, const GroupedRows *rows);
    /* `later` has a later first row, though its other rows may fall anywhere. It is not used again. */
    void (*merge)(void *state, void *later, Arena *arena);
    Column (*finish)(const Aggregate *self, char *const *groups, size_t count, Arena *arena);
    /* Lists the memory outside the state that must go to disk with it, and returns the count. May be NULL. */
    size_t (*held_texts)(void *state, Str **texts);
    /* Whether the group's rows disagree, and two values that show it. May be NULL. */
    bool (*disagrees)(const void *state, Str *values);
} AggregateClass;

struct Aggregate {
    const AggregateClass *class;
    const char *name; /* of the result */
    size_t column;    /* of the input; NOT_FOUND for aggregate_count */
    size_t offset;    /* of its state in a group; set by the squash */
};

static inline void *aggregate_state(const Aggregate *aggregate, char *group) {
    return group + aggregate->offset;
}

extern const AggregateClass aggregate_count;
/* These skip blanks. With nothing left, the sum is 0 and the others are blank. */
extern const AggregateClass aggregate_sum, aggregate_min, aggregate_max, aggregate_average,
    aggregate_deviation;
/* The first row's text. The second also notes whether later rows disagree with it. */
extern const AggregateClass aggregate_first, aggregate_constant;
