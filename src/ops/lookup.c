/* The right flow goes into the sorter, which brings the rows of each key together. If they fit in memory,
 * each key gets an entry in a hash table, and the left flow streams past it. Otherwise the left rows go into
 * the same sorter, meet their candidates there, and a second sorter puts them back in their order. */
#include "ops/lookup.h"

#include "base/log.h"
#include "ops/key_table.h"
#include "ops/keys.h"
#include "ops/lookup_candidates.h"
#include "ops/sort_key.h"
#include "ops/sorter.h"

#define TABLE_BYTES_PER_ROW 96 /* an estimate, with slots and a short key */

typedef struct {
    Flow flow;
    LookupPlan plan;
    LookupRules rules;
    atomic_bool has_text_bounds;
    Passed left, right;
    Sorter *by_key;
    Turn turn;
    KeyTable table;
    Arena **entry_arenas; /* by worker */
    uint64_t first_left_position;
    Sorter *by_position;
    RowCounter counter;
    atomic_uint_fast64_t miss_count;
} Lookup;

static Column spellings_of(const Batch *batch, const Indexes *key_columns, const Str *folded) {
    const Str *exact = keys_of(batch, key_columns, false);
    Str *spellings = ARENA_ARRAY(batch_arena(batch), Str, batch->row_count);
    for (size_t row = 0; row < batch->row_count; row++)
        spellings[row] = (Str){exact[row].ptr, equal_padded(exact[row], folded[row]) ? 0 : exact[row].len};
    return column_of(COLUMN_TEXT, spellings);
}

static Status add_by_key(Lookup *lookup, const Batch *batch, const Indexes *key_columns, const Passed *passed,
                         Batch *terms, Error *err) {
    static size_t all_terms[TERM_COUNT] = {TERM_SPELLING, TERM_START, TERM_END};
    const bool folds = lookup->plan.matching.folds_case;
    const Str *keys = keys_of(batch, key_columns, folds);
    if (folds) terms->columns[TERM_SPELLING] = spellings_of(batch, key_columns, keys);
    Packer packers[] = {packer_of(batch, &passed->sources),
                        packer_of(terms, &(Indexes){all_terms, TERM_COUNT, TERM_COUNT})};
    return sorter_add_rows(lookup->by_key, batch,
                           sort_keys_of_bytes(keys, batch->row_count, batch_arena(batch)), packers, 2, err);
}

/* Bounds are numbers unless one is plainly not. One that may be a number but cannot be read is an error. */
static Status inspect_bounds(Lookup *lookup, const Batch *batch, size_t column, Error *err) {
    const Field *field = flow_field(lookup->plan.matching.right, column);
    const Str *cells = batch_text(batch, column);
    for (size_t row = 0; row < batch->row_count; row++) {
        Number ignored;
        Reading reading = number_read(cells[row], field->notation, &ignored);
        if (reading == READ_NO_NUMBER) lookup->has_text_bounds = true;
        if (reading <= READ_NO_NUMBER) continue;
        number_read_explain(reading, cells[row], field->name, err);
        err->row = row;
        return FAILED;
    }
    return OK;
}

static Status add_right(Flow *self, Batch *batch, Error *err) {
    Lookup *lookup = (Lookup *)self;
    const LookupPlan *plan = &lookup->plan;
    Batch terms = batch_reshape(batch, TERM_COUNT);
    if (plan->is_ranged) {
        TRY(inspect_bounds(lookup, batch, plan->start_column, err));
        TRY(inspect_bounds(lookup, batch, plan->end_column, err));
        terms.columns[TERM_START] = batch->columns[plan->start_column];
        terms.columns[TERM_END] = batch->columns[plan->end_column];
    }
    return add_by_key(lookup, batch, &plan->matching.right_keys, &lookup->right, &terms, err);
}

