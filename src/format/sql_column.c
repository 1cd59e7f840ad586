#include "format/sql_column.h"

#include "base/hex.h"
#include "format/sql_text.h"
#include "value/number_digits.h"
#include "value/number_print.h"
#include "value/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define NO_LIMIT INT_MAX

static TableColumn as_described(ResultColumn described) {
    TableColumn column = {described, .most_decimals = described.scale};
    switch (described.type) {
    case SQL_CHAR:
    case SQL_VARCHAR:
    case SQL_LONGVARCHAR:
    case SQL_WCHAR:
    case SQL_WVARCHAR:
    case SQL_WLONGVARCHAR: column.holds = HOLDS_TEXT; break;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: column.holds = HOLDS_BYTES; break;
    case SQL_NUMERIC:
    case SQL_DECIMAL:
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT: column.holds = HOLDS_DECIMAL; break;
    case SQL_BIT: column.holds = HOLDS_BOOLEAN; break;
    case SQL_REAL: column.holds = HOLDS_SINGLE; break;
    case SQL_FLOAT:
    case SQL_DOUBLE: column.holds = HOLDS_DOUBLE; break;
    case SQL_TYPE_DATE: column.holds = HOLDS_DATE; break;
    case SQL_TYPE_TIME: column.holds = HOLDS_TIME; break;
    case SQL_TYPE_TIMESTAMP: column.holds = HOLDS_TIMESTAMP; break;
    default: break;
    }
    if (column.holds == HOLDS_TEXT || column.holds == HOLDS_BYTES || column.holds == HOLDS_DECIMAL)
        column.most_chars = odbc_is_long(described.type) ? 0 : described.size;
    return column;
}

/* From a type as SQL spells it, such as "numeric(9,2)". */
static TableColumn as_declared(ResultColumn described, const char *type, Product product) {
    static const struct {
        const char *words;
        Holding holds;
        int decimals; /* unless stated */
    } types[] = {
        {"char|character|varchar|varying|nchar|nvarchar|bpchar|text|citext|clob", HOLDS_TEXT},
        {"bytea|blob|binary|varbinary", HOLDS_BYTES},
        {"bool|boolean", HOLDS_BOOLEAN},
        {"int|integer|tinyint|smallint|mediumint|bigint", HOLDS_DECIMAL, 0},
        {"numeric|decimal|number", HOLDS_DECIMAL, NO_LIMIT},
        {"money", HOLDS_DECIMAL, 2},
        {"real", HOLDS_SINGLE},
        {"double|float", HOLDS_DOUBLE},
        {"date", HOLDS_DATE},
        {"time", HOLDS_TIME, 6},
        {"timestamp|datetime", HOLDS_TIMESTAMP, 6},
    };
    TableColumn column = {described, .has_zone = strstr(type, "with time zone") != NULL,
                          .is_kept_as_double = product == PRODUCT_SQLITE};
    column.described.type_name = type;
    const Str word = {type, strcspn(type, " (")};
    for (size_t i = 0; i < COUNT_OF(types) && !strchr(type, '['); i++)
        if (str_in_keywords(word, types[i].words) || (!i && !word.len))
            column.holds = types[i].holds, column.most_decimals = types[i].decimals;
    if (product == PRODUCT_SQLITE && (strcasestr(type, "char") || strcasestr(type, "text")))
        column.holds = HOLDS_TEXT;
    if (column.holds == HOLDS_SINGLE && product == PRODUCT_SQLITE) column.holds = HOLDS_DOUBLE;
    if (column.holds == HOLDS_TIME && column.has_zone) column.holds = HOLDS_OTHER;

    char *rest = strchr(type, '(');
    if (!rest) return column;
    long first = strtol(rest + 1, &rest, 10), second = *rest == ',' ? strtol(rest + 1, NULL, 10) : 0;
    if (column.holds == HOLDS_TIME || column.holds == HOLDS_TIMESTAMP)
        column.most_decimals = (int)first;
    else if (column.holds != HOLDS_DECIMAL)
        column.most_chars = (size_t)first;
    else if (column.most_decimals == NO_LIMIT)
        column.most_chars = (size_t)first, column.most_decimals = (int)second;
    return column;
}

/* These two drivers make up a size where none is declared, and call every type that they do not know text. */
static const char *declared_types_query(Product product, const char *table, Arena *arena) {
    if (product == PRODUCT_SQLITE) return arena_printf(arena, "PRAGMA table_xinfo(%s)", table);
    return arena_printf(
        arena,
        "WITH RECURSIVE c(n, type, size) AS (SELECT attnum, atttypid, atttypmod FROM pg_attribute "
        "WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped UNION ALL "
        "SELECT n, typbasetype, typtypmod FROM c JOIN pg_type t ON t.oid = type WHERE typtype = 'd') "
        "SELECT n, type, format_type(type, size), format_type(type, -1) FROM c JOIN pg_type t ON t.oid = "
        "type "
        "WHERE typtype <> 'd' ORDER BY n",
        sql_quote_text(table, arena));
}

