/* Help on the objects of a script, from their attribute tables. */
#include "cli/help/topics.h"
#include "objects/object.h"
#include "objects/tracing.h"
#include "run/structure.h"

typedef struct {
    const char *name, *title, *summary;
} Chapter;

static const Chapter chapters[KIND_COUNT] = {
    {"inputs", "Inputs", "The objects that read rows."},
    {"processes", "Processes", "The objects that change rows."},
    {"outputs", "Outputs", "The objects that write rows, or act on them."},
};

static Attributes rows_of(const Attribute *table, Arena *arena) {
    Attributes rows = {0};
    attributes_collect(table, &rows, arena);
    return rows;
}

static const Attribute *common_attributes(ObjectKind kind, bool is_action, Arena *arena) {
    return object_attributes(kind, &(ObjectType){.is_action = is_action}, arena);
}

static const char *describe_value(const Attribute *attribute, Arena *arena) {
    static const char *const types[] = {
        [AS_STRING] = "text",         [AS_INTEGER] = "whole number", [AS_BOOLEAN] = "true or false",
        [AS_CHOICE] = "choice",       [AS_ENCODING] = "encoding",    [AS_STRINGS] = "list",
        [AS_NESTED] = "nested lists", [AS_OBJECT] = "block",         [AS_OBJECTS] = "list of blocks"};
    const char *text = types[attribute->type], *joint = "one of ";
    if (attribute->choices) text = "";
    for (Str rest = str_of(attribute->choices ? attribute->choices : ""); rest.len; joint = ", ") {
        Str synonyms = str_trim_spaces(str_take_until(&rest, ',')), choice = str_take_until(&synonyms, '|');
        text = arena_printf(arena, "%s%s\"%.*s\"", text, joint, STR_SHOWN(choice));
    }
    if (attribute->flags & IS_REQUIRED) return arena_printf(arena, "%s; required", text);
    if (!attribute->fallback || !attribute->fallback[0]) return text;
    const char *quote = attribute->type == AS_BOOLEAN || attribute->type == AS_INTEGER ? "" : "\"";
    const char *fallback = strcmp(attribute->fallback, "\t") == 0 ? "\\t" : attribute->fallback;
    return arena_printf(arena, "%s; default %s%s%s", text, quote, fallback, quote);
}

static void write_attribute(Page *page, const Attribute *attribute, const char *prefix) {
    Arena *arena = page->arena;
    const char *name = arena_printf(arena, "%s%s", prefix, attribute->name);
    const char *text = with_aliases(attribute->help ? attribute->help : "", "", attribute->aliases, arena);
    page_entry(page, name, describe_value(attribute, arena), text);
    if (attribute->members == trace_attributes) return; /* the trace process lists them */
    Attributes members = rows_of(attribute->members, arena);
    for (size_t i = 0; i < members.count; i++)
        write_attribute(page, members.items[i], arena_printf(arena, "%s.", name));
}

static void write_attributes(Page *page, const Attribute *table) {
    Attributes rows = rows_of(table, page->arena);
    if (rows.count) page_begin_list(page, "Attribute", "Value");
    for (size_t i = 0; i < rows.count; i++) write_attribute(page, rows.items[i], "");
}

static void write_type(Page *page, const Topic *topic) {
    Arena *arena = page->arena;
    const ObjectType *type = topic->subject;
    const ObjectKindInfo *kind = &object_kinds[topic->kind];
    bool stands_alone = page->depth == 0;
    page_begin_section(page,
                       stands_alone ? arena_printf(arena, "%s (%s)", type->name, kind->noun) : type->name);
    page_paragraph(page, with_aliases(type->help, "", type->aliases, arena));
    page_code(page, arena_printf(arena, "object '%s' \"NAME\" { %s = \"%s\", ... };", kind->script_type,
                                 kind->selector, type->name));
    write_attributes(page, type->attributes);
    Attributes common = rows_of(common_attributes((ObjectKind)topic->kind, type->is_action, arena), arena);
    const char *names = NULL;
    for (size_t i = 0; i < common.count; i++)
        if (strcmp(common.items[i]->name, kind->selector) != 0)
            names =
                arena_printf(arena, "%s%s%s", names ? names : "", names ? ", " : "", common.items[i]->name);
    if (stands_alone && names)
        page_paragraph(page, arena_printf(arena, "It also takes %s; see \"penstock help %s\".", names,
                                          chapters[topic->kind].name));
    page_end_section(page);
}

