/* Text into typed values. Each reader turns one cell into a Number; a batch in which one does not fit an
 * exact Number goes on as text. */
#include "store/conversion.h"
#include "value/number_print.h"
#include "value/real_print.h"

/* Sets *long_text, and not *number, for a value that needs it. In a numeric column *number comes in as what
 * number_read made of the cell, or blank. */
typedef Status ReadCell(const Converter *self, Str cell, Number *number, Str *long_text, Arena *arena,
                        Error *err);

static const Str *cells_without_nulls(const Converter *self, Column *column, size_t count, Arena *arena) {
    const Str *cells = column_text(column, count, arena);
    if (!self->nulls.count) return cells;
    Str *kept = memcpy(ARENA_ARRAY(arena, Str, count), cells, count * sizeof *cells);
    for (size_t i = 0; i < self->nulls.count; i++) {
        const Str null = str_of(self->nulls.items[i]);
        for (size_t row = 0; row < count; row++)
            if (str_equal(kept[row], null)) kept[row] = STR_BLANK;
    }
    return kept;
}

static COLD Status name_cell(const Converter *self, Str cell, Arena *arena, Error *err) {
    error_prepend(err, "\"%.*s\" in column \"%s\" does not fit the type %s: ", STR_SHOWN(cell),
                  self->field->name, column_type_name(&self->type, arena));
    err->is_bad_cell = true;
    return FAILED;
}

static Status read_wide(const Converter *self, Str cell, Wide *value, bool *is_blank, Error *err) {
    const Reading reading = number_read_wide(cell, self->field->notation, value);
    *is_blank = reading == READ_BLANK;
    if (reading == READ_NUMBER || *is_blank) return OK;
    number_read_explain(reading, cell, self->field->name, err);
    return FAILED;
}

static Status read_exact_slowly(const Converter *self, Str cell, Number *number, Str *long_text, Arena *arena,
                                Error *err) {
    const int scale = column_type_scale(&self->type);
    Wide value;
    bool is_blank;
    int64_t units;
    *number = NUMBER_BLANK;
    TRY(read_wide(self, cell, &value, &is_blank, err));
    if (is_blank) return OK;
    if (!wide_to_units(value, scale, &units) || (self->type.type != DATA_INTEGER && !number_fits(units))) {
        const int decimals = wide_reduce(value).scale;
        if (decimals > scale)
            error_set(err, "it has %d decimal%s", decimals, decimals == 1 ? "" : "s");
        else
            error_set(err, "it is too large");
        return name_cell(self, cell, arena, err);
    }
    if (number_fits(units))
        *number = number_exact(units, scale);
    else
        *long_text = wide_print(value, arena);
    return OK;
}

static ALWAYS_INLINE Status read_exact(const Converter *self, Str cell, Number *number, Str *long_text,
                                       Arena *arena, Error *err) {
    const int scale = column_type_scale(&self->type);
    int64_t units;
    if (UNLIKELY(!number_is_exact(*number) || !number_to_units(*number, scale, &units) ||
                 !number_fits(units)))
        return read_exact_slowly(self, cell, number, long_text, arena, err);
    *number = number_exact(units, scale);
    return OK;
}

static ALWAYS_INLINE Status read_any_number(const Converter *self, Str cell, Number *number, Str *long_text,
                                            Arena *arena, Error *err) {
    const bool is_double = self->type.type == DATA_DOUBLE;
    const int64_t limit = is_double ? powers_of_ten[DOUBLE_DIGITS] : NUMBER_LIMIT;
    if (LIKELY(number_is_exact(*number) && number->units < limit && number->units > -limit)) return OK;
    if (is_double && number_is_exact(*number) && real_to_number(number_to_double(*number), false, number))
        return OK;
    Wide value;
    bool is_blank;
    *number = NUMBER_BLANK;
    TRY(read_wide(self, cell, &value, &is_blank, err));
    if (!is_blank)
        *long_text = is_double ? cell_of_double(wide_to_double(value), arena) : wide_print(value, arena);
    return OK;
}