Status table_columns_read(Database *database, const char *table, ResultColumns described, Arena *arena,
                          TableColumn **columns, Error *err) {
    enum { TYPE_COLUMN = 2 }; /* in both queries */
    *columns = ARENA_ARRAY(arena, TableColumn, described.count);
    for (size_t i = 0; i < described.count; i++) (*columns)[i] = as_described(described.items[i]);
    if (database->product == PRODUCT_OTHER) return OK;
    if (database->product == PRODUCT_SQLITE && str_starts_with(str_of(table), STR("\"main\".")))
        table += strlen("\"main\".");
    TRY(database_query(database, declared_types_query(database->product, table, arena), err));
    for (size_t i = 0; i < described.count; i++) {
        bool found;
        Str type;
        TRY(database_fetch(database, &found, err));
        if (!found) return fail(err, "the database does not tell the types of the columns of %s", table);
        TRY(database_get(database, TYPE_COLUMN, SQL_C_CHAR, MIB, arena, &type, err));
        (*columns)[i] = as_declared(described.items[i], arena_copy(arena, type).ptr, database->product);
        if (database->product != PRODUCT_POSTGRESQL) continue;
        TRY(database_get(database, TYPE_COLUMN + 1, SQL_C_CHAR, MIB, arena, &type, err));
        /* Text is read as money by the server's locale. */
        (*columns)[i].casts = arena_printf(
            arena, "%s::%.*s", str_equal(type, STR("money")) ? "::numeric" : "", (int)type.len, type.ptr);
    }
    return database_finish(database, err);
}

static Status refuse(const TableColumn *column, Str cell, const char *reason, Error *err) {
    return fail(err, "\"%.*s\" does not fit the table's column \"%s\" (%s): %s", STR_SHOWN(cell),
                column->described.name, column->described.type_name, reason);
}

static Status check_length(const TableColumn *column, Str cell, size_t len, Error *err) {
    return column->most_chars && len > column->most_chars ? refuse(column, cell, "it is too long", err) : OK;
}

static Status convert_bytes(const TableColumn *column, Str *cell, Arena *arena, Error *err) {
    char *bytes = arena_reserve(arena, cell->len / 2);
    for (size_t i = 0; i < cell->len; i += 2) {
        int high = hex_digit_value(cell->ptr[i]),
            low = i + 1 < cell->len ? hex_digit_value(cell->ptr[i + 1]) : -1;
        if (high < 0 || low < 0) return refuse(column, *cell, "it is not pairs of hexadecimal digits", err);
        bytes[i / 2] = (char)(high << 4 | low);
    }
    TRY(check_length(column, *cell, cell->len / 2, err));
    if (!column->casts) *cell = arena_claim(arena, cell->len / 2);
    return OK;
}

/* Whether the nearest binary number still shows these digits. */
static bool survives_as_float(Wide reduced, bool is_single) {
    const int digits = MAX(wide_digit_count(reduced.units), 1);
    if (digits <= (is_single ? 6 : DOUBLE_DIGITS) && abs(reduced.scale) < 30) return true;
    char text[64];
    Wide shown;
    double real = wide_to_double(reduced);
    snprintf(text, sizeof text, "%.*e", digits - 1, is_single ? (double)(float)real : real);
    return number_read_plain(str_of(text), &shown) && wide_compare(shown, reduced) == 0;
}

static Status convert_number(const TableColumn *column, Notation *notation, Str *cell, Arena *arena,
                             Error *err) {
    Wide value, plain;
    Reading reading = number_read_wide(*cell, notation, &value);
    if (reading != READ_NUMBER)
        return number_read_explain(reading, *cell, column->described.name, err), FAILED;
    const Wide reduced = wide_reduce(value);
    const bool is_decimal = column->holds == HOLDS_DECIMAL;
    const bool is_plain = number_read_plain(*cell, &plain) && wide_compare(plain, value) == 0;
    const bool has_no_limit = is_decimal && column->most_decimals == NO_LIMIT && !column->is_kept_as_double;
    /* Text goes as it is where trailing zeros count, and where it has more digits than we could read. */
    if (has_no_limit && is_plain) return OK;
    const int whole_digits = wide_digit_count(reduced.units) - reduced.scale;
    Wide whole = reduced;
    const bool is_integer =
        reduced.scale <= 0 && wide_rescale(&whole, 0) && whole.units == (int64_t)whole.units;
    bool is_rounded = cell->len > WIDE_DIGITS && number_significant_digits(*cell) > WIDE_DIGITS;
    is_rounded |= is_decimal && reduced.units && reduced.scale > column->most_decimals;
    if (!is_decimal || (column->is_kept_as_double && !is_integer))
        is_rounded |= !survives_as_float(reduced, column->holds == HOLDS_SINGLE);
    if (is_rounded)
        return refuse(column, *cell, "it would be rounded; round(x, decimals) in a calc does that", err);
    if (is_decimal && column->most_chars && reduced.units &&
        whole_digits > (int)column->most_chars - column->most_decimals)
        return refuse(column, *cell, "it is too large", err);
    *cell = is_plain && (!is_decimal || reduced.scale > 0) && value.scale == reduced.scale
                ? str_trim_spaces(*cell)
                : wide_print(value, arena);
    return OK;
}

