#include "ops/sorter.h"

#include "base/hash.h"
#include "ops/packed_row_write.h"
#include "ops/sort_bounds.h"
#include "ops/sort_runs.h"

#include <stdlib.h>

#define SAMPLES_PER_RANGE 24
#define RECORDS_PER_SLICE ((size_t)1 << 16)
#define FETCH_AHEAD_BYTES 2048

/* Records that lie end to end, and were added in one morsel. */
typedef struct {
    uint64_t ticket;
    size_t ordinal; /* among its worker's */
    const char *first;
    size_t count;
} Stint;

/* What one worker has added since it last spilled. */
typedef struct {
    Arena arena;
    Buffer stints;
    Stint *stint;      /* the last of them */
    const char *after; /* its last record */
    Buffer sample;     /* pointers to records */
    size_t bytes, next_sample_bytes, sample_step_bytes, count;
} Held;

typedef struct {
    Held held;
    size_t spilled_count;
    Positions positions;
} Share;

/* Some stints in a row, whose records one worker deals to the ranges. */
typedef struct {
    const Stint *first, *end;
    RecordList dealt;
    uint32_t *starts; /* of each range in `dealt`, and the end */
} Slice;

struct Sorter {
    Flow *owner;
    SorterOptions options;
    Share **shares; /* by worker */
    SortRuns runs;
    Arena arena;
    SortBounds bounds;
    LIST(Slice) slices;
};

static size_t worker_count(const Sorter *sorter) {
    return sorter->owner->task->session->thread_count;
}

static size_t range_bytes(const Sorter *sorter) {
    return 2 * sorter->owner->task->session->morsel_bytes;
}

static size_t stint_count(const Held *held) {
    return held->stints.len / sizeof(Stint);
}

static const Stint *stints_of(const Held *held) {
    return (const Stint *)(const void *)held->stints.data;
}

