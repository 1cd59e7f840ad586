/* Rows of one column on their way into a Parquet chunk: first those of a batch, then those of a row group.
 *
 * Text is put into the most compact form that it allows while its batch is still in the cache. Which form
 * that is depends on how the rows fell into batches, but the chunk's bytes do not. */
#pragma once

#include "format/parquet/encoder.h"
#include "store/string_pool.h"

/* A column of text tries the first three in this order, and never goes back. */
typedef enum {
    RUN_NUMERALS, /* words, and a style (store/detection.h) in each state */
    RUN_POOLED,   /* numbers in the column's pool */
    RUN_TEXT,     /* lengths, and the text end to end */
    RUN_WORDS,    /* the words that Parquet stores, and a RowState for each */
} RunForm;

/* A view, of a batch's rows or of a ColumnRun's. */
typedef struct {
    RunForm form;
    size_t row_count;
    int64_t *words;
    uint8_t *states;
    uint32_t *numbers;
    uint32_t *lengths;
    Str text;
    bool may_have_gaps; /* false if no text is null or unknown */
    const Str *cells;   /* of a batch's text, in any form */
    size_t cell_bytes;  /* in all of those */
} RunView;

/* A zeroed one is empty. */
typedef struct {
    RunForm form;
    size_t row_count;
    Buffer items;  /* words, numbers or lengths */
    Buffer extras; /* states or text */
    bool may_have_gaps;
} ColumnRun;

/* With room for the words, and states of 0. */
RunView run_view_new(RunForm form, size_t count, Arena *arena);
/* Padded cells as RUN_TEXT. */
RunView run_view_of_cells(const Str *cells, size_t count, Arena *arena);
/* Numerals or pooled strings as RUN_TEXT. */
RunView run_view_as_text(RunView view, StringPool *pool, Arena *arena);

/* Moves the first rows of a batch's view to the end of the run. If their forms differ, the run becomes text.
 */
void column_run_take(ColumnRun *run, RunView *view, size_t count, StringPool *pool, Arena *scratch);
RunView column_run_view(const ColumnRun *run);
void column_run_empty(ColumnRun *run);
void column_run_free(ColumnRun *run);