/* The left rows' places among the ranges; empty for a blank value, and for a lookup without ranges. */
static Status range_values(const Lookup *lookup, const Batch *batch, Column *values, Error *err) {
    *values = column_blank();
    if (!lookup->plan.is_ranged) return OK;
    Arena *arena = batch_arena(batch);
    Str *points = ARENA_ARRAY(arena, Str, batch->row_count);
    const Str *cells = batch_text(batch, lookup->plan.value_column);
    *values = column_of(COLUMN_TEXT, points);
    if (lookup->rules.has_numeric_bounds)
        TRY(sort_key_number(&(SortKey){.column = lookup->plan.value_column}, lookup->flow.input, batch,
                            points, err));
    for (size_t row = 0; row < batch->row_count; row++) {
        if (!lookup->rules.has_numeric_bounds)
            points[row] = lookup_text_point(&lookup->rules, cells[row], arena);
        else if (!str_trim_spaces(cells[row]).len)
            points[row] = STR_BLANK;
    }
    return OK;
}

static Status index_range(void *context, Worker *worker, size_t range, Error *err) {
    Lookup *lookup = context;
    Arena *arena = &worker->arena;
    RecordList records;
    TRY(sorter_read(lookup->by_key, worker, range, &records, err));
    const RecordGroups groups = records_group(records, arena);
    const uint32_t *starts = groups.starts;
    const size_t count = groups.count;
    Str *keys = ARENA_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++) keys[i] = sort_key_bytes(record_key(records.items[starts[i]]));
    char **entries = ARENA_ARRAY(arena, char *, count);

    Arena *lasting = lookup->entry_arenas[worker->index];
    key_table_place(&lookup->table, keys, count, entries, lasting);
    /* Duplicates are warned of in order. */
    const bool has_duplicates = count < records.count && !lookup->plan.is_ranged;
    if (has_duplicates) TRY(turn_enter(&lookup->turn, worker));
    for (size_t i = 0; i < count; i++)
        *(Candidates *)(void *)entries[i] = candidates_build(
            &lookup->rules, (RecordList){records.items + starts[i], starts[i + 1] - starts[i]}, lasting);
    if (!has_duplicates) TRY(turn_enter(&lookup->turn, worker));
    turn_leave(&lookup->turn, worker, false);
    return OK;
}

static Status explain_miss(const Lookup *lookup, const Batch *out, size_t row, Error *err) {
    const LookupPlan *plan = &lookup->plan;
    const Indexes *columns = &plan->matching.left_keys;
    error_set(err, "no row of \"%s\" matches", plan->matching.right->name);
    if (columns->count)
        error_append(err, " the key %s",
                     key_describe(keys_of(out, columns, false)[row], columns->count, batch_arena(out)));
    if (plan->is_ranged)
        error_append(err, " at \"%.*s\"", STR_SHOWN(batch_text(out, plan->value_column)[row]));
    err->row = row;
    batch_locate_error(out, err);
    return FAILED;
}

/* `out` has its left columns, and `rows` holds the right row for each, or NULL. */
static Status emit_matched(Lookup *lookup, Batch *out, const char *const *rows, Error *err) {
    const LookupPlan *plan = &lookup->plan;
    uint8_t *is_found = ARENA_ARRAY(batch_arena(out), uint8_t, out->row_count);
    size_t found_count = 0;
    for (size_t row = 0, count = out->row_count; row < count; row++)
        found_count += is_found[row] = rows[row] != NULL;
    lookup->miss_count += out->row_count - found_count;
    if (plan->on_miss == MISS_FAIL && found_count < out->row_count)
        return explain_miss(lookup, out, (size_t)((uint8_t *)memchr(is_found, 0, out->row_count) - is_found),
                            err);
    packed_rows_unpack(rows, &lookup->right.places, out);
    if (plan->match_column) out->columns[out->column_count - 1] = column_of(COLUMN_FLAGS, is_found);
    Batch kept = plan->on_miss == MISS_DROP ? batch_keep(out, is_found, true) : *out;
    return flow_emit(&lookup->flow, &kept, err);
}

