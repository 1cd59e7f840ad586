/* Holds a block of the script to its attribute table. It goes on after a problem, so that one pass reports
 * all. */
#include "base/log.h"
#include "base/secret.h"
#include "base/suggest.h"
#include "base/synonyms.h"
#include "script/expand.h"

static Error *keep(Resolver *resolver, size_t offset, const Error *problem) {
    Error *kept = ARENA_NEW(resolver->arena, Error);
    *kept = *problem;
    if (!kept->place[0]) script_locate(resolver->script, offset, kept);
    error_blame(kept, resolver->object);
    return kept;
}

void resolver_add_problem(Resolver *resolver, size_t offset, const Error *problem) {
    enum { MOST_PROBLEMS = 100 }; /* finding each one's line takes a pass over the script */
    if (resolver->problems.count < MOST_PROBLEMS)
        LIST_PUSH(resolver->arena, resolver->problems, keep(resolver, offset, problem));
}

Status resolver_first_problem(Resolver *resolver, Error *err) {
    for (size_t i = 0; i < resolver->warnings.count; i++)
        log_problem(LOG_WARNING, NULL, resolver->warnings.items[i]);
    resolver->warnings.count = 0;
    if (!resolver->problems.count) return OK;
    *err = *resolver->problems.items[0];
    return FAILED;
}

/* Expands strings and arrays of them, to any depth. */
static Status expand_tree(Resolver *resolver, const Attribute *attribute, const Node *node, Setting *value,
                          Error *err) {
    if (node_is_sub_object(node))
        return script_fail(resolver->script, node->span.start, err, "%s takes no named attributes",
                           attribute->name);
    if (node->kind != NODE_BLOCK) {
        if (expand_value(resolver, node, attribute->flags, value, err) == OK) return OK;
        script_locate(resolver->script, node->span.start, err);
        return FAILED;
    }
    *value = (Setting){.node = node, .is_list = true, .filled.text = STR_BLANK};
    for (size_t i = 0; i < node->items.count; i++) {
        Setting item;
        TRY(expand_tree(resolver, attribute, node->items.items[i], &item, err));
        LIST_PUSH(resolver->arena, value->items, item);
    }
    return OK;
}

static void splice(const Setting *value, Setting *list, Arena *arena) {
    if (!value->is_list) LIST_PUSH(arena, list->items, *value);
    for (size_t i = 0; i < value->items.count; i++) splice(&value->items.items[i], list, arena);
}

static Status read_choice(const Attribute *attribute, Setting *value, Error *err) {
    Str text = value->filled.text;
    Suggestion suggestion = suggestion_for(text);
    error_set(err, "%s cannot be \"%.*s\"; it is one of ", attribute->name, STR_SHOWN(text));
    value->integer = 0;
    for (Str choices = str_of(attribute->choices); choices.len; value->integer++) {
        Str synonyms = str_trim_spaces(str_take_until(&choices, ',')), first = synonyms;
        first = str_take_until(&first, '|');
        error_append(err, "%s\"%.*s\"", value->integer ? ", " : "", STR_SHOWN(first));
        while (synonyms.len) suggestion_offer(&suggestion, str_take_until(&synonyms, '|'));
        /* The nearest is at no distance if it differs only by case, or by which of " _-" it has. */
        if (suggestion.best_distance == 0) return OK;
    }
    suggestion_append(&suggestion, err);
    return FAILED;
}

static Status read_scalar(const Attribute *attribute, Setting *value, Error *err) {
    Str text = value->filled.text;
    bool flag;
    switch (attribute->type) {
    case AS_INTEGER:
        return setting_read_integer(text, &value->integer)
                   ? OK
                   : fail(err, "%s takes a whole number, not \"%.*s\"", attribute->name, STR_SHOWN(text));
    case AS_BOOLEAN:
        if (!str_to_boolean(str_trim_white(text), &flag))
            return fail(err, "%s takes \"true\" or \"false\", not \"%.*s\"", attribute->name,
                        STR_SHOWN(text));
        value->integer = flag;
        return OK;
    case AS_CHOICE: return read_choice(attribute, value, err);
    case AS_ENCODING: return encoding_find(text.ptr, &value->encoding, err);
    default: return OK;
    }
}

