#include "ops/expand.h"

#include "ops/amounts.h"
#include "ops/copies.h"

typedef struct {
    Flow flow;
    size_t start_column, end_column, place;
} Expand;

typedef struct {
    Copies copies;
    size_t place;
    const int64_t *starts;
} Counting;

static Status read_bounds(const Flow *input, const Batch *batch, size_t column, const int64_t **bounds,
                          Error *err) {
    Amounts amounts;
    TRY(amounts_read(batch, input, column, &amounts, err));
    int64_t *wholes = ARENA_ARRAY(batch_arena(batch), int64_t, batch->row_count);
    for (size_t row = 0; row < batch->row_count; row++) {
        Number number = amounts.numbers[row];
        wholes[row] = number.units;
        if (LIKELY(number.scale == 0)) continue;
        if (number_is_exact(number)) {
            wholes[row] = number_to_whole(number);
            if (number_compare(number, number_exact(wholes[row], 0)) == 0) continue;
        }
        Str cell = column_cell(&batch->columns[column], row, batch_arena(batch));
        return fail_at_row(err, row, "column \"%s\" needs a whole number of up to 18 digits, not \"%.*s\"",
                           flow_field(input, column)->name, STR_SHOWN(cell));
    }
    *bounds = wholes;
    return OK;
}

static void fill_numbers(const Copies *self, Batch *out, const uint32_t *rows, const uint64_t *ordinals) {
    const Counting *counting = (const Counting *)self;
    Number *numbers = ARENA_ARRAY(batch_arena(out), Number, out->row_count);
    for (size_t i = 0; i < out->row_count; i++)
        numbers[i] = number_exact(counting->starts[rows[i]] + (int64_t)ordinals[i], 0);
    out->columns[counting->place] = column_of(COLUMN_NUMBERS, numbers);
}

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    const Expand *expand = (Expand *)self;
    const int64_t *starts, *ends;
    if (read_bounds(self->input, batch, expand->start_column, &starts, err) != OK ||
        read_bounds(self->input, batch, expand->end_column, &ends, err) != OK)
        return flow_fail_at_earliest_row(self, batch, take_batch, err);
    uint64_t *counts = ARENA_ARRAY(batch_arena(batch), uint64_t, batch->row_count);
    for (size_t row = 0; row < batch->row_count; row++)
        counts[row] = (uint64_t)MAX(ends[row] - starts[row] + 1, 0);
    Counting counting = {{counts, .fill = fill_numbers}, expand->place, starts};
    return copies_emit(self, batch, &counting.copies, err);
}

Flow *expand_new(Flow *input, const char *name, size_t start_column, size_t end_column,
                 const char *new_name) {
    static const FlowClass class = {.take = take_batch};
    Expand *expand = FLOW_NEW(Expand, input->task, &class, name, input);
    expand->start_column = start_column;
    expand->end_column = end_column;
    flow_need(input, start_column);
    flow_need(input, end_column);
    flow_pass_all(&expand->flow, input);
    flow_warn_of_clash(&expand->flow, new_name);
    expand->place = flow_add_column(&expand->flow, new_name, MARK_POINT);
    return &expand->flow;
}
