#include "run/summary.h"

#include "base/secret.h"
#include "flow/flow.h"
#include "format/json_string.h"

static void add_member(Buffer *out, const char *before, const char *name, const char *text) {
    Buffer masked = {0};
    secret_mask(str_of(text ? text : ""), &masked);
    buffer_printf(out, "%s\"%s\": ", before, name);
    json_add_string(out, buffer_text(&masked));
    buffer_free(&masked);
}

void summary_add_task(Summary *summary, const Task *task, const char *outcome, uint64_t reject_count) {
    Buffer *out = &summary->tasks;
    const bool has_written = strcmp(outcome, "completed") == 0;
    add_member(out, out->len ? ",\n    {" : "\n    {", "task", task->name);
    add_member(out, ", ", "outcome", outcome);
    buffer_printf(out, ", \"rows_read\": %llu, \"rows_written\": %llu, \"rejects\": %llu, \"seconds\": %.3f}",
                  (unsigned long long)flows_count_rows(task, true),
                  has_written ? (unsigned long long)flows_count_rows(task, false) : 0,
                  (unsigned long long)reject_count, task_seconds(task));
}

void summary_add_error(Summary *summary, const char *task, const Error *problem) {
    Buffer *out = &summary->errors;
    add_member(out, out->len ? ",\n    {" : "\n    {", "task", task);
    add_member(out, ", ", "object", problem->object);
    add_member(out, ", ", "place", problem->place);
    add_member(out, ", ", "message", problem->message);
    buffer_add_char(out, '}');
}

static void add_list(Buffer *out, const char *name, const Buffer *items) {
    buffer_printf(out, ",\n  \"%s\": [", name);
    buffer_add(out, buffer_text(items));
    buffer_add(out, items->len ? STR("\n  ]") : STR("]"));
}

Str summary_finish(Summary *summary, const char *script, int exit_status) {
    Buffer *out = &summary->whole;
    add_member(out, "{\n  ", "script", script);
    buffer_printf(out, ",\n  \"exit_status\": %d", exit_status);
    add_list(out, "tasks", &summary->tasks);
    add_list(out, "errors", &summary->errors);
    buffer_add(out, STR("\n}\n"));
    return buffer_text(out);
}

void summary_free(Summary *summary) {
    buffer_free(&summary->tasks);
    buffer_free(&summary->errors);
    buffer_free(&summary->whole);
}
