#include "store/spectre/tag.h"

#include "base/log.h"
#include "base/suggest.h"
#include "script/settings.h"

#define UNSUPPORTED_TAGS                                                                                    \
    "odbc-input|tunnel-input|excel-input|json-input|pgsql-input|datagen-input|metadata|join|rotate|expand|" \
    "breaks|group|jump|range-key|flow"

Tag *tag_new(Task *task, const char *name, const char *value) {
    Arena *arena = &task->arena;
    TagFile *file = ARENA_NEW(arena, TagFile);
    *file = (TagFile){task, .paths = task->session->paths};
    Tag *tag = ARENA_NEW(arena, Tag);
    *tag = (Tag){name, .file = file};
    if (value) LIST_PUSH(arena, tag->values, (TagValue){.text = arena_copy(arena, str_of(value)).ptr});
    return tag;
}

void tag_locate(const Tag *tag, Error *err) {
    if (!err->place[0] && tag->file->script.path) script_locate(&tag->file->script, tag->offset, err);
}

static Status check_values(const Tag *tag, const char *form, Error *err) {
    const size_t least = strcspn(form, "[*");
    const char *kind = form;
    for (size_t i = 0; i < tag->values.count; i++) {
        kind += *kind == '[';
        if (!*kind) return tag_fail(tag, err, "%s has more values than it takes", tag->name);
        if (*kind == 's' && tag->values.items[i].is_expression)
            return tag_fail(tag, err, "value %zu of %s is a text in quotes, not an expression", i + 1,
                            tag->name);
        kind += kind[1] != '*';
    }
    if (tag->values.count >= least) return OK;
    return tag_fail(tag, err, "%s needs %zu value%s%s", tag->name, least, plural(least),
                    form[least - 1] == 'e' ? ", ending with an expression in backticks" : "");
}

static Status refuse(const Tag *parent, const char *noun, const char *name, size_t offset,
                     const TagFile *file, const char *known, const char *also_known, Error *err) {
    const bool is_unsupported = str_in_keywords(str_of(name), UNSUPPORTED_TAGS);
    Suggestion suggestion = suggestion_for(str_of(name));
    suggestion_offer_keywords(&suggestion, known);
    suggestion_offer_keywords(&suggestion, also_known);
    if (is_unsupported) {
        error_set(err, "%s is not supported", name);
    } else {
        error_set(err, "unknown %s \"%s\"%s%s", noun, name, parent->name[0] ? " in " : "", parent->name);
        suggestion_append(&suggestion, err);
    }
    script_locate(&file->script, offset, err);
    if (is_unsupported || !file->task->session->ignore_unknown) return FAILED;
    log_problem(LOG_WARNING, NULL, err);
    return OK;
}

static size_t count_settings(const Tag *tag, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < tag->attributes.count; i++)
        count += str_is_keyword(str_of(tag->attributes.items[i].name), name);
    FOR_EACH_TAG (child, tag->children) count += tag_is(child, name);
    return count;
}

static Status check_single(const Tag *tag, const char *name, Error *err) {
    return count_settings(tag, name) > 1 ? tag_fail(tag, err, "%s is given twice", name) : OK;
}

Status tag_expect(const Tag *tag, const char *values, const char *settings, const char *children,
                  Error *err) {
    TRY(check_values(tag, values, err));
    for (size_t i = 0; i < tag->attributes.count; i++) {
        const TagValue *attribute = &tag->attributes.items[i];
        if (str_in_keywords(str_of(attribute->name), settings))
            TRY(check_single(tag, attribute->name, err));
        else
            TRY(refuse(tag, "attribute", attribute->name, attribute->offset, tag->file, settings, NULL, err));
    }
    FOR_EACH_TAG (child, tag->children) {
        if (tag_is(child, children)) continue;
        if (tag_is(child, settings)) {
            TRY(tag_expect(child, "[e", NULL, NULL, err));
            TRY(check_single(tag, child->name, err));
        } else {
            TRY(refuse(tag, "tag", child->name, child->offset, child->file, settings, children, err));
        }
    }
    return OK;
}

const Tag *tag_child(const Tag *tag, const char *names) {
    FOR_EACH_TAG (child, tag->children) {
        if (tag_is(child, names)) return child;
    }
    return NULL;
}

const char *tag_setting(const Tag *tag, const char *name) {
    for (size_t i = 0; i < tag->attributes.count; i++)
        if (str_is_keyword(str_of(tag->attributes.items[i].name), name)) return tag->attributes.items[i].text;
    const Tag *child = tag_child(tag, name);
    return !child ? NULL : child->values.count ? tag_text(child, 0) : arena_printf(tag_arena(tag), "true");
}

Status tag_boolean(const Tag *tag, const char *name, bool *value, Error *err) {
    const char *text = tag_setting(tag, name);
    return !text || str_to_boolean(str_of(text), value)
               ? OK
               : tag_fail(tag, err, "%s is true or false, not \"%s\"", name, text);
}

Status tag_read_count(const Tag *tag, const char *text, size_t *value, Error *err) {
    int64_t count;
    if (!setting_read_integer(str_of(text), &count) || count < 0)
        return tag_fail(tag, err, "expected a whole number of 0 or more, not \"%s\"", text);
    *value = (size_t)count;
    return OK;
}

Status tag_count(const Tag *tag, const char *name, size_t *value, Error *err) {
    const char *text = tag_setting(tag, name);
    return text ? tag_read_count(tag, text, value, err) : OK;
}

Status tag_path(const Tag *tag, const char *spelling, bool must_exist, const char **path, Error *err) {
    TRY(tag_blame(tag, path_resolve(&tag->file->paths, spelling, tag_arena(tag), path, err), err));
    if (must_exist) *path = path_find(*path, tag_arena(tag));
    return *path ? OK : tag_fail(tag, err, "cannot open %s: No such file or directory", spelling);
}
