#include "ops/thin.h"

#include "ops/key_table.h"

/* A table that outgrows the cache costs more for each row than the sort would. */
#define MOST_TABLE_BYTES (8 * MIB)

typedef struct {
    KeyTable seen;
    bool has_given_up;
} Share;

typedef struct {
    Flow flow;
    size_t column;
    Share **shares; /* by worker */
} Thin;

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    const Thin *thin = (Thin *)self;
    Share *share = thin->shares[batch->worker->index];
    if (share->has_given_up) return flow_emit(self, batch, err);
    Arena *arena = batch_arena(batch);
    const size_t count = batch->row_count;
    uint32_t *added = ARENA_ARRAY(arena, uint32_t, count);
    const size_t added_count = key_table_add(&share->seen, batch_text(batch, thin->column), count,
                                             ARENA_ARRAY(arena, char *, count), added);
    if (share->seen.arena.held_bytes > MOST_TABLE_BYTES || task_is_short_of_memory(self->task, 0)) {
        share->has_given_up = true;
        key_table_clear(&share->seen);
    }
    Batch kept = batch_pick(batch, added, added_count);
    return flow_emit(self, &kept, err);
}

static Status run(Flow *self, Error *err) {
    Thin *thin = (Thin *)self;
    thin->shares = (Share **)task_per_worker(self->task, sizeof(Share));
    const Status status = flow_pull(self, self->input, take_batch, err);
    for (size_t i = 0; i < self->task->session->thread_count; i++) key_table_clear(&thin->shares[i]->seen);
    return status;
}

Flow *thin_new(Flow *input, const char *name, size_t column) {
    static const FlowClass class = {.run = run};
    Thin *thin = FLOW_NEW(Thin, input->task, &class, name, input);
    thin->column = column;
    flow_pass_all(&thin->flow, input);
    flow_need(input, column);
    return &thin->flow;
}
