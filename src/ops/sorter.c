#include "ops/sorter.h"

#include "base/hash.h"
#include "ops/packed_row_write.h"
#include "ops/sort_bounds.h"
#include "ops/sort_runs.h"

#include <stdlib.h>

#define SAMPLES_PER_RANGE 24
#define RECORDS_PER_SLICE ((size_t)1 << 16)

typedef struct Share Share;

/* The records of a share, from `first` up to `end`, that were added in one morsel. */
typedef struct {
    uint64_t ticket;
    const Share *share;
    size_t first, end;
    uint16_t *ranges; /* of each */
} Stint;

/* What one worker has added since it last spilled. */
struct Share {
    Arena arena;
    Buffer records; /* pointers */
    Buffer stints;
    uint64_t ticket; /* of the last stint */
    size_t bytes, added_count;
    Positions positions;
};

/* Some stints in a row, which one worker deals to the ranges. */
typedef struct {
    const Stint *first, *end;
    size_t *places; /* for each range: first how many of the records go there, then where the next one does */
} Slice;

struct Sorter {
    Flow *owner;
    SorterOptions options;
    Share **shares; /* by worker */
    SortRuns runs;
    Arena arena;

    size_t range_count;
    SortBounds bounds;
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
    buffer_free(&share->stints);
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

static Share *share_of(Sorter *sorter, const Worker *worker) {
    Share *share = sorter->shares[worker->index];
    if (LIKELY(share->stints.len && share->ticket == worker->ticket)) return share;
    const Stint stint = {share->ticket = worker->ticket, share, records_of(share).count};
    buffer_add(&share->stints, (Str){(const char *)&stint, sizeof stint});
    return share;
}

static ALWAYS_INLINE char *begin_record(Share *share, Str key, uint64_t position, size_t most_payload_bytes) {
    const size_t most_bytes = RECORD_HEADER_BYTES + key.len + sizeof position + most_payload_bytes;
    return record_begin(arena_reserve(&share->arena, most_bytes), key, position);
}

char *sorter_begin_record(Sorter *sorter, Worker *worker, Str key, uint64_t position,
                          size_t most_payload_bytes) {
    return begin_record(share_of(sorter, worker), key, position, most_payload_bytes);
}

static ALWAYS_INLINE void end_record(Share *share, const char *end) {
    char *record = share->arena.next;
    record_end(record, end);
    share->bytes += arena_claim(&share->arena, (size_t)(end - record)).len;
    share->added_count++;
    buffer_add(&share->records, (Str){(const char *)&record, sizeof record});
}

void sorter_end_record(Sorter *sorter, Worker *worker, const char *end) {
    end_record(sorter->shares[worker->index], end);
}

static ALWAYS_INLINE void add_rows(Share *share, const Str *keys, size_t count, uint64_t first,
                                   const Packer *packers, size_t packer_count) {
    for (size_t row = 0; row < count; row++) {
        size_t payload_bytes = 0;
        for (size_t i = 0; i < packer_count; i++) payload_bytes += packers[i].sizes[row];
        char *to = begin_record(share, keys[row], first + row, payload_bytes);
        for (size_t i = 0; i < packer_count; i++) to = packer_write(&packers[i], row, to);
        end_record(share, to);
    }
}

Status sorter_add_rows(Sorter *sorter, const Batch *batch, const Str *keys, const Packer *packers,
                       size_t packer_count, Error *err) {
    Share *share = share_of(sorter, batch->worker);
    const uint64_t first = positions_take(&share->positions, batch);
    if (packer_count == 1 && packers->stretch_count == 1) { /* rows as they were read; the loops fold away */
        const Stretch only = *packers->stretches;
        add_rows(share, keys, batch->row_count, first,
                 &(Packer){&only, 1, packers->column_count, packers->sizes, packers->gap}, 1);
    } else {
        add_rows(share, keys, batch->row_count, first, packers, packer_count);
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
    /* Sorting takes five more pointers' worth for each record, on every worker at once. */
    size_t coming_bytes = 5 * share->records.len * worker_count(sorter);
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
    sorter->bounds =
        sort_bounds_of(sample, sorter->range_count, sorter->options.keeps_groups, &sorter->arena);
}

static RecordList records_of_stint(const Stint *stint) {
    return (RecordList){records_of(stint->share).items + stint->first, stint->end - stint->first};
}

static Status classify_slice(void *context, Worker *worker, size_t index, Error *err) {
    const Sorter *sorter = context;
    const Slice *slice = &sorter->slices.items[index];
    (void)worker, (void)err;
    memset(slice->places, 0, sorter->range_count * sizeof *slice->places);
    for (const Stint *stint = slice->first; stint < slice->end; stint++) {
        const RecordList records = records_of_stint(stint);
        sort_bounds_classify(&sorter->bounds, records, stint->ranges);
        for (size_t i = 0; i < records.count; i++) slice->places[stint->ranges[i]]++;
    }
    return OK;
}

static Status deal_slice(void *context, Worker *worker, size_t index, Error *err) {
    const Sorter *sorter = context;
    const Slice *slice = &sorter->slices.items[index];
    (void)worker, (void)err;
    for (const Stint *stint = slice->first; stint < slice->end; stint++) {
        const RecordList records = records_of_stint(stint);
        for (size_t i = 0; i < records.count; i++)
            sorter->dealt[slice->places[stint->ranges[i]]++] = records.items[i];
    }
    return OK;
}

static int compare_stints(const void *a, const void *b) {
    return ORDER(((const Stint *)a)->ticket, ((const Stint *)b)->ticket);
}

/* The slices are in the order of the flow, so each range is too. */
static void cut_slices(Sorter *sorter) {
    LIST(Stint) stints = {0};
    for (size_t i = 0; i < worker_count(sorter); i++) {
        const Share *share = sorter->shares[i];
        for (size_t at = share->stints.len / sizeof(Stint), end = records_of(share).count; at-- > 0;) {
            Stint stint = ((const Stint *)(const void *)share->stints.data)[at];
            stint.end = end;
            stint.ranges = ARENA_ARRAY(&sorter->arena, uint16_t, end - stint.first);
            if (end > stint.first) LIST_PUSH(&sorter->arena, stints, stint);
            end = stint.first;
        }
    }
    ASSUME(stints.items);
    qsort(stints.items, stints.count, sizeof(Stint), compare_stints);
    const size_t step = MAX(RECORDS_PER_SLICE, 32 * sorter->range_count);
    for (const Stint *next = stints.items, *end = next + stints.count; next < end;) {
        Slice slice = {next, .places = ARENA_ARRAY(&sorter->arena, size_t, sorter->range_count)};
        for (size_t count = 0; next < end && count < step; next++) count += next->end - next->first;
        slice.end = next;
        LIST_PUSH(&sorter->arena, sorter->slices, slice);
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
        FOR_EACH (slice, sorter->slices) {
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
    if (!sorter->options.keeps_records) records_gather(*records, &worker->arena);
    records_sort(*records, &worker->arena);
    return OK;
}

const char **records_payloads(RecordList records, Arena *arena) {
    const char **payloads = ARENA_ARRAY(arena, const char *, records.count);
    for (size_t i = 0; i < records.count; i++) payloads[i] = record_payload(records.items[i]).ptr;
    return payloads;
}
