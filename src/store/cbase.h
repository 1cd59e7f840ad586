/* cBases: typed tables in Parquet files (docs/cbase-format.md). Any other flat Parquet file opens as one.
 *
 * To read, call cbase_open while binding, then cbase_scan as often as needed. To write, bind cbase_write. All
 * that these return lasts as long as the task. store/typed_text.h converts from and to text. */
#pragma once

#include "store/column_type.h"

/* Names of the table's properties that every build stores. */
#define CBASE_BUILD_DESCRIPTION "build-description" /* the script's file name; the caller sets it */
#define CBASE_BUILD_TIME "build-time"               /* YYYY-MM-DD hh:mm:ss */
#define CBASE_BUILD_VERSION "build-version"
#define CBASE_EXTRACT_TIME "extract-time" /* the build time, unless the caller sets it */

/* A timestamp (value/date.h) as those properties spell it. */
const char *cbase_time_text(int64_t timestamp, Arena *arena);

typedef struct {
    Task *task;
    const char *name; /* for messages */
    uint64_t size_bytes, row_count;
    size_t column_count;
    const char **column_names;
    ColumnType *types;
    bool *has_nulls;    /* for each column; true if another writer's file does not say */
    bool *has_unknowns; /* true of any double too, which may be nan or inf */
    Properties properties;
    struct ParquetFile *file;
    struct Stored *stored;
} Cbase;

/* Reads the footer. `path` is for the system, and `name` for messages. The file is open only while it is
 * scanned, so a task may have thousands. */
MUST_USE Status cbase_open(Task *task, const char *path, const char *name, Cbase **cbase, Error *err);
/* Opens a table that was written into the outer one's file (format/parquet/writer.h). */
MUST_USE Status cbase_open_embedded(const Cbase *outer, uint64_t offset, uint64_t size_bytes, Cbase **cbase,
                                    Error *err);

/* What a filter asks of one column. Values are cells as they travel, and strings compare by their bytes. */
typedef struct {
    size_t column;
    Str least, greatest; /* both included; one of length 0 sets no bound */
    LIST(Str) values;    /* if there are any, a value must be among them */
    bool accepts_null;   /* a null or an unknown may pass too */
} CbaseBound;

typedef struct {
    uint64_t first, count;
} RowRange;

/* A zeroed one reads everything. The lists must last as long as the task. */
typedef struct {
    /* A row group is skipped if its statistics show that no row meets all of these. The rows of the others
     * are not tested: the caller still filters. */
    LIST(CbaseBound) bounds;
    /* If there are any, only these rows are read. They are in order, and do not overlap. */
    LIST(RowRange) ranges;
} CbaseScan;

/* A source of the rows, in stored order. Only needed columns are read. Dictionary-coded ones arrive as picks,
 * with dictionary_size set and a code of its own for null. Each row group has its own dictionary, and a later
 * one may have the address of an earlier one. */
TypedFlow cbase_scan(const Cbase *cbase, const char *name, CbaseScan scan);
/* Adds a bound to a flow from cbase_scan that has not yet run. */
void cbase_scan_narrow(Flow *scan, CbaseBound bound);

typedef struct {
    Staging staging;
    Properties properties;
    const char *temp_directory; /* or NULL */
    bool is_for_exchange;       /* a plain Parquet file: all compressed, and with no properties */
    size_t page_rows;           /* 0 for the usual count */
    StagedFile *staged;         /* set by cbase_write */
} CbaseTarget;

struct ParquetWriter;

/* An output that stores the given columns of `rows`, and settles those whose type is undecided. Run it with
 * flow_run; the file takes its place when the task commits. */
MUST_USE Status cbase_write(const char *name, TypedFlow rows, Indexes columns, CbaseTarget target,
                            Flow **output, Error *err);
/* What that output does when it runs, for a caller that has opened the file itself and may have written other
 * tables into it. The columns must be needed. Ignores target.staging. */
MUST_USE Status cbase_store(Flow *output, TypedFlow rows, Indexes columns, CbaseTarget target,
                            struct ParquetWriter *file, Error *err);
