#include "ops/rotate.h"

#include "ops/copies.h"

typedef struct {
    Flow flow;
    RotatePlan plan;
    size_t label_place; /* the values follow it */
} Rotate;

typedef struct {
    Copies copies;
    const Rotate *rotate;
    const Str **cells; /* for each value, then for each label; NULL for a value that is not needed */
} Rotating;

static size_t source_of(const RotatePlan *plan, size_t label, size_t value) {
    return plan->sources.items[label * plan->value_names.count + value];
}

static void need_column(Flow *self, size_t column) {
    const Rotate *rotate = (Rotate *)self;
    for (size_t label = 0; column > rotate->label_place && label < rotate->plan.label_count; label++) {
        size_t source = source_of(&rotate->plan, label, column - rotate->label_place - 1);
        if (source != NOT_FOUND) flow_need(self->input, source);
    }
}

static void fill_columns(const Copies *self, Batch *out, const uint32_t *rows, const uint64_t *ordinals) {
    const Rotating *rotating = (const Rotating *)self;
    const RotatePlan *plan = &rotating->rotate->plan;
    const size_t count = out->row_count;
    Column *column = &out->columns[rotating->rotate->label_place];
    uint32_t *labels = ARENA_ARRAY(batch_arena(out), uint32_t, count);
    for (size_t i = 0; i < count; i++) labels[i] = (uint32_t)ordinals[i];
    *column++ = (Column){.form = COLUMN_TEXT,
                         .data = plan->labels,
                         .picks = labels,
                         .dictionary_size = (uint32_t)plan->label_count};
    for (size_t value = 0; value < plan->value_names.count; value++) {
        const Str *const *by_label = rotating->cells + value * plan->label_count;
        if (!by_label[0]) continue;
        Str *cells = ARENA_ARRAY(batch_arena(out), Str, count);
        for (size_t i = 0; i < count; i++) cells[i] = by_label[labels[i]][rows[i]];
        column[value] = column_of(COLUMN_TEXT, cells);
    }
}

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    const Rotate *rotate = (Rotate *)self;
    const RotatePlan *plan = &rotate->plan;
    Arena *arena = batch_arena(batch);
    Column blank = column_blank();
    const Str **cells = ARENA_ZEROED(arena, const Str *, plan->sources.count);
    for (size_t value = 0; value < plan->value_names.count; value++) {
        if (!flow_field(self, rotate->label_place + 1 + value)->is_needed) continue;
        for (size_t label = 0; label < plan->label_count; label++) {
            size_t source = source_of(plan, label, value);
            cells[value * plan->label_count + label] =
                column_text(source == NOT_FOUND ? &blank : &batch->columns[source], batch->row_count, arena);
        }
    }
    Rotating rotating = {{.count = plan->label_count, .fill = fill_columns}, rotate, cells};
    return copies_emit(self, batch, &rotating.copies, err);
}

static DecimalMark mark_of_value(const Flow *input, const RotatePlan *plan, size_t value) {
    DecimalMark joined = input->task->decimal_mark;
    for (size_t label = 0, seen = 0; label < plan->label_count; label++) {
        size_t source = source_of(plan, label, value);
        if (source == NOT_FOUND) continue;
        DecimalMark mark = flow_field(input, source)->notation->mark;
        joined = seen++ ? decimal_mark_join(joined, mark) : mark;
    }
    return joined;
}

Flow *rotate_new(Flow *input, const char *name, const RotatePlan *plan) {
    static const FlowClass class = {.take = take_batch, .need = need_column};
    assert(plan->label_count);
    Rotate *rotate = FLOW_NEW(Rotate, input->task, &class, name, input);
    Flow *flow = &rotate->flow;
    rotate->plan = *plan;
    bool *is_rotated = ARENA_ZEROED(&input->task->arena, bool, schema_count(&input->schema));
    for (size_t i = 0; i < plan->sources.count; i++)
        if (plan->sources.items[i] != NOT_FOUND) is_rotated[plan->sources.items[i]] = true;
    for (size_t i = 0; i < schema_count(&input->schema); i++)
        if (!is_rotated[i]) flow_pass_column(flow, input, i, NULL);
    flow_warn_of_clash(flow, plan->label_name);
    rotate->label_place = flow_add_cell_column(flow, plan->label_name);
    for (size_t value = 0; value < plan->value_names.count; value++) {
        flow_warn_of_clash(flow, plan->value_names.items[value]);
        flow_add_column(flow, plan->value_names.items[value], mark_of_value(input, plan, value));
    }
    return flow;
}