static Status probe_batch(Flow *self, Batch *batch, Error *err) {
    Lookup *lookup = (Lookup *)self;
    const Matching *matching = &lookup->plan.matching;
    Arena *arena = batch_arena(batch);
    Column values;
    if (range_values(lookup, batch, &values, err) != OK)
        return flow_fail_at_earliest_row(self, batch, probe_batch, err);
    char **entries = ARENA_ARRAY(arena, char *, batch->row_count);
    const char **rows = ARENA_ARRAY(arena, const char *, batch->row_count);
    key_table_find(&lookup->table, keys_of(batch, &matching->left_keys, matching->folds_case),
                   batch->row_count, entries);
    const Str *exact_keys = NULL;
    for (size_t row = 0; row < batch->row_count; row++) {
        static const Candidates none;
        const Candidates *candidates = entries[row] ? (const void *)entries[row] : &none;
        rows[row] = candidates->row;
        if (LIKELY(!candidates->choice)) continue;
        if (!exact_keys) exact_keys = keys_of(batch, &matching->left_keys, false);
        rows[row] = candidates_choose(&lookup->rules, candidates, exact_keys[row],
                                      column_text(&values, batch->row_count, arena)[row], arena);
    }
    Batch out = flow_pass_batch(self, self->input, batch);
    return emit_matched(lookup, &out, rows, err);
}

static Status run_in_memory(Lookup *lookup, Error *err) {
    size_t range_count;
    TRY(sorter_finish(lookup->by_key, &range_count, err));
    Flow *flow = &lookup->flow;
    key_table_reserve(&lookup->table, sorter_count(lookup->by_key));
    lookup->entry_arenas = (Arena **)task_per_worker(flow->task, sizeof(Arena));
    Status status = pipeline_run_each(flow, range_count, index_range, lookup, err);
    if (status == OK) status = flow_pull(flow, flow->input, probe_batch, err);
    for (size_t i = 0; i < flow->task->session->thread_count; i++) arena_free(lookup->entry_arenas[i]);
    return status;
}

static Status add_left(Flow *self, Batch *batch, Error *err) {
    Lookup *lookup = (Lookup *)self;
    const Indexes *key_columns = &lookup->plan.matching.left_keys;
    Batch terms = batch_reshape(batch, TERM_COUNT);
    if (range_values(lookup, batch, &terms.columns[TERM_VALUE], err) != OK)
        return flow_fail_at_earliest_row(self, batch, add_left, err);
    return add_by_key(lookup, batch, key_columns, &lookup->left, &terms, err);
}

static Str packed_bytes(const char *row) {
    return row ? (Str){row, packed_row_bytes(row)} : STR_BLANK;
}

static Status match_range(void *context, Worker *worker, size_t range, Error *err) {
    Lookup *lookup = context;
    RecordList records;
    TRY(sorter_read(lookup->by_key, worker, range, &records, err));
    const RecordGroups keys = records_group(records, &worker->arena);
    for (size_t key = 0; key < keys.count; key++) {
        const size_t first = keys.starts[key], end = keys.starts[key + 1];
        size_t left = first;
        while (left < end && record_position(records.items[left]) < lookup->first_left_position) left++;
        Candidates candidates = {0};
        if (left > first)
            candidates = candidates_build(&lookup->rules, (RecordList){records.items + first, left - first},
                                          &worker->arena);
        for (; left < end; left++) {
            const char *record = records.items[left], *found = candidates.row;
            if (candidates.choice)
                found = candidates_choose(&lookup->rules, &candidates, lookup_exact_key(record),
                                          lookup_term(record, TERM_VALUE), &worker->arena);
            Str own = packed_bytes(record_payload(record).ptr), added = packed_bytes(found);
            char *to = sorter_begin_record(lookup->by_position, worker, STR_BLANK, record_position(record),
                                           own.len + added.len);
            sorter_end_record(lookup->by_position, worker, copy_padded(copy_padded(to, own), added));
            if (left % 1024 == 0) TRY(sorter_relieve(lookup->by_position, worker, err));
        }
    }
    return sorter_relieve(lookup->by_position, worker, err);
}

