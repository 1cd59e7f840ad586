#include "format/delimited_sample.h"

bool sample_read_row(Sample *sample, const Dialect *dialect, size_t from, Row *row) {
    Offsets ends = {0};
    *row = (Row){.record =
                     dialect_split_record(dialect, sample->text, from, sample->at_end, &ends, sample->arena)};
    if (row->record.state == RECORD_NONE) {
        sample->is_too_short |= !sample->at_end;
        return false;
    }
    for (size_t i = 0; i < row->record.field_count; i++) {
        LIST_PUSH(sample->arena, row->fields,
                  dialect_field(dialect, sample->text.ptr, ends.items, i, sample->arena));
        row->filled_count += row->fields.items[i].len > 0;
    }
    return true;
}

bool sample_read_filled_row(Sample *sample, const Dialect *dialect, size_t from, Row *row) {
    for (; sample_read_row(sample, dialect, from, row); from = row->record.next)
        if (row->filled_count) return true;
    *row = (Row){.record.next = sample->text.len};
    return false;
}

Str sample_text_of(const Sample *sample, Record record) {
    return (Str){sample->text.ptr + record.start, record.end - record.start};
}

bool cell_is_numeric(Str text) {
    size_t first_digit = 0;
    while (first_digit < text.len && !is_digit(text.ptr[first_digit])) first_digit++;
    if (first_digit == text.len) return false;
    Wide value;
    Reading reading = number_read_wide(text, NULL, &value);
    return reading == READ_NUMBER || reading == READ_AMBIGUOUS;
}

bool row_holds_only_names(const Row *row) {
    for (size_t i = 0; i < row->fields.count; i++)
        if (!row->fields.items[i].len || cell_is_numeric(row->fields.items[i])) return false;
    return row->fields.count >= 2;
}

bool sample_has_numbers_below(Sample *sample, const Dialect *dialect, const Row *header) {
    Row row = *header;
    for (size_t seen = 0;
         seen < SAMPLE_ROWS && sample_read_filled_row(sample, dialect, row.record.next, &row); seen++)
        for (size_t i = 0; i < row.fields.count && row.fields.count >= header->fields.count; i++)
            if (cell_is_numeric(row.fields.items[i])) return true;
    return false;
}

bool line_holds_outside_quotes(Str line, char delimiter, bool ignores_quotes) {
    bool is_inside = false, may_open = true;
    for (size_t i = 0; i < line.len; i++) {
        char c = line.ptr[i];
        if (c == '"' && !ignores_quotes && (is_inside || may_open))
            is_inside = !is_inside, may_open = true;
        else if (!is_inside && c == delimiter)
            return true;
        else if (!is_inside && c != ' ')
            may_open = is_one_of(c, DETECTED_DELIMITERS);
    }
    return false;
}
