#include "objects/tracing.h"

#include "expr/evaluate.h"
#include "expr/qual_parser.h"
#include "flow/pipeline.h"
#include "objects/text_format.h"

typedef enum { VERTICAL, HORIZONTAL, WITH_HEADER } Layout;

const Attribute trace_attributes[] = {
    {"disable", AS_BOOLEAN, "Traces nothing.", .fallback = "false"},
    {"filename", AS_STRING,
     "The file to write. By default standard output, or standard error if the task's output is there.",
     IS_PATH},
    {"append", AS_BOOLEAN, "Adds to the file instead of replacing it.", .fallback = "false"},
    {"start", AS_INTEGER, "The first row to trace, counting from 1.", .fallback = "1"},
    {"end", AS_INTEGER, "The last row to trace."},
    {"qual_str", AS_STRING, "Traces only the rows that meet this qual condition."},
    {"case_sensitive", AS_BOOLEAN, "Whether case counts in qual_str.", .fallback = "true"},
    {"columns", AS_STRINGS, "The columns to trace; by default all."},
    {"format", AS_CHOICE, "A line for each column, a line for each row, or that after a header.",
     .fallback = "vertical", .choices = "vertical, horizontal, column_header|column_headers"},
    {"delimiter", AS_STRING, "Between the fields of a line.", .fallback = "\t"},
    {"verbose", AS_BOOLEAN,
     "Labels each row with the object and its number. By default only in the vertical format."},
    {"process_type", AS_STRING, "Not needed in trace_before and trace_after."},
    {0},
};

typedef struct {
    Flow flow;
    const Settings *settings;
    Indexes columns;
    Program *program;
    Expr *condition; /* or NULL */
    uint64_t start, end;
    Layout layout;
    bool is_verbose;
    DelimitedStyle style;
    ByteSink *sink; /* NULL once its reader has gone */
    Buffer *text;
    Turn turn;
    uint64_t row_count;
} Trace;

static void add_row(const Trace *trace, const Batch *batch, size_t row, uint64_t number) {
    Buffer *text = trace->text;
    Str *cells = ARENA_ARRAY(batch_arena(batch), Str, trace->columns.count);
    for (size_t i = 0; i < trace->columns.count; i++)
        cells[i] = batch_text(batch, trace->columns.items[i])[row];
    if (trace->is_verbose) buffer_printf(text, "%s row %llu\n", trace->flow.name, (unsigned long long)number);
    if (trace->layout != VERTICAL) {
        delimited_add_row(&trace->style, cells, trace->columns.count, text);
        return;
    }
    for (size_t i = 0; i < trace->columns.count; i++) {
        buffer_printf(text, "%s: ", flow_field(&trace->flow, trace->columns.items[i])->name);
        buffer_add(text, cells[i]);
        buffer_add_char(text, '\n');
    }
    buffer_add_char(text, '\n');
}

static Status trace_rows(Trace *trace, const Batch *batch, Error *err) {
    uint32_t *rows = ARENA_ARRAY(batch_arena(batch), uint32_t, batch->row_count);
    size_t count = 0;
    for (size_t row = 0; row < batch->row_count && trace->row_count + row < trace->end; row++)
        if (trace->row_count + row + 1 >= trace->start) rows[count++] = (uint32_t)row;
    if (!count || !trace->sink) return OK;
    Batch chosen = batch_pick(batch, rows, count);
    Evaluation evaluation = evaluation_begin(trace->program, &chosen);
    const uint8_t *flags = NULL;
    if (trace->condition && evaluate_flags(&evaluation, trace->condition, &flags, err) != OK) {
        batch_locate_error(&chosen, err);
        return FAILED;
    }
    trace->text->len = 0;
    for (size_t i = 0; i < count; i++)
        if (!flags || flags[i]) add_row(trace, &chosen, i, trace->row_count + rows[i] + 1);
    Status status = sink_write(trace->sink, buffer_text(trace->text), err);
    if (status == ENOUGH) trace->sink = NULL;
    return status == FAILED ? FAILED : OK;
}

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    Trace *trace = (Trace *)self;
    TRY(turn_enter(&trace->turn, batch->worker));
    TRY(trace_rows(trace, batch, err));
    trace->row_count += batch->row_count;
    turn_leave(&trace->turn, batch->worker, batch->has_more);
    return flow_emit(self, batch, err);
}

static Status run(Flow *self, Error *err) {
    Trace *trace = (Trace *)self;
    Task *task = self->task;
    TextTarget target = {
        .staging = {.path = task->writes_stdout ? "/dev/stderr" : NULL, .name = "the trace"}};
    const char *filename = settings_string(trace->settings, "filename");
    if (filename) TRY(text_format_name_file(task, filename, "", &target.staging, err));
    target.staging.append = settings_boolean(trace->settings, "append");
    RowWriter *writer =
        delimited_writer_new(self, trace->columns, trace->style, trace->layout == WITH_HEADER);
    trace->text = task_new_buffer(task);
    Status opened = text_file_open(task, target, writer, &trace->sink, err);
    if (opened == FAILED) return FAILED;
    if (opened == ENOUGH) trace->sink = NULL;
    Status status = flow_pull(self, self->input, take_batch, err);
    return status != FAILED && trace->sink && text_file_finish(writer, trace->sink, err) == FAILED ? FAILED
                                                                                                   : status;
}

Status tracing_bind(const Settings *settings, const char *name, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    Flow *input = *flow;
    Task *task = input->task;
    if (settings_boolean(settings, "disable")) return OK;
    Trace plan = {.settings = settings,
                  .program = program_new(input, name),
                  .layout = (Layout)settings_choice(settings, "format"),
                  .start = (uint64_t)MAX(settings_integer(settings, "start", 1), 0),
                  .end = (uint64_t)MAX(settings_integer(settings, "end", INT64_MAX), 0),
                  .style = delimited_style_default()};
    plan.is_verbose = settings_integer(settings, "verbose", plan.layout == VERTICAL);
    TRY(text_format_delimiter(settings, &plan.style.delimiter, err));
    TRY(settings_blame(settings, "columns",
                       flow_use_columns(input, settings_strings(settings, "columns"), &plan.columns, err),
                       err));
    const Setting *condition = settings_get(settings, "qual_str");
    if (condition && condition->filled.text.len) {
        TRY(settings_blame(settings, "qual_str",
                           qual_parse(plan.program, &condition->filled,
                                      settings_boolean(settings, "case_sensitive"), &plan.condition, err),
                           err));
        expr_need(plan.program, plan.condition, ARENA_ZEROED(&task->arena, bool, plan.program->nodes.count));
    }
    if (task->session->mode != MODE_RUN) return OK;
    for (size_t i = 0; !settings_count(settings, "columns") && i < schema_count(&input->schema); i++) {
        flow_need(input, i);
        LIST_PUSH(&task->arena, plan.columns, i);
    }
    Trace *trace = FLOW_NEW(Trace, task, &class, name, input);
    plan.flow = trace->flow;
    *trace = plan;
    *flow = &trace->flow;
    flow_pass_all(*flow, input);
    return OK;
}
