#include "ops/sort.h"
#include "objects/object.h"

#include <locale.h>

static const Attribute attributes[] = {
    {.includes = single_input_attributes},
    {"sort_columns", AS_STRINGS, "The keys, most significant first.", IS_REQUIRED},
    {"numeric_columns", AS_STRINGS, "The keys that compare as numbers; \"true\" means all."},
    {"reverse", AS_BOOLEAN, "Makes every key descend.", .label = "Reverse_All", .fallback = "false"},
    {"reverse_columns", AS_STRINGS, "The keys that descend."},
    {"case_sensitive", AS_BOOLEAN, "Whether case counts.", .fallback = "false"},
    {"locale", AS_BOOLEAN, "Orders text by the collation of the environment's locale.", .fallback = "false"},
    {"temp_directory", AS_STRING,
     "Where rows go that do not fit in memory. By default TMPDIR, else the system's.", IS_PATH},
    {"sort_size", AS_INTEGER, "Changes nothing: -memory sets the limit."},
    {0},
};

/* Sets is_listed for each of the keys that the attribute names. */
static Status mark_keys(const Binding *binding, const char *attribute, const Indexes *keys, bool *is_listed,
                        Error *err) {
    Names names = settings_strings(binding->settings, attribute);
    bool lists_all;
    if (names.count == 1 && schema_find(&binding->input->schema, str_of(names.items[0])) == NOT_FOUND &&
        str_to_boolean(str_of(names.items[0]), &lists_all)) {
        memset(is_listed, lists_all, keys->count);
        return OK;
    }
    for (size_t i = 0, column; i < names.count; i++) {
        TRY(settings_blame(binding->settings, attribute,
                           flow_find_column(binding->input, names.items[i], &column, err), err));
        bool is_key = false;
        for (size_t k = 0; k < keys->count; k++)
            if (keys->items[k] == column) is_key = is_listed[k] = true;
        if (!is_key)
            task_warn(binding->task, binding->name, "%s names \"%s\", which is not in sort_columns",
                      attribute, names.items[i]);
    }
    return OK;
}

static void free_locale(void *locale) {
    freelocale(locale);
}

static Status bind_text_key(const Binding *binding, SortKey *key, Error *err) {
    *key = (SortKey){.encode = settings_boolean(binding->settings, "case_sensitive") ? sort_key_exact
                                                                                     : sort_key_folded};
    if (!settings_boolean(binding->settings, "locale")) return OK;
    locale_t locale = newlocale(LC_COLLATE_MASK, "", NULL);
    if (!locale)
        return settings_fail(binding->settings, "locale", err,
                             "the locale that LC_ALL, LC_COLLATE or LANG names is not installed");
    task_defer(binding->task, free_locale, locale);
    *key = (SortKey){.encode = sort_key_collated, .context = locale};
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    Arena *arena = &binding->task->arena;
    Indexes columns = {0};
    SortKey text_key;
    TRY(binding_use_columns(binding, "sort_columns", binding->input, &columns, err));
    TRY(bind_text_key(binding, &text_key, err));
    bool *is_numeric = ARENA_ZEROED(arena, bool, columns.count),
         *descends = ARENA_ZEROED(arena, bool, columns.count);
    TRY(mark_keys(binding, "numeric_columns", &columns, is_numeric, err));
    TRY(mark_keys(binding, "reverse_columns", &columns, descends, err));
    SortKeys keys = {0};
    for (size_t i = 0; i < columns.count; i++)
        LIST_PUSH(arena, keys,
                  (SortKey){columns.items[i], is_numeric[i] ? sort_key_number : text_key.encode,
                            descends[i] || settings_boolean(settings, "reverse"), text_key.context});
    sort_keys_break_case_ties(&keys, arena);
    const char *directory = settings_string(settings, "temp_directory");
    if (directory && directory[0]) TRY(task_resolve_path(binding->task, directory, false, &directory, err));
    *flow = sort_new(binding->input, binding->name, keys, directory);
    return OK;
}

const ObjectType process_sort = {"sort", "Reorders rows. Those with equal keys keep their order.", attributes,
                                 bind};
