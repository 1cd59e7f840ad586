/* The calendar tag: a name for a built-in calendar with formats of its own, or for a table of dates. */
#include "flow/table.h"
#include "store/spectre/input.h"
#include "value/text.h"

#include <stdlib.h>

static const char *const parts[][2] = {
    {"Year", "year"},        {"Half", "year-half"}, {"Tertile", "year-tertile"}, {"Quarter", "year-quarter"},
    {"Month", "year-month"}, {"Week", "year-week"}};

/* In the table, column 0 is the date and column 1 the year. */
static const char *list_starts(const Table *table, size_t column, Arena *arena) {
    Buffer starts = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        const Str year = table_cell(table, row, 1), number = table_cell(table, row, column);
        if (!row || !str_equal(year, table_cell(table, row - 1, 1)) ||
            !str_equal(number, table_cell(table, row - 1, column)))
            buffer_printf(&starts, "%s %s %s ", table_cell(table, row, 0).ptr, year.ptr,
                          column == 1 ? "1" : number.ptr);
    }
    buffer_add(&starts, table_cell(table, table->row_count - 1, 0));
    const char *listed = arena_copy(arena, buffer_text(&starts)).ptr;
    buffer_free(&starts);
    return listed;
}

static Status check_rows(const Table *table, Error *err) {
    for (size_t i = 0; i < table->cells.count; i++)
        if (!table->cells.items[i].len)
            return fail(err, "row %zu of the calendar has a blank", i / table->column_count + 1);
    for (size_t row = 1; row < table->row_count; row++)
        if (strtol(table_cell(table, row, 0).ptr, NULL, 10) <=
            strtol(table_cell(table, row - 1, 0).ptr, NULL, 10))
            return fail(err, "row %zu of the calendar is not later than the one before", row + 1);
    return table->row_count ? OK : fail(err, "the calendar has no rows");
}

static Status read_table(Query *query, const Tag *input, Calendar *calendar, Error *err) {
    Arena *arena = tag_arena(input);
    Members hints = {0};
    Indexes columns = {0};
    Names period_types = {0};
    Relation rows;
    Table table;
    LIST_PUSH(arena, hints, (Member){"Date", {DATA_DATE}});
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        LIST_PUSH(arena, hints, (Member){parts[i][0], {DATA_INTEGER}});
    TRY(input_open(query, input, &hints, &rows, err));
    for (size_t i = 0; i < hints.count; i++) {
        const Member *member, *hint = &hints.items[i];
        if (i > 1 && !relation_find(&rows, hint->name)) continue;
        TRY(relation_require(&rows, hint->name, &member, err));
        if (member->type.type != hint->type.type)
            return fail(err, "a calendar's column \"%s\" must be of type %s", hint->name,
                        column_type_name(&hint->type, arena));
        LIST_PUSH(arena, columns, member->place);
        if (i) LIST_PUSH(arena, period_types, parts[i - 1][1]);
    }
    TRY(table_read(rows.flow, columns, SIZE_MAX, &table, err));
    TRY(check_rows(&table, err));
    for (size_t i = 0; i < period_types.count; i++)
        properties_set(&calendar->starts, period_types.items[i], list_starts(&table, i + 1, arena), arena);
    return OK;
}

static Status read_calendar(Query *query, const Tag *tag, Calendar *calendar, Error *err) {
    Arena *arena = tag_arena(tag);
    TRY(tag_expect(tag, calendar->name ? "[s" : "s", "type|file", "period|" INPUT_TAGS, err));
    const char *file = tag_setting(tag, "file"), *type = tag_setting(tag, "type"), *path;
    const Tag *input = tag_child(tag, INPUT_TAGS), *loaded;
    if (!calendar->name) calendar->name = tag_text(tag, 0);
    if (!file == !type) return tag_fail(tag, err, "a calendar has either a type or a file");
    if (!input != !(type && names_equal(type, "custom")))
        return tag_fail(tag, err, "a calendar has an input if its type is \"custom\", and only then");
    calendar->base = type;
    if (input) TRY(tag_blame(input, read_table(query, input, calendar, err), err));
    if (file) {
        TRY(tag_path(tag, file, true, &path, err));
        TRY(tag_blame(tag, tags_load(query->task, path, "calendar", tag, &loaded, err), err));
        TRY(read_calendar(query, loaded, calendar, err));
    }
    FOR_EACH_TAG (period, tag->children) {
        if (!tag_is(period, "period")) continue;
        TRY(tag_expect(period, "s", "format", NULL, err));
        ColumnType checked = {DATA_PERIOD};
        properties_set(&checked.properties, "calendar", calendar->name, arena);
        properties_set(&checked.properties, "period-type", tag_text(period, 0), arena);
        TRY(tag_blame(period, calendar_resolve(&(Calendars){calendar, 1, 1}, &checked, arena, err), err));
        if (tag_setting(period, "format"))
            properties_set(&calendar->formats, properties_get(&checked.properties, "period-type"),
                           tag_setting(period, "format"), arena);
    }
    return OK;
}

Status calendars_declare(Query *query, const Tag *parent, Error *err) {
    FOR_EACH_TAG (tag, parent->children) {
        Calendar calendar = {0};
        if (!tag_is(tag, "calendar")) continue;
        TRY(read_calendar(query, tag, &calendar, err));
        LIST_PUSH(tag_arena(tag), query->calendars, calendar);
    }
    return OK;
}
