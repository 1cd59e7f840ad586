#include "studio/outline.h"

#include "run/structure.h"
#include "studio/document.h"
#include "value/text.h"

#include <stdlib.h>

const Attribute *outline_table(const ScriptObject *object, Arena *arena, const char **type_name) {
    for (const Structure *each = structures; each->script_type; each++) {
        if (strcmp(each->script_type, object->type) != 0) continue;
        if (type_name) *type_name = each->name;
        return each->attributes;
    }
    for (ObjectKind kind = 0; kind < KIND_COUNT; kind++) {
        if (strcmp(object_kinds[kind].script_type, object->type) != 0) continue;
        const Node *selector = node_member(object->body, object_kinds[kind].selector);
        const char *name = selector ? selector->text.ptr : object_kinds[kind].default_type;
        const ObjectType *type = name ? object_type_find(kind, name) : NULL;
        if (type_name) *type_name = type ? type->name : name;
        if (type) return object_attributes(kind, type, arena);
        return kind == KIND_INPUT ? NULL : single_input_attributes; /* so that it stays connected */
    }
    return NULL;
}

const Attribute *outline_attribute(const Attribute *table, Str name, Arena *arena) {
    Attributes attributes = {0};
    attributes_collect(table, &attributes, arena);
    for (size_t i = 0; i < attributes.count; i++)
        if (attribute_is_named(attributes.items[i], name)) return attributes.items[i];
    return NULL;
}

const char *outline_key(const Attribute *table, const Node *item, Arena *arena) {
    const Attribute *attribute = outline_attribute(table, item->name, arena);
    return attribute ? attribute->name : item->name.ptr;
}

static Json *describe_value(const Node *node, const Attribute *members, Arena *arena);

static Json *describe_members(const Node *block, const Attribute *table, Arena *arena) {
    Json *values = jansson.json_object();
    for (size_t i = 0; i < block->items.count; i++) {
        const Node *item = block->items.items[i];
        const Attribute *attribute = outline_attribute(table, item->name, arena);
        json_put(values, attribute ? attribute->name : item->name.ptr,
                 describe_value(item, attribute ? attribute->members : NULL, arena));
    }
    return values;
}

static Json *describe_value(const Node *node, const Attribute *members, Arena *arena) {
    if (node->kind != NODE_BLOCK) return json_text(node->text);
    if (node_is_sub_object(node)) return describe_members(node, members, arena);
    Json *items = jansson.json_array();
    for (size_t i = 0; i < node->items.count; i++)
        json_push(items, describe_value(node->items.items[i], members, arena));
    return items;
}

static const char *named_types(const ScriptObject *object, const Attribute *attribute) {
    if (attribute->flags & IS_LINK) return "INPT|PROC";
    if (strcmp(object->type, "TASK") == 0)
        return strcmp(attribute->name, "inputs") == 0   ? "INPT|DICT"
               : strcmp(attribute->name, "output") == 0 ? "OUTP"
                                                        : "PROC";
    return strstr(attribute->name, "dict") ? "DICT" : strstr(attribute->name, "list") ? "TSKL" : "TASK|TSKL";
}

static void collect_names(Reference place, References *references, Arena *arena) {
    const Node *node = place.node;
    if (node->kind != NODE_BLOCK && node->text.len) LIST_PUSH(arena, *references, place);
    for (size_t i = 0; i < node->items.count; i++)
        collect_names((Reference){place.attribute, node->items.items[i], node, place.types}, references,
                      arena);
}

References outline_references(const ScriptObject *object, Arena *arena) {
    References references = {0};
    const Attribute *table = outline_table(object, arena, NULL);
    for (size_t i = 0; i < object->body->items.count; i++) {
        const Node *item = object->body->items.items[i];
        const Attribute *attribute = outline_attribute(table, item->name, arena);
        if (attribute && attribute->flags & (IS_LINK | IS_NAME))
            collect_names((Reference){attribute, item, object->body, named_types(object, attribute)},
                          &references, arena);
    }
    return references;
}

/* Adds the objects that a name leads to, with the parameters as they stand. */
static void describe_link(const Request *request, Resolver *resolver, Reference reference, Json *links) {
    static const Attribute table[] = {{"names", AS_STRINGS, .flags = IS_NAME | IS_UNNAMED}, {0}};
    Node unnamed = *reference.node, *items[] = {&unnamed};
    unnamed.name = STR_BLANK;
    const Node block = {.kind = NODE_BLOCK, .items = {items, 1, 1}};
    Names names = settings_strings(settings_resolve(resolver, &block, table), "names");
    for (size_t i = 0; i < names.count; i++) {
        const ScriptObject *target = script_find(&request->syntax, reference.types, names.items[i]);
        if (!target) continue;
        json_push(links, JSON("{s:s, s:o, s:o, s:b}", "attribute", reference.attribute->name, "written",
                              json_text(unnamed.text), "target", document_id(target, request->arena),
                              "givesRows", reference.attribute->flags & IS_LINK));
    }
}

