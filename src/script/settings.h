/* An object's attributes as they stand for one execution of a task: parameters are substituted, names and
 * types are checked against the attribute table, and defaults are filled in. After that, reading one cannot
 * fail. Asking for a name that is not in the table is a bug. */
#pragma once

#include "flow/task.h"
#include "script/attribute.h"
#include "script/script.h"

typedef struct Settings Settings;
typedef struct Setting Setting;

struct Setting {
    const Node *node;
    bool is_list;
    LIST(Setting) items; /* if it is a list */
    Filled filled;       /* if it is not */
    int64_t integer;     /* the integer, the boolean, or the index of the choice */
    Encoding encoding;
    const Settings *object;
    struct Flow *flow; /* what a link leads to, once that is bound */
};

struct Settings {
    const Script *script;
    const Node *node;
    Arena *arena;
    Attributes attributes;
    Setting **values; /* for each attribute; NULL if it has neither value nor default */
};

typedef struct {
    const Script *script;
    const Parameters *parameters;
    Arena *arena;
    Task *task; /* gives the encoding, and reads array files; NULL while the script loads */
    const char *object;
    bool ignores_unknown;
    bool is_uncertain; /* under `check`, a parameter's value or file is not there yet, so the settings are not
                          a run's */
    LIST(Error *) problems, warnings;
} Resolver;

/* Adds every problem that it finds to the resolver. The result is fit to use only if there are none. */
const Settings *settings_resolve(Resolver *resolver, const Node *block, const Attribute *table);
/* The text of one node, or NULL after a problem. */
const char *settings_resolve_text(Resolver *resolver, const Node *node);
/* Keeps the error, which is already set, at the place in the script. */
void resolver_add_problem(Resolver *resolver, size_t offset, const Error *problem);
/* Logs the warnings, and fails with the first problem if there is one. */
MUST_USE Status resolver_first_problem(Resolver *resolver, Error *err);

/* NULL if the attribute has neither value nor default. */
const Setting *settings_get(const Settings *settings, const char *name);
/* Whether the script itself gives a value. */
bool settings_has(const Settings *settings, const char *name);
/* Whether the table has such an attribute at all. */
bool settings_knows(const Settings *settings, const char *name);
const char *settings_string(const Settings *settings, const char *name); /* NULL if absent */
int64_t settings_integer(const Settings *settings, const char *name, int64_t if_absent);
bool settings_boolean(const Settings *settings, const char *name);
size_t settings_choice(const Settings *settings, const char *name);
Encoding settings_encoding(const Settings *settings, const char *name);
Names settings_strings(const Settings *settings, const char *name);
/* The elements of an array; none if it is absent. */
size_t settings_count(const Settings *settings, const char *name);
const Setting *settings_item(const Settings *settings, const char *name, size_t index);
/* A value's strings, with any nesting flattened. */
Names setting_strings(const Setting *setting, Arena *arena);
bool setting_read_integer(Str text, int64_t *value);

/* Of a list such as "joins|multijoins", sets *index to the one that is given. Fails if several are, and if
 * none is but one `is_required`; otherwise none gives NOT_FOUND. */
MUST_USE Status settings_one_of(const Settings *settings, const char *names, bool is_required, size_t *index,
                                Error *err);

/* Points an error at an attribute, or at the object if that is absent or `name` is NULL. An error that has a
 * place keeps it. */
COLD void settings_locate(const Settings *settings, const char *name, Error *err);
#define settings_fail(settings, name, err, ...) \
    (error_set(err, __VA_ARGS__), settings_locate(settings, name, err), FAILED)

static inline MUST_USE Status settings_blame(const Settings *settings, const char *name, Status status,
                                             Error *err) {
    if (status == FAILED) settings_locate(settings, name, err);
    return status;
}
