#include "script/parameters.h"

#include "base/log.h"
#include "base/secret.h"
#include "base/suggest.h"
#include "script/settings.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const Attribute declaration_attributes[] = {
    {"name", AS_STRING, "The name used from outside, as with -define.", IS_REQUIRED},
    {"alias", AS_STRING, "Another name, for use inside the script."},
    {"type", AS_CHOICE, "By default that of the default value, else string.",
     .choices = "string, int|integer, double, boolean, array"},
    {"default", AS_NESTED,
     "The value if none is given. For an array: its elements, or the name of a file with one on each line."},
    {"environment", AS_STRING,
     "An environment variable that may give the value; \"true\" means the one spelt like the name."},
    {0},
};

const Attribute parm_attributes[] = {
    {"parms", AS_OBJECTS, "The script's parameters.", IS_UNNAMED, .members = declaration_attributes},
    {0},
};

void parameters_free(Parameters *parameters) {
    for (size_t i = 0; i < parameters->declared.count; i++)
        arena_free(&parameters->declared.items[i]->value.arena);
    arena_free(&parameters->arena);
}

Parameter *parameters_find(const Parameters *parameters, Str name) {
    size_t index = name_map_find(&parameters->by_alias, name);
    if (index == NOT_FOUND) index = name_map_find(&parameters->by_name, name);
    return index == NOT_FOUND ? NULL : parameters->declared.items[index];
}

void parameters_explain_unknown(const Parameters *parameters, Str name, Error *err) {
    Suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; i < parameters->declared.count; i++)
        suggestion_offer(&suggestion, str_of(parameters->declared.items[i]->name));
    error_set(err, "the script declares no parameter \"%.*s\"", STR_SHOWN(name));
    suggestion_append(&suggestion, err);
}

size_t parameter_reference_length(Str text, Str *name) {
    const char *closing = text.ptr[1] == '(' ? memchr(text.ptr, ')', text.len) : NULL;
    if (closing) return *name = str_between(text.ptr + 2, closing), name->len + 3;
    *name = (Str){text.ptr + 1, 0};
    while (name->len + 1 < text.len && is_word_char(name->ptr[name->len]) && !is_digit(name->ptr[0]))
        name->len++;
    return name->len ? name->len + 1 : 0;
}

static bool fits_type(ParameterType type, Str *text) {
    if (type == PARAMETER_STRING || type == PARAMETER_ARRAY) return true;
    Str trimmed = str_trim_white(*text);
    bool flag = false;
    int64_t whole;
    Wide number;
    if (type == PARAMETER_BOOLEAN) {
        if (trimmed.len && !str_to_boolean(trimmed, &flag)) return false;
        *text = flag ? STR("true") : STR("false");
        return true;
    }
    *text = trimmed.len ? trimmed : STR("0");
    return type == PARAMETER_INT ? setting_read_integer(*text, &whole) : number_read_plain(*text, &number);
}

Status parameter_value_of_text(const Parameter *parameter, Str text, Origin origin, ParameterValue *value,
                               Error *err) {
    static const char *const wanted[] = {[PARAMETER_INT] = "a whole number",
                                         [PARAMETER_DOUBLE] = "a number",
                                         [PARAMETER_BOOLEAN] = "true or false",
                                         [PARAMETER_STRING] = "text",
                                         [PARAMETER_ARRAY] = "a file name"};
    if (secret_is_name(str_of(parameter->name)) && parameter->type == PARAMETER_STRING) secret_remember(text);
    if (!fits_type(parameter->type, &text))
        return fail(err, "parameter \"%s\" takes %s, not \"%.*s\"", parameter->name, wanted[parameter->type],
                    STR_SHOWN(text));
    *value = (ParameterValue){.origin = origin};
    value->text = arena_copy(&value->arena, text);
    return OK;
}

