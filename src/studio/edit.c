#include "studio/edit.h"

#include "studio/document.h"
#include "studio/rewrite.h"

/* Parameters go first, where they are looked for; anything else goes last. */
static void add_object(Rewrite *rewrite, Str id) {
    const Script *script = rewrite->script;
    const char *type = arena_copy(rewrite->arena, str_take_until(&id, ':')).ptr;
    size_t offset = str_ends_with(script->text, STR("\x1A")) ? script->text.len - 1 : script->text.len;
    if (strcmp(type, "PARM") == 0 && script->objects.count) offset = script->objects.items[0]->span.start;
    rewrite_add_object(rewrite, offset, type, id);
}

/* Renames, or with a NULL name removes, every mention of the target by another object. */
static void change_references(Rewrite *rewrite, const ScriptObject *target, const Json *name) {
    const Script *script = rewrite->script;
    for (size_t i = 0; i < script->objects.count; i++) {
        if (script->objects.items[i] == target && !name) continue;
        References references = outline_references(script->objects.items[i], rewrite->arena);
        FOR_EACH (each, references) {
            if (script_find(script, each->types, each->node->text.ptr) != target) continue;
            if (name)
                rewrite_string(rewrite, each->node->span.start, json_str(name));
            else
                rewrite_remove_item(rewrite, each->block, each->node);
        }
    }
}

static Status collect_changes(Rewrite *rewrite, const Json *edit, Error *err) {
    const char *op = json_field(edit, "op");
    const ScriptObject *object;
    if (strcmp(op, "add") == 0) {
        add_object(rewrite, json_str(json_get(edit, "id")));
        return OK;
    }
    TRY(document_find(rewrite->script, json_get(edit, "id"), &object, err));
    if (strcmp(op, "set") == 0) {
        rewrite_member(rewrite, object->body, outline_table(object, rewrite->arena, NULL),
                       json_field(edit, "attribute"), json_get(edit, "value"));
    } else if (strcmp(op, "rename") == 0) {
        const Json *name = json_get(edit, "name");
        if (!json_str(name).len) return fail(err, "an object needs a name");
        rewrite_string(rewrite, object->name_start, json_str(name));
        change_references(rewrite, object, name);
    } else if (strcmp(op, "delete") == 0) {
        rewrite_remove_object(rewrite, object);
        change_references(rewrite, object, NULL);
    } else {
        return fail(err, "unknown edit \"%s\"", op);
    }
    return OK;
}

Status edit_apply(Request *request, const Json *edit, Error *err) {
    if (document_has_directives(request)) return fail(err, "a script with #if can be edited only as text");
    TRY(document_parse(request, err));
    Rewrite rewrite = rewrite_begin(&request->syntax, request->arena);
    TRY(collect_changes(&rewrite, edit, err));
    request->text = rewrite_finish(&rewrite);
    return document_parse(request, err);
}
