/* Every release must open the cBases of those before it, whole. The fixture is never written again: a new
 * format adds another. It has all the types, nulls, unknowns, both codings of strings, and several pages. */
#include "check.h"
#include "flow/table.h"
#include "store/cbase.h"
#include "store/typed_text.h"

#define ROWS 9000
#define MUST(call) CHECK((call) == OK, "%s", err.message)

static const struct {
    const char *name, *type, *property, *value;
    const char *pattern; /* makes the cell from the row's number, less any multiple of `cycle` */
    size_t cycle;
    const char *shown; /* row 1 as text */
} columns[] = {
    {"Branch", "string", "suggested-dimension", "true", "Süd %zu", 3, "Süd 1"},
    {"Title", "string", "required-dimension", "Branch", "title %05zu", ROWS, "title 00001"},
    {"Serial", "integer", "label", "Serial number", "-922337203685477580%zu", 9, "-9223372036854775801"},
    {"Fine", "fixed100", "summary-type", "max", "%zu.5", ROWS, "1.50"},
    {"Rate", "decimal(4)", "format", "0.0000", "0.00%zu5", 10, "0.0015"},
    {"Weight", "double", "duration", "false", "%zu.125", 4, "1.125"},
    {"Paid", "boolean", "suggested-dimension", "false", "%zu", 2, "true"},
    {"Lent", "date", "format", "DD.MM.YYYY", "4535%zu", 10, "29.02.2024"},
    {"Seen", "datetime", "timezone", "UTC", "391841280%zu", 10, "2024/03/01 00:00:01"},
    {"Month", "period", "calendar", "offset April", "2428%zu", 10, "2023/06"},
};

static Error err;
static Task task;

static Str cell_at(size_t row, size_t column) {
    if (row % 1000 == 2 + column) return STR_BLANK;
    if (row == 4100 + column) return CELL_UNKNOWN;
    return str_of(arena_printf(&task.arena, columns[column].pattern, row % columns[column].cycle));
}

static Table read_all(Flow *flow) {
    Table table;
    flow_need_all(flow);
    MUST(table_read(flow, flow_needed_columns(flow), SIZE_MAX, &table, &err));
    CHECK(table.row_count == ROWS && table.column_count == COUNT_OF(columns), "%zu rows", table.row_count);
    return table;
}

static void check_property(const Properties *properties, const char *name, const char *value) {
    const char *found = properties_get(properties, name);
    CHECK(found && strcmp(found, value) == 0, "%s is not %s", name, value);
}

int main(void) {
    Session session = {.thread_count = 1, .memory_limit_bytes = 256 * MIB, .morsel_bytes = 256 * KIB};
    task_init(&task, &session, "test");
    const char *path =
        path_join(path_directory(__FILE__, &task.arena), "../fixtures/format-1.cbase", &task.arena);
    Cbase *cbase;
    Flow *text;
    MUST(cbase_open(&task, path, path, &cbase, &err));
    check_property(&cbase->properties, CBASE_BUILD_DESCRIPTION, "loans.build");
    check_property(&cbase->properties, CBASE_BUILD_TIME, "2027-01-01 00:00:00");
    check_property(&cbase->properties, CBASE_BUILD_VERSION, "0.1.0");
    MUST(typed_render("text", cbase_scan(cbase, "scan", (CbaseScan){0}), DOUBLES_ROUNDED, &text, &err));
    const Table shown = read_all(text), cells = read_all(cbase_scan(cbase, "scan", (CbaseScan){0}).flow);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const char *name = columns[i].name;
        CHECK(strcmp(cbase->column_names[i], name) == 0 && cbase->has_nulls[i] && cbase->has_unknowns[i],
              "%s", name);
        CHECK(strcmp(column_type_name(&cbase->types[i], &task.arena), columns[i].type) == 0, "%s", name);
        check_property(&cbase->types[i].properties, columns[i].property, columns[i].value);
        CHECK(str_equal(table_cell(&shown, 1, i), str_of(columns[i].shown)), "%s",
              table_cell(&shown, 1, i).ptr);
        CHECK(!table_cell(&shown, 4100 + i, i).len, "an unknown in %s is shown", name);
        for (size_t row = 0; row < ROWS; row++)
            CHECK(str_equal(table_cell(&cells, row, i), cell_at(row, i)), "%s, row %zu", name, row);
    }
    task_free(&task);
    return 0;
}
