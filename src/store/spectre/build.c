#include "store/spectre/build.h"

#include "store/spectre/input.h"

#define TYPED_OPERATION_TAGS "add|replace|filter|sort|lookup|squash"

static bool may_defer_types(const Tag *build) {
    size_t input_count = 0;
    FOR_EACH_TAG (tag, build->children) input_count += tag_is(tag, INPUT_TAGS);
    return input_count == 1 && !tag_child(build, TYPED_OPERATION_TAGS) &&
           !tag_child(tag_child(build, INPUT_TAGS), TYPED_OPERATION_TAGS);
}

static Status check_order(const Tag *build, Error *err) {
    bool has_operation = false, has_output = false;
    FOR_EACH_TAG (tag, build->children) {
        if (has_operation && tag_is(tag, INPUT_TAGS))
            return tag_fail(tag, err,
                            "inputs come before the operations; an operation on one input goes in its block");
        if (has_output && tag_is(tag, "output")) return tag_fail(tag, err, "a build has one output");
        has_operation |= tag_is(tag, OPERATION_TAGS);
        has_output |= tag_is(tag, "output");
    }
    return tag_child(build, INPUT_TAGS) ? OK : tag_fail(build, err, "the build needs an input");
}

static Status name_output(const Tag *build, const char *given, Staging *staging, Error *err) {
    const Tag *output = tag_child(build, "output");
    if (output) TRY(tag_expect(output, "s", NULL, NULL, err));
    if (!given && !output) return tag_fail(build, err, "the build needs an output");
    const char *spelling = given ? given : tag_text(output, 0);
    staging->name = staging->path =
        path_extension(spelling)[0] ? spelling : arena_printf(tag_arena(build), "%s.cbase", spelling);
    return given ? OK : tag_path(output, staging->name, false, &staging->path, err);
}

static Status check_references(const Relation *rows, Error *err) {
    for (size_t i = 0; i < rows->members.count; i++) {
        const Member *member = &rows->members.items[i];
        const char *other = properties_get(&member->type.properties, "sort-by");
        if (!member_is_hidden(member) && other && !relation_find(rows, other))
            return fail(err, "the column \"%s\" is sorted by \"%s\", which is not stored", member->name,
                        other);
    }
    return OK;
}

Status build_bind(Query *query, const Tag *source, const char *output_path, Flow **output, Error *err) {
    Arena *arena = &query->task->arena;
    const Tag *build;
    CbaseTarget target = {0};
    Relation rows;
    TRY(input_load(query, source, "build", &build, err));
    TRY(tag_expect(build, "", NULL, "calendar|output|" INPUT_TAGS "|" OPERATION_TAGS "|" PROPERTY_TAGS, err));
    TRY(check_order(build, err));
    TRY(name_output(build, output_path, &target.staging, err));
    TRY(properties_read_free_text(build, &target.properties, err));
    properties_set(&target.properties, CBASE_BUILD_DESCRIPTION, path_name(build->file->script.path), arena);
    TRY(calendars_declare(query, build, err));
    query->may_defer_types = may_defer_types(build);
    TRY(inputs_open(query, build->children, &rows, err));
    TRY(operations_apply(&rows, build, err));
    TRY(tag_blame(build, check_references(&rows, err), err));
    const TypedFlow typed = relation_finish(&rows);
    if (!flow_width(typed.flow)) return tag_fail(build, err, "no column is left to store");
    flow_need_all(typed.flow);
    return cbase_write(target.staging.name, typed, flow_needed_columns(typed.flow), target, output, err);
}

static void add_quoted(Buffer *script, const char *text) {
    buffer_add_char(script, '"');
    for (; *text; text++) {
        if (is_one_of(*text, "\\\"\n\t")) buffer_add_char(script, '\\');
        buffer_add_char(script, *text == '\n' ? 'n' : *text == '\t' ? 't' : *text);
    }
    buffer_add_char(script, '"');
}

Status build_generate(Query *query, const Tag *input, Buffer *script, Error *err) {
    Arena *arena = tag_arena(input);
    const char *name = path_name(tag_text(input, 0));
    Relation rows;
    TRY(input_open(query, input, NULL, &rows, err));
    buffer_printf(script, "build {\n  text-input ");
    add_quoted(script, tag_text(input, 0));
    for (size_t i = 0; i < input->attributes.count; i++) {
        buffer_printf(script, " %s=", input->attributes.items[i].name);
        add_quoted(script, input->attributes.items[i].text);
    }
    buffer_printf(script, " {\n");
    for (size_t i = 0; i < rows.members.count; i++) {
        buffer_printf(script, "    column ");
        add_quoted(script, rows.members.items[i].name);
        buffer_printf(script, " type=\"%s\"\n", column_type_name(&rows.members.items[i].type, arena));
    }
    buffer_printf(script, "  }\n  output ");
    add_quoted(script,
               arena_printf(arena, "%.*s.cbase", (int)(strlen(name) - strlen(path_extension(name))), name));
    buffer_printf(script, "\n}\n");
    return OK;
}
