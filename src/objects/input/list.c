#include "base/log.h"
#include "flow/table.h"
#include "objects/object.h"

static const Attribute attributes[] = {
    {"columns", AS_STRINGS, "The names of the columns.", IS_REQUIRED},
    {"values", AS_NESTED, "An array of values for each row. A short row is filled with blanks."},
    {"column_values", AS_STRINGS, "For a list of one column: a value for each row."},
    {0},
};

static Status add_row(const Settings *settings, const Setting *row, Table *table, Error *err) {
    Names cells = setting_strings(row, settings->arena);
    if (cells.count > table->column_count)
        return script_fail(settings->script, row->node->span.start, err,
                           "this row has %zu values, but the list has %zu column%s", cells.count,
                           table->column_count, plural(table->column_count));
    for (size_t i = 0; i < table->column_count; i++)
        LIST_PUSH(settings->arena, table->cells, i < cells.count ? str_of(cells.items[i]) : STR_BLANK);
    table->row_count++;
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    Names columns = settings_strings(settings, "columns");
    size_t way;
    TRY(settings_one_of(settings, "values|column_values", false, &way, err));
    const char *rows = way == 1 ? "column_values" : "values";
    if (way == 1 && columns.count != 1)
        return settings_fail(settings, rows, err, "column_values is for a list of one column");
    Table table = {.column_count = columns.count};
    for (size_t i = 0; i < settings_count(settings, rows); i++) {
        const Setting *row = settings_item(settings, rows, i);
        if (!row->is_list && columns.count > 1)
            return settings_fail(settings, rows, err,
                                 "each row of values needs its own braces, as in { { \"a\", \"b\" } }");
        TRY(add_row(settings, row, &table, err));
    }
    *flow = table_flow_new(binding->task, binding->name, table);
    for (size_t i = 0; i < columns.count; i++) {
        if (!columns.items[i][0]) return settings_fail(settings, "columns", err, "a column needs a name");
        flow_add_cell_column(*flow, columns.items[i]);
    }
    return OK;
}

const ObjectType input_list = {"list", "A table written in the script.", attributes, bind};
