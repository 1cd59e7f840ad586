/* The engine's tables of object types and functions, from which the page makes its palette, forms and
 * completions. */
#include "base/secret.h"
#include "expr/function.h"
#include "run/structure.h"
#include "store/spectre/word.h"
#include "studio/request.h"

static Json *describe_choices(const char *list) {
    Json *choices = jansson.json_array();
    for (Str rest = str_of(list); rest.len;) {
        Str synonyms = str_trim_spaces(str_take_until(&rest, ','));
        json_push(choices, json_text(str_take_until(&synonyms, '|')));
    }
    return choices;
}

static Json *describe_table(const Attribute *table, Arena *arena) {
    static const char *const type_names[] = {
        [AS_STRING] = "string", [AS_INTEGER] = "integer",   [AS_BOOLEAN] = "boolean",
        [AS_CHOICE] = "choice", [AS_ENCODING] = "encoding", [AS_STRINGS] = "strings",
        [AS_NESTED] = "nested", [AS_OBJECT] = "object",     [AS_OBJECTS] = "objects"};
    Attributes attributes = {0};
    attributes_collect(table, &attributes, arena);
    Json *rows = jansson.json_array();
    for (size_t i = 0; i < attributes.count; i++) {
        const Attribute *each = attributes.items[i];
        Json *row =
            JSON("{s:s, s:s, s:s*, s:s*, s:s*, s:b, s:b, s:b, s:b, s:b, s:b}", "name", each->name, "type",
                 type_names[each->type], "help", each->help, "label", each->label, "fallback", each->fallback,
                 "isRequired", each->flags & IS_REQUIRED, "isPath", each->flags & IS_PATH, "isLink",
                 each->flags & IS_LINK, "isFormula", each->flags & IS_FORMULA, "isCommand",
                 each->flags & IS_COMMAND, "isSecret", secret_is_name(str_of(each->name)));
        if (each->choices) json_put(row, "choices", describe_choices(each->choices));
        if (each->members) json_put(row, "members", describe_table(each->members, arena));
        json_push(rows, row);
    }
    return rows;
}

static Json *describe_types(Arena *arena) {
    Json *types = jansson.json_array();
    for (ObjectKind kind = 0; kind < KIND_COUNT; kind++)
        for (const ObjectType *const *each = object_kinds[kind].types; *each; each++)
            json_push(types, JSON("{s:s, s:s, s:s, s:s, s:b, s:o}", "kind", object_kinds[kind].script_type,
                                  "name", (*each)->name, "help", (*each)->help, "selector",
                                  object_kinds[kind].selector, "isAction", (*each)->is_action, "attributes",
                                  describe_table(object_attributes(kind, *each, arena), arena)));
    for (const Structure *each = structures; each->script_type; each++)
        json_push(types, JSON("{s:s, s:s, s:s, s:o}", "kind", each->script_type, "name", each->name, "help",
                              each->help, "attributes", describe_table(each->attributes, arena)));
    return types;
}

static void describe_function(const char *name, const char *usage, const char *help, Json *functions) {
    if (usage && is_letter(name[0]))
        json_push(functions, JSON("{s:s, s:s, s:s?}", "name", name, "usage", usage, "help", help));
}

static Json *describe_functions(void) {
    Json *calc = jansson.json_array(), *spectre = jansson.json_array();
    for (const FunctionFamily *family = function_families; family->name; family++)
        for (const Function *each = family->functions; each->name; each++)
            describe_function(each->name, each->usage, each->help, calc);
    for (const WordFamily *family = word_families; family->name; family++)
        for (const Word *each = family->words; each->name; each++)
            if (!word_is_summary(each)) describe_function(each->name, each->usage, each->help, spectre);
    return JSON("{s:o, s:o}", "calc", calc, "spectre", spectre);
}

Status answer_catalog(Request *request, Json **result, Error *err) {
    const Studio *studio = request->studio;
    (void)err;
    *result = JSON("{s:o, s:o?, s:o, s:o}", "project", json_text(str_of(path_name(studio->root))), "script",
                   studio->script ? json_text(str_of(studio->script)) : NULL, "types",
                   describe_types(request->arena), "functions", describe_functions());
    return OK;
}
