/* Each batch is grouped on its own, in parallel. Only its ends need the turn: its first group may continue
 * the one that was held back from the batch before, and its last is held back in its place. */
#include "ops/grouping.h"
#include "ops/keys.h"

typedef struct {
    Grouping grouping;
    Turn turn;
    Buffer *held; /* a saved group, or empty */
} Adjacent;

static char *load_held(const Adjacent *squash, Str *key, Arena *arena) {
    return grouping_load(&squash->grouping, arena_copy(arena, buffer_text(squash->held)).ptr, key, arena);
}

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    Adjacent *squash = (Adjacent *)self;
    Grouping *grouping = &squash->grouping;
    Arena *arena = batch_arena(batch);
    GroupedRows rows = {.batch = batch, .arena = arena};
    if (grouping_read(grouping, batch, &rows.amounts, err) != OK)
        return flow_fail_at_earliest_row(self, batch, take_batch, err);

    /* Place 0 of these two is for the group held back. */
    char **groups = ARENA_ARRAY(arena, char *, batch->row_count + 1),
         **row_groups = ARENA_ARRAY(arena, char *, batch->row_count);
    Str *keys = ARENA_ARRAY(arena, Str, batch->row_count + 1);
    const Str *row_keys = keys_of(batch, &grouping->plan.dimensions, grouping->plan.folds_case);
    size_t first = 1, last = 0;
    rows.first_position = positions_take(grouping->positions[batch->worker->index], batch);
    for (size_t row = 0; row < batch->row_count; row++) {
        if (!row || !equal_padded(row_keys[row], keys[last])) {
            keys[++last] = row_keys[row];
            groups[last] = arena_zeroed(arena, grouping->group_bytes);
            *group_position(groups[last]) = rows.first_position + row;
        }
        row_groups[row] = groups[last];
    }
    rows.groups = row_groups;
    grouping_update(grouping, rows);

    TRY(turn_enter(&squash->turn, batch->worker));
    if (last && squash->held->len) {
        groups[0] = load_held(squash, &keys[0], arena);
        if (equal_padded(keys[0], keys[1]))
            groups[1] = grouping_merge(grouping, groups[0], groups[1], arena);
        else
            first = 0;
    }
    if (last) {
        squash->held->len = 0;
        char *to = buffer_reserve(squash->held, grouping_saved_bytes(grouping, groups[last], keys[last]));
        squash->held->len = (size_t)(grouping_save(grouping, groups[last], keys[last], to) - to);
    }
    turn_leave(&squash->turn, batch->worker, batch->has_more);
    return grouping_emit(grouping, batch->worker, groups + first, keys + first, last ? last - first : 0,
                         batch->has_more, err);
}

static Status emit_held(void *context, Worker *worker, size_t index, Error *err) {
    Adjacent *squash = context;
    Str key;
    (void)index;
    char *group = load_held(squash, &key, &worker->arena);
    return grouping_emit(&squash->grouping, worker, &group, &key, 1, false, err);
}

static Status run(Flow *self, Error *err) {
    Adjacent *squash = (Adjacent *)self;
    grouping_start(&squash->grouping);
    squash->held = task_new_buffer(self->task);
    TRY(flow_pull(self, self->input, take_batch, err));
    return pipeline_run_each(self, squash->held->len > 0, emit_held, squash, err);
}

Flow *squash_adjacent_new(Flow *input, const char *name, const SquashPlan *plan) {
    static const FlowClass class = {.run = run, .need = grouping_need};
    Adjacent *squash = FLOW_NEW(Adjacent, input->task, &class, name, input);
    grouping_bind(&squash->grouping, plan);
    return &squash->grouping.flow;
}
