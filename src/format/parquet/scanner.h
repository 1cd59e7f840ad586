/* Reads a Parquet file's rows into a flow, on all workers.
 *
 * A morsel is a run of rows that lies within one page of each needed column. Claiming it only walks page
 * headers; the worker then reads, checks and decodes the pages. One that serves a single morsel, as ours do,
 * is decoded into the worker's arena and never leaves its cache. A longer page, or a dictionary, is decoded
 * by the first worker to need it, and kept until the last has done. So memory depends on the size of pages,
 * and not on that of row groups. */
#pragma once

#include "flow/flow.h"
#include "format/parquet/decoder.h"
#include "format/parquet/file.h"

/* Rows of one row group, counted from its start. */
typedef struct {
    size_t row_group;
    uint64_t first_row, end_row;
} RowSpan;

typedef struct {
    const ParquetFile *file;
    LIST(RowSpan) spans; /* in order */
    /* Gives the values as COLUMN_TEXT or COLUMN_NUMBERS, followed by a blank, or as COLUMN_UNITS. It may
     * change them. Called by many workers at once. */
    Status (*present)(const void *context, size_t column, PageValues values, Arena *arena, Column *items,
                      Error *err);
    const void *context;
    Str marked_cell; /* what a marked null reads as */
} ParquetScan;

/* Runs as `source`, whose columns are the file's. None that is needed may be nested. */
MUST_USE Status parquet_scan(Flow *source, const ParquetScan *scan, Error *err);
