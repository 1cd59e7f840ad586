#include "objects/rotation.h"

#include "base/log.h"
#include "flow/table.h"

const Attribute rotation_attributes[] = {
    {"columns_list_input", AS_STRING,
     "An object with a row for each label: the label in horiz_value, and its column's name in horiz_column "
     "or, "
     "for several values, in a column named after each.",
     IS_LINK},
    {0},
};

Status rotation_value_names(const Settings *settings, const char *one, const char *several, Names *names,
                            Error *err) {
    size_t way;
    TRY(settings_one_of(settings, arena_printf(settings->arena, "%s|%s", one, several), true, &way, err));
    *names = settings_strings(settings, way ? several : one);
    bool is_named = names->count > 0;
    for (size_t i = 0; i < names->count; i++) is_named &= names->items[i][0] != '\0';
    return is_named ? OK : settings_fail(settings, way ? several : one, err, "a value column needs a name");
}

/* The first of the names that the flow has. If it has none, the error is for the first. */
static Status add_column(Flow *list, const char *const *names, size_t count, Indexes *columns, Error *err) {
    size_t column = NOT_FOUND;
    for (size_t i = 0; i < count && column == NOT_FOUND; i++)
        column = schema_find(&list->schema, str_of(names[i]));
    if (column == NOT_FOUND) TRY(flow_find_column(list, names[0], &column, err));
    LIST_PUSH(&list->task->arena, *columns, column);
    return OK;
}

static Status read_flow(Flow *list, Names value_names, Rotation *rotation, Error *err) {
    Arena *arena = &list->task->arena;
    Indexes columns = {0};
    TRY(add_column(list, (const char *[]){"horiz_value", "horiz_values"}, 2, &columns, err));
    for (size_t i = 0; i < value_names.count; i++) {
        const char *names[] = {"horiz_column", "horiz_columns", value_names.items[i]};
        size_t first = value_names.count == 1 ? 0 : 2;
        TRY(add_column(list, names + first, COUNT_OF(names) - first, &columns, err));
    }
    Table table;
    TRY(table_read(list, columns, MOST_COLUMNS + 1, &table, err));
    if (table.row_count > MOST_COLUMNS)
        return fail(err, "\"%s\" lists more than the limit of 65,535 columns", list->name);
    rotation->is_unknown = list->schema.is_open && list->task->session->mode == MODE_CHECK;
    for (size_t row = 0; row < table.row_count; row++) {
        LIST_PUSH(arena, rotation->labels, table_cell(&table, row, 0));
        for (size_t i = 1; i < columns.count; i++)
            LIST_PUSH(arena, rotation->columns, table_cell(&table, row, i).ptr);
    }
    return OK;
}

static Status read_script(const Settings *settings, const char *columns, size_t value_count,
                          Rotation *rotation, Error *err) {
    Names labels = settings_strings(settings, "horiz_values");
    for (size_t i = 0; i < labels.count; i++)
        LIST_PUSH(settings->arena, rotation->labels, str_of(labels.items[i]));
    rotation->columns = settings_strings(settings, columns);
    for (size_t i = 0; value_count > 1 && i < settings_count(settings, columns); i++)
        if (setting_strings(settings_item(settings, columns, i), settings->arena).count != value_count)
            return settings_fail(
                settings, columns, err,
                "each entry of %s lists %zu columns in its own braces, one for each value column", columns,
                value_count);
    size_t entry_count = rotation->columns.count / value_count;
    if (!settings_has(settings, "horiz_values") || !settings_has(settings, columns) ||
        entry_count == labels.count)
        return OK;
    return settings_fail(settings, columns, err, "horiz_values has %zu value%s, but %s has %zu", labels.count,
                         plural(labels.count), columns, entry_count);
}

Status rotation_read(const Binding *binding, const char *columns, Names value_names, Rotation *rotation,
                     Error *err) {
    const Settings *settings = binding->settings;
    const Setting *list = settings_get(settings, "columns_list_input");
    size_t way;
    *rotation = (Rotation){0};
    TRY(settings_one_of(settings, "horiz_values|columns_list_input", false, &way, err));
    TRY(settings_one_of(settings, arena_printf(settings->arena, "%s|columns_list_input", columns), false,
                        &way, err));
    return list ? settings_blame(settings, "columns_list_input",
                                 read_flow(list->flow, value_names, rotation, err), err)
                : read_script(settings, columns, value_names.count, rotation, err);
}
