/* Stores a typed flow's rows as the chunks of a Parquet file.
 *
 * Each worker converts its batch, then adds it in turn to the open row group. The worker that fills a group
 * encodes it while the others go on to the next. Groups end at fixed counts of rows and bytes, so the file
 * does not depend on threads, morsels or memory. */
#pragma once

#include "format/parquet/writer.h"
#include "store/column_type.h"

typedef struct {
    size_t source; /* its place in the flow */
    const char *name;
    ColumnType type;        /* settled by table_write */
    uint64_t unknown_count; /* set by table_write */
} TableColumn;

typedef struct {
    Flow *rows;
    TableColumn *columns; /* as many as the file has */
    ParquetWriter *file;
    PageLayout layout;
    const char *temp_directory; /* or NULL */
    StagedFile *staged;         /* if not NULL, it holds `file` and nothing else */
} TableWriting;

/* Runs the flow on behalf of `output`. The caller then finishes the file. */
MUST_USE Status table_write(Flow *output, const TableWriting *writing, Error *err);