static Status resolve_objects(Resolver *resolver, const Attribute *attribute, const Node *node, Setting *list,
                              Error *err) {
    if (node->kind == NODE_BLOCK && !node_is_sub_object(node)) {
        for (size_t i = 0; i < node->items.count; i++)
            TRY(resolve_objects(resolver, attribute, node->items.items[i], list, err));
        return OK;
    }
    if (node->kind == NODE_BLOCK) {
        LIST_PUSH(resolver->arena, list->items,
                  (Setting){.node = node, .object = settings_resolve(resolver, node, attribute->members)});
        return OK;
    }
    if (!(attribute->members[0].flags & IS_UNNAMED))
        return script_fail(resolver->script, node->span.start, err, "%s takes blocks such as { %s = ... }",
                           attribute->name, attribute->members[0].name);
    /* Each plain string stands for a block that holds only it. It is expanded already, so it is
     * decoded too. */
    Setting plain, strings = {0};
    TRY(expand_value(resolver, node, attribute->members[0].flags, &plain, err));
    splice(&plain, &strings, resolver->arena);
    for (size_t i = 0; i < strings.items.count; i++) {
        Node *block = ARENA_NEW(resolver->arena, Node), *empty = ARENA_NEW(resolver->arena, Node);
        *empty = (Node){.kind = NODE_STRING, .span = node->span, .name = STR_BLANK, .text = STR_BLANK};
        *block = (Node){.kind = NODE_BLOCK, .span = node->span};
        LIST_PUSH(resolver->arena, block->items, empty);
        const Settings *object = settings_resolve(resolver, block, attribute->members);
        object->values[0] = &strings.items.items[i];
        LIST_PUSH(resolver->arena, list->items, (Setting){.node = node, .object = object});
    }
    return OK;
}

/* Leaves value->node NULL if the value counts as absent. */
static Status resolve_value(Resolver *resolver, const Attribute *attribute, const Node *node, Setting *value,
                            Error *err) {
    *value = (Setting){.node = node,
                       .is_list = attribute->type >= AS_STRINGS && attribute->type != AS_OBJECT,
                       .filled.text = STR_BLANK};
    if (attribute->type == AS_OBJECTS) return resolve_objects(resolver, attribute, node, value, err);
    if (attribute->type == AS_OBJECT) {
        if (node->kind != NODE_BLOCK) return fail(err, "%s takes a block, such as { }", attribute->name);
        value->object = settings_resolve(resolver, node, attribute->members);
        return OK;
    }
    Setting tree;
    TRY(expand_tree(resolver, attribute, node, &tree, err));
    if (attribute->type == AS_NESTED && tree.is_list)
        *value = tree;
    else
        splice(&tree, value, resolver->arena);
    if (value->is_list) return OK;

    if (value->items.count != 1 && resolver->is_uncertain) return OK;
    if (value->items.count != 1)
        return fail(err, "%s takes one value, not %zu", attribute->name, value->items.count);
    *value = (Setting){.node = node, .filled = value->items.items[0].filled};
    if (secret_is_name(str_of(attribute->name))) secret_remember(value->filled.text);
    if (attribute->type == AS_STRING || value->filled.text.len) return read_scalar(attribute, value, err);
    value->node = NULL;
    return OK;
}

static bool nodes_equal(const Node *a, const Node *b) {
    bool are_equal = str_equal(a->text, b->text) && a->items.count == b->items.count &&
                     (a->kind == NODE_BLOCK) == (b->kind == NODE_BLOCK);
    for (size_t i = 0; are_equal && i < a->items.count; i++)
        are_equal = str_equal(a->items.items[i]->name, b->items.items[i]->name) &&
                    nodes_equal(a->items.items[i], b->items.items[i]);
    return are_equal;
}

