/* Typed values into text. */
#include "store/conversion.h"
#include "value/date.h"
#include "value/number_print.h"

#include <math.h>
#include <stdlib.h>

/* Prints a value that is neither null nor unknown. `cell` is blank if it came as an exact Number. */
typedef Status PrintValue(const Converter *self, Number number, Str cell, Str *text, Arena *arena,
                          Error *err);

static Str pad_decimals(Str printed, size_t scale, Arena *arena) {
    const char *point = memchr(printed.ptr, '.', printed.len);
    const size_t decimals = point ? (size_t)(str_end(printed) - point - 1) : 0;
    if (decimals >= scale) return printed;
    char *start = arena_reserve(arena, printed.len + 1 + scale),
         *to = mempcpy(start, printed.ptr, printed.len);
    if (!point) *to++ = '.';
    memset(to, '0', scale - decimals);
    return arena_claim(arena, (size_t)(to - start) + scale - decimals);
}

Str typed_number_text(const ColumnType *type, Str cell, Arena *arena) {
    if (type->type != DATA_DOUBLE) return pad_decimals(cell, (size_t)column_type_scale(type), arena);
    if (cell.len <= DOUBLE_DIGITS) return cell;
    const double real = cell_to_double(cell);
    return isfinite(real) ? number_print(number_of_double(real), arena) : cell;
}

static ALWAYS_INLINE Status print_number(const Converter *self, Number number, Str cell, Str *text,
                                         Arena *arena, Error *err) {
    const int scale = column_type_scale(&self->type);
    (void)err;
    if (LIKELY(scale && number.scale == scale && llabs(number.units) < NUMBER_LIMIT / 10)) {
        /* One more decimal, which is then cut off, keeps the trailing zeros. */
        *text = number_print(number_exact(number.units * 10 + (number.units < 0 ? -1 : 1), scale + 1), arena);
        text->len--;
    } else {
        *text = typed_number_text(&self->type, cell.len ? cell : number_print(number, arena), arena);
    }
    return OK;
}

static ALWAYS_INLINE Status print_as_it_travels(const Converter *self, Number number, Str cell, Str *text,
                                                Arena *arena, Error *err) {
    (void)self, (void)err;
    *text = cell.len ? cell : number_print(number, arena);
    return OK;
}

static Status print_boolean(const Converter *self, Number number, Str cell, Str *text, Arena *arena,
                            Error *err) {
    static const char words[sizeof "truefalse" + PADDING] = "truefalse";
    (void)self, (void)arena, (void)err;
    *text = (cell.len ? cell.ptr[0] != '0' : number.units != 0) ? (Str){words, 4} : (Str){words + 4, 5};
    return OK;
}

static ALWAYS_INLINE bool is_on_calendar(DataType type, int64_t value) {
    return type == DATA_DATE ? date_is_in_range(value)
                             : type != DATA_DATETIME || timestamp_is_in_range(value);
}

/* Another writer's timestamp may have a fraction, which follows the seconds. */
static Status print_spelled_slowly(const Converter *self, Number number, Str cell, Str *text, Arena *arena,
                                   Error *err) {
    Wide value = wide_of_number(number), fraction;
    int64_t whole;
    if ((cell.len && !number_read_plain(cell, &value)) ||
        !wide_to_units(wide_round(value, 0, ROUND_DOWN), 0, &whole) ||
        !is_on_calendar(self->type.type, whole) || !wide_add(value, (Wide){-(Int128)whole, 0}, &fraction))
        return fail(err, "a value in column \"%s\" is outside the years 1 to 9999", self->field->name);
    *text = self->spelling->print(self->spelling, whole, arena);
    if (fraction.units && !properties_get(&self->type.properties, "format")) {
        const Str decimals = str_skip(wide_print(fraction, arena), 1);
        *text = str_of(
            arena_printf(arena, "%.*s%.*s", (int)text->len, text->ptr, (int)decimals.len, decimals.ptr));
    }
    return OK;
}

static ALWAYS_INLINE Status print_spelled(const Converter *self, Number number, Str cell, Str *text,
                                          Arena *arena, Error *err) {
    if (UNLIKELY(number.scale != 0 || !is_on_calendar(self->type.type, number.units)))
        return print_spelled_slowly(self, number, cell, text, arena, err);
    *text = self->spelling->print(self->spelling, number.units, arena);
    return OK;
}

static ALWAYS_INLINE Status print_column(const Converter *self, PrintValue *print, Column *column,
                                         size_t count, Arena *arena, Error *err) {
    const Number *numbers = column_numbers(*column, count, arena);
    const bool has_numbers = numbers != NULL;
    const Str *cells = has_numbers ? NULL : column_text(column, count, arena);
    Str *texts = ARENA_ARRAY(arena, Str, count);
    for (size_t row = 0; row < count; row++) {
        const Number number = has_numbers ? numbers[row] : NUMBER_BLANK;
        const Str cell = has_numbers || cell_is_unknown(cells[row]) ? STR_BLANK : cells[row];
        if (number_is_blank(number) && !cell.len) {
            texts[row] = STR_BLANK;
        } else if (UNLIKELY(print(self, number, cell, &texts[row], arena, err) != OK)) {
            err->row = row;
            return FAILED;
        }
    }
    *column = column_of(COLUMN_TEXT, texts);
    return OK;
}

/* For values that travel as they are shown. A dictionary stays one, since it holds no unknown. */
static Status blank_unknowns(const Converter *self, Column *column, size_t count, Arena *arena, Error *err) {
    if (column_holds_numbers(column) || column->dictionary_size) return OK;
    const Str *cells = column_text(column, count, arena);
    for (size_t row = 0; row < count; row++)
        if (cell_is_unknown(cells[row]))
            return print_column(self, print_as_it_travels, column, count, arena, err);
    return OK;
}

static Status render_column(const Converter *self, Column *column, size_t count, Arena *arena, Error *err) {
    if (self->spelling) return print_column(self, print_spelled, column, count, arena, err);
    if (self->type.type == DATA_BOOLEAN) return print_column(self, print_boolean, column, count, arena, err);
    return print_column(self, print_number, column, count, arena, err);
}

Status typed_render(const char *name, TypedFlow typed, DoubleStyle doubles, Flow **text, Error *err) {
    Converter *converters;
    TRY(converters_new(typed, &converters, err));
    for (size_t i = 0; i < schema_count(&typed.flow->schema); i++) {
        const DataType type = typed.types[i].type;
        const bool looks_different = type_has_spelling(type) || type == DATA_BOOLEAN ||
                                     column_type_scale(&typed.types[i]) ||
                                     (type == DATA_DOUBLE && doubles == DOUBLES_ROUNDED);
        converters[i].convert = looks_different ? render_column : blank_unknowns;
        if (!type_is_numeric(type)) converters[i].mark = typed.flow->task->decimal_mark;
    }
    *text = conversion_new(name, typed.flow, converters);
    return OK;
}
