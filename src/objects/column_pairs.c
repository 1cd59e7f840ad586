#include "objects/column_pairs.h"

const Attribute info_entry_attributes[] = {
    {"name", AS_STRING, "The column, or \"Column:Dimension\".", IS_REQUIRED | IS_UNNAMED},
    {"dimension", AS_STRING, "The Dimension that it describes."},
    {0},
};

/* The separator, or the end of the entry. Where no name fits, the first separator makes the best message. */
static const char *find_separator(const Schema *schema, const char *entry) {
    const char *first = entry + strcspn(entry, ":=");
    if (schema_find(schema, str_of(entry)) != NOT_FOUND) return entry + strlen(entry);
    for (const char *at = first; *at; at += 1 + strcspn(at + 1, ":="))
        if (schema_find(schema, str_between(entry, at)) != NOT_FOUND) return at;
    return first;
}

void column_pair_split(const Schema *schema, const char *entry, Arena *arena, const char **name,
                       const char **value) {
    const char *separator = find_separator(schema, entry);
    const Str rest = str_trim_white(str_of(separator + (*separator != '\0')));
    *name = arena_copy(arena, str_trim_white(str_between(entry, separator))).ptr;
    *value = rest.len ? arena_copy(arena, rest).ptr : NULL;
}

Status column_pairs_read(const Binding *binding, const char *attribute, ColumnPairs *pairs, Error *err) {
    Arena *arena = &binding->task->arena;
    *pairs = (ColumnPairs){0};
    for (size_t i = 0; i < settings_count(binding->settings, attribute); i++) {
        const Setting *entry = settings_item(binding->settings, attribute, i);
        const char *name = entry->object ? settings_string(entry->object, "name") : entry->filled.text.ptr;
        ColumnPair pair = {.value = entry->object ? settings_string(entry->object, "dimension") : NULL};
        if (!pair.value) column_pair_split(&binding->input->schema, name, arena, &name, &pair.value);
        TRY(settings_blame(binding->settings, attribute,
                           flow_find_column(binding->input, name, &pair.column, err), err));
        LIST_PUSH(arena, *pairs, pair);
    }
    return OK;
}

Status column_pairs_require(const Binding *binding, const char *attribute, const char *noun,
                            ColumnPairs *pairs, Error *err) {
    TRY(column_pairs_read(binding, attribute, pairs, err));
    for (size_t i = 0; i < pairs->count; i++) {
        const char *name = flow_field(binding->input, pairs->items[i].column)->name;
        if (!pairs->items[i].value)
            return settings_fail(binding->settings, attribute, err,
                                 "the entry for \"%s\" is not of the form \"%s:%s\"", name, name, noun);
    }
    return OK;
}

Status column_pairs_to_types(const Binding *binding, const char *attribute, ColumnPairs pairs,
                             ColumnType *types, Error *err) {
    for (size_t i = 0; i < pairs.count; i++)
        TRY(settings_blame(binding->settings, attribute,
                           column_type_read(str_of(pairs.items[i].value), &types[pairs.items[i].column], err),
                           err));
    return OK;
}
