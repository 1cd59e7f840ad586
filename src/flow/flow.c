#include "flow/flow.h"

#include "base/machine.h"

void *flow_new(Task *task, const FlowClass *class, size_t bytes, const char *name, Flow *input) {
    Flow *flow = arena_zeroed(&task->arena, bytes);
    flow->class = class;
    flow->task = task;
    flow->name = name;
    flow->input = input;
    if (input) flow->schema = (Schema){.is_open = input->schema.is_open, .hint = input->schema.hint};
    LIST_PUSH(&task->arena, task->flows, flow);
    return flow;
}

Status flow_find_column(Flow *flow, const char *name, size_t *column, Error *err) {
    *column = schema_find(&flow->schema, str_of(name));
    if (*column != NOT_FOUND) return OK;
    if (!flow->schema.is_open) {
        schema_explain_missing(&flow->schema, str_of(name), flow->name, err);
        return FAILED;
    }
    *column = flow_add_cell_column(flow, name);
    flow->added_count++;
    return OK;
}

Status flow_use_column(Flow *flow, const char *name, size_t *column, Error *err) {
    TRY(flow_find_column(flow, name, column, err));
    flow_need(flow, *column);
    return OK;
}

Status flow_use_columns(Flow *flow, Names names, Indexes *columns, Error *err) {
    for (size_t i = 0, column; i < names.count; i++) {
        TRY(flow_use_column(flow, names.items[i], &column, err));
        LIST_PUSH(&flow->task->arena, *columns, column);
    }
    return OK;
}

void flow_need(Flow *flow, size_t column) {
    Field *field = flow_field(flow, column);
    if (field->is_needed) return;
    field->is_needed = true;
    if (field->from)
        flow_need(field->from, field->from_column);
    else if (flow->class->need && column < flow_width(flow))
        flow->class->need(flow, column);
}

void flow_need_all(Flow *flow) {
    for (size_t i = 0; i < schema_count(&flow->schema); i++) flow_need(flow, i);
}

Indexes flow_needed_columns(const Flow *flow) {
    Indexes needed = {0};
    for (size_t i = 0; i < flow_width(flow); i++)
        if (flow_field(flow, i)->is_needed) LIST_PUSH(&flow->task->arena, needed, i);
    return needed;
}

size_t flow_add_column(Flow *flow, const char *name, DecimalMark mark) {
    Arena *arena = &flow->task->arena;
    Notation *notation = ARENA_NEW(arena, Notation);
    notation->mark = mark;
    return schema_add(&flow->schema,
                      (Field){.name = arena_copy(arena, str_of(name)).ptr, .notation = notation}, arena);
}

size_t flow_add_cell_column(Flow *flow, const char *name) {
    return flow_add_column(flow, name, flow->task->decimal_mark);
}

size_t flow_pass_column(Flow *flow, Flow *input, size_t column, const char *name) {
    const Field *passed = flow_field(input, column);
    Field field = {.name = name ? name : passed->name,
                   .notation = passed->notation,
                   .from = input,
                   .from_column = column};
    return schema_add(&flow->schema, field, &flow->task->arena);
}

void flow_pass_all(Flow *flow, Flow *input) {
    for (size_t i = 0; i < schema_count(&input->schema); i++) flow_pass_column(flow, input, i, NULL);
}

void flow_replace_input(Flow *flow, Flow *replacement) {
    for (size_t i = 0; i < schema_count(&flow->schema); i++)
        if (flow_field(flow, i)->from == flow->input) flow_field(flow, i)->from = replacement;
    for (size_t i = 0; i < schema_count(&replacement->schema); i++)
        if (flow_field(flow->input, i)->is_needed) flow_need(replacement, i);
    flow->input = replacement;
}

void flow_warn_of_clash(Flow *flow, const char *name) {
    if (!flow->schema.is_open && schema_find(&flow->schema, str_of(name)) != NOT_FOUND)
        task_warn(flow->task, flow->name,
                  "the flow already has a column \"%s\"; both come out, and the name means the first", name);
}

