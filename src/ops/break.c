/* Each batch compares its rows with their neighbours on its own, in parallel. Only its ends need the turn:
 * its first row is compared with the last of the batch before. Whether a row ends a run is known only from
 * the next, so when that is asked for, a batch's last row is held back and goes out ahead of the
 * next batch. */
#include "ops/break.h"

#include "flow/pipeline.h"
#include "ops/keys.h"
#include "ops/packed_rows.h"

/* Where a row stands. */
typedef struct {
    uint64_t number; /* in the flow, from 1; 0 if there is no such row */
    int64_t index;
    uint32_t level;
} Standing;

typedef struct {
    Flow flow;
    BreakPlan plan;
    size_t places[BREAK_LABEL_COUNT]; /* NOT_FOUND for those that are not needed */
    Indexes held_columns;
    Turn turn;
    Standing last;
    Buffer *last_key, *last_row; /* the row is packed */
} Break;

/* The labels of a batch's rows. `firsts` has one more, for the row that follows. */
typedef struct {
    uint8_t *firsts;
    Number *indexes;
    uint32_t *levels;
} Labels;

static bool holds_back(const Break *op) {
    return op->places[BREAK_LAST] != NOT_FOUND;
}

/* As if the batch began the flow. */
static Labels label_rows(const Break *op, const Batch *batch) {
    Arena *arena = batch_arena(batch);
    const size_t count = batch->row_count, key_count = op->plan.keys.count;
    Labels labels = {ARENA_ZEROED(arena, uint8_t, count + 1), ARENA_ARRAY(arena, Number, count),
                     ARENA_ZEROED(arena, uint32_t, count)};
    for (size_t i = 0; i < key_count; i++) {
        const Str *cells = keys_of(batch, &(Indexes){&op->plan.keys.items[i], 1, 1}, op->plan.folds_case);
        for (size_t row = 1; row < count; row++)
            labels.levels[row] += labels.levels[row] == i && equal_padded(cells[row - 1], cells[row]);
    }
    int64_t index = 0;
    for (size_t row = 0; row < count; row++) {
        labels.firsts[row] = !row || labels.levels[row] < key_count;
        index = labels.firsts[row] ? 1 : index + 1;
        labels.indexes[row] = number_exact(index, 0);
    }
    return labels;
}

static uint32_t shared_cells(Str key, Str other, size_t key_count) {
    uint32_t level = 0;
    while (level < key_count && str_equal(key_take_cell(&key, level + 1 == key_count),
                                          key_take_cell(&other, level + 1 == key_count)))
        level++;
    return level;
}

static Status emit_rows(Break *op, const Batch *batch, Labels labels, uint64_t rows_before, Error *err) {
    Batch out = flow_pass_batch(&op->flow, op->flow.input, batch);
    /* A row that was held back has left its source behind, so all are known by their number here. */
    out.parent = NULL;
    out.source_name = op->flow.name;
    out.rows_before = rows_before;
    Number *levels = NULL;
    if (op->places[BREAK_LEVEL] != NOT_FOUND)
        levels = ARENA_ARRAY(batch_arena(batch), Number, batch->row_count);
    for (size_t row = 0; levels && row < batch->row_count; row++)
        levels[row] = number_exact(labels.levels[row], 0);
    const Column columns[] = {[BREAK_FIRST] = column_of(COLUMN_FLAGS, labels.firsts),
                              [BREAK_LAST] = column_of(COLUMN_FLAGS, labels.firsts + 1),
                              [BREAK_INDEX] = column_of(COLUMN_NUMBERS, labels.indexes),
                              [BREAK_LEVEL] = column_of(COLUMN_NUMBERS, levels)};
    for (size_t label = 0; label < BREAK_LABEL_COUNT; label++)
        if (op->places[label] != NOT_FOUND) out.columns[op->places[label]] = columns[label];
    return flow_emit(&op->flow, &out, err);
}

