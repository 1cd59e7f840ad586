#include "ops/sorter.h"

#include "base/hash.h"
#include "ops/sort_runs.h"

#define SAMPLES_PER_RANGE 8
#define MOST_RANGES ((size_t)1 << 16)
#define SEARCHES_AT_ONCE 4
#define FETCH_AHEAD 24
#define RECORDS_PER_SLICE ((size_t)1 << 16)

/* What one worker has added since it last spilled. */
typedef struct {
    Arena arena;
    Buffer records; /* pointers */
    char *open;     /* the record being written */
    size_t bytes, added_count;
    Positions positions;
} Share;

/* A stretch of one share's records, which one worker deals to the ranges. */
typedef struct {
    RecordList records;
    uint16_t *ranges;
    size_t *places; /* for each range: first how many of the records go there, then where the next one does */
} Slice;

/* The first 32 bytes of a key, as numbers. They nearly always decide, and compare without a branch. */
typedef struct {
    Uint128 high, low;
} Prefix;

struct Sorter {
    Flow *owner;
    SorterOptions options;
    Share **shares; /* by worker */
    SortRuns runs;
    Arena arena;

    size_t range_count;
    const char **bounds; /* range i starts at bounds[i]; there is none for range 0 */
    Prefix *bound_prefixes;
    LIST(Slice) slices;
    const char **dealt;
    size_t *range_starts; /* in `dealt` */
};

static size_t worker_count(const Sorter *sorter) {
    return sorter->owner->task->session->thread_count;
}

static RecordList records_of(const Share *share) {
    return (RecordList){(const char **)(void *)share->records.data, share->records.len / sizeof(char *)};
}

static void empty_share(Share *share) {
    arena_free(&share->arena);
    buffer_free(&share->records);
    share->bytes = 0;
}

void sorter_release(Sorter *sorter) {
    for (size_t i = 0; i < worker_count(sorter); i++) empty_share(sorter->shares[i]);
    sort_runs_free(&sorter->runs);
    arena_free(&sorter->arena);
}

static void release(void *sorter) {
    sorter_release(sorter);
}

Sorter *sorter_new(Flow *owner, SorterOptions options) {
    Sorter *sorter = task_alloc(owner->task, sizeof *sorter);
    *sorter = (Sorter){
        .owner = owner, .options = options, .shares = (Share **)task_per_worker(owner->task, sizeof(Share))};
    sort_runs_init(&sorter->runs, owner, options.temp_directory);
    task_defer(owner->task, release, sorter);
    return sorter;
}

static ALWAYS_INLINE char *begin_record(Share *share, Str key, uint64_t position, size_t most_payload_bytes) {
    share->open =
        arena_reserve(&share->arena, RECORD_HEADER_BYTES + key.len + sizeof position + most_payload_bytes);
    return record_begin(share->open, key, position);
}

static ALWAYS_INLINE void end_record(Share *share, const char *end) {
    record_end(share->open, end);
    share->bytes += arena_claim(&share->arena, (size_t)(end - share->open)).len;
    share->added_count++;
    buffer_add(&share->records, (Str){(const char *)&share->open, sizeof share->open});
}

char *sorter_begin_record(Sorter *sorter, Worker *worker, Str key, uint64_t position,
                          size_t most_payload_bytes) {
    return begin_record(sorter->shares[worker->index], key, position, most_payload_bytes);
}

void sorter_end_record(Sorter *sorter, Worker *worker, const char *end) {
    end_record(sorter->shares[worker->index], end);
}

Status sorter_add_rows(Sorter *sorter, const Batch *batch, const Str *keys, const Packer *packers,
                       size_t packer_count, Error *err) {
    Share *share = sorter->shares[batch->worker->index];
    const uint64_t first = positions_take(&share->positions, batch);
    for (size_t row = 0; row < batch->row_count; row++) {
        size_t bound = 0;
        for (size_t i = 0; i < packer_count; i++) bound += packer_bound(&packers[i], row);
        char *to = begin_record(share, keys[row], first + row, bound);
        for (size_t i = 0; i < packer_count; i++) to = packer_write(&packers[i], row, to);
        end_record(share, to);
    }
    return sorter_relieve(sorter, batch->worker, err);
}

static Status spill_share(Sorter *sorter, Share *share, Error *err) {
    Arena scratch = {0};
    records_sort(records_of(share), &scratch);
    arena_free(&scratch);
    Status status = sort_runs_add(&sorter->runs, records_of(share), err);
    empty_share(share);
    return status;
}

