/* One sorter brings each set's rows together, which shows where the set first appeared. A second, keyed by
 * that position, puts the sets in order. Neither parts a set, so ranges are multiplied in parallel. */
#include "ops/multiply.h"

#include "ops/copies.h"
#include "ops/keys.h"
#include "ops/sort_key.h"
#include "ops/sorter.h"

typedef struct {
    Flow flow;
    MultiplyPlan plan;
    size_t first_new_place;
    Indexes held; /* the input's columns that are needed after sorting */
    Sorter *by_key, *by_appearance;
    RowCounter counter;
} Multiply;

typedef struct {
    Copies copies;
    const Multiply *multiply;
    const Batch *sets;
    const uint32_t *set_starts; /* for each row */
    uint64_t *rows_before;      /* the next batch */
} Pairing;

static void need_column(Flow *self, size_t column) {
    const Multiply *multiply = (Multiply *)self;
    flow_need(self->input, multiply->plan.sources.items[column - multiply->first_new_place]);
}

static Status add_batch(Flow *self, Batch *batch, Error *err) {
    Multiply *multiply = (Multiply *)self;
    const Str *keys = keys_of(batch, &multiply->plan.keys, multiply->plan.folds_case);
    Packer packer = packer_of(batch, &multiply->held);
    return sorter_add_rows(multiply->by_key, batch,
                           sort_keys_of_bytes(keys, batch->row_count, batch_arena(batch)), &packer, 1, err);
}

static Status rekey_range(void *context, Worker *worker, size_t range, Error *err) {
    Multiply *multiply = context;
    RecordList records;
    TRY(sorter_read(multiply->by_key, worker, range, &records, err));
    char *appearance = arena_alloc(&worker->arena, sizeof(uint64_t));
    const RecordGroups keys = records_group(records, &worker->arena);
    for (size_t key = 0; key < keys.count; key++) {
        const size_t first = keys.starts[key], end = keys.starts[key + 1];
        store64(appearance, __builtin_bswap64(record_position(records.items[first])));
        for (size_t i = first; i < end; i++) {
            Str row = record_payload(records.items[i]);
            char *to =
                sorter_begin_record(multiply->by_appearance, worker, (Str){appearance, sizeof(uint64_t)},
                                    record_position(records.items[i]), row.len);
            sorter_end_record(multiply->by_appearance, worker, copy_padded(to, row));
        }
    }
    return sorter_relieve(multiply->by_appearance, worker, err);
}

static void fill_partners(const Copies *self, Batch *out, const uint32_t *rows, const uint64_t *ordinals) {
    const Pairing *pairing = (const Pairing *)self;
    const Multiply *multiply = pairing->multiply;
    uint32_t *partners = ARENA_ARRAY(batch_arena(out), uint32_t, out->row_count);
    for (size_t i = 0; i < out->row_count; i++)
        partners[i] = pairing->set_starts[rows[i]] + (uint32_t)ordinals[i];
    Picker picker = {.rows = partners, .count = out->row_count, .arena = batch_arena(out)};
    for (size_t i = 0; i < multiply->plan.sources.count; i++)
        out->columns[multiply->first_new_place + i] =
            picker_pick(&picker, &pairing->sets->columns[multiply->plan.sources.items[i]]);
    /* The row's number in this flow says more than its place among the sorted ones. */
    out->parent = NULL;
    out->rows_before = *pairing->rows_before;
    *pairing->rows_before += out->row_count;
}

static Status multiply_range(void *context, Worker *worker, size_t range, Error *err) {
    Multiply *multiply = context;
    Arena *arena = &worker->arena;
    RecordList records;
    TRY(sorter_read(multiply->by_appearance, worker, range, &records, err));
    Batch sets = batch_new(worker, records.count, multiply->first_new_place);
    sets.source_name = multiply->flow.name;
    packed_rows_unpack(records_payloads(records, arena), &multiply->held, &sets);
    uint32_t *set_starts = ARENA_ARRAY(arena, uint32_t, records.count);
    uint64_t *set_sizes = ARENA_ARRAY(arena, uint64_t, records.count), pair_count = 0, rows_before;
    const RecordGroups keys = records_group(records, &worker->arena);
    for (size_t key = 0; key < keys.count; key++) {
        const size_t first = keys.starts[key], end = keys.starts[key + 1];
        for (size_t i = first; i < end; i++) {
            set_starts[i] = (uint32_t)first;
            pair_count += set_sizes[i] = end - first;
        }
    }
    TRY(row_counter_add(&multiply->counter, worker, pair_count, false, &rows_before));
    Pairing pairing = {{set_sizes, .fill = fill_partners}, multiply, &sets, set_starts, &rows_before};
    return copies_emit(&multiply->flow, &sets, &pairing.copies, err);
}

static Status run(Flow *self, Error *err) {
    Multiply *multiply = (Multiply *)self;
    size_t range_count;
    for (size_t i = 0; i < multiply->first_new_place; i++)
        if (flow_field(self->input, i)->is_needed) LIST_PUSH(&self->task->arena, multiply->held, i);
    multiply->by_key = sorter_new(self, (SorterOptions){.keeps_groups = true});
    multiply->by_appearance = sorter_new(self, (SorterOptions){.keeps_groups = true});
    TRY(flow_pull(self, self->input, add_batch, err));
    TRY(sorter_finish(multiply->by_key, &range_count, err));
    TRY(pipeline_run_each(self, range_count, rekey_range, multiply, err));
    sorter_release(multiply->by_key);
    TRY(sorter_finish(multiply->by_appearance, &range_count, err));
    Status status = pipeline_run_each(self, range_count, multiply_range, multiply, err);
    sorter_release(multiply->by_appearance);
    return status;
}

Flow *multiply_new(Flow *input, const char *name, const MultiplyPlan *plan) {
    static const FlowClass class = {.run = run, .need = need_column};
    Multiply *multiply = FLOW_NEW(Multiply, input->task, &class, name, input);
    Flow *flow = &multiply->flow;
    multiply->plan = *plan;
    for (size_t i = 0; i < plan->keys.count; i++) flow_need(input, plan->keys.items[i]);
    flow_pass_all(flow, input);
    multiply->first_new_place = flow_width(flow);
    for (size_t i = 0; i < plan->sources.count; i++) {
        flow_warn_of_clash(flow, plan->new_names.items[i]);
        size_t place = flow_add_cell_column(flow, plan->new_names.items[i]);
        flow_field(flow, place)->notation = flow_field(input, plan->sources.items[i])->notation;
    }
    return flow;
}