ParameterValue parameter_value_of_elements(Texts elements, Origin origin) {
    ParameterValue value = {.origin = origin, .text = STR_BLANK, .has_elements = true};
    for (size_t i = 0; i < elements.count; i++)
        LIST_PUSH(&value.arena, value.elements, arena_copy(&value.arena, elements.items[i]));
    return value;
}

ParameterValue parameter_value_take(ParameterValue *value) {
    ParameterValue taken = *value;
    *value = (ParameterValue){.text = STR_BLANK};
    return taken;
}

void parameter_replace(Parameter *parameter, ParameterValue *value) {
    arena_free(&parameter->value.arena);
    parameter->value = parameter_value_take(value);
}

Status parameter_set(Parameter *parameter, Str text, Origin origin, Error *err) {
    ParameterValue value;
    TRY(parameter_value_of_text(parameter, text, origin, &value, err));
    parameter_replace(parameter, &value);
    return OK;
}

Str parameter_tested_text(const Parameters *parameters, const Parameter *parameter, Arena *arena) {
    const ParameterValue *value = &parameter->value;
    if (parameter->type != PARAMETER_ARRAY) return value->text;
    if (value->has_elements) return value->elements.count ? STR("true") : STR_BLANK;
    const char *path;
    struct stat facts;
    Error ignored;
    bool has_file = path_resolve(parameters->paths, value->text.ptr, arena, &path, &ignored) == OK &&
                    (path = path_find(path, arena));
    return has_file && stat(path, &facts) == 0 && facts.st_size > 0 ? STR("true") : STR_BLANK;
}

static ParameterType type_of_default(const Node *node) {
    int64_t whole;
    if (!node) return PARAMETER_STRING;
    if (node->kind == NODE_BLOCK) return PARAMETER_ARRAY;
    if (node->kind == NODE_NUMBER)
        return setting_read_integer(node->text, &whole) ? PARAMETER_INT : PARAMETER_DOUBLE;
    return node->kind == NODE_WORD && str_in_keywords(node->text, "true|false") ? PARAMETER_BOOLEAN
                                                                                : PARAMETER_STRING;
}

static Status set_default(Parameters *parameters, Parameter *parameter, const Setting *given, Error *err) {
    const Node *node = given ? given->node : NULL;
    bool is_list = node && node->kind == NODE_BLOCK;
    bool names_file = is_list && node->items.count == 1 && node->items.items[0]->kind == NODE_WORD;
    if (parameter->type == PARAMETER_ARRAY && is_list && !names_file) {
        parameter->value = (ParameterValue){.text = STR_BLANK, .has_elements = true};
        Names elements = setting_strings(given, &parameters->arena);
        for (size_t i = 0; i < elements.count; i++)
            LIST_PUSH(&parameters->arena, parameter->value.elements, str_of(elements.items[i]));
        return OK;
    }
    Names texts = given ? setting_strings(given, &parameters->arena) : (Names){0};
    if (texts.count > 1)
        return fail(err, "parameter \"%s\" is not an array, but its default is", parameter->name);
    return parameter_set(parameter, texts.count ? str_of(texts.items[0]) : STR_BLANK, FROM_SCRIPT, err);
}

static const char *outside_value(Parameters *parameters, const char *name, const char *variable) {
    bool flag;
    if (variable && str_to_boolean(str_of(variable), &flag)) variable = flag ? name : NULL;
    if (variable && getenv(variable)) return getenv(variable);
    if (str_is_keyword(str_of(name), "_pid")) return arena_printf(&parameters->arena, "%ld", (long)getpid());
    const struct passwd *user = str_is_keyword(str_of(name), "_user") ? getpwuid(geteuid()) : NULL;
    return user ? user->pw_name : NULL;
}

static Status apply_outside_values(Parameters *parameters, Parameter *parameter, const char *variable,
                                   Error *err) {
    for (size_t i = parameters->definitions.count; i-- > 0;)
        if (parameters_find(parameters, parameters->definitions.items[i].name) == parameter)
            return parameter_set(parameter, parameters->definitions.items[i].value, FROM_OUTSIDE, err);
    const char *value = outside_value(parameters, parameter->name, variable);
    return value ? parameter_set(parameter, str_of(value), FROM_OUTSIDE, err) : OK;
}

