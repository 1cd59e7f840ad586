/* What the engine makes of a script without running it: its problems, and what an ftp object's
 * server holds. */
#include "objects/remote_place.h"
#include "run/plan.h"
#include "studio/document.h"
#include "studio/outline.h"

/* A run fails on a plain name without "=", but a parameter may yet stand for whole entries. */
static void warn_of_malformed_aliases(Run *run, const ScriptObject *object, const Node *node) {
    for (size_t i = 0; i < node->items.count; i++)
        warn_of_malformed_aliases(run, object, node->items.items[i]);
    if (node->kind != NODE_TEMPLATE || !node->text.len || strchr(node->text.ptr, '=')) return;
    Error err;
    error_set(&err,
              "the alias \"%.*s\" is not of the form \"old=new\", so the column grid cannot show it; a run "
              "can use it if its parameter gives entries of that form. Edit it under Alias lines",
              STR_SHOWN(node->text));
    error_blame(&err, object->name);
    script_locate(&run->script, node->span.start, &err);
    run_report(run, LOG_WARNING, NULL, &err);
}

/* Unlike a task's own plan, this one takes in objects that lead to no output. */
static Status check_objects(Run *run, const ScriptObject *task, const Json *ids, Error *err) {
    Plan plan;
    Status status = plan_open(&plan, run, task);
    for (size_t i = 0; i < json_count(ids) && status == OK; i++) {
        const ScriptObject *object;
        status = document_find(&run->script, json_at(ids, i), &object, err);
        if (status != OK || !strstr("INPT|PROC|OUTP", object->type)) continue;
        plan_include(&plan, object);
        const Node *aliases = node_member(object->body, "aliases|alias_lines");
        if (aliases) warn_of_malformed_aliases(run, object, aliases);
    }
    if (status == OK) status = plan_settle(&plan);
    Flow *flow;
    for (size_t i = 0; i < plan.objects.count && status == OK; i++)
        if (!plan.objects.items[i]->flow) status = plan_bind(&plan, plan.objects.items[i], &flow, err);
    plan_close(&plan);
    return status;
}

/* Problems go out as log events. One that concerns an object in "objects" may go out twice. */
Status answer_check(Request *request, Json **result, Error *err) {
    Run *run = request->run;
    const Json *task_id = json_get(request->body, "task");
    const ScriptObject *task = NULL;
    (void)result;
    TRY(document_load(request, err));
    if (json_is_string(task_id)) TRY(document_find(&run->script, task_id, &task, err));
    for (size_t i = 0; i < run->script.objects.count; i++) {
        const ScriptObject *object = run->script.objects.items[i];
        Status reported = strstr("TASK|TSKL", object->type) ? run_execute(run, object) : OK;
        (void)reported;
    }
    return check_objects(run, task, json_get(request->body, "objects"), err);
}

static Status browse(Plan *plan, const ScriptObject *object, const char *directory, Json *result,
                     Error *err) {
    const PlannedObject *planned = plan_include(plan, object);
    if (!planned || !planned->type || plan_settle(plan) != OK)
        return fail(err, "the object's attributes have errors");
    if (!settings_knows(planned->settings, "server"))
        return fail(err, "\"%s\" names no server", object->name);
    RemoteEntries entries = {0};
    TRY(remote_place_browse(&plan->task, planned->settings, directory[0] ? directory : NULL, &entries, err));
    for (size_t i = 0; i < entries.count; i++)
        json_push(result, JSON("{s:o, s:b}", "name", json_text(str_of(entries.items[i].name)), "isFolder",
                               entries.items[i].kind == ENTRY_DIRECTORY));
    return OK;
}

Status answer_remote(Request *request, Json **result, Error *err) {
    const ScriptObject *object;
    TRY(document_load(request, err));
    TRY(document_find(&request->run->script, json_get(request->body, "id"), &object, err));
    if (strcmp(object->type, "INPT") != 0) return fail(err, "\"%s\" is not an input", object->name);
    Plan plan;
    *result = jansson.json_array();
    Status status = plan_open(&plan, request->run, NULL) == OK
                        ? browse(&plan, object, json_field(request->body, "directory"), *result, err)
                        : fail(err, "the script has errors");
    plan_close(&plan);
    return status;
}
