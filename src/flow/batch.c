#include "flow/batch.h"

#include "base/bit_places.h"
#include "base/bytes.h"

Batch batch_new(Worker *worker, size_t row_count, size_t column_count) {
    return batch_reshape(&(Batch){.row_count = row_count, .worker = worker}, column_count);
}

Batch batch_reshape(const Batch *batch, size_t column_count) {
    Batch reshaped = *batch;
    reshaped.column_count = column_count;
    reshaped.columns = ARENA_ARRAY(batch_arena(batch), Column, column_count);
    const Column blank = column_blank();
    for (size_t i = 0; i < column_count; i++) reshaped.columns[i] = blank;
    return reshaped;
}

Batch batch_head(const Batch *batch, size_t row_count) {
    Batch head = batch_reshape(batch, batch->column_count);
    memcpy(head.columns, batch->columns, batch->column_count * sizeof(Column));
    head.row_count = row_count;
    head.has_more = true;
    return head;
}

Batch batch_pick(const Batch *batch, const uint32_t *rows, size_t count) {
    Batch picked = batch_reshape(batch, batch->column_count);
    picked.row_count = count;
    picked.parent = batch;
    picked.parent_rows = rows;
    Picker picker = {.rows = rows, .count = count, .arena = batch_arena(batch)};
    for (size_t i = 0; i < batch->column_count; i++)
        picked.columns[i] = picker_pick(&picker, &batch->columns[i]);
    return picked;
}

size_t flags_to_rows(const uint8_t *flags, size_t count, bool wanted, uint32_t *rows) {
    typedef uint8_t Places __attribute__((vector_size(8)));
    typedef uint16_t Halves __attribute__((vector_size(16)));
    typedef uint32_t Rows __attribute__((vector_size(32)));
    const uint64_t ones = 0x0101010101010101U;
    size_t found = 0, row = 0;
    for (; row + 8 <= count; row += 8) {
        const uint64_t eight = load64(flags + row) ^ (wanted ? 0 : ones);
        const Places places = (Places)bit_places[eight * 0x0102040810204080U >> 56];
        const Rows picked =
            __builtin_convertvector(__builtin_convertvector(places, Halves), Rows) + (uint32_t)row;
        memcpy(rows + found, &picked, sizeof picked);
        found += eight * ones >> 56;
    }
    for (; row < count; row++) {
        rows[found] = (uint32_t)row;
        found += flags[row] == wanted;
    }
    return found;
}

Batch batch_keep(const Batch *batch, const uint8_t *flags, bool wanted) {
    uint32_t *rows = ARENA_ARRAY(batch_arena(batch), uint32_t, batch->row_count);
    size_t count = flags_to_rows(flags, batch->row_count, wanted, rows);
    return count == batch->row_count ? *batch : batch_pick(batch, rows, count);
}

uint64_t batch_source_row(const Batch *batch, size_t row, const char **source_name) {
    for (; batch->parent; batch = batch->parent) row = batch->parent_rows[row];
    *source_name = batch->source_name ? batch->source_name : "";
    return batch->rows_before + row + 1;
}

void batch_locate_error(const Batch *batch, Error *err) {
    if (err->row == NO_ROW) return;
    const char *source;
    uint64_t number = batch_source_row(batch, err->row, &source);
    if (source[0]) error_prepend(err, "row %llu of \"%s\": ", (unsigned long long)number, source);
    err->row = NO_ROW;
}

Stretch stretch_of(Column *column, size_t count, Arena *arena) {
    const FieldRows *rows = column->form == COLUMN_FIELD ? column->data : NULL;
    return rows && !rows->clean && rows->gap_bytes == 1
               ? (Stretch){*rows, column->field, .width = 1}
               : (Stretch){.width = 1, .text = column_text(column, count, arena)};
}

size_t batch_stretches(const Batch *batch, const Indexes *columns, Stretch **stretches) {
    Stretch *found = *stretches = ARENA_ARRAY(batch_arena(batch), Stretch, columns->count);
    size_t count = 0;
    const void *open = NULL; /* the fields of the latest stretch, if it can grow */
    for (size_t i = 0; i < columns->count; i++) {
        Column *column = &batch->columns[columns->items[i]];
        if (open && column->data == open &&
            column->field == found[count - 1].field + found[count - 1].width) {
            found[count - 1].width++;
            continue;
        }
        found[count] = stretch_of(column, batch->row_count, batch_arena(batch));
        open = found[count++].text ? NULL : column->data;
    }
    return count;
}
