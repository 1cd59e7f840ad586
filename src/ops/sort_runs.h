/* The sorter's records on disk. A run is sorted records in blocks, and the first key of each block stays in
 * memory. Those keys serve as the sample from which ranges are cut, and as the index that says which blocks
 * of each run a range needs. So ranges are read in parallel, and no thread merges alone. */
#pragma once

#include "flow/flow.h"
#include "io/spill_file.h"
#include "ops/sort_record.h"

typedef struct {
    const char *first; /* a bound: its first record, less the payload */
    SpillExtent extent;
} RunBlock;

typedef LIST(RunBlock) Run;

typedef struct {
    Flow *owner;
    SpillFile file;
    size_t block_bytes;
    pthread_mutex_t lock; /* guards the arena and the list */
    Arena arena;
    LIST(Run) runs;

    size_t first_run, end_run; /* those that the ranges cover */
    LIST(const char *) bounds; /* range i starts at bound i - 1 */
} SortRuns;

void sort_runs_init(SortRuns *runs, Flow *owner, const char *directory);
/* Writes sorted records as a run. Safe from many workers. */
MUST_USE Status sort_runs_add(SortRuns *runs, RecordList records, Error *err);
MUST_USE Status sort_runs_finish(SortRuns *runs, bool keeps_groups, size_t *range_count, Error *err);
/* Safe from many workers. */
MUST_USE Status sort_runs_read(SortRuns *runs, size_t range, Arena *arena, RecordList *records, Error *err);
void sort_runs_free(SortRuns *runs);
