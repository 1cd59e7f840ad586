/* The operator contract. Every input, process and output is a Flow: a schema, and a way to produce its rows.
 *
 * BINDING builds the plan from the inputs down, on one thread. An operator resolves the names it uses
 * (flow_use_column), and declares its own columns (flow_pass_column, flow_add_column). Need spreads upstream
 * from whoever reads a column, so by the time the plan runs each flow knows which of its columns matter.
 *
 * RUNNING starts at the output. flow_pull asks an input for all its rows, and returns when they have been
 * delivered to the given function. A flow runs once, and has one consumer (ops/spool.h serves several).
 *   - A source calls pipeline_run, whose workers each take a morsel of input and pass it to flow_emit.
 *   - A parallel operator gives only `take`: it is called on many threads at once, and emits a batch in turn.
 *   - An ordered operator does the same, but keeps its state behind a Turn (flow/pipeline.h).
 *   - A blocking operator gives `run`: it pulls its input to the end, then acts as a source.
 *
 * Whoever takes a batch and streams must emit at least one, even if it is empty, since later turns wait for
 * it. If it emits several, all but the last have has_more set; the last keeps the flag that came in. On
 * failure, set err->row if one row is at fault. flow_emit adds the object and the row's number. */
#pragma once

#include "flow/batch.h"
#include "flow/schema.h"

typedef struct Flow Flow;
typedef Status Take(Flow *self, Batch *batch, Error *err);

typedef struct {
    Status (*run)(Flow *self, Error *err); /* if NULL, pulls `input` into `take` */
    Take *take;
    /* A column that starts here has become needed, so mark what it is made from. May be NULL. */
    void (*need)(Flow *self, size_t column);
    /* Whether dropping rows before this flow is the same as dropping them after it. NULL means no. */
    bool (*commutes_with_filter)(const Flow *self);
} FlowClass;

struct Flow {
    const FlowClass *class;
    Task *task;
    const char *name; /* of the script's object */
    Schema schema;
    Flow *input; /* the main one, if any */

    size_t added_count; /* blank columns at the end of an open schema, which the operator knows nothing of */
    Flow *consumer;
    Take *take;

    bool is_exhausted; /* it ran until it had no more rows to give */
    const char *verb;  /* "read" or "written", if the log should give row_count */
    atomic_uint_fast64_t row_count, busy_ns;
};

/* A zeroed operator of `bytes`, which starts with a Flow. It inherits what `input` (or NULL) says of its
 * schema as a whole, but no columns. */
void *flow_new(Task *task, const FlowClass *class, size_t bytes, const char *name, Flow *input);
#define FLOW_NEW(Type, task, class, name, input) ((Type *)flow_new(task, class, sizeof(Type), name, input))

/* Finds a column by name, or explains why not. Resolve names before passing on all columns: on an open schema
 * this adds one. */
MUST_USE Status flow_find_column(Flow *flow, const char *name, size_t *column, Error *err);
/* Finds a column and marks it as needed. */
MUST_USE Status flow_use_column(Flow *flow, const char *name, size_t *column, Error *err);
MUST_USE Status flow_use_columns(Flow *flow, Names names, Indexes *columns, Error *err);
void flow_need(Flow *flow, size_t column);
void flow_need_all(Flow *flow);
/* The flow's columns that are needed. Final once the plan runs. */
Indexes flow_needed_columns(const Flow *flow);

/* Each of these returns the new column's index. A column of cells follows the task's decimal mark; a computed
 * one has the point. A NULL name keeps the input's. */
size_t flow_add_column(Flow *flow, const char *name, DecimalMark mark);
size_t flow_add_cell_column(Flow *flow, const char *name);
size_t flow_pass_column(Flow *flow, Flow *input, size_t column, const char *name);
void flow_pass_all(Flow *flow, Flow *input);
/* Puts a flow that passes on all of flow->input's columns in its place. */
void flow_replace_input(Flow *flow, Flow *replacement);
/* Call before adding a column: two of one name are legal, but draw a warning. */
void flow_warn_of_clash(Flow *flow, const char *name);

/* How many columns the operator puts in its batches. */
static inline size_t flow_width(const Flow *flow) {
    return schema_count(&flow->schema) - flow->added_count;
}

static inline Field *flow_field(const Flow *flow, size_t column) {
    return &flow->schema.fields.items[column];
}

/* A batch in this flow's shape, in which the columns passed on from `input` are filled from its batch. */
Batch flow_pass_batch(const Flow *flow, const Flow *input, const Batch *batch);
/* A source's batch in this flow's shape, with blank columns. */
Batch flow_new_batch(const Flow *flow, Worker *worker, size_t row_count, uint64_t rows_before);

MUST_USE Status flow_pull(Flow *self, Flow *input, Take *take, Error *err);
MUST_USE Status flow_emit(Flow *self, Batch *batch, Error *err);
/* Runs a flow that has no consumer: an output or an action. */
MUST_USE Status flow_run(Flow *flow, Error *err);
/* For a `take` that has failed at err->row. It works a column at a time, so another column or a later object
 * may fail on an earlier row. This passes it the rows before that one, and returns the earliest failure. */
MUST_USE Status flow_fail_at_earliest_row(Flow *self, const Batch *batch, Take *take, Error *err);
/* Charges the time since the worker's last charge to the flow, under -profile. */
void flow_charge_time(Flow *flow, Worker *worker);

/* The rows that the task's inputs have read so far, or that its output has taken. */
uint64_t flows_count_rows(const Task *task, bool of_inputs);

/* A source with no rows and an open schema. */
Flow *flow_new_unknown(Task *task, const char *name);

static inline bool flow_always_commutes(const Flow *self) {
    (void)self;
    return true;
}

/* The rows that the task's flow of that index gives in the script as written. A later filter may have been
 * moved above it, past flows that give a row for each that they take; the rows that count are then those that
 * the filter was given. */
uint64_t flow_rows_as_written(const Task *task, size_t index);
