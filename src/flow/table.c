#include "flow/table.h"

#include "flow/pipeline.h"

typedef struct {
    Flow flow;
    Table table;
    Indexes columns;
    size_t row_limit;
    Arena *arena;
    Turn turn;
} TableFlow;

static Status keep_rows(Flow *self, Batch *batch, Error *err) {
    TableFlow *reader = (TableFlow *)self;
    Table *table = &reader->table;
    (void)err;
    TRY(turn_enter(&reader->turn, batch->worker));
    for (size_t row = 0; row < batch->row_count && table->row_count < reader->row_limit;
         row++, table->row_count++)
        for (size_t i = 0; i < table->column_count; i++)
            LIST_PUSH(reader->arena, table->cells,
                      arena_copy(reader->arena, batch_text(batch, reader->columns.items[i])[row]));
    if (table->row_count == reader->row_limit) return ENOUGH;
    turn_leave(&reader->turn, batch->worker, batch->has_more);
    return OK;
}

Status table_read(Flow *flow, Indexes columns, size_t row_limit, Table *table, Error *err) {
    static const FlowClass class = {.take = keep_rows};
    TableFlow *reader = FLOW_NEW(TableFlow, flow->task, &class, flow->name, flow);
    reader->table.column_count = columns.count;
    reader->columns = columns;
    reader->row_limit = row_limit;
    reader->arena = task_new_arena(flow->task);
    for (size_t i = 0; i < columns.count; i++) flow_need(flow, columns.items[i]);
    Status status = flow_run(&reader->flow, err);
    *table = reader->table;
    return status == FAILED ? FAILED : OK;
}

static size_t rows_per_morsel(const TableFlow *source) {
    return pipeline_morsel_rows(source->flow.task, source->table.column_count * sizeof(Str));
}

static Status emit_rows(void *context, Worker *worker, size_t index, Error *err) {
    Flow *self = context;
    const Table *table = &((TableFlow *)self)->table;
    size_t step = rows_per_morsel((TableFlow *)self), first = index * step;
    Batch batch = flow_new_batch(self, worker, MIN(step, table->row_count - first), first);
    uint32_t *picks = ARENA_ARRAY(&worker->arena, uint32_t, batch.row_count);
    for (size_t row = 0; row < batch.row_count; row++) picks[row] = (uint32_t)(row * table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        batch.columns[i] = (Column){.form = COLUMN_TEXT,
                                    .data = &table->cells.items[first * table->column_count + i],
                                    .picks = picks};
    return flow_emit(self, &batch, err);
}

static Status run_table(Flow *self, Error *err) {
    size_t step = rows_per_morsel((TableFlow *)self);
    return pipeline_run_each(self, (((TableFlow *)self)->table.row_count + step - 1) / step, emit_rows, self,
                             err);
}

Flow *table_flow_new(Task *task, const char *name, Table table) {
    static const FlowClass class = {.run = run_table};
    TableFlow *source = FLOW_NEW(TableFlow, task, &class, name, NULL);
    source->table = table;
    return &source->flow;
}
