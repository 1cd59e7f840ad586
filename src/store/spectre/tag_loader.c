/* Reads a file of tags, and expands its parameters, loops and inclusions. */
#include "base/log.h"
#include "base/suggest.h"
#include "io/file_source.h"
#include "store/spectre/tag.h"
#include "value/text.h"

#define MOST_TAGS 1000000 /* loops within loops multiply */

typedef struct {
    const TagParameter *given;
    size_t tag_count;
    Error *err;
    const TagParameter *declared; /* in any block */
} Expansion;

static const char *tag_parameter(const TagParameter *parameters, const char *name) {
    while (parameters && !names_equal(parameters->name, name)) parameters = parameters->outer;
    return parameters ? parameters->value : NULL;
}

Status tag_require_parameter(const TagParameter *parameters, const char *name, const char **value,
                             Error *err) {
    *value = tag_parameter(parameters, name);
    if (*value) return OK;
    Suggestion suggestion = suggestion_for(str_of(name));
    for (; parameters; parameters = parameters->outer)
        suggestion_offer(&suggestion, str_of(parameters->name));
    error_set(err, "no take-parameter declares \"%s\"", name);
    suggestion_append(&suggestion, err);
    return FAILED;
}

static const TagParameter *with_parameter(const TagParameter *outer, const char *name, const char *value,
                                          Arena *arena) {
    TagParameter *parameter = ARENA_NEW(arena, TagParameter);
    *parameter = (TagParameter){name, value, outer};
    return parameter;
}

static Status fill_values(const Tag *tag, TagValues *values, Error *err) {
    const TagValues written = *values;
    Arena *arena = tag_arena(tag);
    *values = (TagValues){0};
    for (size_t i = 0; i < written.count; i++) {
        TagValue value = written.items[i];
        const char *done = "", *rest = value.text, *start, *end, *filling;
        for (; !value.is_expression && (start = strstr(rest, "$(")) && (end = strchr(start, ')'));
             rest = end + 1) {
            TRY(tag_require_parameter(tag->parameters, arena_copy(arena, str_between(start + 2, end)).ptr,
                                      &filling, err));
            done = arena_printf(arena, "%s%.*s%s", done, (int)(start - rest), rest, filling);
        }
        if (rest != value.text) value.text = arena_printf(arena, "%s%s", done, rest);
        LIST_PUSH(arena, *values, value);
    }
    return OK;
}

Status tags_read_text(Task *task, const char *path, Str *text, Error *err) {
    Arena *arena = &task->arena;
    Str bytes;
    Encoding encoding = encoding_utf8();
    TRY(file_read_all(path, LONGEST_VALUE_BYTES, arena, &bytes, err));
    bytes = str_skip(bytes, encoding_of_signature(bytes, &encoding));
    TRY(encoding_decode(encoding, bytes, path, arena, &bytes, err));
    if (memchr(bytes.ptr, '\0', bytes.len)) return fail(err, "%s is not a text file", path);
    *text = arena_copy(arena, bytes);
    return OK;
}

static Status read_file(Task *task, const char *path, const Tag *caller, Tag **root, Error *err) {
    Arena *arena = &task->arena;
    TagFile *file = ARENA_NEW(arena, TagFile);
    *file = (TagFile){task, {.path = path}, task->session->paths, caller->file};
    file->paths.base = path_directory(path, arena);
    size_t depth = 0;
    for (const TagFile *above = file->caller; above; above = above->caller)
        if (++depth > MOST_NESTING || (above->script.path && strcmp(path_normalize(above->script.path, arena),
                                                                    path_normalize(path, arena)) == 0))
            return fail(err, "%s refers to itself, in a cycle", path);
    TRY(tags_read_text(task, path, &file->script.text, err));
    return tags_parse(file, root, err);
}

static Status expand(Expansion *expansion, Tags written, const TagParameter *parameters, Tags *expanded);

static Status copy_filled(Expansion *expansion, const Tag *written, const TagParameter *parameters,
                          Tag **copy) {
    Tag *tag = *copy = ARENA_NEW(tag_arena(written), Tag);
    *tag = *written;
    tag->parameters = parameters;
    tag->children = (Tags){0};
    if (++expansion->tag_count > MOST_TAGS)
        return tag_fail(tag, expansion->err, "the file comes to more tags than the limit of 1,000,000");
    TRY(tag_blame(tag, fill_values(tag, &tag->values, expansion->err), expansion->err));
    return tag_blame(tag, fill_values(tag, &tag->attributes, expansion->err), expansion->err);
}

