#include "script/expand.h"

#include "script/parameters.h"
#include "value/text.h"

typedef struct {
    Resolver *resolver;
    unsigned flags;
    Buffer text;
    Filled filled;
} Expansion;

/* Text of no declared encoding is read like a file of the task. */
static Status decode(const Expansion *expansion, Origin origin, Str *text, Error *err) {
    const Resolver *resolver = expansion->resolver;
    Task *task = resolver->task;
    if (!task || origin == FROM_DATA || expansion->flags & (IS_PATH | IS_LINK | IS_NAME | IS_COMMAND) ||
        text_is_ascii(*text))
        return OK;
    const char *source = origin == FROM_SCRIPT ? resolver->script->path : "a parameter's value";
    bool is_decoded = (origin == FROM_SCRIPT && resolver->script->charset.name) || task->encoding.is_wide;
    TRY(encoding_decode(is_decoded ? encoding_utf8() : task->encoding, *text, source, resolver->arena, text,
                        err));
    return task_note_text(task, source, text_valid_length(*text) == text->len, err);
}

static Status add_text(Expansion *expansion, Origin origin, Str text, Error *err) {
    TRY(decode(expansion, origin, &text, err));
    if (memchr(text.ptr, '\0', text.len)) return fail(err, "a parameter's value holds a NUL byte");
    if (expansion->text.len + text.len > LONGEST_VALUE_BYTES)
        return fail(err, "a parameter string is longer than the limit of 64 MiB");
    if (origin == FROM_DATA)
        LIST_PUSH(expansion->resolver->arena, expansion->filled.data,
                  (Span){expansion->text.len, expansion->text.len + text.len});
    buffer_add(&expansion->text, text);
    return OK;
}

static Filled take_filled(Expansion *expansion) {
    Filled filled = expansion->filled;
    filled.text = arena_copy(expansion->resolver->arena, buffer_text(&expansion->text));
    expansion->filled = (Filled){0};
    expansion->text.len = 0;
    return filled;
}

/* The lines of a file are data: an earlier task may have written them from rows. */
static Status read_elements(Resolver *resolver, const Parameter *parameter, ParameterValue *value,
                            Error *err) {
    *value = parameter->value;
    if (value->has_elements) return OK;
    if (!value->text.len || !resolver->task)
        return fail(
            err,
            "the array parameter \"%s\" has no value here; give it a default, or name its file with -define",
            parameter->name);
    Task *task = resolver->task;
    const char *name = value->text.ptr, *path;
    TRY(task_resolve_path(task, name, true, &path, err));
    const char *with_extension = arena_printf(resolver->arena, "%s.txt", name);
    if (!path && !path_extension(name)[0])
        TRY(task_resolve_path(task, name = with_extension, true, &path, err));
    *value = (ParameterValue){.origin = FROM_DATA};
    if (!path && task->session->mode == MODE_CHECK) {
        resolver->is_uncertain = true;
        return OK;
    }
    Str rest;
    if (task_read_text_file(task, path ? name : parameter->value.text.ptr, (Encoding){0}, &rest, err) != OK) {
        error_prepend(err, "array parameter \"%s\": ", parameter->name);
        return FAILED;
    }
    while (rest.len) LIST_PUSH(resolver->arena, value->elements, str_take_line(&rest));
    return OK;
}

static Status add_array(Expansion *expansion, const Parameter *parameter, Setting *list, Error *err) {
    ParameterValue value;
    TRY(read_elements(expansion->resolver, parameter, &value, err));
    for (size_t i = 0; i < value.elements.count; i++) {
        if (i && !list) buffer_add_char(&expansion->text, ',');
        TRY(add_text(expansion, value.origin, value.elements.items[i], err));
        if (list)
            LIST_PUSH(expansion->resolver->arena, list->items,
                      (Setting){.node = list->node, .filled = take_filled(expansion)});
    }
    return OK;
}

static Status substitute(Expansion *expansion, Str template, Setting *value, Error *err) {
    for (Str rest = template; rest.len;) {
        const char *dollar = memchr(rest.ptr, '$', rest.len);
        TRY(add_text(expansion, FROM_SCRIPT, dollar ? str_between(rest.ptr, dollar) : rest, err));
        if (!dollar) break;
        rest = str_between(dollar, str_end(rest));
        Str name;
        size_t len = parameter_reference_length(rest, &name);
        const Parameter *parameter = len && expansion->resolver->parameters
                                         ? parameters_find(expansion->resolver->parameters, name)
                                         : NULL;
        if (parameter && parameter->value.is_unknown) {
            expansion->resolver->is_uncertain = true;
        } else if (parameter && parameter->type == PARAMETER_ARRAY) {
            value->is_list = len == template.len;
            TRY(add_array(expansion, parameter, value->is_list ? value : NULL, err));
        } else if (parameter) {
            TRY(add_text(expansion, parameter->value.origin, parameter->value.text, err));
        } else if (expansion->flags & IS_COMMAND || (!len && rest.ptr[1] != '(')) {
            buffer_add_char(&expansion->text, '$');
            len = 1 + (rest.ptr[1] == '$');
        } else if (!len) {
            return fail(err, "\"$(\" has no \")\"");
        } else {
            parameters_explain_unknown(expansion->resolver->parameters ? expansion->resolver->parameters
                                                                       : &(Parameters){0},
                                       name, err);
            return FAILED;
        }
        rest = str_skip(rest, len);
    }
    return OK;
}

Status expand_value(Resolver *resolver, const Node *node, unsigned flags, Setting *value, Error *err) {
    Expansion expansion = {.resolver = resolver, .flags = flags};
    *value = (Setting){.node = node};
    Status status = node->kind == NODE_TEMPLATE ? substitute(&expansion, node->text, value, err)
                                                : add_text(&expansion, FROM_SCRIPT, node->text, err);
    value->filled = take_filled(&expansion);
    buffer_free(&expansion.text);
    return status;
}
