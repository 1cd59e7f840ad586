#include "script/attribute.h"

void attributes_collect(const Attribute *table, Attributes *attributes, Arena *arena) {
    for (const Attribute *row = table; row && (row->name || row->includes); row++) {
        bool is_new = row->name != NULL;
        for (size_t i = 0; is_new && i < attributes->count; i++)
            is_new = strcmp(attributes->items[i]->name, row->name) != 0;
        if (is_new) LIST_PUSH(arena, *attributes, row);
        attributes_collect(row->includes, attributes, arena);
    }
}

bool attribute_is_named(const Attribute *attribute, Str name) {
    if (!name.len) return attribute->flags & IS_UNNAMED;
    return str_is_keyword(name, attribute->name) || str_in_keywords(name, attribute->aliases) ||
           str_in_keywords(name, attribute->label);
}

bool attribute_is_editor_note(Str name) {
    return str_in_keywords(name, "comment|comments|note|notes|description|x|y|position") ||
           str_starts_with(name, STR("_")) || str_is_keyword((Str){name.ptr, MIN(name.len, 3)}, "vi_");
}