Batch flow_pass_batch(const Flow *flow, const Flow *input, const Batch *batch) {
    Batch passed = batch_reshape(batch, flow_width(flow));
    for (size_t i = 0; i < passed.column_count; i++) {
        const Field *field = flow_field(flow, i);
        if (field->from == input && field->is_needed) passed.columns[i] = batch->columns[field->from_column];
    }
    return passed;
}

Batch flow_new_batch(const Flow *flow, Worker *worker, size_t row_count, uint64_t rows_before) {
    Batch batch = batch_new(worker, row_count, flow_width(flow));
    batch.source_name = flow->name;
    batch.rows_before = rows_before;
    return batch;
}

Status flow_run(Flow *flow, Error *err) {
    const FlowClass *class = flow->class;
    Status status = class->run ? class->run(flow, err) : flow_pull(flow, flow->input, class->take, err);
    if (status == FAILED) error_blame(err, flow->name);
    flow->is_exhausted = status == OK;
    return status;
}

Status flow_pull(Flow *self, Flow *input, Take *take, Error *err) {
    assert(!input->consumer);
    input->consumer = self;
    input->take = take;
    return flow_run(input, err);
}

void flow_charge_time(Flow *flow, Worker *worker) {
    if (!flow->task->session->profile) return;
    uint64_t now = machine_nanoseconds();
    if (worker->clock_ns) flow->busy_ns += now - worker->clock_ns;
    worker->clock_ns = now;
}

Status flow_emit(Flow *self, Batch *batch, Error *err) {
    Batch widened;
    if (self->added_count) {
        widened = batch_reshape(batch, schema_count(&self->schema));
        memcpy(widened.columns, batch->columns, flow_width(self) * sizeof(Column));
        batch = &widened;
    }
    atomic_fetch_add_explicit(&self->row_count, batch->row_count, memory_order_relaxed);
    flow_charge_time(self, batch->worker);
    Status status = self->take(self->consumer, batch, err);
    flow_charge_time(self->consumer, batch->worker);
    if (status == FAILED) {
        batch_locate_error(batch, err);
        error_blame(err, self->consumer->name);
    }
    return status;
}

Status flow_fail_at_earliest_row(Flow *self, const Batch *batch, Take *take, Error *err) {
    if (err->row == NO_ROW || err->row == 0) return FAILED;
    Batch head = batch_head(batch, err->row);
    Error *earlier = ARENA_ARRAY(batch_arena(batch), Error, 1);
    Status status = take(self, &head, earlier);
    if (status == FAILED) *err = *earlier;
    return status == OK ? FAILED : status;
}

uint64_t flows_count_rows(const Task *task, bool of_inputs) {
    uint64_t rows = 0;
    for (size_t i = 0; i < task->flows.count; i++) {
        const Flow *flow = task->flows.items[i];
        if (flow->verb && (flow->input == NULL) == of_inputs) rows += flow->row_count;
    }
    return rows;
}

static Status produce_nothing(Flow *self, Error *err) {
    (void)self, (void)err;
    return OK;
}

Flow *flow_new_unknown(Task *task, const char *name) {
    static const FlowClass class = {.run = produce_nothing};
    Flow *flow = FLOW_NEW(Flow, task, &class, name, NULL);
    flow->schema.is_open = true;
    return flow;
}

static bool is_made_after(const Task *task, const Flow *flow, size_t index) {
    while (++index < task->flows.count)
        if (task->flows.items[index] == flow) return true;
    return false;
}

uint64_t flow_rows_as_written(const Task *task, size_t index) {
    const Flow *counted = task->flows.items[index];
    for (const Flow *flow = counted; flow->input; flow = flow->input) {
        if (flow->class->commutes_with_filter) continue;
        if (!is_made_after(task, flow, index)) break;
        counted = flow->input;
    }
    return counted->row_count;
}
