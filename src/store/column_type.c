#include "store/column_type.h"

#include "base/suggest.h"
#include "value/number_print.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char unknown_cell_bytes[1 + PADDING] = "\xFF";

static const char *const type_names[] = {
    [DATA_STRING] = "string",     [DATA_INTEGER] = "integer", [DATA_FIXED100] = "fixed100",
    [DATA_DOUBLE] = "double",     [DATA_BOOLEAN] = "boolean", [DATA_DATE] = "date",
    [DATA_DATETIME] = "datetime", [DATA_PERIOD] = "period"};

const char *properties_get(const Properties *properties, const char *name) {
    for (size_t i = 0; i < properties->count; i++)
        if (strcmp(properties->items[i].name, name) == 0) return properties->items[i].value;
    return NULL;
}

void properties_set(Properties *properties, const char *name, const char *value, Arena *arena) {
    Properties changed = {0};
    for (size_t i = 0; i < properties->count; i++)
        if (strcmp(properties->items[i].name, name) != 0) LIST_PUSH(arena, changed, properties->items[i]);
    LIST_PUSH(arena, changed, (Property){name, value});
    *properties = changed;
}

static Status read_decimals(Str name, Str rest, ColumnType *type, Error *err) {
    const bool is_closed = str_ends_with(rest, STR(")"));
    const Str digits = str_trim_spaces((Str){rest.ptr, rest.len - is_closed});
    Wide count;
    if (!is_closed || !number_read_plain(digits, &count) || count.scale || count.units < 0 ||
        count.units > NUMBER_DIGITS)
        return fail(err, "the type \"%.*s\" needs a count of decimals from 0 to 18, as in decimal(4)",
                    STR_SHOWN(name));
    type->type = DATA_DECIMAL;
    type->decimals = (int)count.units;
    return OK;
}

Status column_type_read(Str name, ColumnType *type, Error *err) {
    name = str_trim_spaces(name);
    Str rest = name;
    if (str_is_keyword(str_trim_spaces(str_take_until(&rest, '(')), "decimal"))
        return read_decimals(name, rest, type, err);
    Suggestion suggestion = suggestion_for(name);
    for (DataType known = 0; known < COUNT_OF(type_names); known++) {
        suggestion_offer(&suggestion, str_of(type_names[known]));
        if (!str_is_keyword(name, type_names[known])) continue;
        type->type = known;
        return OK;
    }
    error_set(err, "unknown type \"%.*s\"", STR_SHOWN(name));
    suggestion_append(&suggestion, err);
    if (suggestion.best.len) return FAILED;
    error_append(err, "; the types are ");
    for (size_t i = 0; i < COUNT_OF(type_names); i++) error_append(err, "%s, ", type_names[i]);
    error_append(err, "decimal(n)");
    return FAILED;
}

const char *column_type_name(const ColumnType *type, Arena *arena) {
    if (type->type == DATA_DECIMAL) return arena_printf(arena, "decimal(%d)", type->decimals);
    return type->type < COUNT_OF(type_names) ? type_names[type->type] : "undecided";
}

ColumnRole column_type_role(const ColumnType *type) {
    const char *stated = properties_get(&type->properties, "suggested-dimension");
    bool is_suggested = false;
    const bool is_stated = stated && str_to_boolean(str_of(stated), &is_suggested);
    if (properties_get(&type->properties, "required-dimension")) return ROLE_INFO;
    if (is_suggested) return ROLE_DIMENSION;
    return type_is_numeric(type->type) ? ROLE_SUMMARY : is_stated ? ROLE_INFO : ROLE_DIMENSION;
}

/* Two decimals of so few digits never read as the same real, so one that reads back is the shortest. The
 * division is rounded just as reading is, since both its operands are exact. */
bool real_to_short_number(double real, bool is_single, Number *number) {
    const double limit = (double)powers_of_ten[is_single ? FLT_DIG : DBL_DIG];
    for (int scale = 0; scale <= NUMBER_DIGITS; scale += 2) {
        const double power = (double)powers_of_ten[scale], scaled = real * power;
        if (!(fabs(scaled) < limit)) break;
        const int64_t units = (int64_t)(scaled + copysign(0.5, scaled));
        const double back = (double)units / power;
        *number = number_exact(units, scale);
        if (is_single ? (float)back == (float)real : back == real) return true;
    }
    return false;
}

Str cell_of_real(double real, bool is_single, Arena *arena) {
    Number number;
    if (real_to_short_number(real, is_single, &number)) return number_print(number, arena);
    if (!isfinite(real)) return arena_copy(arena, str_of(isnan(real) ? "nan" : real < 0 ? "-inf" : "inf"));
    char text[32];
    const bool is_subnormal = fabs(real) < (is_single ? FLT_MIN : DBL_MIN);
    for (int digits = is_subnormal ? 1 : is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (digits == DBL_DECIMAL_DIG || (is_single ? strtof(text, NULL) : strtod(text, NULL)) == real) break;
    }
    /* An exponent is kept only where computed numbers have one. */
    Wide wide;
    if (strchr(text, 'e') && fabs(real) >= 1e-15 && fabs(real) < 1e21 &&
        number_read_plain(str_of(text), &wide))
        return wide_print(wide, arena);
    return arena_copy(arena, str_of(text));
}

Str cell_of_double(double real, Arena *arena) {
    return cell_of_real(real, false, arena);
}

double cell_to_double(Str cell) {
    Number number;
    if (number_read_short(cell, &number)) return number_to_double(number);
    char text[128];
    snprintf(text, sizeof text, "%.*s", (int)cell.len, cell.ptr);
    return strtod(text, NULL);
}

bool wide_to_units(Wide value, int scale, int64_t *units) {
    if (value.scale > scale) value = wide_reduce(value);
    if (value.scale > scale || !wide_rescale(&value, scale)) return false;
    *units = (int64_t)value.units;
    return *units == value.units;
}