/* The fraction of a second that a time spells, with its point, less trailing zeros. */
static Str fraction_of(Str text) {
    const char *colon = memchr(text.ptr, ':', text.len), *at = colon ? colon : str_end(text);
    while (at < str_end(text) && !is_one_of(*at, ".,")) at++;
    if (at == str_end(text)) return STR_BLANK;
    Str fraction = {at, 1};
    while (at + fraction.len < str_end(text) && is_digit(at[fraction.len])) fraction.len++;
    while (fraction.len && !is_one_of(at[fraction.len - 1], "123456789")) fraction.len--;
    return fraction;
}

static Status convert_time(const TableColumn *column, Str *cell, Arena *arena, Error *err) {
    int64_t seconds;
    Moment moment;
    if (moment_read(*cell, NULL, &moment) == DATE_READ)
        return refuse(column, *cell, "its date would be lost", err);
    if (time_read(*cell, NULL, &seconds) != DATE_READ)
        return time_read_explain(*cell, column->described.name, err), FAILED;
    Str fraction = fraction_of(*cell), whole = time_print(seconds, arena);
    if ((int)fraction.len - 1 > column->most_decimals)
        return refuse(column, *cell, "its seconds would be rounded", err);
    *cell = fraction.len ? str_of(arena_printf(arena, "%.*s.%.*s", STR_SHOWN(whole), (int)fraction.len - 1,
                                               fraction.ptr + 1))
                         : whole;
    return OK;
}

/* A Moment cannot tell UTC from no zone at all. */
static bool states_zone(Str text) {
    const char *colon = memchr(text.ptr, ':', text.len);
    for (const char *at = colon; at && at < str_end(text); at++)
        if (is_one_of(*at, "+-ZzUuGg")) return true;
    return false;
}

static Status convert_moment(const TableColumn *column, const DateFormat *format, Str *cell, Arena *arena,
                             Error *err) {
    Moment moment;
    DateReading reading = moment_read(*cell, format, &moment);
    if (reading == DATE_READ && moment.zone_seconds && !column->has_zone) reading = DATE_ZONED;
    if (reading != DATE_READ)
        return date_read_explain(reading, *cell, format, column->described.name, err), FAILED;
    const bool has_time = column->holds == HOLDS_TIMESTAMP;
    if (!has_time && (moment.second || moment.nanosecond))
        return refuse(column, *cell, "its time of day would be lost", err);
    if (moment.nanosecond % powers_of_ten[9 - MIN(MAX(column->most_decimals, 0), 9)])
        return refuse(column, *cell, "its seconds would be rounded", err);

    char *start = arena_reserve(arena, 48);
    char *to = has_time ? timestamp_put(start, timestamp_of(moment.day, moment.second))
                        : date_put(start, date_to_civil(moment.day));
    start[4] = start[7] = '-';
    if (moment.nanosecond) to += snprintf(to, 11, ".%09d", moment.nanosecond);
    while (moment.nanosecond && to[-1] == '0') to--;
    if (column->has_zone && (moment.zone_seconds || states_zone(*cell))) {
        *to = moment.zone_seconds < 0 ? '-' : '+';
        to = time_put(to + 1, (uint32_t)abs(moment.zone_seconds));
    }
    *cell = arena_claim(arena, (size_t)(to - start));
    return OK;
}

Status table_column_convert(const TableColumn *column, Notation *notation, const DateFormat *date_format,
                            Str *cell, Arena *arena, Error *err) {
    bool flag;
    if (memchr(cell->ptr, '\0', cell->len))
        return refuse(column, *cell, "drivers cut text at a NUL byte", err);
    switch (column->holds) {
    case HOLDS_TEXT:
        return cell->len > column->most_chars ? check_length(column, *cell, text_char_count(*cell), err) : OK;
    case HOLDS_BYTES: return convert_bytes(column, cell, arena, err);
    case HOLDS_BOOLEAN:
        if (str_to_boolean(str_trim_spaces(*cell), &flag))
            *cell = arena_copy(arena, flag ? STR("1") : STR("0"));
        return OK;
    case HOLDS_DECIMAL:
    case HOLDS_SINGLE:
    case HOLDS_DOUBLE: return convert_number(column, notation, cell, arena, err);
    case HOLDS_TIME: return convert_time(column, cell, arena, err);
    case HOLDS_DATE:
    case HOLDS_TIMESTAMP: return convert_moment(column, date_format, cell, arena, err);
    case HOLDS_OTHER: break;
    }
    /* In a column of a type that it does not know, SQLite turns whatever it can into a number. */
    Wide number;
    if (!column->is_kept_as_double || !number_read_plain(*cell, &number)) return OK;
    return str_equal(*cell, wide_print(number, arena)) && survives_as_float(wide_reduce(number), false)
               ? OK
               : refuse(column, *cell,
                        "it would be stored as a number, and so change; declare the column as text", err);
}
