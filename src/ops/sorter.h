/* The one sorter, and the one way in which operators spill: sorts records (ops/sort_record.h) within the
 * memory limit, on all workers.
 *
 * Call sorter_add_rows, or begin and end, from any workers; then sorter_finish; then sorter_read for each
 * range, from any workers. The ranges are in order, and each is about a morsel.
 *
 * It is a sample sort. Finishing picks bounds from a sample, and deals one pointer for each record to the
 * ranges between them. A range is sorted only when it is read, so its records come from memory once, are
 * sorted in the cache, and are still there for the operators downstream. When memory runs short, a worker
 * sorts what it holds and writes it out as a run (ops/sort_runs.h); a range is then gathered from every run
 * and sorted in just the same way. */
#pragma once

#include "flow/pipeline.h"
#include "ops/packed_rows.h"
#include "ops/sort_record.h"

typedef struct Sorter Sorter;

typedef struct {
    bool keeps_groups;          /* the records of one key stay in one range, however large that makes it */
    bool keeps_records;         /* unless it spills, those that are read last as long as the sorter */
    const char *temp_directory; /* or NULL */
} SorterOptions;

/* It is freed with the task, or sooner by sorter_release. */
Sorter *sorter_new(Flow *owner, SorterOptions options);
void sorter_release(Sorter *sorter);

/* Adds a record for each row, at its position in the flow. The payload is the row as each packer packs it. */
MUST_USE Status sorter_add_rows(Sorter *sorter, const Batch *batch, const Str *keys, const Packer *packers,
                                size_t packer_count, Error *err);

/* Adds one record: begin gives room for the payload, and end says how much was used. Call sorter_relieve
 * after every morsel or so. */
char *sorter_begin_record(Sorter *sorter, Worker *worker, Str key, uint64_t position,
                          size_t most_payload_bytes);
void sorter_end_record(Sorter *sorter, Worker *worker, const char *end);
MUST_USE Status sorter_relieve(Sorter *sorter, Worker *worker, Error *err);

bool sorter_has_spilled(const Sorter *sorter);
size_t sorter_count(const Sorter *sorter);
/* No position added so far is this high, and none added by a later pipeline is lower. */
uint64_t sorter_next_position(const Sorter *sorter);

MUST_USE Status sorter_finish(Sorter *sorter, size_t *range_count, Error *err);
/* The records of a range, in order. They last at least as long as the worker's morsel. */
MUST_USE Status sorter_read(Sorter *sorter, Worker *worker, size_t range, RecordList *records, Error *err);
/* Where each record's payload starts. */
const char **records_payloads(RecordList records, Arena *arena);
