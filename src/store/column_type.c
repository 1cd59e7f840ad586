#include "store/column_type.h"

#include "base/suggest.h"
#include "value/real_print.h"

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

Str cell_of_double(double real, Arena *arena) {
    return real_print(real, false, arena);
}

double cell_to_double(Str cell) {
    Number number;
    if (number_read_short(cell, &number)) return number_to_double(number);
    char text[128];
    const size_t len = MIN(cell.len, sizeof text - 1);
    memcpy(text, cell.ptr, len);
    text[len] = '\0';
    return strtod(text, NULL);
}

bool wide_to_units(Wide value, int scale, int64_t *units) {
    if (value.scale > scale) value = wide_reduce(value);
    if (value.scale > scale || !wide_rescale(&value, scale)) return false;
    *units = (int64_t)value.units;
    return *units == value.units;
}
