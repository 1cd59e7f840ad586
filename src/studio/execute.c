/* A real run, which tells the page its row counts as they grow. */
#include "io/fence.h"
#include "studio/document.h"

static bool is_made_after(const Task *task, const Flow *flow, size_t index) {
    while (++index < task->flows.count)
        if (task->flows.items[index] == flow) return true;
    return false;
}

/* The rows that a flow gives in the script as drawn. A later filter may have been moved above it, past flows
 * that give a row for each that they take; the rows that count are then those that the filter was given. */
static uint64_t rows_as_drawn(const Task *task, size_t index) {
    const Flow *counted = task->flows.items[index];
    for (const Flow *flow = counted; flow->input; flow = flow->input) {
        if (flow->class->commutes_with_filter) continue;
        if (!is_made_after(task, flow, index)) break;
        counted = flow->input;
    }
    return counted->row_count;
}

static void send_counts(const Task *task) {
    Json *rows = jansson.json_object();
    /* One object may be several flows. Its rows are those of the last that gave any. */
    for (size_t i = 0; i < task->flows.count; i++) {
        const Flow *flow = task->flows.items[i];
        const json_int_t count = (json_int_t)rows_as_drawn(task, i);
        if (flow->name && (count || !json_get(rows, flow->name)))
            json_put(rows, flow->name, JSON("I", count));
    }
    request_send("counts",
                 JSON("{s:o, s:o, s:I, s:I}", "task", json_text(str_of(task->name ? task->name : "")), "rows",
                      rows, "readBytes", (json_int_t)task->read_bytes, "expectedBytes",
                      (json_int_t)task->expected_bytes));
}

Status answer_run(Request *request, Json **result, Error *err) {
    Run *run = request->run;
    const ScriptObject *target;
    TRY(document_load(request, err));
    TRY(fence_check(run->rejects.path, "the rejects file", err));
    TRY(document_find(&run->script, json_get(request->body, "id"), &target, err));
    if (!strstr("TASK|TSKL", target->type)) return fail(err, "only a task or a task list can be run");
    TRY(run_find(run, target->type, target->name, &target, err));
    run->session.on_progress = send_counts;
    Status reported = run_execute(run, target);
    (void)reported;
    *result = JSON("{s:b, s:I}", "hasFailed", run_finish(run) == EXIT_FAILED, "setAside",
                   (json_int_t)run->rejects.count);
    return OK;
}
