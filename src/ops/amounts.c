#include "ops/amounts.h"

Status amounts_read(const Batch *batch, const Flow *flow, size_t column, Amounts *amounts, Error *err) {
    const Field *field = flow_field(flow, column);
    const size_t count = batch->row_count;
    Column *cells = &batch->columns[column];
    if (cells->form == COLUMN_NUMBERS && !cells->is_constant) {
        column_flatten(cells, count, batch_arena(batch));
        *amounts = (Amounts){.numbers = cells->data};
        return OK;
    }
    Number *numbers = ARENA_ARRAY(batch_arena(batch), Number, count);
    const Str *text = batch_text(batch, column);
    Notation *notation = field->notation;
    *amounts = (Amounts){numbers, text, notation};
    Reading reason;
    const size_t row = number_read_all(text, count, notation, numbers, &reason);
    if (row == count) return OK;
    number_read_explain(reason, text[row], field->name, err);
    err->row = row;
    return FAILED;
}

Wide amounts_wide(const Amounts *amounts, size_t row) {
    Wide value;
    bool has_more_digits = amounts->numbers[row].scale == SCALE_DOUBLE && amounts->text;
    return has_more_digits && number_read_wide(amounts->text[row], amounts->notation, &value) == READ_NUMBER
               ? value
               : wide_of_number(amounts->numbers[row]);
}