static Status emit_held(Break *op, Worker *worker, const char *row, Standing standing, bool is_last,
                        bool has_more, Error *err) {
    Batch batch = batch_new(worker, 1, schema_count(&op->flow.input->schema));
    batch.has_more = has_more;
    packed_rows_unpack(&row, &op->held_columns, &batch);
    Labels labels = {ARENA_ARRAY(&worker->arena, uint8_t, 2), ARENA_NEW(&worker->arena, Number),
                     &standing.level};
    labels.firsts[0] = standing.index == 1;
    labels.firsts[1] = is_last;
    labels.indexes[0] = number_exact(standing.index, 0);
    return emit_rows(op, &batch, labels, standing.number - 1, err);
}

/* In turn: settles the batch's first row, and remembers its last. Returns the index of the row before the
 * batch if its run goes on, else 0. */
static int64_t join_ends(Break *op, const Batch *batch, Labels labels) {
    const size_t count = batch->row_count, key_count = op->plan.keys.count;
    const uint32_t end_rows[] = {0, (uint32_t)count - 1};
    const Batch ends = batch_pick(batch, end_rows, COUNT_OF(end_rows));
    const Str *keys = keys_of(&ends, &op->plan.keys, op->plan.folds_case);
    if (op->last.number) {
        labels.levels[0] = shared_cells(buffer_text(op->last_key), keys[0], key_count);
        labels.firsts[0] = labels.levels[0] < key_count;
    }
    const int64_t carried = labels.firsts[0] ? 0 : op->last.index, index = labels.indexes[count - 1].units;
    op->last = (Standing){op->last.number + count, index + (index == (int64_t)count ? carried : 0),
                          labels.levels[count - 1]};
    op->last_key->len = op->last_row->len = 0;
    buffer_add(op->last_key, keys[1]);
    if (holds_back(op)) {
        const Batch last = batch_pick(batch, end_rows + 1, 1);
        const Packer packer = packer_of(&last, &op->held_columns);
        packer_add_all(&packer, 1, op->last_row);
    }
    return carried;
}

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    Break *op = (Break *)self;
    const size_t count = batch->row_count;
    const Labels labels = label_rows(op, batch);

    TRY(turn_enter(&op->turn, batch->worker));
    const Standing before = op->last;
    const char *held = arena_copy(batch_arena(batch), buffer_text(op->last_row)).ptr;
    const int64_t carried = count ? join_ends(op, batch, labels) : 0;
    turn_leave(&op->turn, batch->worker, batch->has_more);

    for (size_t row = 0; row < count && !labels.firsts[row]; row++) labels.indexes[row].units += carried;
    Batch ready = *batch;
    if (count && holds_back(op)) {
        if (before.number) TRY(emit_held(op, batch->worker, held, before, labels.firsts[0], true, err));
        ready.row_count--;
    }
    return emit_rows(op, &ready, labels, before.number, err);
}

static Status emit_final_row(void *context, Worker *worker, size_t index, Error *err) {
    Break *op = context;
    (void)index;
    return emit_held(op, worker, op->last_row->data, op->last, true, false, err);
}

static Status run(Flow *self, Error *err) {
    Break *op = (Break *)self;
    for (size_t label = 0; label < BREAK_LABEL_COUNT; label++)
        if (op->places[label] != NOT_FOUND && !flow_field(self, op->places[label])->is_needed)
            op->places[label] = NOT_FOUND;
    op->held_columns = flow_needed_columns(self->input);
    op->last_key = task_new_buffer(self->task);
    op->last_row = task_new_buffer(self->task);
    TRY(flow_pull(self, self->input, take_batch, err));
    return pipeline_run_each(self, holds_back(op) && op->last.number, emit_final_row, op, err);
}

Flow *break_new(Flow *input, const char *name, const BreakPlan *plan) {
    static const FlowClass class = {.run = run};
    Break *op = FLOW_NEW(Break, input->task, &class, name, input);
    op->plan = *plan;
    for (size_t i = 0; i < plan->keys.count; i++) flow_need(input, plan->keys.items[i]);
    flow_pass_all(&op->flow, input);
    for (size_t label = 0; label < BREAK_LABEL_COUNT; label++) {
        op->places[label] = NOT_FOUND;
        if (!plan->names[label]) continue;
        flow_warn_of_clash(&op->flow, plan->names[label]);
        op->places[label] = flow_add_column(&op->flow, plan->names[label], MARK_POINT);
    }
    return &op->flow;
}
