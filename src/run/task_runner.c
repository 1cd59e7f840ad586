#include "run/task_runner.h"

#include "run/plan.h"
#include "script/condition.h"

typedef LIST(PlannedObject *) Steps;

static const ScriptObject *find_listed(Plan *plan, const char *types, const Setting *entry) {
    const Script *script = &plan->run->script;
    const ScriptObject *object = script_find(script, types, entry->filled.text.ptr);
    if (object || !entry->filled.text.len) return object;
    Error err;
    script_explain_missing(script, types, entry->filled.text.ptr, &err);
    script_locate(script, entry->node->span.start, &err);
    plan_report(plan, LOG_ERROR, &err);
    return NULL;
}

/* A listed process that is not an action matters only if something links to it. */
static bool is_action(Plan *plan, const ScriptObject *process) {
    Resolver quiet = {&plan->run->script, &plan->run->parameters, &plan->task.arena, &plan->task};
    const Node *selector = node_member(process->body, object_kinds[KIND_PROCESS].selector);
    const char *name = selector ? settings_resolve_text(&quiet, selector) : NULL;
    const ObjectType *type = name ? object_type_find(KIND_PROCESS, name) : NULL;
    /* One of no known type that has no input may be a misspelt action, which must not be passed over. */
    return type ? type->is_action : !node_member(process->body, "input|inputs");
}

static void warn_of_unlisted(Plan *plan, const NameMap *listed) {
    for (size_t i = 0; i < plan->objects.count; i++) {
        const ScriptObject *object = plan->objects.items[i]->object;
        if (name_map_find(listed, str_of(object->name)) == NOT_FOUND)
            task_warn(&plan->task, object->name, "the task does not list this object, but uses it");
    }
}

/* The actions, in their order, and then the output. */
static Steps include_steps(Plan *plan) {
    static const char *const lists[][2] = {
        {"inputs", "INPT|DICT"}, {"processes", "PROC"}, {"output", "OUTP"}};
    Arena *arena = &plan->task.arena;
    Steps steps = {0};
    NameMap listed = {0};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < settings_count(plan->settings, lists[list][0]); i++) {
            const ScriptObject *object =
                find_listed(plan, lists[list][1], settings_item(plan->settings, lists[list][0], i));
            if (!object) continue;
            name_map_add(&listed, str_of(object->name), 0, arena);
            bool is_step = strcmp(object->type, "OUTP") == 0 ||
                           (strcmp(object->type, "PROC") == 0 && is_action(plan, object));
            PlannedObject *planned = is_step ? plan_include(plan, object) : NULL;
            if (planned) LIST_PUSH(arena, steps, planned);
        }
    }
    warn_of_unlisted(plan, &listed);
    if (!steps.count && !plan->has_failed)
        task_warn(&plan->task, NULL, "the task has neither an output nor an action, so it does nothing");
    return steps;
}

static Status run_steps(Plan *plan, Steps steps, Error *err) {
    for (size_t i = 0; i < steps.count; i++) {
        Flow *flow;
        TRY(plan_bind(plan, steps.items[i], &flow, err));
        if (plan->task.session->mode == MODE_RUN) TRY(flow_run(flow, err));
    }
    return OK;
}

/* One object may be several flows. Its rows are those of the last that gave any. */
static void log_profile(const Task *task) {
    Flow *const *flows = task->flows.items;
    for (size_t i = 0; i < task->flows.count; i++) {
        uint64_t rows = 0, busy_ns = 0;
        bool is_first = true;
        for (size_t k = 0; k < task->flows.count && is_first; k++) {
            if (flows[k]->name != flows[i]->name) continue;
            is_first = k >= i;
            busy_ns += flows[k]->busy_ns;
            if (flow_rows_as_written(task, k)) rows = flow_rows_as_written(task, k);
        }
        if (is_first)
            log_line(LOG_REPORT, "  profile: %-24s %12llu rows %10.3f s", flows[i]->name,
                     (unsigned long long)rows, (double)busy_ns / 1e9);
    }
}

Status task_runner_conclude(Task *task, Status status, Error *err) {
    Error unsaved;
    if (task->session->on_progress) task->session->on_progress(task);
    if (rejects_sync(task->session->rejects, status == FAILED ? &unsaved : err) != OK) {
        if (status == FAILED) error_append(err, "; %s", unsaved.message);
        return FAILED;
    }
    TRY(status);
    TRY(task_commit(task, err));
    for (size_t i = 0; i < task->flows.count; i++) {
        const Flow *flow = task->flows.items[i];
        uint64_t rows = flow->row_count;
        if (flow->verb)
            log_line(LOG_PROGRESS, "  %s: %llu row%s %s", flow->name, (unsigned long long)rows, plural(rows),
                     flow->verb);
    }
    if (task->session->profile) log_profile(task);
    return OK;
}

static Status execute(Plan *plan) {
    Steps steps = include_steps(plan);
    TRY(plan_settle(plan));
    Error err;
    Status status = run_steps(plan, steps, &err);
    if (plan->task.session->mode == MODE_RUN) status = task_runner_conclude(&plan->task, status, &err);
    if (status == FAILED) plan_report(plan, LOG_ERROR, &err);
    return plan->has_failed ? FAILED : status;
}

/* Leaves *reason NULL if the task is to run. */
static Status find_reason_to_skip(Plan *plan, const char **reason) {
    const Settings *settings = plan->settings;
    const char *condition = settings_string(settings, "when");
    bool holds = true;
    Error err;
    *reason = settings_boolean(settings, "disable") ? "is disabled" : NULL;
    if (*reason || !condition || !condition[0]) return OK;
    if (settings_blame(settings, "when",
                       condition_evaluate_text(str_of(condition), &plan->run->parameters, &holds, &err),
                       &err) != OK) {
        plan_report(plan, LOG_ERROR, &err);
        return FAILED;
    }
    /* `check` looks at it anyway, since the parameters may differ on another night. */
    if (!holds && plan->task.session->mode == MODE_RUN) *reason = "does not meet its condition";
    return OK;
}

static void log_outcome(const Task *task, Status status, const char *reason_to_skip) {
    if (reason_to_skip) log_line(LOG_PROGRESS, "Task \"%s\" %s, and is skipped", task->name, reason_to_skip);
    if (reason_to_skip || task->session->mode != MODE_RUN) return;
    if (status == FAILED) log_line(LOG_REPORT, "Task \"%s\" failed", task->name);
    if (status == OK)
        log_line(LOG_PROGRESS, "Task \"%s\" completed (%.2f s)", task->name, task_seconds(task));
}

Status task_runner_execute(Run *run, const ScriptObject *task) {
    const uint64_t rejects_before = run->rejects.count;
    const char *reason_to_skip = run->resumes_at ? "comes before -from" : NULL;
    Plan plan;
    Status status = plan_open(&plan, run, task);
    if (status == OK && !reason_to_skip) status = find_reason_to_skip(&plan, &reason_to_skip);
    if (status == OK && !reason_to_skip) {
        if (run->session.mode == MODE_RUN) log_line(LOG_PROGRESS, "Running task \"%s\"", task->name);
        status = execute(&plan);
    }
    run->task_count += !reason_to_skip;
    if (run->summary)
        summary_add_task(run->summary, &plan.task,
                         reason_to_skip     ? "skipped"
                         : status == FAILED ? "failed"
                                            : "completed",
                         run->rejects.count - rejects_before);
    task_log_warning_totals(&plan.task);
    log_outcome(&plan.task, status, reason_to_skip);
    plan_close(&plan);
    return status;
}