static Status emit_range(void *context, Worker *worker, size_t range, Error *err) {
    Lookup *lookup = context;
    RecordList records;
    TRY(sorter_read(lookup->by_position, worker, range, &records, err));
    Batch batch = flow_new_batch(&lookup->flow, worker, records.count, 0);
    const char **rows = records_payloads(records, &worker->arena);
    packed_rows_unpack(rows, &lookup->left.places, &batch);
    for (size_t i = 0; i < records.count; i++) {
        rows[i] += packed_row_bytes(rows[i]);
        if (rows[i] == str_end(record_payload(records.items[i]))) rows[i] = NULL;
    }
    TRY(row_counter_add(&lookup->counter, worker, records.count, false, &batch.rows_before));
    return emit_matched(lookup, &batch, rows, err);
}

static Status run_on_disk(Lookup *lookup, Error *err) {
    Flow *flow = &lookup->flow;
    size_t range_count;
    lookup->first_left_position = sorter_next_position(lookup->by_key);
    TRY(flow_pull(flow, flow->input, add_left, err));
    TRY(sorter_finish(lookup->by_key, &range_count, err));
    TRY(pipeline_run_each(flow, range_count, match_range, lookup, err));
    sorter_release(lookup->by_key);
    TRY(sorter_finish(lookup->by_position, &range_count, err));
    return pipeline_run_each(flow, range_count, emit_range, lookup, err);
}

static Status run(Flow *self, Error *err) {
    Lookup *lookup = (Lookup *)self;
    Flow *right = lookup->plan.matching.right;
    lookup->left = matching_passed(self, self->input);
    lookup->right = matching_passed(self, right);
    lookup->by_key = sorter_new(self, (SorterOptions){.keeps_groups = true, .keeps_records = true});
    lookup->by_position = sorter_new(self, (SorterOptions){0});
    TRY(flow_pull(self, right, add_right, err));

    const size_t right_count = sorter_count(lookup->by_key), table_bytes = right_count * TABLE_BYTES_PER_ROW;
    lookup->rules = (LookupRules){self, &lookup->plan, right_count && !lookup->has_text_bounds};
    key_table_init(&lookup->table, sizeof(Candidates));
    bool is_too_large =
        sorter_has_spilled(lookup->by_key) || task_should_spill(self->task, table_bytes, table_bytes);
    Status status = is_too_large ? run_on_disk(lookup, err) : run_in_memory(lookup, err);
    uint64_t misses = lookup->miss_count;
    if (status == OK && misses && !lookup->plan.is_quiet)
        log_line(LOG_PROGRESS, "  %s: %llu row%s without a match", self->name, (unsigned long long)misses,
                 plural(misses));
    key_table_clear(&lookup->table);
    sorter_release(lookup->by_key);
    sorter_release(lookup->by_position);
    return status;
}

static bool commutes_with_filter(const Flow *self) {
    return ((const Lookup *)self)->plan.on_miss != MISS_FAIL;
}

Flow *lookup_new(const char *name, const LookupPlan *plan) {
    static const FlowClass class = {.run = run, .commutes_with_filter = commutes_with_filter};
    Flow *left = plan->matching.left;
    Lookup *lookup = FLOW_NEW(Lookup, left->task, &class, name, left);
    lookup->plan = *plan;
    matching_bind(&plan->matching, &lookup->flow);
    if (plan->match_column) {
        flow_warn_of_clash(&lookup->flow, plan->match_column);
        flow_add_column(&lookup->flow, plan->match_column, MARK_POINT);
    }
    /* The message for a miss reads the key from the row that would have gone out. */
    for (size_t i = 0; plan->on_miss == MISS_FAIL && i < plan->matching.left_keys.count; i++)
        flow_need(&lookup->flow, plan->matching.left_keys.items[i]);
    if (plan->is_ranged) {
        flow_need(&lookup->flow, plan->value_column);
        flow_need(plan->matching.right, plan->start_column);
        flow_need(plan->matching.right, plan->end_column);
    }
    return &lookup->flow;
}
