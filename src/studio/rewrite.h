/* Changes values in a script's text, and no byte that need not change.
 *
 * A new value is compared with the old tree, and only the strings that differ are written again, so comments,
 * spelling and layout survive inside an array too. What is added copies the layout of its neighbours. Changes
 * are collected against the old offsets, and must not overlap; rewrite_finish then makes the new text. */
#pragma once

#include "studio/outline.h"

typedef struct {
    Span span;
    Str text;
} Splice;

typedef struct {
    const Script *script;
    Arena *arena;
    const char *line_end; /* the script's own */
    LIST(Splice) splices;
} Rewrite;

Rewrite rewrite_begin(const Script *script, Arena *arena);
/* Gives an attribute of the block this value, or removes it if the value is null. */
void rewrite_member(Rewrite *rewrite, const Node *block, const Attribute *table, const char *key,
                    const Json *value);
/* Replaces the string that starts at an offset with a plain one. */
void rewrite_string(Rewrite *rewrite, size_t start, Str text);
void rewrite_remove_item(Rewrite *rewrite, const Node *block, const Node *item);
/* Adds an object with an empty body at an offset between objects. */
void rewrite_add_object(Rewrite *rewrite, size_t offset, const char *type, Str name);
void rewrite_remove_object(Rewrite *rewrite, const ScriptObject *object);
Str rewrite_finish(Rewrite *rewrite);