Status sorter_relieve(Sorter *sorter, Worker *worker, Error *err) {
    const Task *task = sorter->owner->task;
    Share *share = sorter->shares[worker->index];
    /* Sorting takes four more pointers' worth for each record, on every worker at once. */
    size_t coming_bytes = 4 * share->records.len * worker_count(sorter);
    return share->bytes && task_should_spill(task, share->bytes, coming_bytes)
               ? spill_share(sorter, share, err)
               : OK;
}

bool sorter_has_spilled(const Sorter *sorter) {
    return sorter->runs.runs.count > 0;
}

size_t sorter_count(const Sorter *sorter) {
    size_t count = 0;
    for (size_t i = 0; i < worker_count(sorter); i++) count += sorter->shares[i]->added_count;
    return count;
}

uint64_t sorter_next_position(const Sorter *sorter) {
    return sorter->owner->task->next_ticket << 32;
}

static inline Uint128 big_endian128(const char *bytes) {
    return (Uint128)__builtin_bswap64(load64(bytes)) << 64 | __builtin_bswap64(load64(bytes + 8));
}

static inline Prefix prefix_of(const char *record) {
    return (Prefix){big_endian128(record_key(record).ptr), big_endian128(record_key(record).ptr + 16)};
}

/* One record from each stretch of `step`, at a scrambled place in it, so that no rhythm in the data can fool
 * us. */
static void choose_bounds(Sorter *sorter, size_t count) {
    const size_t step = MAX(count / (sorter->range_count * SAMPLES_PER_RANGE), 1);
    RecordList sample = {ARENA_ARRAY(&sorter->arena, const char *, count / step + worker_count(sorter)), 0};
    for (size_t i = 0; i < worker_count(sorter); i++) {
        RecordList records = records_of(sorter->shares[i]);
        for (size_t at = 0; at < records.count; at += step)
            sample.items[sample.count++] =
                records.items[at + hash_mix(at + 1, 0x9E3779B97F4A7C15U) % MIN(step, records.count - at)];
    }
    records_sort(sample, &sorter->arena);
    sorter->bounds = ARENA_ARRAY(&sorter->arena, const char *, sorter->range_count);
    for (size_t i = 1; i < sorter->range_count; i++)
        sorter->bounds[i] = record_copy_bound(sample.items[i * sample.count / sorter->range_count],
                                              sorter->options.keeps_groups, &sorter->arena);
    sorter->bound_prefixes = ARENA_ARRAY(&sorter->arena, Prefix, sorter->range_count);
    for (size_t i = 1; i < sorter->range_count; i++) sorter->bound_prefixes[i] = prefix_of(sorter->bounds[i]);
}

static inline bool prefix_precedes(const Prefix *a, const Prefix *b) {
    return (a->high < b->high) | ((a->high == b->high) & (a->low < b->low));
}

/* The record's prefix equals that of bound `last`, so whole keys must decide. */
static size_t search_exactly(const Sorter *sorter, const char *record, size_t last) {
    size_t low = 0;
    while (low < last) {
        size_t middle = (low + last + 1) / 2;
        if (record_precedes(record, sorter->bounds[middle]))
            last = middle - 1;
        else
            low = middle;
    }
    return low;
}

/* A binary search for each record, several side by side, since each step of one must wait for the step
 * before. */
static Status classify_slice(void *context, Worker *worker, size_t index, Error *err) {
    const Sorter *sorter = context;
    const Slice *slice = &sorter->slices.items[index];
    const Prefix *bounds = sorter->bound_prefixes;
    (void)worker, (void)err;
    memset(slice->places, 0, sorter->range_count * sizeof *slice->places);
    const char *const *records = slice->records.items;
    for (size_t first = 0, count = slice->records.count; first < count; first += SEARCHES_AT_ONCE) {
        Prefix keys[SEARCHES_AT_ONCE];
        const Prefix *found[SEARCHES_AT_ONCE];
#pragma GCC unroll 4
        for (size_t k = 0; k < SEARCHES_AT_ONCE; k++) {
            const char *soon = records[MIN(first + k + FETCH_AHEAD, count - 1)] + RECORD_HEADER_BYTES;
            __builtin_prefetch(soon);
            __builtin_prefetch(soon + sizeof(Prefix) - 1);
            keys[k] = prefix_of(records[MIN(first + k, count - 1)]);
            found[k] = bounds;
        }
        for (size_t span = sorter->range_count; span > 1; span -= span / 2) {
#pragma GCC unroll 4
            for (size_t k = 0; k < SEARCHES_AT_ONCE; k++)
                found[k] += span / 2 & ((size_t)prefix_precedes(&keys[k], found[k] + span / 2) - 1);
        }
        for (size_t k = 0; k < MIN(SEARCHES_AT_ONCE, count - first); k++) {
            size_t range = (size_t)(found[k] - bounds);
            if (UNLIKELY(range && !prefix_precedes(found[k], &keys[k])))
                range = search_exactly(sorter, records[first + k], range);
            slice->places[slice->ranges[first + k] = (uint16_t)range]++;
        }
    }
    return OK;
}

