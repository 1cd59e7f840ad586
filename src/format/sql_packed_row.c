#include "format/sql_packed_row.h"

#include "base/find.h"

#define CURSOR "penstock_cursor"

bool packed_row_describe(Database *database, const char *sql, Arena *arena, ResultColumns *columns) {
    Error ignored; /* running the statement as it is will give the better message */
    return database->product == PRODUCT_POSTGRESQL &&
           database_query(database, arena_printf(arena, "SELECT * FROM (%s\n) q LIMIT 0", sql), &ignored) ==
               OK &&
           database_describe(database, arena, columns, &ignored) == OK && columns->count;
}

Status packed_row_prepare(Database *database, Error *err) {
    /* The planner takes it that only the start of a cursor will be read. */
    return database_execute(database, "SET cursor_tuple_fraction = 1", err);
}

Status packed_row_ask(Database *database, size_t row_count, Arena *arena, Error *err) {
    return database_query(database, arena_printf(arena, "FETCH FORWARD %zu FROM " CURSOR, row_count), err);
}

/* Spells a value as other databases' are spelt. */
static const char *conversion_of(const ResultColumn *column) {
    static const char *const conversions[][2] = {{"bool", "c%zu::int"},
                                                 {"bytea", "upper(encode(c%zu, 'hex'))"},
                                                 {"money", "c%zu::numeric"},
                                                 {"timestamptz", "c%zu::timestamp"}};
    for (size_t i = 0; i < COUNT_OF(conversions); i++)
        if (strcmp(column->type_name, conversions[i][0]) == 0) return conversions[i][1];
    return "c%zu";
}

const char *packed_row_query(const char *sql, ResultColumns columns, Indexes wanted, Arena *arena) {
    Buffer text = {0};
    buffer_add(&text, STR("DECLARE " CURSOR " NO SCROLL CURSOR FOR SELECT ROW("));
    for (size_t i = 0; i < wanted.count; i++) {
        if (i) buffer_add_char(&text, ',');
        buffer_printf(&text, conversion_of(&columns.items[wanted.items[i]]), wanted.items[i]);
    }
    /* Without a cast to text the server prints each record as it sends it, while we receive the last. */
    buffer_printf(&text, ") FROM (%s\n) q", sql);
    for (size_t i = 0; i < columns.count; i++) buffer_printf(&text, "%cc%zu", i ? ',' : '(', i);
    buffer_add_char(&text, ')');
    const char *query = arena_copy(arena, buffer_text(&text)).ptr;
    buffer_free(&text);
    return query;
}

/* Inside quotes, quotes and backslashes are doubled. Returns what follows the closing quote. */
static char *take_quoted(char *at, char *end, Str *cell) {
    char *to = at;
    for (cell->ptr = at;; at += 2) {
        char *mark = (char *)find_any_padded(at, end, '"', '"', '\\');
        if (to != at) memmove(to, at, (size_t)(mark - at));
        to += mark - at;
        at = mark;
        if (at + 1 >= end || at[1] != at[0]) break;
        *to++ = *at;
    }
    cell->len = (size_t)(to - cell->ptr);
    return at + 1;
}

bool packed_row_split(Str record, Str *const *cells, size_t count, size_t row) {
    if (record.len < 2) return false;
    char *at = (char *)record.ptr, *end = at + record.len - 1;
    for (size_t i = 0; i < count; i++) {
        if (at >= end) return false;
        char *start = at + 1;
        if (*start == '"')
            at = take_quoted(start + 1, end, &cells[i][row]);
        else
            cells[i][row] = str_between(start, at = (char *)find_any_padded(start, end, ',', ',', ','));
    }
    return at == end || !count;
}
