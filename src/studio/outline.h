/* A script's syntax tree in the page's terms.
 *
 * A value is a string, an array, or an object whose keys are the attribute table's own names, whichever alias
 * the script used. Parameter strings stay as written. */
#pragma once

#include "studio/request.h"

/* The object's attribute table, or NULL if its type is unknown. `type_name` may be NULL. */
const Attribute *outline_table(const ScriptObject *object, Arena *arena, const char **type_name);
/* The table's row for an item of a block, or NULL. */
const Attribute *outline_attribute(const Attribute *table, Str name, Arena *arena);
const char *outline_key(const Attribute *table, const Node *item, Arena *arena);

/* A place where one object names another. */
typedef struct {
    const Attribute *attribute;
    const Node *node, *block; /* the name, and the block that it is an item of */
    const char *types;        /* of the objects that it may name, as for script_find */
} Reference;

typedef LIST(Reference) References;

References outline_references(const ScriptObject *object, Arena *arena);
/* The message, with the line and column, and the object and attribute there. Safe from any thread. */
Json *outline_problem(const Script *syntax, const Error *problem);
