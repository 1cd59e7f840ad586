#include "script/script.h"

#include "base/secret.h"
#include "base/suggest.h"
#include "value/text.h"

#include <stdio.h>

#define SHOWN_BEFORE_BYTES 100
#define SHOWN_AFTER_BYTES 80

void script_free(Script *script) {
    arena_free(&script->arena);
}

const ScriptObject *script_find(const Script *script, const char *types, const char *name) {
    size_t first = name_map_find(&script->by_name, str_of(name)), count = 0;
    const ScriptObject *found = NULL;
    for (const ScriptObject *object = first == NOT_FOUND ? NULL : script->objects.items[first]; object;
         object = object->namesake) {
        if (!strstr(types, object->type)) continue;
        if (strcmp(object->name, name) == 0) return object;
        found = object;
        count++;
    }
    return count == 1 ? found : NULL;
}

void script_explain_missing(const Script *script, const char *types, const char *name, Error *err) {
    Suggestion suggestion = suggestion_for(str_of(name));
    for (size_t i = 0; i < script->objects.count; i++)
        if (strstr(types, script->objects.items[i]->type))
            suggestion_offer(&suggestion, str_of(script->objects.items[i]->name));
    error_set(err, "there is no ");
    for (Str rest = str_of(types); rest.len;) {
        Str type = str_take_until(&rest, '|');
        error_append(err, "%.*s%s", STR_SHOWN(type), rest.len ? " or " : "");
    }
    error_append(err, " object named \"%s\"", name);
    suggestion_append(&suggestion, err);
}

const Node *node_member(const Node *block, const char *names) {
    for (size_t i = 0; i < block->items.count; i++)
        if (str_in_keywords(block->items.items[i]->name, names)) return block->items.items[i];
    return NULL;
}

static size_t char_start(Str text, size_t offset) {
    while (offset && offset < text.len && (text.ptr[offset] & 0xC0) == 0x80) offset--;
    return offset;
}

static void show_line(Str line, size_t column_bytes, Error *err) {
    Buffer masked = {0};
    buffer_add(&masked, line);
    secret_mask_source_line(masked.data, masked.len);
    size_t start = char_start(line, column_bytes - MIN(column_bytes, SHOWN_BEFORE_BYTES));
    size_t end = char_start(line, MIN(line.len, column_bytes + SHOWN_AFTER_BYTES));
    for (size_t i = start; i < end; i++)
        if (masked.data[i] == '\t') masked.data[i] = ' ';
    int indent = (int)text_char_count((Str){masked.data + start, MIN(column_bytes, line.len) - start});
    snprintf(err->excerpt, sizeof err->excerpt, "    %.*s\n    %*s^", (int)(end - start), masked.data + start,
             indent, "");
    buffer_free(&masked);
}

void script_locate(const Script *script, size_t offset, Error *err) {
    Str rest = script->text, line = str_take_line(&rest);
    size_t number = 1;
    for (; rest.len && rest.ptr <= script->text.ptr + offset; number++) line = str_take_line(&rest);
    size_t column_bytes = MIN((size_t)(script->text.ptr + offset - line.ptr), line.len);
    snprintf(err->place, sizeof err->place, "%s:%zu:%zu", script->path, number,
             text_char_count((Str){line.ptr, column_bytes}) + 1);
    show_line(line, column_bytes, err);
}