static Status declare(Parameters *parameters, const Settings *declaration, Error *err) {
    Arena *arena = &parameters->arena;
    const Setting *given = settings_get(declaration, "default");
    const char *alias = settings_string(declaration, "alias");
    Parameter *parameter = ARENA_NEW(arena, Parameter);
    parameter->name = settings_string(declaration, "name");
    parameter->type = settings_has(declaration, "type") ? (ParameterType)settings_choice(declaration, "type")
                                                        : type_of_default(given ? given->node : NULL);
    size_t index = parameters->declared.count;
    LIST_PUSH(arena, parameters->declared, parameter);
    if (name_map_add(&parameters->by_name, str_of(parameter->name), index, arena) != index)
        return settings_fail(declaration, "name", err, "parameter \"%s\" is declared twice", parameter->name);
    if (alias && alias[0] && name_map_add(&parameters->by_alias, str_of(alias), index, arena) != index)
        return settings_fail(declaration, "alias", err, "two parameters have the alias \"%s\"", alias);
    TRY(settings_blame(declaration, "default", set_default(parameters, parameter, given, err), err));
    return apply_outside_values(parameters, parameter, settings_string(declaration, "environment"), err);
}

/* One at a time, since a default may use the parameters before it. */
static Status declare_all(Parameters *parameters, const Script *script, const ScriptObject *object,
                          Error *err) {
    Resolver resolver = {.script = script,
                         .parameters = parameters,
                         .arena = &parameters->arena,
                         .ignores_unknown = parameters->ignores_unknown};
    for (size_t i = 0; i < object->body->items.count; i++) {
        const Node *list = object->body->items.items[i];
        if (!attribute_is_named(parm_attributes, list->name)) {
            Node alone = {.kind = NODE_BLOCK, .items = {&object->body->items.items[i], 1, 1}};
            settings_resolve(&resolver, &alone, parm_attributes);
            TRY(resolver_first_problem(&resolver, err));
            continue;
        }
        if (list->kind != NODE_BLOCK)
            return script_fail(script, list->span.start, err,
                               "parms takes an array of { name = ... } blocks");
        bool is_single = list->items.count && list->items.items[0]->name.len;
        for (size_t k = 0; k < (is_single ? 1 : list->items.count); k++) {
            const Node *item = is_single ? list : list->items.items[k];
            if (item->kind != NODE_BLOCK)
                return script_fail(script, item->span.start, err,
                                   "a parameter is declared as { name = ... }");
            const Settings *declaration = settings_resolve(&resolver, item, declaration_attributes);
            TRY(resolver_first_problem(&resolver, err));
            TRY(declare(parameters, declaration, err));
        }
    }
    return OK;
}

Status parameters_declare(Parameters *parameters, const Script *script, Error *err) {
    const ScriptObject *found = NULL;
    for (size_t i = 0; i < script->objects.count; i++) {
        const ScriptObject *object = script->objects.items[i];
        if (strcmp(object->type, "PARM") != 0) continue;
        if (found)
            return script_fail(script, object->span.start, err, "a script has at most one PARM object");
        if (!str_is_keyword(str_of(object->name), "parms"))
            log_line(LOG_WARNING, "the PARM object is named \"%s\", where \"parms\" is usual", object->name);
        found = object;
    }
    if (found) TRY(declare_all(parameters, script, found, err));
    for (size_t i = 0; i < parameters->definitions.count; i++) {
        Str name = parameters->definitions.items[i].name;
        if (parameters_find(parameters, name)) continue;
        parameters_explain_unknown(parameters, name, err);
        if (!parameters->ignores_unknown) return FAILED;
        log_problem(LOG_WARNING, NULL, err);
    }
    return OK;
}
