/* The syntax that .build, .cplan and .dive files share: a tree of tags, each with values, attributes and
 * children.
 *
 *   column "Lent On" type="date" { property "Note" "from the desk" }
 *
 * Loading a file also does all that depends only on its text: parameters are declared and filled in, and
 * `for` and `include` are replaced by what they stand for. Whoever gives a tag its meaning first calls
 * tag_expect, so that nothing written is passed over. Everything lasts as long as the task. */
#pragma once

#include "flow/task.h"
#include "script/script.h"

/* The parameters in force, innermost first. */
typedef struct TagParameter {
    const char *name, *value;
    const struct TagParameter *outer;
} TagParameter;

typedef struct TagFile {
    Task *task;
    Script script;   /* only its path and text */
    PathRules paths; /* relative ones start at its directory */
    const struct TagFile *caller;
} TagFile;

typedef struct {
    const char *name; /* of an attribute; NULL for a plain value */
    const char *text; /* with escapes undone; padded */
    bool is_expression;
    size_t offset;
} TagValue;

typedef struct Tag Tag;
typedef LIST(TagValue) TagValues;
typedef LIST(const Tag *) Tags;

struct Tag {
    const char *name;
    TagValues values, attributes;
    Tags children;
    const TagFile *file;
    size_t offset;
    const TagParameter *parameters;
};

#define FOR_EACH_TAG(tag, list)                      \
    for (const Tag *const *at_ = (list).items, *tag; \
         at_ && at_ < (list).items + (list).count && (tag = *at_); at_++)

/* Gives a nameless tag whose children are those written in the file, as they stand. */
MUST_USE Status tags_parse(const TagFile *file, Tag **root, Error *err);
/* A whole file, which is UTF-8 unless it has another signature. The text is followed by a NUL. */
MUST_USE Status tags_read_text(Task *task, const char *path, Str *text, Error *err);
/* Loads a file that holds one tag called `name`. `caller` is the tag that names the file; its parameters
 * supply values for those that the file declares. */
MUST_USE Status tags_load(Task *task, const char *path, const char *name, const Tag *caller, const Tag **root,
                          Error *err);
/* A tag with no source, for what a script's attribute or a command line asks. `value` may be NULL. */
Tag *tag_new(Task *task, const char *name, const char *value);
MUST_USE Status tag_require_parameter(const TagParameter *parameters, const char *name, const char **value,
                                      Error *err);

/* Checks a tag's form. `values` has a letter for each: s for a text and e for an expression, with "[" before
 * the optional ones and a final "*" to repeat the last. `settings` and `children` are lists such as
 * "type|format", or NULL. A setting may be written as an attribute, or as a child with one value. */
MUST_USE Status tag_expect(const Tag *tag, const char *values, const char *settings, const char *children,
                           Error *err);
/* NULL if it is absent. */
const char *tag_setting(const Tag *tag, const char *name);
const Tag *tag_child(const Tag *tag, const char *names);
/* These leave *value as it is if the setting is absent. */
MUST_USE Status tag_boolean(const Tag *tag, const char *name, bool *value, Error *err);
MUST_USE Status tag_count(const Tag *tag, const char *name, size_t *value, Error *err);
MUST_USE Status tag_read_count(const Tag *tag, const char *text, size_t *value, Error *err);
/* A path written in the tag's file, for the system. With `must_exist`, letter case may differ. */
MUST_USE Status tag_path(const Tag *tag, const char *spelling, bool must_exist, const char **path,
                         Error *err);

static inline bool tag_is(const Tag *tag, const char *names) {
    return str_in_keywords(str_of(tag->name), names);
}

static inline const char *tag_text(const Tag *tag, size_t index) {
    ASSUME(tag->values.items);
    return tag->values.items[index].text;
}

static inline Arena *tag_arena(const Tag *tag) {
    return &tag->file->task->arena;
}

/* Points an error at the tag, unless it has a place already. */
COLD void tag_locate(const Tag *tag, Error *err);
#define tag_fail(tag, err, ...) (error_set(err, __VA_ARGS__), tag_locate(tag, err), FAILED)

static inline MUST_USE Status tag_blame(const Tag *tag, Status status, Error *err) {
    if (status == FAILED) tag_locate(tag, err);
    return status;
}
