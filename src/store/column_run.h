/* Rows of one column on their way into a Parquet chunk: first those of a batch, then those of a row group.
 *
 * Strings and undecided columns are kept as text, each row with its length. The other types are kept as the
 * words that Parquet stores, each row with its state. */
#pragma once

#include "format/parquet/encoder.h"
#include "store/detection.h"

typedef struct {
    size_t source; /* its place in the flow */
    const char *name;
    ColumnType type;        /* settled by table_write */
    uint64_t unknown_count; /* set by table_write */
} TableColumn;

/* A view, of a batch's rows or of a ColumnRun's. */
typedef struct {
    size_t row_count;
    uint32_t *lengths; /* NULL for words */
    Str text;
    int64_t *words;
    uint8_t *states;
    bool may_have_gaps; /* false if no text is null or unknown */
} RunView;

/* A zeroed one is empty. */
typedef struct {
    Buffer items;  /* lengths or words */
    Buffer extras; /* text or states */
    bool may_have_gaps;
} ColumnRun;

static inline bool type_is_kept_as_text(DataType type) {
    return type == DATA_STRING || type_is_undecided(type);
}

/* How a column of a settled type is declared in a Parquet schema. */
SchemaElement column_schema(const char *name, const ColumnType *type, Arena *arena);

/* Gives a view of each of the batch's columns. Fails, with err->row, at a value that its type cannot store.
 */
MUST_USE Status run_views_of(const TableColumn *columns, size_t width, const Batch *batch, RunView *views,
                             Error *err);
/* Moves the view's first rows to the end of the run. */
void column_run_take(ColumnRun *run, RunView *view, size_t count);
void column_run_empty(ColumnRun *run);
RunView column_run_view(const ColumnRun *run, DataType type, size_t row_count);

/* Leaves out the nulls, in place, and gives strings a dictionary if they repeat enough. The result points
 * into the view and the arena. Adds to *unknown_count. */
ChunkValues run_view_to_chunk(RunView view, DataType type, Arena *arena, uint64_t *unknown_count);

/* Packs text that is all numerals (store/detection.h). False if it is not. */
bool run_view_pack_numerals(RunView view, DecimalMark mark, Evidence *evidence, Arena *arena, Buffer *packed);
/* Gives padded, packed numerals the type that their column turned out to have. */
MUST_USE Status run_view_of_numerals(Str packed, size_t count, const ColumnType *type, Arena *arena,
                                     RunView *view, Error *err);
