#include "format/sql_reader.h"
#include "objects/sql_connection.h"

static const Attribute attributes[] = {
    {.includes = sql_connection_attributes},
    {"sql_table", AS_STRING, "A table or view to read. Give this, sql_query or sql_file."},
    {.includes = sql_table_attributes},
    {"sql_query", AS_STRINGS, "The query. The strings of an array are its lines."},
    {"sql_file", AS_STRING, "A file that holds the query. Parameters are not substituted in it.", IS_PATH},
    {"sql_where", AS_STRINGS, "Conditions that every row must meet. Blank ones are skipped.",
     .aliases = "where"},
    {0},
};

static Filled join_lines(const Settings *settings, const char *attribute) {
    Filled joined = {0};
    Buffer text = {0};
    for (size_t i = 0; i < settings_count(settings, attribute); i++) {
        const Filled *line = &settings_item(settings, attribute, i)->filled;
        FOR_EACH (span, line->data)
            LIST_PUSH(settings->arena, joined.data, (Span){text.len + span->start, text.len + span->end});
        buffer_add(&text, line->text);
        buffer_add_char(&text, '\n');
    }
    joined.text = arena_copy(settings->arena, buffer_text(&text));
    buffer_free(&text);
    return joined;
}

/* Each part ends its line, in case it ends with a comment. */
static Status make_where(const Settings *settings, Database *database, const char **where, Error *err) {
    *where = "";
    for (size_t i = 0; i < settings_count(settings, "sql_where"); i++) {
        const Filled *stated = &settings_item(settings, "sql_where", i)->filled;
        const char *condition;
        if (!str_trim_white(stated->text).len) continue;
        TRY(sql_text_prepare(database, stated, settings->arena, &condition, err));
        *where =
            arena_printf(settings->arena, "%s %s (%s\n)", *where, (*where)[0] ? "AND" : "WHERE", condition);
    }
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    enum { TABLE, QUERY, QUERY_FILE };
    const Settings *settings = binding->settings;
    Task *task = binding->task;
    DatabaseAddress address;
    TableName table;
    Filled query = join_lines(settings, "sql_query");
    size_t way;
    TRY(sql_connection_bind(binding, &address, err));
    TRY(settings_one_of(settings, "sql_table|sql_query|sql_file", true, &way, err));
    if (way == QUERY_FILE) TRY(sql_file_read(binding, &query, err));
    if (task->session->mode == MODE_CHECK) {
        *flow = flow_new_unknown(task, binding->name);
        return OK;
    }
    if (way == TABLE) TRY(sql_table_bind(settings, &table, err));

    Encoding encoding = settings_encoding(settings, "encoding");
    address.keeps_encoding = encoding_converts(encoding);
    Database *database;
    const char *where, *sql;
    TRY(sql_connection_open(task, address, &database, err));
    TRY(settings_blame(settings, "sql_where", make_where(settings, database, &where, err), err));
    if (way == TABLE) {
        TRY(settings_blame(settings, "sql_table",
                           sql_find_table(database, table, &task->arena, &sql, &(ResultColumns){0}, err),
                           err));
        sql = arena_printf(&task->arena, "SELECT * FROM %s%s", sql, where);
    } else {
        TRY(settings_blame(settings, "sql_query", sql_text_prepare(database, &query, &task->arena, &sql, err),
                           err));
        if (where[0]) sql = arena_printf(&task->arena, "SELECT * FROM (%s\n) q%s", sql, where);
    }
    /* Whatever a query changes during a preview is rolled back. */
    if (task->session->mode == MODE_PREVIEW) TRY(database_begin(database, err));
    return sql_reader_new(task, binding->name, database, sql, encoding, flow, err);
}

const ObjectType input_sql = {"sql", "Reads a table, or the result of a query, over ODBC.", attributes, bind,
                              .handles_unicode = object_always_unicode};