static Topic topic_of_type(int kind, const ObjectType *type) {
    return (Topic){type->name, type->aliases, write_type, type, kind};
}

static void write_kind(Page *page, const Topic *topic) {
    Arena *arena = page->arena;
    const ObjectKindInfo *kind = &object_kinds[topic->kind];
    page_begin_section(page, chapters[topic->kind].title);
    page_paragraph(page,
                   arena_printf(arena, "%s In a script they are '%s' objects, and %s chooses among them.",
                                topic->summary, kind->script_type, kind->selector));
    page_begin_list(page, "Type", NULL);
    for (const ObjectType *const *type = kind->types; *type; type++)
        page_link_entry(page, (*type)->name, arena_printf(arena, "#%s", (*type)->name), (*type)->help);
    page_begin_section(page, arena_printf(arena, "Attributes of every %s", kind->noun));
    write_attributes(page, common_attributes((ObjectKind)topic->kind, false, arena));
    page_end_section(page);
    for (const ObjectType *const *type = kind->types; *type && page->style != STYLE_TEXT; type++) {
        Topic each = topic_of_type(topic->kind, *type);
        write_type(page, &each);
    }
    page_end_section(page);
}

static void write_structure(Page *page, const Topic *topic) {
    const Structure *structure = topic->subject;
    page_begin_section(page, structure->name);
    page_paragraph(page, structure->help);
    page_code(page, arena_printf(page->arena, "object '%s' \"NAME\" { ... };", structure->script_type));
    write_attributes(page, structure->attributes);
    page_end_section(page);
}

static void write_structures(Page *page, const Topic *topic) {
    page_begin_section(page, "Tasks");
    page_paragraph(page, topic->summary);
    for (size_t i = 0; structures[i].name; i++) write_structure(page, &(Topic){.subject = &structures[i]});
    page_end_section(page);
}

void object_topics_add(Topics *topics, Arena *arena) {
    LIST_PUSH(
        arena, *topics,
        (Topic){"tasks", NULL, write_structures,
                .summary = "The objects that give a script its order, its parameters and its dictionaries."});
    for (size_t i = 0; structures[i].name; i++)
        LIST_PUSH(arena, *topics,
                  (Topic){structures[i].name, structures[i].script_type, write_structure, &structures[i]});
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        const char *aliases =
            arena_printf(arena, "%s|%s", object_kinds[kind].noun, object_kinds[kind].script_type);
        LIST_PUSH(arena, *topics,
                  (Topic){chapters[kind].name, aliases, write_kind, NULL, kind, chapters[kind].summary});
        for (const ObjectType *const *type = object_kinds[kind].types; *type; type++)
            LIST_PUSH(arena, *topics, topic_of_type(kind, *type));
    }
}

static bool write_if_named(Page *page, const char *owner, const Attribute *table, Str name) {
    Attributes rows = rows_of(table, page->arena);
    bool has_written = false;
    for (size_t i = 0; i < rows.count && !has_written; i++) {
        const Attribute *row = rows.items[i];
        has_written = attribute_is_named(row, name);
        Attributes members = rows_of(row->members == trace_attributes ? NULL : row->members, page->arena);
        for (size_t k = 0; k < members.count; k++) has_written |= attribute_is_named(members.items[k], name);
        if (!has_written) continue;
        page_paragraph(page, arena_printf(page->arena, "In %s:", owner));
        page_begin_list(page, "Attribute", "Value");
        write_attribute(page, row, "");
    }
    return has_written;
}

bool object_topics_write_attribute(Page *page, Str name) {
    Arena *arena = page->arena;
    bool has_written = false;
    for (size_t i = 0; structures[i].name; i++)
        has_written |= write_if_named(page, structures[i].script_type, structures[i].attributes, name);
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        const char *noun = object_kinds[kind].noun;
        has_written |= write_if_named(page, arena_printf(arena, "every %s", noun),
                                      common_attributes((ObjectKind)kind, false, arena), name);
        for (const ObjectType *const *type = object_kinds[kind].types; *type; type++)
            has_written |= write_if_named(page, arena_printf(arena, "the %s %s", (*type)->name, noun),
                                          (*type)->attributes, name);
    }
    return has_written;
}
