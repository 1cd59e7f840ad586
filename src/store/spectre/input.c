#include "store/spectre/input.h"

#include "store/spectre/dive.h"
#include "store/spectre/word.h"

InputKind input_kind(const Tag *tag) {
    static const char *const names[] = {"text-input", "list-input", "cbase-input", "cplan-input",
                                        "dive-input"};
    for (size_t kind = 0; kind < COUNT_OF(names); kind++)
        if (tag_is(tag, names[kind])) return (InputKind)kind;
    const Str extension = str_of(tag->values.count ? path_extension(tag_text(tag, 0)) : "");
    return str_is_keyword(extension, ".cplan")                          ? INPUT_CPLAN
           : str_is_keyword(extension, ".dive")                         ? INPUT_DIVE
           : str_in_keywords(extension, ".txt|.csv|.tsv|.dat|.gz|.zst") ? INPUT_TEXT
                                                                        : INPUT_CBASE;
}

static Status input_path(Query *query, const Tag *tag, const char **path, Error *err) {
    if (!tag->values.count) return tag_fail(tag, err, "%s needs the name of a file", tag->name);
    const Status status = tag_path(tag, tag_text(tag, 0), true, path, err);
    query->lacks_file = status != OK;
    return status;
}

/* A file is loaded once for each place that names it, so that its inputs of text are read once too. */
typedef struct LoadedFile {
    const TagValue *spelling;
    const Tag *block;
} LoadedFile;

Status input_load(Query *query, const Tag *tag, const char *name, const Tag **block, Error *err) {
    for (size_t i = 0; i < query->files.count; i++) {
        *block = query->files.items[i]->block;
        if (query->files.items[i]->spelling == tag->values.items) return OK;
    }
    const char *path;
    TRY(input_path(query, tag, &path, err));
    TRY(tag_blame(tag, tags_load(query->task, path, name, tag, block, err), err));
    LoadedFile *file = ARENA_NEW(tag_arena(tag), LoadedFile);
    *file = (LoadedFile){tag->values.items, *block};
    LIST_PUSH(tag_arena(tag), query->files, file);
    return OK;
}

static Status open_cbase(Query *query, const char *path, size_t row_limit, Relations *parts, Error *err) {
    Cbase *cbase;
    TRY(cbase_open(query->task, path, path_normalize(path, &query->task->arena), &cbase, err));
    Relation part = relation_of_cbase(query, cbase);
    relation_limit(&part, row_limit);
    LIST_PUSH(&query->task->arena, *parts, part);
    return OK;
}

static Status open_cbases(Query *query, const Tag *tag, Relation *relation, Error *err) {
    Arena *arena = tag_arena(tag);
    const char *pattern = tag_text(tag, 0), *path, *directory;
    Relations parts = {0};
    Names matches = {0};
    if (!strpbrk(path_name(pattern), "*?")) {
        TRY(input_path(query, tag, &path, err));
        TRY(open_cbase(query, path, query->row_limit, &parts, err));
        return relations_concat(parts, relation, err);
    }
    TRY(tag_path(tag, path_directory(pattern, arena), true, &directory, err));
    TRY(path_match_files(directory, path_name(pattern), arena, &matches, err));
    query->lacks_file = !matches.count;
    if (!matches.count) return fail(err, "no file matches %s", pattern);
    for (size_t i = 0; i < matches.count; i++)
        TRY(open_cbase(query, path_join(directory, matches.items[i], arena), query->row_limit, &parts, err));
    return relations_concat(parts, relation, err);
}

static Status open_rows(Query *query, const Tag *tag, const Members *hints, Relation *relation, Error *err) {
    const InputKind kind = input_kind(tag);
    if (kind == INPUT_TEXT || kind == INPUT_LIST) return text_rows_open(query, tag, hints, relation, err);
    TRY(tag_expect(tag, "s", "name|limit-rows", OPERATION_TAGS, err));
    TRY(kind == INPUT_CBASE ? open_cbases(query, tag, relation, err)
                            : dive_open(query, tag, &(DiveRequest){0}, relation, err));
    size_t row_limit = SIZE_MAX;
    if (!tag_child(tag, "limit-rows")) TRY(tag_count(tag, "limit-rows", &row_limit, err));
    relation_limit(relation, row_limit);
    return OK;
}

Status input_open(Query *query, const Tag *tag, const Members *hints, Relation *relation, Error *err) {
    TRY(tag_blame(tag, open_rows(query, tag, hints, relation, err), err));
    return operations_apply(relation, tag, err);
}

Status inputs_open(Query *query, Tags tags, Relation *relation, Error *err) {
    Relations parts = {0};
    FOR_EACH_TAG (tag, tags) {
        Relation part;
        if (tag_is(tag, "concat")) {
            TRY(tag_expect(tag, "", "name", INPUT_TAGS, err));
            if (!tag_child(tag, INPUT_TAGS)) return tag_fail(tag, err, "concat needs an input");
            TRY(inputs_open(query, tag->children, &part, err));
        } else if (tag_is(tag, INPUT_TAGS)) {
            TRY(input_open(query, tag, NULL, &part, err));
        } else {
            continue;
        }
        LIST_PUSH(tag_arena(tag), parts, part);
    }
    ASSUME(parts.count);
    return tag_blame(tags.items[0], relations_concat(parts, relation, err), err);
}

Status properties_read_free_text(const Tag *tag, Properties *properties, Error *err) {
    FOR_EACH_TAG (child, tag->children) {
        if (!tag_is(child, PROPERTY_TAGS)) continue;
        TRY(tag_expect(child, "ss", NULL, NULL, err));
        properties_set(properties, arena_printf(tag_arena(tag), "%s:%s", child->name, tag_text(child, 0)),
                       tag_text(child, 1), tag_arena(tag));
    }
    return OK;
}

Status column_read_properties(const Query *query, const Tag *tag, ColumnType *type, Error *err) {
    Arena *arena = tag_arena(tag);
    for (Str names = STR(COLUMN_SETTINGS); names.len;) {
        const char *name = arena_copy(arena, str_take_until(&names, '|')).ptr,
                   *value = tag_setting(tag, name);
        bool is_set = false;
        if (!value || strcmp(name, "type") == 0) continue;
        if (str_in_keywords(str_of(name), "suggested-dimension|sort-natural")) {
            TRY(tag_boolean(tag, name, &is_set, err));
            value = is_set ? "true" : "false";
        }
        properties_set(&type->properties, name, value, arena);
    }
    const char *summary = tag_setting(tag, "summary-type");
    const Word *word;
    if (summary)
        TRY(tag_blame(tag, word_find(summary, !str_is_keyword(str_of(summary), "count"), &word, err), err));
    if (summary && !word_is_summary(word)) return tag_fail(tag, err, "%s is not a summary function", summary);
    TRY(properties_read_free_text(tag, &type->properties, err));
    return type->type == DATA_PERIOD
               ? tag_blame(tag, calendar_resolve(&query->calendars, type, arena, err), err)
               : OK;
}
