#include "flow/column.h"

#include "value/number_print.h"
#include "value/short_numbers.h"

Column column_blank(void) {
    static const Str blank = {str_padding, 0};
    return (Column){.form = COLUMN_TEXT, .data = &blank, .is_constant = true};
}

Column column_constant(Str text, Arena *arena) {
    Str *held = ARENA_NEW(arena, Str);
    *held = text;
    return (Column){.form = COLUMN_TEXT, .data = held, .is_constant = true};
}

size_t column_item_bytes(ColumnForm form) {
    _Static_assert(sizeof(Str) == sizeof(Number), "text and numbers are moved by the same loops");
    return form == COLUMN_FLAGS    ? 1
           : form == COLUMN_UNITS  ? sizeof(int64_t)
           : form == COLUMN_VALUES ? sizeof(Value)
                                   : sizeof(Str);
}

Str *field_rows_cut(const FieldRows *source, size_t field, size_t field_count, size_t row_count,
                    Arena *arena) {
    const FieldRows rows = *source;
    Str *cells = ARENA_ARRAY(arena, Str, row_count);
#pragma GCC unroll 4
    for (size_t row = 0; row < row_count; row++) cells[row] = field_rows_span(&rows, row, field, field_count);
    return cells;
}

static const Str *cut_fields(const Column *column, size_t count, Arena *arena) {
    const FieldRows *rows = column->data;
    Str *cells = field_rows_cut(rows, column->field, 1, count, arena);
    if (rows->clean) rows->clean(rows->context, cells, count, arena);
    return cells;
}

static ALWAYS_INLINE const void *gather(const Column *column, size_t item_bytes, size_t count, Arena *arena) {
    char *items = arena_alloc(arena, count * item_bytes);
    const char *from = column->data;
    const uint32_t *picks = column->picks;
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++)
        memcpy(items + row * item_bytes, from + picks[row] * item_bytes, item_bytes);
    return items;
}

static const Number *widen_units(const Column *column, size_t count, Arena *arena) {
    Number *numbers = ARENA_ARRAY(arena, Number, count);
    const int64_t *units = column->data, scale = column->scale;
    const uint32_t *picks = column->picks;
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++)
        numbers[row] = number_exact(units[picks ? picks[row] : row], scale);
    return numbers;
}

void column_flatten(Column *column, size_t count, Arena *arena) {
    if (column->form == COLUMN_FIELD) {
        *column = column_of(COLUMN_TEXT, column->text ? column->text : cut_fields(column, count, arena));
    } else if (column->form == COLUMN_UNITS) {
        *column = (Column){widen_units(column, count, arena), .text = column->text, .form = COLUMN_NUMBERS};
    } else if (column->picks) {
        column->data = column->form == COLUMN_FLAGS    ? gather(column, 1, count, arena)
                       : column->form == COLUMN_VALUES ? gather(column, sizeof(Value), count, arena)
                                                       : gather(column, sizeof(Str), count, arena);
        column->picks = NULL;
        column->dictionary_size = 0;
    }
}

const Number *column_numbers(Column column, size_t count, Arena *arena) {
    if (!column_holds_numbers(&column) || column.is_constant) return NULL;
    column_flatten(&column, count, arena);
    return column.data;
}

static const Str *print_items(const Column *flat, size_t count, Arena *arena) {
    static const char digits[2 + PADDING] = "01";
    if (flat->form == COLUMN_TEXT) return flat->data;
    Str *cells = ARENA_ARRAY(arena, Str, count);
    const uint8_t *flags = flat->data;
    const Value *values = flat->data;
    if (flat->form == COLUMN_NUMBERS)
        short_numbers_print(flat->data, count, cells, arena);
    else if (flat->form == COLUMN_FLAGS)
        for (size_t row = 0; row < count; row++) cells[row] = (Str){digits + flags[row], 1};
    else
        for (size_t row = 0; row < count; row++)
            cells[row] =
                value_holds_number(&values[row]) ? number_print(values[row].number, arena) : values[row].text;
    return cells;
}

const Str *column_text(Column *column, size_t count, Arena *arena) {
    if (column->text) return column->text;
    /* A copy is flattened, so that fields stay fields for a writer that can copy them in runs. */
    Column flat = *column;
    column_flatten(&flat, count, arena);
    if (!flat.is_constant) return column->text = print_items(&flat, count, arena);
    Str constant = print_items(&flat, 1, arena)[0], *cells = ARENA_ARRAY(arena, Str, count);
    for (size_t row = 0; row < count; row++) cells[row] = constant;
    return column->text = cells;
}

Str column_cell(const Column *column, size_t row, Arena *arena) {
    uint32_t pick = (uint32_t)row;
    Column one = picker_pick(&(Picker){.rows = &pick, .count = 1, .arena = arena}, column);
    return column_text(&one, 1, arena)[0];
}

const uint32_t *picks_compose(const uint32_t *indexes, const uint32_t *rows, size_t count, Arena *arena) {
    if (!indexes) return rows;
    uint32_t *composed = ARENA_ARRAY(arena, uint32_t, count);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) composed[i] = indexes[rows[i]];
    return composed;
}

Column picker_pick(Picker *picker, const Column *column) {
    Column picked = *column;
    picked.text = NULL;
    if (column->is_constant) return picked;
    bool is_field = column->form == COLUMN_FIELD;
    const void *source = is_field ? column->data : column->picks;
    if (source != picker->last_source || !source) {
        ASSUME(source || !is_field);
        const uint32_t *indexes = is_field ? ((const FieldRows *)source)->firsts : column->picks;
        picker->last_source = source;
        picker->last_result = picks_compose(indexes, picker->rows, picker->count, picker->arena);
        if (is_field) {
            FieldRows *rows = ARENA_NEW(picker->arena, FieldRows);
            *rows = *(const FieldRows *)source;
            rows->firsts = picker->last_result;
            picker->last_result = rows;
        }
    }
    if (is_field)
        picked.data = picker->last_result;
    else
        picked.picks = picker->last_result;
    return picked;
}
