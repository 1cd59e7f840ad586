/* Each worker groups its own morsels in its own table, so nothing is shared while rows flow. The tables are
 * then merged in parallel, a range of hashes at a time: of the parts of one group, the earliest absorbs the
 * others.
 *
 * No sort is needed to put groups in order of first appearance. A table lists its groups as they were added,
 * and a worker notes which were added in which morsel; going through the morsels in order gives the survivors
 * in order.
 *
 * If memory runs short, tables are emptied into a sorter by key. That brings each group's parts together, and
 * a second sorter puts the merged groups back in order of position. */
#include "ops/code_cache.h"
#include "ops/grouping.h"
#include "ops/key_table.h"
#include "ops/keys.h"
#include "ops/sort_key.h"
#include "ops/sorter.h"

#include <stdlib.h>

#define ABSORBED 0 /* in place of a position */
#define GROUPS_PER_PARTITION 4096
#define GROUPS_PER_SPILL_STEP 1024

/* Groups first to end of one table, which were added in one morsel. */
typedef struct {
    const KeyTable *table;
    size_t first, end;
    uint64_t position;
} Stint;

typedef struct {
    KeyTable table;
    CodeCache codes;
    LIST(Stint) stints; /* in the table's arena */
} Share;

typedef struct {
    Grouping grouping;
    Share **shares;    /* by worker */
    KeyTable **tables; /* those that are not empty */
    size_t table_count;
    int partition_bits;
    LIST(Stint) stints;
    Indexes morsel_starts; /* in stints */
    Sorter *by_key, *by_position;
} Squash;

static size_t worker_count(const Squash *squash) {
    return squash->grouping.flow.task->session->thread_count;
}

static void empty_share(Share *share) {
    key_table_clear(&share->table);
    code_cache_clear(&share->codes);
    memset(&share->stints, 0, sizeof share->stints);
}

static void add_to_sorter(const Squash *squash, Sorter *sorter, Worker *worker, Str sort_key, char *group,
                          Str key) {
    char *to = sorter_begin_record(sorter, worker, sort_key, *group_position(group),
                                   grouping_saved_bytes(&squash->grouping, group, key));
    sorter_end_record(sorter, worker, grouping_save(&squash->grouping, group, key, to));
}

static Status spill_share(Squash *squash, Share *share, Worker *worker, Error *err) {
    char *const *groups = key_table_payloads(&share->table);
    for (size_t i = 0; i < share->table.count; i++) {
        ArenaMark mark = arena_mark(&worker->arena);
        Str key = key_table_key(&share->table, groups[i]);
        add_to_sorter(squash, squash->by_key, worker, *sort_keys_of_bytes(&key, 1, &worker->arena), groups[i],
                      STR_BLANK);
        arena_release(&worker->arena, mark);
        if (i % GROUPS_PER_SPILL_STEP == 0) TRY(sorter_relieve(squash->by_key, worker, err));
    }
    empty_share(share);
    return OK;
}

/* Finds each row's group, and gives the groups that are new their position. Returns the count of those. */
static size_t find_groups(const SquashPlan *plan, Share *share, GroupedRows *rows) {
    const Batch *batch = rows->batch;
    Arena *arena = batch_arena(batch);
    CodeCache *codes = &share->codes;
    const bool is_coded = code_cache_begin(codes, batch, &plan->dimensions);
    const Batch keyed = is_coded ? batch_pick(batch, codes->new_rows, codes->new_count) : *batch;
    char **groups = ARENA_ARRAY(arena, char *, keyed.row_count);
    uint32_t *added = ARENA_ARRAY(arena, uint32_t, keyed.row_count);
    size_t added_count = key_table_add(&share->table, keys_of(&keyed, &plan->dimensions, plan->folds_case),
                                       keyed.row_count, groups, added);
    for (size_t i = 0; i < added_count; i++)
        *group_position(groups[added[i]]) =
            rows->first_position + (is_coded ? codes->new_rows[added[i]] : added[i]);
    rows->groups = is_coded ? code_cache_finish(codes, batch, groups) : groups;
    return added_count;
}

