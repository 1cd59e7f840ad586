#include "ops/sort.h"

#include "ops/sorter.h"

typedef struct {
    Flow flow;
    SortKeys keys;
    Indexes columns;
    Sorter *sorter;
    RowCounter counter;
    bool is_consumed;
    bool is_key_alone; /* the one column can be read back from the key, so rows are not held beside it */
    size_t range_count;
} Sort;

static Status add_batch(Flow *self, Batch *batch, Error *err) {
    Sort *sort = (Sort *)self;
    const Str *keys;
    if (sort_keys_encode(&sort->keys, self->input, batch, &keys, err) != OK)
        return flow_fail_at_earliest_row(self, batch, add_batch, err);
    if (sort->is_key_alone) return sorter_add_rows(sort->sorter, batch, keys, NULL, 0, err);
    Packer packer = packer_of(batch, &sort->columns);
    return sorter_add_rows(sort->sorter, batch, keys, &packer, 1, err);
}

static Column column_of_keys(RecordList records, Arena *arena) {
    Str *cells = ARENA_ARRAY(arena, Str, records.count);
    for (size_t i = 0; i < records.count; i++) cells[i] = sort_key_text(record_key(records.items[i]), arena);
    return column_of(COLUMN_TEXT, cells);
}

static Status emit_range(void *context, Worker *worker, size_t range, Error *err) {
    Sort *sort = context;
    RecordList records;
    TRY(sorter_read(sort->sorter, worker, range, &records, err));
    Batch batch = flow_new_batch(&sort->flow, worker, records.count, 0);
    if (sort->is_key_alone)
        batch.columns[sort->columns.items[0]] = column_of_keys(records, &worker->arena);
    else
        packed_rows_unpack(records_payloads(records, &worker->arena), &sort->columns, &batch);
    TRY(row_counter_add(&sort->counter, worker, records.count, false, &batch.rows_before));
    return flow_emit(&sort->flow, &batch, err);
}

Status sort_consume(Flow *self, Error *err) {
    Sort *sort = (Sort *)self;
    sort->is_consumed = true;
    sort->columns = flow_needed_columns(self);
    const SortKey *key = sort->keys.items;
    sort->is_key_alone = sort->columns.count == 1 && sort->keys.count == 1 &&
                         key->column == sort->columns.items[0] && key->encode == sort_key_exact &&
                         !key->descends;
    TRY(flow_pull(self, self->input, add_batch, err));
    return sorter_finish(sort->sorter, &sort->range_count, err);
}

static Status run(Flow *self, Error *err) {
    Sort *sort = (Sort *)self;
    if (!sort->is_consumed) TRY(sort_consume(self, err));
    Status status = pipeline_run_each(self, sort->range_count, emit_range, sort, err);
    sorter_release(sort->sorter);
    return status;
}

Flow *sort_new(Flow *input, const char *name, SortKeys keys, const char *temp_directory) {
    static const FlowClass class = {.run = run, .commutes_with_filter = flow_always_commutes};
    Sort *sort = FLOW_NEW(Sort, input->task, &class, name, input);
    sort->keys = keys;
    sort->sorter = sorter_new(&sort->flow, (SorterOptions){.temp_directory = temp_directory});
    flow_pass_all(&sort->flow, input);
    for (size_t i = 0; i < keys.count; i++) flow_need(input, keys.items[i].column);
    return &sort->flow;
}

void sort_keys_break_case_ties(SortKeys *keys, Arena *arena) {
    for (size_t i = 0, count = keys->count; i < count; i++) {
        const SortKey key = keys->items[i];
        if (key.encode == sort_key_folded)
            LIST_PUSH(arena, *keys, (SortKey){key.column, sort_key_letter_case});
        if (key.encode == sort_key_collated) LIST_PUSH(arena, *keys, (SortKey){key.column, sort_key_exact});
    }
}