static Status read_boolean(const Converter *self, Str cell, Number *number, Str *long_text, Arena *arena,
                           Error *err) {
    const Str word = str_trim_spaces(cell);
    const bool is_true = str_in_keywords(word, "1|true");
    (void)long_text;
    *number = word.len ? number_exact(is_true, 0) : NUMBER_BLANK;
    if (!word.len || is_true || str_in_keywords(word, "0|false")) return OK;
    error_set(err, "only true, false, 1 and 0 do");
    return name_cell(self, cell, arena, err);
}

static ALWAYS_INLINE Status read_spelled(const Converter *self, Str cell, Number *number, Str *long_text,
                                         Arena *arena, Error *err) {
    const Str text = str_trim_spaces(cell);
    (void)long_text;
    *number = text.len ? number_exact(0, 0) : NUMBER_BLANK;
    if (!text.len || self->spelling->read(self->spelling, text, &number->units, err) == OK) return OK;
    return name_cell(self, cell, arena, err);
}

static ALWAYS_INLINE Status read_column(const Converter *self, ReadCell *read, Column *column, size_t count,
                                        Arena *arena, Error *err) {
    const Str *cells = cells_without_nulls(self, column, count, arena);
    Number *numbers = ARENA_ARRAY(arena, Number, count);
    Str *texts = NULL;
    if (type_is_numeric(self->type.type)) {
        Reading reason;
        const size_t faulty = number_read_all(cells, count, self->field->notation, numbers, &reason);
        for (size_t row = faulty; row < count; row++) numbers[row] = NUMBER_BLANK;
    }
    for (size_t row = 0; row < count; row++) {
        Str long_text = {0};
        if (!cells[row].len) {
            numbers[row] = NUMBER_BLANK;
        } else if (UNLIKELY(read(self, cells[row], &numbers[row], &long_text, arena, err) != OK)) {
            err->row = row;
            return FAILED;
        }
        if (LIKELY(!long_text.len)) continue;
        if (!texts) texts = ARENA_ZEROED(arena, Str, count);
        texts[row] = long_text;
    }
    for (size_t row = 0; texts && row < count; row++)
        if (!texts[row].len) texts[row] = number_print(numbers[row], arena);
    *column = texts ? column_of(COLUMN_TEXT, texts) : column_of(COLUMN_NUMBERS, numbers);
    return OK;
}

static Status parse_column(const Converter *self, Column *column, size_t count, Arena *arena, Error *err) {
    switch (self->type.type) {
    case DATA_STRING:
    case DATA_UNDECIDED:
        *column = column_of(COLUMN_TEXT, cells_without_nulls(self, column, count, arena));
        return OK;
    case DATA_INTEGER:
    case DATA_FIXED100:
    case DATA_DECIMAL: return read_column(self, read_exact, column, count, arena, err);
    case DATA_DOUBLE:
    case DATA_UNDECIDED_NUMBER: return read_column(self, read_any_number, column, count, arena, err);
    case DATA_BOOLEAN: return read_column(self, read_boolean, column, count, arena, err);
    default: return read_column(self, read_spelled, column, count, arena, err);
    }
}

Status typed_parse(const char *name, Flow *text, ColumnType *types, Names nulls, TypedFlow *typed,
                   Error *err) {
    Converter *converters;
    TRY(converters_new((TypedFlow){text, types}, &converters, err));
    for (size_t i = 0; i < schema_count(&text->schema); i++) {
        const bool stays_text = types[i].type == DATA_STRING || types[i].type == DATA_UNDECIDED;
        converters[i].nulls = nulls;
        if (stays_text) converters[i].mark = converters[i].field->notation->mark;
        if (!stays_text || nulls.count) converters[i].convert = parse_column;
    }
    *typed = (TypedFlow){conversion_new(name, text, converters), types};
    return OK;
}
