#include "ops/amounts.h"

Status amounts_read_column(Column *cells, size_t count, const Field *field, Arena *arena, Amounts *amounts,
                           Error *err) {
    *amounts = (Amounts){column_numbers(*cells, count, arena)};
    if (amounts->numbers) return OK;
    Number *numbers = ARENA_ARRAY(arena, Number, count);
    const Str *text = column_text(cells, count, arena);
    Notation *notation = field->notation;
    *amounts = (Amounts){numbers, text, notation};
    Reading reason;
    const size_t row = number_read_all(text, count, notation, numbers, &reason);
    if (row == count) return OK;
    number_read_explain(reason, text[row], field->name, err);
    err->row = row;
    return FAILED;
}

Status amounts_read(const Batch *batch, const Flow *flow, size_t column, Amounts *amounts, Error *err) {
    return amounts_read_column(&batch->columns[column], batch->row_count, flow_field(flow, column),
                               batch_arena(batch), amounts, err);
}

Wide amounts_wide(const Amounts *amounts, size_t row) {
    Wide value;
    bool has_more_digits = amounts->numbers[row].scale == SCALE_DOUBLE && amounts->text;
    return has_more_digits && number_read_wide(amounts->text[row], amounts->notation, &value) == READ_NUMBER
               ? value
               : wide_of_number(amounts->numbers[row]);
}
