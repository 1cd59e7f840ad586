/* A real run, which tells the page its row counts as they grow. */
#include "io/fence.h"
#include "studio/document.h"

static void send_counts(const Task *task) {
    Json *rows = jansson.json_object();
    /* One object may be several flows. Its rows are those of the last that gave any. */
    for (size_t i = 0; i < task->flows.count; i++) {
        const Flow *flow = task->flows.items[i];
        const json_int_t count = (json_int_t)flow_rows_as_written(task, i);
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