static void empty_share(Share *share) {
    Held *held = &share->held;
    share->spilled_count += held->count;
    arena_free(&held->arena);
    buffer_free(&held->stints);
    buffer_free(&held->sample);
    *held = (Held){0};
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

static void start_stint(Held *held, uint64_t ticket) {
    const Stint stint = {ticket, stint_count(held), held->after = held->arena.next};
    buffer_add(&held->stints, (Str){(const char *)&stint, sizeof stint});
    held->stint = (Stint *)(void *)(held->stints.data + held->stints.len) - 1;
}

static Held *held_by(Sorter *sorter, const Worker *worker) {
    Held *held = &sorter->shares[worker->index]->held;
    if (LIKELY(held->stint && held->stint->ticket == worker->ticket)) return held;
    held->sample_step_bytes = MAX(range_bytes(sorter) / SAMPLES_PER_RANGE, 1);
    start_stint(held, worker->ticket);
    return held;
}

static ALWAYS_INLINE char *begin_record(Held *held, Str key, uint64_t position, size_t most_payload_bytes) {
    const size_t most_bytes = RECORD_HEADER_BYTES + key.len + sizeof position + most_payload_bytes;
    char *record = arena_reserve(&held->arena, most_bytes);
    if (UNLIKELY(record != held->after)) start_stint(held, held->stint->ticket);
    return record_begin(record, key, position);
}

char *sorter_begin_record(Sorter *sorter, Worker *worker, Str key, uint64_t position,
                          size_t most_payload_bytes) {
    return begin_record(held_by(sorter, worker), key, position, most_payload_bytes);
}

/* The steps are uneven, so that no rhythm in the data can fool us. */
static void take_sample(Held *held, const char *record) {
    buffer_add(&held->sample, (Str){(const char *)&record, sizeof record});
    const size_t step = held->sample_step_bytes;
    held->next_sample_bytes = MAX(held->next_sample_bytes, held->bytes - MIN(held->bytes, step)) + step / 2 +
                              hash_mix(held->count, 0x9E3779B97F4A7C15U) % step;
}

static ALWAYS_INLINE void end_record(Held *held, const char *end) {
    char *record = held->arena.next;
    record_end(record, end);
    held->bytes += record_bytes(record);
    held->after = held->arena.next += record_bytes(record); /* records need no alignment */
    held->count++;
    held->stint->count++;
    if (UNLIKELY(held->bytes > held->next_sample_bytes)) take_sample(held, record);
}

void sorter_end_record(Sorter *sorter, Worker *worker, const char *end) {
    end_record(&sorter->shares[worker->index]->held, end);
}

static ALWAYS_INLINE void add_rows(Held *held, const Str *keys, size_t count, uint64_t first,
                                   const Packer *packers, size_t packer_count) {
    for (size_t row = 0; row < count; row++) {
        size_t payload_bytes = 0;
        for (size_t i = 0; i < packer_count; i++) payload_bytes += packers[i].sizes[row];
        char *to = begin_record(held, keys[row], first + row, payload_bytes);
        for (size_t i = 0; i < packer_count; i++) to = packer_write(&packers[i], row, to);
        end_record(held, to);
    }
}

Status sorter_add_rows(Sorter *sorter, const Batch *batch, const Str *keys, const Packer *packers,
                       size_t packer_count, Error *err) {
    Held *held = held_by(sorter, batch->worker);
    const uint64_t first = positions_take(&sorter->shares[batch->worker->index]->positions, batch);
    if (packer_count == 1 && packers->stretch_count == 1) { /* rows as they were read; the loops fold away */
        const Stretch only = *packers->stretches;
        add_rows(held, keys, batch->row_count, first,
                 &(Packer){&only, 1, packers->column_count, packers->sizes, packers->gap}, 1);
    } else {
        add_rows(held, keys, batch->row_count, first, packers, packer_count);
    }
    return sorter_relieve(sorter, batch->worker, err);
}

static RecordList list_stint(const Stint *stint, const char **to) {
    const char *record = stint->first;
    for (size_t i = 0; i < stint->count; i++) {
        __builtin_prefetch(record + FETCH_AHEAD_BYTES);
        __builtin_prefetch(record + FETCH_AHEAD_BYTES + CACHE_LINE_BYTES);
        to[i] = record;
        record += record_bytes(record);
    }
    return (RecordList){to, stint->count};
}

static Status spill_share(Sorter *sorter, Share *share, Error *err) {
    const Held *held = &share->held;
    Arena scratch = {0};
    RecordList records = {ARENA_ARRAY(&scratch, const char *, held->count), 0};
    for (size_t i = 0; i < stint_count(held); i++)
        records.count += list_stint(&stints_of(held)[i], records.items + records.count).count;
    records_sort(records, &scratch);
    Status status = sort_runs_add(&sorter->runs, records, err);
    arena_free(&scratch);
    empty_share(share);
    return status;
}

Status sorter_relieve(Sorter *sorter, Worker *worker, Error *err) {
    Share *share = sorter->shares[worker->index];
    /* Sorting takes six pointers' worth for each record, on every worker at once. */
    const size_t coming_bytes = 6 * sizeof(char *) * share->held.count * worker_count(sorter);
    return share->held.count && task_should_spill(sorter->owner->task, share->held.bytes, coming_bytes)
               ? spill_share(sorter, share, err)
               : OK;
}

bool sorter_has_spilled(const Sorter *sorter) {
    return sorter->runs.runs.count > 0;
}

size_t sorter_count(const Sorter *sorter) {
    size_t count = 0;
    for (size_t i = 0; i < worker_count(sorter); i++)
        count += sorter->shares[i]->spilled_count + sorter->shares[i]->held.count;
    return count;
}

uint64_t sorter_next_position(const Sorter *sorter) {
    return sorter->owner->task->next_ticket << 32;
}

static void choose_bounds(Sorter *sorter) {
    Buffer pointers = {0};
    size_t bytes = 0;
    for (size_t i = 0; i < worker_count(sorter); i++) {
        buffer_add(&pointers, buffer_text(&sorter->shares[i]->held.sample));
        bytes += sorter->shares[i]->held.bytes;
    }
    const RecordList sample = {(const char **)(void *)pointers.data, pointers.len / sizeof(char *)};
    const size_t range_count = MIN(MIN((bytes - 1) / range_bytes(sorter) + 1, MOST_RANGES), sample.count);
    records_sort(sample, &sorter->arena);
    sorter->bounds = sort_bounds_of(sample, range_count, sorter->options.keeps_groups, &sorter->arena);
    buffer_free(&pointers);
}

static Status deal_slice(void *context, Worker *worker, size_t index, Error *err) {
    const Sorter *sorter = context;
    const Slice slice = sorter->slices.items[index];
    const size_t count = slice.dealt.count, range_count = sorter->bounds.range_count;
    const char **records = ARENA_ARRAY(&worker->arena, const char *, count);
    uint16_t *ranges = ARENA_ARRAY(&worker->arena, uint16_t, count);
    (void)err;
    size_t done = 0;
    for (const Stint *stint = slice.first; stint < slice.end; done += stint++->count)
        sort_bounds_classify(&sorter->bounds, list_stint(stint, records + done), ranges + done);
    memset(slice.starts, 0, (range_count + 1) * sizeof *slice.starts);
    for (size_t i = 0; i < count; i++) slice.starts[ranges[i]]++;
    for (size_t range = 0; range < range_count; range++) slice.starts[range + 1] += slice.starts[range];
    for (size_t i = count; i-- > 0;) slice.dealt.items[--slice.starts[ranges[i]]] = records[i];
    return OK;
}

static int compare_stints(const void *left, const void *right) {
    const Stint *a = left, *b = right;
    return a->ticket != b->ticket ? ORDER(a->ticket, b->ticket) : ORDER(a->ordinal, b->ordinal);
}

/* The slices are in the order of the flow, so each range is too. */
static void cut_slices(Sorter *sorter) {
    Arena *arena = &sorter->arena;
    LIST(Stint) stints = {0};
    for (size_t i = 0; i < worker_count(sorter); i++) {
        const Held *held = &sorter->shares[i]->held;
        for (size_t k = 0; k < stint_count(held); k++) LIST_PUSH(arena, stints, stints_of(held)[k]);
    }
    ASSUME(stints.items);
    qsort(stints.items, stints.count, sizeof(Stint), compare_stints);
    const size_t range_count = sorter->bounds.range_count, step = MAX(RECORDS_PER_SLICE, 32 * range_count);
    const char **dealt = ARENA_ARRAY(arena, const char *, sorter_count(sorter));
    for (const Stint *next = stints.items, *end = next + stints.count; next < end;) {
        Slice slice = {next, next, {dealt, 0}, ARENA_ARRAY(arena, uint32_t, range_count + 1)};
        while (next < end && slice.dealt.count < step) slice.dealt.count += next++->count;
        slice.end = next;
        dealt += slice.dealt.count;
        LIST_PUSH(arena, sorter->slices, slice);
    }
}

static Status spill_nth_share(void *context, Worker *worker, size_t index, Error *err) {
    Sorter *sorter = context;
    (void)worker;
    return sorter->shares[index]->held.count ? spill_share(sorter, sorter->shares[index], err) : OK;
}

Status sorter_finish(Sorter *sorter, size_t *range_count, Error *err) {
    if (sorter_has_spilled(sorter)) {
        TRY(pipeline_run_each(sorter->owner, worker_count(sorter), spill_nth_share, sorter, err));
        return sort_runs_finish(&sorter->runs, sorter->options.keeps_groups, range_count, err);
    }
    *range_count = 0;
    if (!sorter_count(sorter)) return OK;
    choose_bounds(sorter);
    cut_slices(sorter);
    *range_count = sorter->bounds.range_count;
    return pipeline_run_each(sorter->owner, sorter->slices.count, deal_slice, sorter, err);
}

static RecordList collect_range(const Sorter *sorter, size_t range, Arena *arena) {
    size_t count = 0;
    FOR_EACH (slice, sorter->slices) {
        __builtin_prefetch(slice->dealt.items + slice->starts[range]);
        count += slice->starts[range + 1] - slice->starts[range];
    }
    const char **items = ARENA_ARRAY(arena, const char *, count), **to = items;
    FOR_EACH (slice, sorter->slices) {
        const uint32_t first = slice->starts[range], end = slice->starts[range + 1];
        to = mempcpy(to, slice->dealt.items + first, (end - first) * sizeof *to);
    }
    return (RecordList){items, count};
}

Status sorter_read(Sorter *sorter, Worker *worker, size_t range, RecordList *records, Error *err) {
    if (sorter_has_spilled(sorter)) return sort_runs_read(&sorter->runs, range, &worker->arena, records, err);
    *records = collect_range(sorter, range, &worker->arena);
    if (!sorter->options.keeps_records) records_gather(*records, &worker->arena);
    records_sort(*records, &worker->arena);
    return OK;
}

const char **records_payloads(RecordList records, Arena *arena) {
    const char **payloads = ARENA_ARRAY(arena, const char *, records.count);
    for (size_t i = 0; i < records.count; i++) payloads[i] = record_payload(records.items[i]).ptr;
    return payloads;
}