static Status declare(Expansion *expansion, const Tag *written, const TagParameter **parameters) {
    Error *err = expansion->err;
    Tag *tag;
    TRY(copy_filled(expansion, written, *parameters, &tag));
    TRY(expand(expansion, written->children, *parameters, &tag->children));
    TRY(tag_expect(tag, "s", "default", NULL, err));
    const char *name = tag_text(tag, 0), *value = tag_parameter(*parameters, name);
    if (!value) value = tag_parameter(expansion->given, name);
    if (!value) value = tag_setting(tag, "default");
    if (!value) return tag_fail(tag, err, "the parameter \"%s\" has no value and no default", name);
    *parameters = with_parameter(*parameters, name, value, tag_arena(tag));
    expansion->declared = with_parameter(expansion->declared, name, value, tag_arena(tag));
    return OK;
}

/* The parameters that a block declares are known throughout it, and in the values of its own tag. */
static Status declare_all(Expansion *expansion, const Tag *block, const TagParameter **parameters) {
    FOR_EACH_TAG (tag, block->children) {
        if (tag_is(tag, "take-parameter")) TRY(declare(expansion, tag, parameters));
    }
    return OK;
}

/* A bare calc-set in a loop takes the calcs beside it. */
static void spread_calc_sets(Tags *body, Arena *arena) {
    Tags spread = {0};
    if (!tag_child(&(Tag){.children = *body}, "calc")) return;
    FOR_EACH_TAG (tag, *body) {
        if (tag_is(tag, "calc-set") && !tag->children.count) continue;
        Tag *copy = ARENA_NEW(arena, Tag);
        *copy = *tag;
        copy->children.capacity = copy->children.count;
        for (size_t i = 0; i < body->count && tag_is(tag, "calc"); i++)
            if (tag_is(body->items[i], "calc-set") && !body->items[i]->children.count)
                LIST_PUSH(arena, copy->children, body->items[i]);
        LIST_PUSH(arena, spread, copy);
    }
    *body = spread;
}

static Status repeat(Expansion *expansion, const Tag *loop, Tags body, Tags *expanded) {
    Arena *arena = tag_arena(loop);
    TRY(tag_expect(loop, "ss*", NULL, NULL, expansion->err));
    for (size_t i = 1; i < loop->values.count; i++) {
        Tags round = {0};
        TRY(expand(expansion, body,
                   with_parameter(loop->parameters, tag_text(loop, 0), tag_text(loop, i), arena), &round));
        spread_calc_sets(&round, arena);
        FOR_EACH_TAG (tag, round) LIST_PUSH(arena, *expanded, tag);
    }
    return OK;
}

static Status include(Expansion *expansion, const Tag *tag, Tags *expanded) {
    Error *err = expansion->err;
    const char *path;
    Tag *root;
    TRY(tag_expect(tag, "s", NULL, NULL, err));
    TRY(tag_path(tag, tag_text(tag, 0), true, &path, err));
    TRY(tag_blame(tag, read_file(tag->file->task, path, tag, &root, err), err));
    const Tag *whole = root->children.count == 1 ? tag_child(root, "cplan") : NULL;
    const Tag *block = whole && !whole->values.count ? whole : root;
    const TagParameter *parameters = tag->parameters;
    TRY(declare_all(expansion, block, &parameters));
    return expand(expansion, block->children, parameters, expanded);
}

static Status expand(Expansion *expansion, Tags written, const TagParameter *parameters, Tags *expanded) {
    FOR_EACH_TAG (source, written) {
        Tag *tag;
        if (tag_is(source, "take-parameter")) continue;
        const TagParameter *inner = parameters;
        TRY(declare_all(expansion, source, &inner));
        TRY(copy_filled(expansion, source, inner, &tag));
        if (tag_is(tag, "for")) {
            TRY(repeat(expansion, tag, source->children, expanded));
            continue;
        }
        TRY(expand(expansion, source->children, inner, &tag->children));
        if (tag_is(tag, "include|import"))
            TRY(include(expansion, tag, expanded));
        else
            LIST_PUSH(tag_arena(tag), *expanded, tag);
    }
    return OK;
}

/* A misspelt name on the command line must not leave a default in force. */
static Status check_given(const Expansion *expansion, const Session *session) {
    for (const TagParameter *given = expansion->given; given; given = given->outer) {
        const char *value;
        if (tag_require_parameter(expansion->declared, given->name, &value, expansion->err) == OK) continue;
        if (!session->ignore_unknown) return FAILED;
        log_problem(LOG_WARNING, NULL, expansion->err);
    }
    return OK;
}

Status tags_load(Task *task, const char *path, const char *name, const Tag *caller, const Tag **root,
                 Error *err) {
    Tag *written;
    Tags top = {0};
    TRY(read_file(task, path, caller, &written, err));
    Expansion expansion = {caller->parameters, 0, err};
    TRY(expand(&expansion, (Tags){(const Tag *[]){written}, 1, 1}, NULL, &top));
    if (!caller->file->script.path) TRY(check_given(&expansion, task->session));
    ASSUME(top.count == 1);
    TRY(tag_expect(top.items[0], "", NULL, name, err));
    *root = tag_child(top.items[0], name);
    return *root && top.items[0]->children.count == 1
               ? OK
               : fail(err, "%s must hold exactly one %s { ... } block", path, name);
}
