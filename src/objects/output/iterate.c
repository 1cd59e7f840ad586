#include "base/log.h"
#include "flow/table.h"
#include "objects/parameter_columns.h"

enum { ON_ERROR_CONTINUE, ON_ERROR_EXIT };

static const Attribute attributes[] = {
    {"parameters", AS_STRINGS, "Columns that set the declared parameters of the same names for each run.",
     IS_REQUIRED},
    {"task", AS_STRING, "The TASK to run.", IS_NAME},
    {"task_list", AS_STRING, "The TSKL to run.", IS_NAME},
    {"error_action", AS_CHOICE,
     "After a failed run: go on to the next row, or fail this task. The exit status is 1 either way.",
     .choices = "continue, exit", .fallback = "continue"},
    {0},
};

typedef struct {
    Flow flow;
    Host *host;
    const ScriptObject *target;
    ParameterColumns bound;
    bool exits_on_error;
} Iterate;

static Status run_row(const Iterate *iterate, const Table *rows, size_t row, Error *err) {
    for (size_t i = 0; i < rows->column_count; i++)
        TRY(parameter_set(iterate->bound.parameters.items[i], table_cell(rows, row, i), FROM_DATA, err));
    Status status = iterate->host->run(iterate->host, iterate->target);
    if (status != FAILED) return status;
    error_set(err, "\"%s\" failed", iterate->target->name);
    for (size_t i = 0; i < rows->column_count; i++)
        error_append(err, "%s %s = \"%s\"", i ? "," : " with", iterate->bound.parameters.items[i]->name,
                     table_cell(rows, row, i).ptr);
    return FAILED;
}

static Status run_rows(Iterate *iterate, const Table *rows, Error *err) {
    Flow *flow = &iterate->flow;
    size_t failure_count = 0;
    for (size_t row = 0; row < rows->row_count; row++) {
        Status status = run_row(iterate, rows, row, err);
        flow->row_count++;
        if (status == OK) continue;
        if (status == ENOUGH) return status;
        error_prepend(err, "row %zu of \"%s\": ", row + 1, flow->input->name);
        /* Going on from a task that runs itself would take time that doubles with each level. */
        if (iterate->exits_on_error || iterate->host->is_too_deep) return FAILED;
        error_blame(err, flow->name);
        iterate->host->report(iterate->host, flow->task, err);
        failure_count++;
    }
    if (failure_count)
        log_line(LOG_REPORT, "  %s: %zu of %zu run%s failed", flow->name, failure_count, rows->row_count,
                 plural(rows->row_count));
    return OK;
}

/* The input is read first, so that the runs may rewrite its files. */
static Status run(Flow *self, Error *err) {
    Iterate *iterate = (Iterate *)self;
    Parameter *const *parameters = iterate->bound.parameters.items;
    Table rows;
    TRY(table_read(self->input, iterate->bound.columns, SIZE_MAX, &rows, err));
    ParameterValue *saved = ARENA_ARRAY(&self->task->arena, ParameterValue, rows.column_count);
    for (size_t i = 0; i < rows.column_count; i++) saved[i] = parameter_value_take(&parameters[i]->value);
    Status status = run_rows(iterate, &rows, err);
    for (size_t i = 0; i < rows.column_count; i++) parameter_replace(parameters[i], &saved[i]);
    return status;
}

static Status find_target(const Binding *binding, const ScriptObject **target, Error *err) {
    size_t way;
    TRY(settings_one_of(binding->settings, "task|task_list", true, &way, err));
    const char *attribute = way ? "task_list" : "task", *type = way ? "TSKL" : "TASK",
               *name = settings_string(binding->settings, attribute);
    *target = script_find(binding->host->script, type, name);
    if (*target) return OK;
    script_explain_missing(binding->host->script, type, name, err);
    return settings_blame(binding->settings, attribute, FAILED, err);
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    Iterate *iterate = FLOW_NEW(Iterate, binding->task, &class, binding->name, binding->input);
    *flow = &iterate->flow;
    iterate->flow.verb = "iterated";
    iterate->host = binding->host;
    iterate->exits_on_error = settings_choice(binding->settings, "error_action") == ON_ERROR_EXIT;
    TRY(binding_tolerate(binding, parameter_columns_bind(binding, &iterate->bound, err), err));
    TRY(find_target(binding, &iterate->target, err));
    if (binding->task->session->mode != MODE_CHECK) return OK;
    parameter_columns_mark_unknown(&iterate->bound, true);
    (void)binding->host->run(binding->host, iterate->target); /* which reports what it finds */
    parameter_columns_mark_unknown(&iterate->bound, false);
    return OK;
}

const ObjectType output_iterate = {
    "iterate", "Runs a task or a task list for each row, with parameters set from its columns.", attributes,
    bind};
