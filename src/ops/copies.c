#include "ops/copies.h"

#include "flow/pipeline.h"

static size_t longest_cell(const Column *column, size_t row_count) {
    size_t longest = 0;
    if (column->form == COLUMN_FIELD) {
        for (size_t row = 0; row < row_count; row++)
            longest = MAX(longest, field_rows_span(column->data, row, column->field, 1).len);
    } else if (column->form == COLUMN_TEXT) {
        const Str *cells = column->data;
        for (size_t row = 0; row < (column->is_constant ? 1 : row_count); row++)
            longest = MAX(longest, cells[column->picks ? column->picks[row] : row].len);
    }
    return longest;
}

static size_t rows_per_batch(const Flow *input, const Batch *batch, size_t added_bytes) {
    size_t row_bytes = 1 + added_bytes;
    for (size_t i = 0; i < batch->column_count; i++)
        if (flow_field(input, i)->is_needed)
            row_bytes += sizeof(Str) + longest_cell(&batch->columns[i], batch->row_count);
    return MIN(pipeline_morsel_rows(input->task, 0), MAX(MOST_BATCH_BYTES / row_bytes, 1));
}

Status copies_emit(Flow *self, const Batch *batch, const Copies *copies, Error *err) {
    Arena *arena = batch_arena(batch);
    const size_t capacity = rows_per_batch(self->input, batch, copies->added_bytes),
                 row_count = batch->row_count;
    const Batch passed = flow_pass_batch(self, self->input, batch);
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, capacity);
    uint64_t *ordinals = ARENA_ARRAY(arena, uint64_t, capacity), ordinal = 0;
    size_t row = 0;
    do {
        size_t count = 0;
        for (; row < row_count; row++, ordinal = 0) {
            const uint64_t wanted = copies->counts ? copies->counts[row] : copies->count;
            for (; ordinal < wanted && count < capacity; count++) {
                rows[count] = (uint32_t)row;
                ordinals[count] = ordinal++;
            }
            if (ordinal < wanted) break;
        }
        ArenaMark mark = arena_mark(arena);
        Batch out = batch_pick(&passed, rows, count);
        out.has_more |= row < row_count;
        copies->fill(copies, &out, rows, ordinals);
        TRY(flow_emit(self, &out, err));
        arena_release(arena, mark);
    } while (row < row_count);
    return OK;
}
