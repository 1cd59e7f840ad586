#include "run/preview.h"

#include "objects/column_shaping.h"

#include "value/text.h"

static bool mentions(const Node *node, const char *name) {
    bool is_found = text_compare_folded(node->text, str_of(name)) == 0;
    for (size_t i = 0; i < node->items.count && !is_found; i++)
        is_found = mentions(node->items.items[i], name);
    return is_found;
}

/* The task decides how numbers, dates and text are read. NULL if none lists the object. */
static const ScriptObject *task_of(const Script *script, const ScriptObject *object) {
    for (size_t i = 0; i < script->objects.count; i++) {
        const ScriptObject *task = script->objects.items[i];
        if (strcmp(task->type, "TASK") == 0 && mentions(task->body, object->name)) return task;
    }
    return NULL;
}

/* The rest of the task has a say in its encoding, but will not read any rows, and its problems are
 * not ours. */
static void include_rest_of_task(Plan *plan) {
    Names outputs = settings_strings(plan->settings, "output");
    const ScriptObject *output =
        outputs.count ? script_find(&plan->run->script, "OUTP", outputs.items[0]) : NULL;
    plan->is_onlooking = true;
    if (output) plan_include(plan, output);
    plan->is_onlooking = false;
}

static Status bind_shown(Plan *plan, PlannedObject *planned, Flow **flow, Indexes *columns, Error *err) {
    if (planned->kind == KIND_OUTPUT) {
        TRY(plan_bind_links(plan, planned, err));
        *flow = settings_get(planned->settings, "input")->flow;
        return column_shaping_select(planned->settings, "columns", *flow, columns, err);
    }
    if (planned->type->is_action)
        return fail(err, "\"%s\" is an action, which has no rows to show", planned->object->name);
    TRY(plan_bind(plan, planned, flow, err));
    for (size_t i = 0; i < schema_count(&(*flow)->schema); i++) LIST_PUSH(&plan->task.arena, *columns, i);
    return OK;
}

static Status read_rows(Preview *preview, PlannedObject *planned, size_t row_limit, Error *err) {
    Plan *plan = &preview->plan;
    Flow *flow;
    Indexes columns = {0};
    TRY(bind_shown(plan, planned, &flow, &columns, err));
    for (size_t i = 0; i < columns.count; i++)
        LIST_PUSH(&plan->task.arena, preview->columns, flow_field(flow, columns.items[i])->name);
    TRY(table_read(flow, columns, row_limit + 1, &preview->table, err));
    preview->has_more = preview->table.row_count > row_limit;
    preview->table.row_count -= preview->has_more;
    for (size_t i = 0; i < plan->objects.count; i++) {
        const PlannedObject *each = plan->objects.items[i];
        preview->is_partial |= each->kind == KIND_INPUT && each->flow &&
                               each->flow->row_count >= plan->input_row_limit && each->flow->is_exhausted;
    }
    return OK;
}

Status preview_open(Preview *preview, Run *run, PreviewRequest request) {
    assert(run->session.mode == MODE_PREVIEW);
    const ScriptObject *object = script_find(&run->script, "INPT|PROC", request.object);
    if (!object) object = script_find(&run->script, "OUTP", request.object);
    Plan *plan = &preview->plan;
    Error err;
    *preview = (Preview){0};
    TRY(plan_open(plan, run, object ? task_of(&run->script, object) : NULL));
    if (!object) {
        script_explain_missing(&run->script, "INPT|PROC|OUTP", request.object, &err);
        plan_report(plan, LOG_ERROR, &err);
        return FAILED;
    }
    plan->input_row_limit = request.input_row_limit;
    PlannedObject *planned = plan_include(plan, object);
    for (size_t i = 0; i < plan->objects.count && !request.allows_queries; i++) {
        const PlannedObject *each = plan->objects.items[i];
        preview->needs_permission |=
            each->kind == KIND_INPUT && each->type && settings_knows(each->settings, "connect_string");
    }
    if (preview->needs_permission) return FAILED;
    include_rest_of_task(plan);
    TRY(plan_settle(plan));
    if (read_rows(preview, planned, request.row_limit, &err) != FAILED) return OK;
    plan_report(plan, LOG_ERROR, &err);
    return FAILED;
}

void preview_close(Preview *preview) {
    plan_close(&preview->plan);
}
