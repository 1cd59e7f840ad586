#include "ops/sort_runs.h"

#include "flow/pipeline.h"

/* A range reads about one block too many from each run, so it spans several blocks for each. These two bound
 * a range at a quarter of a worker's share of memory; more runs than that are first merged into
 * longer ones. */
#define MOST_RUNS_AT_ONCE ((size_t)128)
#define BLOCKS_PER_WORKER_SHARE 2048
#define WRITE_BYTES (256 * KIB)
/* A block is at least this many times its key, so that long keys cannot fill memory with the index. */
#define LEAST_KEYS_PER_BLOCK 32

void sort_runs_init(SortRuns *runs, Flow *owner, const char *directory) {
    const Session *session = owner->task->session;
    *runs = (SortRuns){
        .owner = owner,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .block_bytes =
            MIN(session->memory_limit_bytes / session->thread_count / BLOCKS_PER_WORKER_SHARE, 64 * KIB)};
    spill_file_init(&runs->file, directory);
}

void sort_runs_free(SortRuns *runs) {
    spill_file_close(&runs->file);
    arena_free(&runs->arena);
}

/* Writes the bytes, and lists the blocks that they hold. */
static Status write_blocks(SortRuns *runs, Str bytes, Run *run, Error *err) {
    SpillExtent whole;
    TRY(spill_file_write(&runs->file, bytes, &whole, err));
    pthread_mutex_lock(&runs->lock);
    for (size_t start = 0, end = 0; start < bytes.len; start = end) {
        size_t least = MAX(runs->block_bytes, LEAST_KEYS_PER_BLOCK * record_key(bytes.ptr + start).len);
        do end += record_bytes(bytes.ptr + end);
        while (end < bytes.len && end - start < least);
        RunBlock block = {record_copy_bound(bytes.ptr + start, false, &runs->arena),
                          {whole.offset + start, end - start}};
        LIST_PUSH(&runs->arena, *run, block);
    }
    pthread_mutex_unlock(&runs->lock);
    return OK;
}

static Status extend_run(SortRuns *runs, RecordList records, Run *run, Error *err) {
    Buffer bytes = {0};
    Status status = OK;
    for (size_t i = 0; i < records.count && status == OK; i++) {
        const char *soon = records.items[MIN(i + 8, records.count - 1)];
        for (size_t line = 0; line < 3; line++) __builtin_prefetch(soon + 64 * line);
        Str record = {records.items[i], record_bytes(records.items[i])};
        copy_padded(buffer_reserve(&bytes, record.len), record);
        bytes.len += record.len;
        if (i + 1 < records.count &&
            bytes.len < MAX(WRITE_BYTES, LEAST_KEYS_PER_BLOCK * record_key(record.ptr).len))
            continue;
        status = write_blocks(runs, buffer_text(&bytes), run, err);
        bytes.len = 0;
    }
    buffer_free(&bytes);
    return status;
}

Status sort_runs_add(SortRuns *runs, RecordList records, Error *err) {
    Run run = {0};
    TRY(extend_run(runs, records, &run, err));
    pthread_mutex_lock(&runs->lock);
    LIST_PUSH(&runs->arena, runs->runs, run);
    pthread_mutex_unlock(&runs->lock);
    return OK;
}

/* Returns the count of the ranges. */
static size_t cut_ranges(SortRuns *runs, bool keeps_groups) {
    Arena scratch = {0};
    LIST(const char *) firsts = {0};
    for (const Run *run = runs->runs.items + runs->first_run; run < runs->runs.items + runs->end_run; run++)
        for (size_t i = 0; i < run->count; i++) LIST_PUSH(&scratch, firsts, run->items[i].first);
    records_sort((RecordList){firsts.items, firsts.count}, &scratch);
    const size_t step = MAX(3 * (runs->end_run - runs->first_run),
                            runs->owner->task->session->morsel_bytes / MAX(runs->block_bytes, 1));
    runs->bounds.count = 0;
    for (size_t i = step; i < firsts.count; i += step)
        LIST_PUSH(&runs->arena, runs->bounds, record_copy_bound(firsts.items[i], keeps_groups, &runs->arena));
    arena_free(&scratch);
    return runs->bounds.count + 1;
}

static size_t blocks_starting_before(const Run *run, const char *bound) {
    size_t low = 0;
    for (size_t high = run->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (record_precedes(run->items[middle].first, bound))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef LIST(const char *) Found;

static Status read_from_run(SortRuns *runs, const Run *run, const char *low, const char *high, Arena *arena,
                            Found *found, Error *err) {
    const size_t before = low ? blocks_starting_before(run, low) : 0,
                 end = high ? blocks_starting_before(run, high) : run->count;
    for (size_t block = before - (before > 0); block < end;) {
        SpillExtent extent = run->items[block++].extent;
        while (block < end && run->items[block].extent.offset == extent.offset + extent.len)
            extent.len += run->items[block++].extent.len;
        char *bytes = arena_alloc(arena, extent.len);
        TRY(spill_file_read(&runs->file, extent, bytes, err));
        for (const char *record = bytes; record < bytes + extent.len; record += record_bytes(record)) {
            if (low && record_precedes(record, low)) continue;
            low = NULL;
            if (high && block == end && !record_precedes(record, high)) break;
            LIST_PUSH(arena, *found, record);
        }
    }
    return OK;
}

Status sort_runs_read(SortRuns *runs, size_t range, Arena *arena, RecordList *records, Error *err) {
    const char *low = range ? runs->bounds.items[range - 1] : NULL,
               *high = range < runs->bounds.count ? runs->bounds.items[range] : NULL;
    Found found = {0};
    for (size_t i = runs->first_run; i < runs->end_run; i++)
        TRY(read_from_run(runs, &runs->runs.items[i], low, high, arena, &found, err));
    *records = (RecordList){found.items, found.count};
    records_sort(*records, arena);
    return OK;
}

typedef struct {
    SortRuns *runs;
    Run merged;
    Turn turn;
} Merge;

static Status merge_range(void *context, Worker *worker, size_t range, Error *err) {
    Merge *merge = context;
    RecordList records;
    TRY(sort_runs_read(merge->runs, range, &worker->arena, &records, err));
    TRY(turn_enter(&merge->turn, worker));
    TRY(extend_run(merge->runs, records, &merge->merged, err));
    turn_leave(&merge->turn, worker, false);
    return OK;
}

Status sort_runs_finish(SortRuns *runs, bool keeps_groups, size_t *range_count, Error *err) {
    while (runs->runs.count - runs->first_run > MOST_RUNS_AT_ONCE) {
        Merge merge = {.runs = runs};
        runs->end_run = runs->first_run +
                        MIN(MOST_RUNS_AT_ONCE, runs->runs.count - runs->first_run - MOST_RUNS_AT_ONCE + 1);
        TRY(pipeline_run_each(runs->owner, cut_ranges(runs, false), merge_range, &merge, err));
        LIST_PUSH(&runs->arena, runs->runs, merge.merged);
        runs->first_run = runs->end_run;
    }
    runs->end_run = runs->runs.count;
    *range_count = cut_ranges(runs, keeps_groups);
    return OK;
}