static Json *describe_object(const Request *request, Resolver *resolver, const ScriptObject *object) {
    Arena *arena = request->arena;
    const char *type_name = NULL;
    const Attribute *table = outline_table(object, arena, &type_name);
    References references = outline_references(object, arena);
    Json *links = jansson.json_array();
    for (size_t i = 0; i < references.count; i++)
        describe_link(request, resolver, references.items[i], links);
    return JSON("{s:o, s:s, s:s, s:s, s:o, s:o}", "id", document_id(object, arena), "kind", object->type,
                "name", object->name, "type", type_name ? type_name : "", "values",
                describe_members(object->body, table, arena), "links", links);
}

/* A script that does not parse has no objects; `check` says why. */
Status answer_outline(Request *request, Json **result, Error *err) {
    const bool has_directives = document_has_directives(request),
               is_parsed = document_parse(request, err) == OK;
    Json *objects = jansson.json_array();
    *result = JSON("{s:o, s:b, s:b, s:o}", "text", json_text(request->text), "hasDirectives", has_directives,
                   "isParsed", is_parsed, "objects", objects);
    if (has_directives || !is_parsed) return OK;
    Parameters *parameters = &request->run->parameters;
    Status declared =
        parameters_declare(parameters, &request->syntax, err); /* if not, some links stay unknown */
    (void)declared;
    Resolver resolver = {&request->syntax, parameters, request->arena};
    for (size_t i = 0; i < request->syntax.objects.count; i++)
        json_push(objects, describe_object(request, &resolver, request->syntax.objects.items[i]));
    return OK;
}

/* Adds the keys and indexes that lead from a block to the value at an offset. */
static void describe_path(const Node *block, const Attribute *table, size_t offset, bool has_members,
                          Json *path, Arena *arena) {
    for (size_t i = 0; i < block->items.count; i++) {
        const Node *item = block->items.items[i];
        if (offset < node_start(item) || offset >= item->span.end) continue;
        const Attribute *attribute = has_members ? outline_attribute(table, item->name, arena) : NULL;
        json_push(path, has_members ? JSON("s", outline_key(table, item, arena)) : JSON("i", (int)i));
        describe_path(item, attribute ? attribute->members : table, offset, node_is_sub_object(item), path,
                      arena);
    }
}

static size_t offset_at(Str text, size_t line_number, size_t column) {
    Str rest = text, line = str_take_line(&rest);
    while (--line_number && rest.len) line = str_take_line(&rest);
    return (size_t)(line.ptr - text.ptr) + text_char_offset(line, column - 1);
}

static void describe_place(const Script *syntax, const char *place, Json *entry) {
    const char *second = strrchr(place, ':'),
               *first = second ? memrchr(place, ':', (size_t)(second - place)) : NULL;
    const size_t line = first ? strtoull(first + 1, NULL, 10) : 0,
                 column = first ? strtoull(second + 1, NULL, 10) : 0;
    /* The place may be in another file, such as a dictionary. */
    if (!line || !column || !syntax->path || !str_equal(str_between(place, first), str_of(syntax->path)))
        return;
    json_put(entry, "line", JSON("I", (json_int_t)line));
    json_put(entry, "column", JSON("I", (json_int_t)column));
    const size_t offset = offset_at(syntax->text, line, column);
    Arena arena = {0};
    for (size_t i = 0; i < syntax->objects.count; i++) {
        const ScriptObject *object = syntax->objects.items[i];
        if (offset < object->span.start || offset >= object->span.end) continue;
        Json *path = jansson.json_array();
        describe_path(object->body, outline_table(object, &arena, NULL), offset, true, path, &arena);
        json_put(entry, "id", document_id(object, &arena));
        json_put(entry, "path", path);
    }
    arena_free(&arena);
}

Json *outline_problem(const Script *syntax, const Error *problem) {
    Json *entry = JSON("{s:o}", "message", json_masked(problem->message));
    if (problem->object[0]) json_put(entry, "object", json_text(str_of(problem->object)));
    describe_place(syntax, problem->place, entry);
    if (problem->place[0] && !json_get(entry, "line"))
        json_put(entry, "place", json_text(str_of(problem->place)));
    return entry;
}
