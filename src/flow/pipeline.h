/* The scheduler. A source cuts its rows into morsels; each worker claims one, and takes it through every
 * streaming operator downstream while it is still in that core's cache.
 *
 * Morsels get tickets in the order claimed, which is the order of the rows. Where order matters, workers pass
 * a Turn in ticket order. If several morsels fail, the earliest one's error is reported, so the thread count
 * never shows. No thread starts until there is a second morsel. Pipelines do not nest. */
#pragma once

#include "flow/flow.h"

typedef struct {
    /* Called by one worker at a time. Notes the next morsel in the worker's own state, or clears *found. */
    Status (*claim)(void *context, Worker *worker, bool *found, Error *err);
    /* Called by many workers at once. Makes the claimed morsel's batches and emits them. */
    Status (*produce)(void *context, Worker *worker, Error *err);
    void *context;
    size_t known_count; /* or 0 */
} Morsels;

/* Runs on behalf of `source`, and returns when every morsel is done. */
MUST_USE Status pipeline_run(Flow *source, Morsels morsels, Error *err);

/* The common case: `count` morsels known in advance. It also serves any parallel loop that emits nothing. */
typedef Status ProduceNth(void *context, Worker *worker, size_t index, Error *err);
MUST_USE Status pipeline_run_each(Flow *source, size_t count, ProduceNth *produce, void *context, Error *err);

/* How many rows of about `row_bytes` make a morsel. */
static inline size_t pipeline_morsel_rows(const Task *task, size_t row_bytes) {
    return MAX(task->session->morsel_bytes / MAX(row_bytes, 64), 1);
}

/* Lets one worker at a time through, in ticket order. A zeroed Turn is ready. Every morsel of a pipeline must
 * enter and leave it, unless it fails. A morsel of several batches keeps the turn until its last leaves. */
typedef struct {
    atomic_uint_fast64_t last_ticket;
} Turn;

/* Returns ENOUGH if an earlier morsel has ended the pipeline. */
MUST_USE Status turn_enter(Turn *turn, Worker *worker);
bool turn_must_wait(Turn *turn, const Worker *worker);
/* Leaves it on behalf of every morsel up to the ticket. */
void turn_leave_for(Turn *turn, const Worker *worker, uint64_t ticket);

static inline void turn_leave(Turn *turn, const Worker *worker, bool has_more) {
    if (!has_more) turn_leave_for(turn, worker, worker->ticket);
}

/* Numbers rows across morsels. A zeroed RowCounter is ready. */
typedef struct {
    Turn turn;
    uint64_t count;
} RowCounter;

/* Gives the count of the rows before these. Like a Turn, it must see every morsel. */
MUST_USE Status row_counter_add(RowCounter *counter, Worker *worker, size_t row_count, bool has_more,
                                uint64_t *rows_before);

/* Gives each row a position: a number that rises in the order of the flow, though not by ones. One for each
 * worker. */
typedef struct {
    uint64_t next;
} Positions;

/* The position of the batch's first row; the others follow by ones. */
static inline uint64_t positions_take(Positions *positions, const Batch *batch) {
    uint64_t first = MAX(positions->next, batch->worker->ticket << 32);
    positions->next = first + batch->row_count;
    return first;
}
