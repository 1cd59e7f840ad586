#include "flow/schema.h"

#include "base/suggest.h"

#define MOST_NAMES_SHOWN_BYTES 600

size_t schema_add(Schema *schema, Field field, Arena *arena) {
    size_t index = schema_count(schema);
    LIST_PUSH(arena, schema->fields, field);
    name_map_add(&schema->by_name, str_of(field.name), index, arena);
    return index;
}

size_t schema_find(const Schema *schema, Str name) {
    return name_map_find(&schema->by_name, name);
}

size_t *schema_match(const Schema *schema, const Schema *other, Arena *arena) {
    /* Chains each name's columns from left to right, starting at unmatched[leftmost]. */
    size_t count = schema_count(schema);
    size_t *unmatched = ARENA_ARRAY(arena, size_t, count), *next = ARENA_ARRAY(arena, size_t, count);
    for (size_t i = 0; i < count; i++) unmatched[i] = NOT_FOUND;
    for (size_t i = count; i-- > 0;) {
        size_t leftmost = schema_find(schema, str_of(schema->fields.items[i].name));
        next[i] = unmatched[leftmost];
        unmatched[leftmost] = i;
    }
    size_t *matches = ARENA_ARRAY(arena, size_t, schema_count(other));
    for (size_t i = 0; i < schema_count(other); i++) {
        size_t leftmost = schema_find(schema, str_of(other->fields.items[i].name));
        matches[i] = leftmost == NOT_FOUND ? NOT_FOUND : unmatched[leftmost];
        if (matches[i] != NOT_FOUND) unmatched[leftmost] = next[matches[i]];
    }
    return matches;
}

void schema_append_names(const Schema *schema, Error *err) {
    size_t start = strlen(err->message), shown = 0;
    for (; shown < schema_count(schema) && strlen(err->message) - start < MOST_NAMES_SHOWN_BYTES; shown++)
        error_append(err, "%s\"%.*s\"", shown ? ", " : "",
                     STR_SHOWN(str_of(schema->fields.items[shown].name)));
    if (shown < schema_count(schema)) error_append(err, " and %zu more", schema_count(schema) - shown);
    if (!shown) error_append(err, "none");
}

void schema_explain_missing(const Schema *schema, Str name, const char *flow_name, Error *err) {
    Suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; i < schema_count(schema); i++)
        suggestion_offer(&suggestion, str_of(schema->fields.items[i].name));
    error_set(err, "unknown column \"%.*s\" in flow \"%s\"", STR_SHOWN(name), flow_name);
    suggestion_append(&suggestion, err);
    error_append(err, "%s Its columns are ", suggestion.best.len ? "" : ".");
    schema_append_names(schema, err);
    if (!suggestion.best.len) error_append(err, ". %s", schema->hint ? schema->hint : "Check the spelling.");
}
