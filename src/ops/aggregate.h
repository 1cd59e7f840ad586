/* What a squash computes for each group. An aggregate keeps a small state in the group, which starts zeroed.
 *
 * Each worker totals the rows that it happens to get, and states are merged later, perhaps after a trip to
 * disk. So the result must not depend on how the rows were shared out. */
#pragma once

#include "ops/amounts.h"
#include "value/date_format.h"

typedef struct Aggregate Aggregate;

/* One batch's rows, and the group of each. */
typedef struct {
    const Batch *batch;
    char *const *groups;
    const Amounts *amounts;  /* of the aggregate's column, if its class reads numbers */
    uint64_t first_position; /* of the batch's rows; see Positions */
    Arena *arena;            /* lasts as long as the states */
} GroupedRows;

#define MOST_HELD_TEXTS 3

typedef struct {
    size_t state_bytes; /* a multiple of 8 */
    bool reads_numbers;
    bool takes_units; /* as they are, when it reads numbers */
    bool gives_cells; /* its results are cells of its column, not computed numbers */
    void (*update)(const Aggregate *self, const GroupedRows *rows);
    /* `later` has a later first row, though its other rows may fall anywhere. It is not used again. */
    void (*merge)(void *state, void *later, Arena *arena);
    Column (*finish)(const Aggregate *self, char *const *groups, size_t count, Arena *arena);
    /* Lists the memory outside the state that must go to disk with it, and returns the count. May be NULL. */
    size_t (*held_texts)(void *state, Str **texts);
    /* Whether the group's rows disagree, and two values that show it. May be NULL. */
    bool (*disagrees)(const void *state, Str *values);
    /* Reads the column in a way of its own, before any state changes. A failure sets err->row. May
     * be NULL. */
    Status (*read)(const Aggregate *self, const Flow *input, const Batch *batch, Amounts *amounts,
                   Error *err);
} AggregateClass;

struct Aggregate {
    const AggregateClass *class;
    const char *name;              /* of the result */
    size_t column;                 /* of the input; NOT_FOUND for aggregate_count */
    size_t offset;                 /* of its state in a group; set by the squash */
    const DateFormat *date_format; /* the task's, for a class that reads dates; may be NULL */
};

static inline void *aggregate_state(const Aggregate *aggregate, char *group) {
    return group + aggregate->offset;
}

extern const AggregateClass aggregate_count;
/* These skip blanks. With nothing left, the sum is 0 and the others are blank. */
extern const AggregateClass aggregate_sum, aggregate_sum_or_blank, aggregate_min, aggregate_max,
    aggregate_average, aggregate_deviation;
/* The first row's text. The second also notes whether later rows disagree with it. */
extern const AggregateClass aggregate_first, aggregate_constant;
/* The last row's text. */
extern const AggregateClass aggregate_last;
/* How many cells are not blank; how many different ones there are; the same with blank as one of them. */
extern const AggregateClass aggregate_filled, aggregate_distinct, aggregate_distinct_or_blank;
/* The least and greatest cell, as it is: by value if all are numbers, by time if all are dates, else by code
 * point. */
extern const AggregateClass aggregate_least, aggregate_greatest;
/* The middle number, or the mean of the middle two. Skips blanks. */
extern const AggregateClass aggregate_median;

/* Reads what each of the aggregates needs of the batch, once for each column. Nothing else about a batch can
 * fail. */
MUST_USE Status aggregates_read(const Aggregate *aggregates, size_t count, const Flow *input,
                                const Batch *batch, const Amounts **amounts, Error *err);
/* AggregateClass.finish, for a state that is an int64_t. */
Column aggregate_finish_integer(const Aggregate *self, char *const *groups, size_t count, Arena *arena);
/* Puts a copy of the text in *held, in the room that it has if that is enough. */
void aggregate_keep_text(Str *held, Str text, Arena *arena);
