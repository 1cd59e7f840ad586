/* A script as written: its objects, as a tree in which every node knows its bytes in the text. Comments and
 * the inactive branches of #if are whatever lies between the nodes. Parameter strings stay unexpanded, since
 * their values change during a run. */
#pragma once

#include "io/encoding.h"
#include "value/filled.h"
#include "value/name_map.h"

#define MOST_NESTING 100 /* of blocks, #if sections, task lists and iterations */

typedef enum {
    NODE_STRING,
    NODE_TEMPLATE, /* a parameter string; "$$" in its text stands for "$" */
    NODE_NUMBER,
    NODE_WORD,
    NODE_BLOCK,
} NodeKind;

typedef struct Node Node;

struct Node {
    NodeKind kind;
    Span span; /* of the value */
    Str name;  /* empty if it has none */
    size_t name_start;
    Str text; /* with escapes undone; followed by a NUL */
    LIST(Node *) items;
};

typedef struct ScriptObject {
    const char *type; /* "INPT" */
    const char *name;
    Span span; /* from "object" to ";" */
    size_t name_start;
    const Node *body;
    const struct ScriptObject *namesake; /* the next whose name differs at most by case */
} ScriptObject;

typedef struct {
    Arena arena;
    const char *path;
    Str text;         /* less any signature; UTF-8 if `charset` has a name */
    Encoding charset; /* as declared, or as its signature says */
    LIST(ScriptObject *) objects;
    NameMap by_name;
    bool is_companion;
} Script;

typedef struct Parameters Parameters;

/* Parses the bytes of a script, and declares its parameters, which #if needs. `parameters` may be NULL for a
 * file that has none. Whether or not this succeeds, the script must be freed. */
MUST_USE Status script_parse(Script *script, const char *path, Str bytes, Parameters *parameters, Error *err);
/* The same for a file that a script names, such as a dictionary, which may leave out the version. */
MUST_USE Status script_parse_companion(Script *script, const char *path, Str bytes, Parameters *parameters,
                                       Error *err);
void script_free(Script *script);

/* `types` is a list such as "INPT|PROC". Finds the exact name, else the only one that differs just
 * by case. */
const ScriptObject *script_find(const Script *script, const char *types, const char *name);
COLD void script_explain_missing(const Script *script, const char *types, const char *name, Error *err);
/* The first item of a block with one of these names, such as "task|tasks"; NULL if there is none. */
const Node *node_member(const Node *block, const char *names);

/* Gives the error, which is already set, the file, line, column and source line of an offset. */
COLD void script_locate(const Script *script, size_t offset, Error *err);
#define script_fail(script, offset, err, ...) \
    (error_set(err, __VA_ARGS__), script_locate(script, offset, err), FAILED)

static inline size_t node_start(const Node *node) {
    return node->name.len ? node->name_start : node->span.start;
}

static inline bool node_is_sub_object(const Node *node) {
    return node->kind == NODE_BLOCK && node->items.count && node->items.items[0]->name.len;
}
