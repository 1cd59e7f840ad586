#include "objects/column_shaping.h"

#include "ops/project.h"

const Attribute column_shaping_attributes[] = {
    {"rename_duplicates", AS_BOOLEAN, "Renames the later columns of one name to name_2, name_3 and so on.",
     .fallback = "false"},
    {"aliases", AS_STRINGS, "Entries of the form \"old=new\". An empty new name drops the column.",
     .label = "Alias_Lines"},
    {"prefix", AS_STRING, "Put before the name of each column that has no alias."},
    {"keep_columns", AS_STRINGS,
     "Only these columns go on, in this order, by their names after aliases and prefix."},
    {"remove_columns", AS_STRINGS, "Columns to drop, by their final names."},
    {0},
};

static Flow *rename_duplicates(Flow *input, const char *object) {
    Flow *flow = project_new(input, object);
    Arena *arena = &input->task->arena;
    size_t *suffixes =
        ARENA_ZEROED(arena, size_t, schema_count(&input->schema)); /* the last used, by leftmost column */
    for (size_t i = 0; i < schema_count(&input->schema); i++) {
        const char *name = flow_field(input, i)->name, *renamed = name;
        size_t leftmost = schema_find(&input->schema, str_of(name));
        while (leftmost != i && (schema_find(&input->schema, str_of(renamed)) != NOT_FOUND ||
                                 schema_find(&flow->schema, str_of(renamed)) != NOT_FOUND))
            renamed = arena_printf(arena, "%s_%zu", name, ++suffixes[leftmost] + 1);
        flow_pass_column(flow, input, i, renamed);
    }
    return flow;
}

static Status read_aliases(const char *object, Names aliases, Flow *input, const char **new_names,
                           Error *err) {
    Task *task = input->task;
    for (size_t i = 0; i < aliases.count; i++) {
        Str rest = str_of(aliases.items[i]);
        if (!str_trim_white(rest).len) continue;
        if (!strchr(rest.ptr, '='))
            return fail(err, "the alias \"%s\" is not of the form \"old=new\"", rest.ptr);
        Str old = str_trim_white(str_take_until(&rest, '='));
        const char *new = arena_copy(&task->arena, str_trim_white(rest)).ptr;
        size_t column = schema_find(&input->schema, old);
        if (column != NOT_FOUND) {
            if (new_names[column] && strcmp(new_names[column], new) != 0)
                return fail(err, "the column \"%.*s\" has two aliases: \"%s\" and \"%s\"", STR_SHOWN(old),
                            new_names[column], new);
            new_names[column] = new;
        } else if (!input->schema.is_open) {
            schema_explain_missing(&input->schema, old, input->name, err);
            task_warn(task, object, "an alias has no effect: %s", err->message);
        }
    }
    return OK;
}

Status column_shaping_alias(const char *object, Names aliases, const char *prefix, Flow **flow, Error *err) {
    Flow *input = *flow;
    Arena *arena = &input->task->arena;
    const size_t count = schema_count(&input->schema);
    const char **new_names = ARENA_ZEROED(arena, const char *, count);
    TRY(read_aliases(object, aliases, input, new_names, err));
    *flow = project_new(input, object);
    for (size_t i = 0; i < count; i++) {
        const char *old = flow_field(input, i)->name,
                   *name =
                       new_names[i] ? new_names[i] : arena_printf(arena, "%s%s", prefix ? prefix : "", old);
        if (!name[0]) continue;
        size_t namesake = schema_find(&(*flow)->schema, str_of(name));
        if (namesake != NOT_FOUND && (new_names[i] || new_names[flow_field(*flow, namesake)->from_column]))
            flow_warn_of_clash(*flow, name);
        flow_pass_column(*flow, input, i, name);
    }
    return OK;
}

static Status find_all(const Settings *settings, const char *attribute, Flow *flow, Indexes *columns,
                       Error *err) {
    Names names = settings_strings(settings, attribute);
    for (size_t i = 0, column; i < names.count; i++) {
        TRY(settings_blame(settings, attribute, flow_find_column(flow, names.items[i], &column, err), err));
        LIST_PUSH(&flow->task->arena, *columns, column);
    }
    return OK;
}

Status column_shaping_select(const Settings *settings, const char *kept, Flow *flow, Indexes *columns,
                             Error *err) {
    Arena *arena = &flow->task->arena;
    Indexes listed = {0}, removed = {0};
    TRY(find_all(settings, kept, flow, &listed, err));
    TRY(find_all(settings, "remove_columns", flow, &removed, err));
    bool *is_removed = ARENA_ZEROED(arena, bool, schema_count(&flow->schema));
    for (size_t i = 0; i < removed.count; i++) is_removed[removed.items[i]] = true;
    *columns = (Indexes){0};
    for (size_t i = 0; i < (listed.count ? listed.count : schema_count(&flow->schema)); i++) {
        size_t column = listed.count ? listed.items[i] : i;
        if (!is_removed[column]) LIST_PUSH(arena, *columns, column);
    }
    return OK;
}

Status column_shaping_bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    if (settings_boolean(settings, "rename_duplicates")) *flow = rename_duplicates(*flow, binding->name);
    if (settings_has(settings, "aliases") || settings_has(settings, "prefix"))
        TRY(settings_blame(settings, "aliases",
                           column_shaping_alias(binding->name, settings_strings(settings, "aliases"),
                                                settings_string(settings, "prefix"), flow, err),
                           err));
    if (!settings_count(settings, "keep_columns") && !settings_count(settings, "remove_columns")) return OK;
    Flow *input = *flow;
    Indexes columns;
    TRY(column_shaping_select(settings, "keep_columns", input, &columns, err));
    *flow = project_new(input, binding->name);
    (*flow)->schema.is_open &= !settings_count(settings, "keep_columns");
    (*flow)->schema.hint = "keep_columns or remove_columns may have dropped it.";
    for (size_t i = 0; i < columns.count; i++) flow_pass_column(*flow, input, columns.items[i], NULL);
    return OK;
}
