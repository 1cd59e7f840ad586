#include "objects/sql_connection.h"

#include "base/secret.h"
#include "io/file_source.h"
#include "value/text.h"

const Attribute sql_connection_attributes[] = {
    {"sql_source", AS_STRING, "The name of an ODBC data source. Give this, connect_string or connect_file."},
    {"connect_string", AS_STRING, "A whole ODBC connection string. No message shows it."},
    {"connect_file", AS_STRING, "A file that holds the connection string, as -save_connect_file writes it.",
     IS_PATH},
    {"sql_type", AS_STRING, "Changes nothing: it is a naming mode of OS/400."},
    {0},
};

const Attribute sql_table_attributes[] = {
    {"sql_owner", AS_STRING, "The table's schema."},
    {"sql_qualifier", AS_STRING, "The table's catalog."},
    {0},
};

/* Takes a value off "value;..." or "{va;lue};...". In braces, "}}" is one "}". */
static Str take_value(Str *rest) {
    *rest = str_trim_spaces(*rest);
    if (!str_starts_with(*rest, STR("{"))) return str_take_until(rest, ';');
    size_t end = 1;
    while (end < rest->len && (rest->ptr[end] != '}' || str_starts_with(str_skip(*rest, end), STR("}}"))))
        end += rest->ptr[end] == '}' ? 2 : 1;
    Str value = {rest->ptr + 1, end - 1};
    *rest = str_skip(*rest, end);
    str_take_until(rest, ';');
    return value;
}

/* A driver's message may quote any part of the string. */
static void remember_secrets(Str connect_string) {
    secret_remember(connect_string);
    for (Str rest = connect_string; rest.len;) {
        Str key = str_take_until(&rest, '='), value = take_value(&rest);
        if (secret_is_name(str_trim_white(key))) secret_remember(value);
    }
}

/* NULL under `check` if the file is not there, since an earlier task may write it. */
static Status find_file(const Binding *binding, const char *attribute, const char **path, Error *err) {
    const char *spelling = settings_string(binding->settings, attribute);
    TRY(task_resolve_path(binding->task, spelling, true, path, err));
    if (*path) return OK;
    if (binding->task->session->mode != MODE_CHECK)
        return fail(err, "cannot open %s: No such file or directory", spelling);
    task_warn(binding->task, binding->name, "the %s %s does not exist yet", attribute, spelling);
    return OK;
}

static Status read_connect_file(const Binding *binding, Str *text, Error *err) {
    const char *path;
    Encoding encoding;
    TRY(find_file(binding, "connect_file", &path, err));
    if (!path) return OK;
    TRY(file_read_all(path, MIB, &binding->task->arena, text, err));
    *text = str_trim_white(str_skip(*text, encoding_of_signature(*text, &encoding)));
    *text = arena_copy(&binding->task->arena, *text);
    size_t key_len = 0;
    while (is_word_char(text->ptr[key_len]) || text->ptr[key_len] == ' ') key_len++;
    bool is_plain = key_len && text->ptr[key_len] == '=' && text->ptr[key_len + 1] != '=' &&
                    key_len + 1 < text->len && text_valid_length(*text) == text->len;
    for (size_t i = 0; i < text->len; i++)
        is_plain &= (unsigned char)text->ptr[i] >= ' ' || is_white(text->ptr[i]);
    if (is_plain) return OK;
    return fail(err,
                "%s holds no connection string in plain text; if another program made it, save it again with "
                "penstock run -save_connect_file",
                settings_string(binding->settings, "connect_file"));
}

/* Data may supply a whole connection string, or a value in one, but may not add keys to it. */
static Status check_data(const Filled *filled, Error *err) {
    for (size_t i = 0; i < filled->data.count; i++) {
        Span span = filled->data.items[i];
        size_t len = span.end - span.start;
        if (len < filled->text.len && strcspn(filled->text.ptr + span.start, ";{}") < len)
            return fail(err, "a parameter value that comes from data cannot put ; { or } in connect_string");
    }
    return OK;
}

Status sql_connection_bind(const Binding *binding, DatabaseAddress *address, Error *err) {
    enum { SOURCE, STRING, FROM_FILE };
    const Settings *settings = binding->settings;
    size_t way;
    TRY(settings_one_of(settings, "sql_source|connect_string|connect_file", true, &way, err));
    const char *attribute = sql_connection_attributes[way].name;
    const Filled *stated = &settings_get(settings, attribute)->filled;
    Str text = stated->text;
    if (!text.len && binding->task->session->mode != MODE_CHECK)
        return settings_fail(settings, attribute, err, "%s is blank", attribute);
    if (way == SOURCE && strchr(text.ptr, '=')) {
        remember_secrets(text);
        return settings_fail(settings, NULL, err,
                             "sql_source takes a name; use connect_string for keys and values");
    }
    *address = (DatabaseAddress){.source = way == SOURCE ? text.ptr : NULL};
    if (way == SOURCE) return OK;
    TRY(settings_blame(settings, attribute,
                       way == STRING ? check_data(stated, err) : read_connect_file(binding, &text, err),
                       err));
    if (strchr(text.ptr, '=')) remember_secrets(text);
    address->connect_string = text.ptr;
    return OK;
}

static void close_database(void *database) {
    database_close(database);
}

Status sql_connection_open(Task *task, DatabaseAddress address, Database **database, Error *err) {
    assert(task->session->mode != MODE_CHECK);
    *database = task_alloc(task, sizeof **database);
    task_defer(task, close_database, *database);
    return database_open(*database, address, err);
}

static const char *unless_blank(const char *text) {
    return text && text[0] ? text : NULL;
}

Status sql_table_bind(const Settings *settings, TableName *name, Error *err) {
    const Filled *table = &settings_get(settings, "sql_table")->filled;
    *name = (TableName){.catalog = unless_blank(settings_string(settings, "sql_qualifier")),
                        .schema = unless_blank(settings_string(settings, "sql_owner")),
                        .table = table->text.ptr,
                        .is_sql = !table->data.count && strpbrk(table->text.ptr, "\"`[")};
    return table->text.len ? OK : settings_fail(settings, "sql_table", err, "sql_table is blank");
}

Status sql_file_read(const Binding *binding, Filled *sql, Error *err) {
    const char *path;
    *sql = (Filled){.text = STR_BLANK};
    Status status = find_file(binding, "sql_file", &path, err);
    if (status == OK && path)
        status = task_read_text_file(binding->task, settings_string(binding->settings, "sql_file"),
                                     (Encoding){0}, &sql->text, err);
    sql->text = arena_copy(&binding->task->arena, sql->text);
    return settings_blame(binding->settings, "sql_file", status, err);
}
