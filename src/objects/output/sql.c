#include "format/sql_writer.h"
#include "objects/sql_connection.h"

static const Attribute attributes[] = {
    {.includes = sql_connection_attributes},
    {"sql_table", AS_STRING, "The table or view to write, which must exist. Columns are matched by name.",
     IS_REQUIRED},
    {.includes = sql_table_attributes},
    {"mode", AS_CHOICE,
     "Adds the rows; or deletes the table's rows first; or updates those whose key_columns match and adds "
     "the rest.",
     .choices = "insert, replace, upsert", .fallback = "insert"},
    {"key_columns", AS_STRINGS,
     "For an upsert: the columns that identify a row. The last row of a key wins."},
    {"sql_library", AS_STRING, "Changes nothing: it is a library of OS/400."},
    {0},
};

typedef struct {
    Flow flow;
    DatabaseAddress address;
    SqlTarget target;
} SqlOutput;

static Status run(Flow *self, Error *err) {
    SqlOutput *output = (SqlOutput *)self;
    Database *database;
    TRY(sql_connection_open(self->task, output->address, &database, err));
    return sql_writer_pull(self, database, &output->target, err);
}

static Status check_keys(const Binding *binding, const SqlTarget *target, Error *err) {
    if (target->mode == WRITE_UPSERT && !target->keys.count) return fail(err, "an upsert needs key_columns");
    if (target->mode != WRITE_UPSERT && target->keys.count)
        return fail(err, "key_columns needs mode = \"upsert\"");
    for (size_t k = 0; k < target->keys.count; k++) {
        bool is_written = false;
        for (size_t i = 0; i < target->columns.count; i++)
            is_written |= target->columns.items[i] == target->keys.items[k];
        if (!is_written)
            return fail(err, "the key \"%s\" is not among the columns written",
                        flow_field(binding->input, target->keys.items[k])->name);
    }
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    SqlOutput *output = FLOW_NEW(SqlOutput, binding->task, &class, binding->name, binding->input);
    SqlTarget *target = &output->target;
    *flow = &output->flow;
    output->flow.verb = "written";
    target->mode = (WriteMode)settings_choice(binding->settings, "mode");
    TRY(sql_connection_bind(binding, &output->address, err));
    if (binding->task->session->mode == MODE_RUN) TRY(sql_table_bind(binding->settings, &target->table, err));
    TRY(binding_use_columns(binding, "key_columns", binding->input, &target->keys, err));
    TRY(binding_output_columns(binding, &target->columns, err));
    return settings_blame(binding->settings, "key_columns", check_keys(binding, target, err), err);
}

const ObjectType output_sql = {
    "sql",      "Writes to a table over ODBC, in one transaction that commits with the task.",
    attributes, bind,
    "sqlout",   .handles_unicode = object_always_unicode};
