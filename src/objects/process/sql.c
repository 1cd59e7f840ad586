#include "objects/sql_connection.h"

static const Attribute attributes[] = {
    {.includes = sql_connection_attributes},
    {"sql_statements", AS_STRINGS, "One statement to a string. They run in order, in one transaction.",
     .aliases = "sql_statement|statement|statements|sql_query"},
    {"sql_file", AS_STRING, "A file that holds one statement. Parameters are not substituted in it.",
     IS_PATH},
    {0},
};

typedef struct {
    Flow flow;
    DatabaseAddress address;
    LIST(Filled) statements;
} SqlAction;

/* It commits at once, since what follows it has a connection of its own, and must see its work. */
static Status run(Flow *self, Error *err) {
    SqlAction *action = (SqlAction *)self;
    Arena *arena = &self->task->arena;
    Database *database;
    TRY(sql_connection_open(self->task, action->address, &database, err));
    const char **texts = ARENA_ARRAY(arena, const char *, action->statements.count);
    for (size_t i = 0; i < action->statements.count; i++)
        TRY(sql_text_prepare(database, &action->statements.items[i], arena, &texts[i], err));
    TRY(database_begin(database, err));
    for (size_t i = 0; i < action->statements.count; i++) {
        if (!texts[i][0] || database_execute(database, texts[i], err) == OK) continue;
        error_prepend(err, "statement %zu failed; ", i + 1);
        return FAILED;
    }
    TRY(database_commit(database, err));
    database_close(database);
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    const Settings *settings = binding->settings;
    SqlAction *action = FLOW_NEW(SqlAction, binding->task, &class, binding->name, NULL);
    *flow = &action->flow;
    size_t way;
    TRY(sql_connection_bind(binding, &action->address, err));
    TRY(settings_one_of(settings, "sql_statements|sql_file", true, &way, err));
    for (size_t i = 0; i < settings_count(settings, "sql_statements"); i++)
        LIST_PUSH(settings->arena, action->statements, settings_item(settings, "sql_statements", i)->filled);
    if (!settings_has(settings, "sql_file")) return OK;
    Filled statement;
    TRY(sql_file_read(binding, &statement, err));
    LIST_PUSH(settings->arena, action->statements, statement);
    return OK;
}

const ObjectType process_sql = {"sql",
                                "Runs SQL statements over ODBC, before the task's rows are read.",
                                attributes,
                                bind,
                                .is_action = true,
                                .handles_unicode = object_always_unicode};