static Status add_batch(Flow *self, Batch *batch, Error *err) {
    Squash *squash = (Squash *)self;
    const Grouping *grouping = &squash->grouping;
    Share *share = squash->shares[batch->worker->index];
    KeyTable *table = &share->table;
    GroupedRows rows = {.batch = batch, .arena = &table->arena};
    if (grouping_read(grouping, batch, &rows.amounts, err) != OK)
        return flow_fail_at_earliest_row(self, batch, add_batch, err);

    rows.first_position = positions_take(grouping->positions[batch->worker->index], batch);
    size_t added_count = find_groups(&grouping->plan, share, &rows);
    if (added_count)
        LIST_PUSH(&table->arena, share->stints,
                  (Stint){table, table->count - added_count, table->count, rows.first_position});
    grouping_update(grouping, rows);

    /* Growing the table may take three times what its list does. */
    bool is_full =
        table->count && task_should_spill(self->task, table->arena.held_bytes, 3 * table->order.len);
    return is_full ? spill_share(squash, share, batch->worker, err) : OK;
}

typedef struct {
    const Grouping *grouping;
    Arena *arena;
} Merging;

static char *absorb(void *context, char *a, char *b) {
    const Merging *merging = context;
    char *kept = grouping_merge(merging->grouping, a, b, merging->arena);
    *group_position(kept == a ? b : a) = ABSORBED;
    return kept;
}

static Status merge_partition(void *context, Worker *worker, size_t partition, Error *err) {
    Squash *squash = context;
    Merging merging = {&squash->grouping, &squash->shares[worker->index]->table.arena};
    (void)err;
    key_tables_merge(squash->tables, squash->table_count, partition, squash->partition_bits, absorb, &merging,
                     &worker->arena);
    return OK;
}

static Status emit_stints(void *context, Worker *worker, size_t morsel, Error *err) {
    Squash *squash = context;
    const Stint *first = squash->stints.items + squash->morsel_starts.items[morsel],
                *end = squash->stints.items + squash->morsel_starts.items[morsel + 1];
    size_t most = 0, count = 0;
    for (const Stint *stint = first; stint < end; stint++) most += stint->end - stint->first;
    char **groups = ARENA_ARRAY(&worker->arena, char *, most);
    Str *keys = ARENA_ARRAY(&worker->arena, Str, most);
    for (const Stint *stint = first; stint < end; stint++) {
        for (size_t i = stint->first; i < stint->end; i++) {
            char *group = groups[count] = key_table_payloads(stint->table)[i];
            keys[count] = key_table_key(stint->table, group);
            count += *group_position(group) != ABSORBED;
        }
    }
    return grouping_emit(&squash->grouping, worker, groups, keys, count, false, err);
}

static int compare_stints(const void *a, const void *b) {
    return ORDER(((const Stint *)a)->position, ((const Stint *)b)->position);
}

/* A morsel of groups that each hold much, as for a median, has few of them. */
static void cut_morsels(Squash *squash, size_t bytes_per_group) {
    Task *task = squash->grouping.flow.task;
    const size_t morsel_rows = pipeline_morsel_rows(task, bytes_per_group);
    for (size_t i = 0; i < worker_count(squash); i++) {
        FOR_EACH (stint, squash->shares[i]->stints) {
            for (size_t first = stint->first; first < stint->end; first += morsel_rows)
                LIST_PUSH(&task->arena, squash->stints,
                          (Stint){stint->table, first, MIN(first + morsel_rows, stint->end),
                                  stint->position + first - stint->first});
        }
    }
    qsort(squash->stints.items, squash->stints.count, sizeof(Stint), compare_stints);
    for (size_t i = 0, gathered = morsel_rows; i < squash->stints.count; i++) {
        if (gathered >= morsel_rows) {
            LIST_PUSH(&task->arena, squash->morsel_starts, i);
            gathered = 0;
        }
        gathered += squash->stints.items[i].end - squash->stints.items[i].first;
    }
    LIST_PUSH(&task->arena, squash->morsel_starts, squash->stints.count);
}