static Status deal_slice(void *context, Worker *worker, size_t index, Error *err) {
    const Sorter *sorter = context;
    const Slice *slice = &sorter->slices.items[index];
    (void)worker, (void)err;
    for (size_t i = 0; i < slice->records.count; i++)
        sorter->dealt[slice->places[slice->ranges[i]]++] = slice->records.items[i];
    return OK;
}

static void cut_slices(Sorter *sorter) {
    const size_t step = MAX(RECORDS_PER_SLICE, 32 * sorter->range_count);
    for (size_t i = 0; i < worker_count(sorter); i++) {
        RecordList records = records_of(sorter->shares[i]);
        for (size_t first = 0; first < records.count; first += step) {
            size_t count = MIN(step, records.count - first);
            Slice slice = {{records.items + first, count},
                           ARENA_ARRAY(&sorter->arena, uint16_t, count),
                           ARENA_ARRAY(&sorter->arena, size_t, sorter->range_count)};
            LIST_PUSH(&sorter->arena, sorter->slices, slice);
        }
    }
}

static Status finish_in_memory(Sorter *sorter, Error *err) {
    size_t count = sorter_count(sorter), bytes = 0, morsel_bytes = sorter->owner->task->session->morsel_bytes;
    for (size_t i = 0; i < worker_count(sorter); i++) bytes += sorter->shares[i]->bytes;
    sorter->range_count = MIN(MIN((bytes + 2 * morsel_bytes - 1) / (2 * morsel_bytes), MOST_RANGES), count);
    if (!count) return OK;
    choose_bounds(sorter, count);
    cut_slices(sorter);
    TRY(pipeline_run_each(sorter->owner, sorter->slices.count, classify_slice, sorter, err));

    sorter->range_starts = ARENA_ARRAY(&sorter->arena, size_t, sorter->range_count + 1);
    size_t place = sorter->range_starts[0] = 0;
    for (size_t range = 0; range < sorter->range_count; range++) {
        for (const Slice *slice = sorter->slices.items; slice < sorter->slices.items + sorter->slices.count;
             slice++) {
            size_t share_count = slice->places[range];
            slice->places[range] = place;
            place += share_count;
        }
        sorter->range_starts[range + 1] = place;
    }
    sorter->dealt = ARENA_ARRAY(&sorter->arena, const char *, count);
    TRY(pipeline_run_each(sorter->owner, sorter->slices.count, deal_slice, sorter, err));
    for (size_t i = 0; i < worker_count(sorter); i++) buffer_free(&sorter->shares[i]->records);
    return OK;
}

static Status spill_nth_share(void *context, Worker *worker, size_t index, Error *err) {
    Sorter *sorter = context;
    (void)worker;
    return sorter->shares[index]->bytes ? spill_share(sorter, sorter->shares[index], err) : OK;
}

Status sorter_finish(Sorter *sorter, size_t *range_count, Error *err) {
    if (sorter_has_spilled(sorter)) {
        TRY(pipeline_run_each(sorter->owner, worker_count(sorter), spill_nth_share, sorter, err));
        return sort_runs_finish(&sorter->runs, sorter->options.keeps_groups, range_count, err);
    }
    TRY(finish_in_memory(sorter, err));
    *range_count = sorter->range_count;
    return OK;
}

Status sorter_read(Sorter *sorter, Worker *worker, size_t range, RecordList *records, Error *err) {
    if (sorter_has_spilled(sorter)) return sort_runs_read(&sorter->runs, range, &worker->arena, records, err);
    *records = (RecordList){sorter->dealt + sorter->range_starts[range],
                            sorter->range_starts[range + 1] - sorter->range_starts[range]};
    records_sort(*records, &worker->arena);
    return OK;
}

const char **records_payloads(RecordList records, Arena *arena) {
    const char **payloads = ARENA_ARRAY(arena, const char *, records.count);
    for (size_t i = 0; i < records.count; i++) payloads[i] = record_payload(records.items[i]).ptr;
    return payloads;
}