static void report_unknown(Resolver *resolver, const Attributes *attributes, const Node *item) {
    if (attribute_is_editor_note(item->name) || attributes->items[0]->flags & IGNORES_OTHER_KEYS) return;
    Error err;
    Suggestion suggestion = suggestion_for(item->name);
    for (size_t i = 0; i < attributes->count; i++) {
        suggestion_offer(&suggestion, str_of(attributes->items[i]->name));
        suggestion_offer_keywords(&suggestion, attributes->items[i]->aliases);
    }
    if (item->name.len)
        error_set(&err, "unknown attribute \"%.*s\"", STR_SHOWN(item->name));
    else
        error_set(&err, "this value has no attribute name");
    synonyms_note_unknown(SYNONYM_ATTRIBUTE, &suggestion);
    suggestion_append(&suggestion, &err);
    if (resolver->ignores_unknown && item->name.len)
        LIST_PUSH(resolver->arena, resolver->warnings, keep(resolver, item->name_start, &err));
    else
        resolver_add_problem(resolver, node_start(item), &err);
}

static size_t find_attribute(const Attributes *attributes, Str name) {
    for (size_t i = 0; i < attributes->count; i++)
        if (attribute_is_named(attributes->items[i], name)) return i;
    return NOT_FOUND;
}

static void fill_default(Resolver *resolver, const Attribute *attribute, Setting **value) {
    Error err;
    *value = ARENA_NEW(resolver->arena, Setting);
    (*value)->filled.text = arena_copy(resolver->arena, str_of(attribute->fallback));
    if (read_scalar(attribute, *value, &err) != OK) resolver_add_problem(resolver, 0, &err);
}

const Settings *settings_resolve(Resolver *resolver, const Node *block, const Attribute *table) {
    Arena *arena = resolver->arena;
    Settings *settings = ARENA_NEW(arena, Settings);
    *settings = (Settings){.script = resolver->script, .node = block, .arena = arena};
    attributes_collect(table, &settings->attributes, arena);
    settings->values = ARENA_ZEROED(arena, Setting *, settings->attributes.count);
    const Node **given = ARENA_ZEROED(arena, const Node *, settings->attributes.count);
    Error err;
    for (size_t i = 0; i < block->items.count; i++) {
        const Node *item = block->items.items[i];
        size_t index = find_attribute(&settings->attributes, item->name);
        Str synonym = synonyms_find(SYNONYM_ATTRIBUTE, item->name);
        if (index == NOT_FOUND && synonym.len) index = find_attribute(&settings->attributes, synonym);
        if (index == NOT_FOUND) {
            report_unknown(resolver, &settings->attributes, item);
            continue;
        }
        const Attribute *attribute = settings->attributes.items[index];
        Setting *value = ARENA_NEW(arena, Setting);
        Status status = given[index] && !nodes_equal(given[index], item)
                            ? fail(&err, "%s is given twice, with different values", attribute->name)
                            : resolve_value(resolver, attribute, item, value, &err);
        given[index] = item;
        if (status != OK)
            resolver_add_problem(resolver, node_start(item), &err);
        else if (value->node)
            settings->values[index] = value;
        else
            given[index] = NULL;
    }
    for (size_t i = 0; i < settings->attributes.count; i++) {
        const Attribute *attribute = settings->attributes.items[i];
        if (!settings->values[i] && attribute->fallback)
            fill_default(resolver, attribute, &settings->values[i]);
        if (given[i] || !(attribute->flags & IS_REQUIRED)) continue;
        error_set(&err, "the attribute %s is required", attribute->name);
        resolver_add_problem(resolver, block->span.start, &err);
    }
    return settings;
}

const char *settings_resolve_text(Resolver *resolver, const Node *node) {
    const Attribute attribute = {node->name.ptr, AS_STRING, .flags = IS_NAME};
    Setting value;
    Error err;
    if (resolve_value(resolver, &attribute, node, &value, &err) == OK) return value.filled.text.ptr;
    resolver_add_problem(resolver, node_start(node), &err);
    return NULL;
}