static Status emit_from_tables(Squash *squash, Error *err) {
    Flow *flow = &squash->grouping.flow;
    Arena *arena = &flow->task->arena;
    size_t group_count = 0, held_bytes = 0;
    squash->tables = ARENA_ARRAY(arena, KeyTable *, worker_count(squash));
    for (size_t i = 0; i < worker_count(squash); i++) {
        Share *share = squash->shares[i];
        if (share->table.count) squash->tables[squash->table_count++] = &share->table;
        group_count += share->table.count;
        held_bytes += share->table.arena.held_bytes;
    }
    if (!group_count) return OK;
    /* Even a few groups are shared out, since merging sets of values can be long work. */
    const size_t partition_count =
        MAX(group_count / GROUPS_PER_PARTITION, MIN(group_count / 2, 8 * squash->table_count));
    while ((size_t)1 << squash->partition_bits < partition_count) squash->partition_bits++;
    if (squash->table_count > 1)
        TRY(pipeline_run_each(flow, (size_t)1 << squash->partition_bits, merge_partition, squash, err));

    cut_morsels(squash, held_bytes / group_count);
    return pipeline_run_each(flow, squash->morsel_starts.count - 1, emit_stints, squash, err);
}

static Status spill_nth_share(void *context, Worker *worker, size_t index, Error *err) {
    Squash *squash = context;
    return spill_share(squash, squash->shares[index], worker, err);
}

static Status merge_spilled(void *context, Worker *worker, size_t range, Error *err) {
    Squash *squash = context;
    const Grouping *grouping = &squash->grouping;
    RecordList records;
    TRY(sorter_read(squash->by_key, worker, range, &records, err));
    const RecordGroups keys = records_group(records, &worker->arena);
    for (size_t key = 0; key < keys.count; key++) {
        const size_t first = keys.starts[key], end = keys.starts[key + 1];
        char *group = NULL;
        for (size_t i = first; i < end; i++) {
            Str no_key;
            char *part =
                grouping_load(grouping, record_payload(records.items[i]).ptr, &no_key, &worker->arena);
            group = group ? grouping_merge(grouping, group, part, &worker->arena) : part;
        }
        add_to_sorter(squash, squash->by_position, worker, STR_BLANK, group,
                      sort_key_bytes(record_key(records.items[first])));
    }
    return sorter_relieve(squash->by_position, worker, err);
}

static Status emit_spilled(void *context, Worker *worker, size_t range, Error *err) {
    Squash *squash = context;
    RecordList records;
    TRY(sorter_read(squash->by_position, worker, range, &records, err));
    char **groups = ARENA_ARRAY(&worker->arena, char *, records.count);
    Str *keys = ARENA_ARRAY(&worker->arena, Str, records.count);
    for (size_t i = 0; i < records.count; i++)
        groups[i] =
            grouping_load(&squash->grouping, record_payload(records.items[i]).ptr, &keys[i], &worker->arena);
    return grouping_emit(&squash->grouping, worker, groups, keys, records.count, false, err);
}

static Status emit_from_sorter(Squash *squash, Error *err) {
    Flow *flow = &squash->grouping.flow;
    size_t range_count;
    TRY(pipeline_run_each(flow, worker_count(squash), spill_nth_share, squash, err));
    TRY(sorter_finish(squash->by_key, &range_count, err));
    TRY(pipeline_run_each(flow, range_count, merge_spilled, squash, err));
    sorter_release(squash->by_key);
    TRY(sorter_finish(squash->by_position, &range_count, err));
    return pipeline_run_each(flow, range_count, emit_spilled, squash, err);
}

static Status run(Flow *self, Error *err) {
    Squash *squash = (Squash *)self;
    grouping_start(&squash->grouping);
    squash->shares = (Share **)task_per_worker(self->task, sizeof(Share));
    squash->by_key = sorter_new(self, (SorterOptions){.keeps_groups = true});
    squash->by_position = sorter_new(self, (SorterOptions){0});
    for (size_t i = 0; i < worker_count(squash); i++)
        key_table_init(&squash->shares[i]->table, squash->grouping.group_bytes);

    Status status = flow_pull(self, self->input, add_batch, err);
    if (status == OK)
        status = sorter_count(squash->by_key) ? emit_from_sorter(squash, err) : emit_from_tables(squash, err);
    for (size_t i = 0; i < worker_count(squash); i++) empty_share(squash->shares[i]);
    sorter_release(squash->by_position);
    return status;
}

Flow *squash_new(Flow *input, const char *name, const SquashPlan *plan) {
    static const FlowClass class = {.run = run, .need = grouping_need};
    Squash *squash = FLOW_NEW(Squash, input->task, &class, name, input);
    grouping_bind(&squash->grouping, plan);
    return &squash->grouping.flow;
}
