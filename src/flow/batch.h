/* Some rows of a flow, on their way through one worker. A batch and all that it points to are valid only
 * during the call that receives it; whoever keeps a value copies it. */
#pragma once

#include "flow/column.h"
#include "flow/task.h"

typedef struct Batch {
    size_t row_count;
    size_t column_count;
    Column *columns;
    Worker *worker;
    bool has_more; /* another batch of the same morsel follows */

    /* Where the rows came from, for messages: rows of another batch, or else those of a source. */
    const struct Batch *parent;
    const uint32_t *parent_rows;
    const char *source_name;
    uint64_t rows_before;
} Batch;

/* A source's batch, whose columns start blank. */
Batch batch_new(Worker *worker, size_t row_count, size_t column_count);
/* The same rows with other columns, which start blank. */
Batch batch_reshape(const Batch *batch, size_t column_count);
/* The given rows, in that order; they may repeat. No cell is copied. The result points to `batch`
 * and `rows`. */
Batch batch_pick(const Batch *batch, const uint32_t *rows, size_t count);
/* The first rows, as a batch that has more. */
Batch batch_head(const Batch *batch, size_t row_count);
/* The rows whose flag is `wanted`. */
Batch batch_keep(const Batch *batch, const uint8_t *flags, bool wanted);
/* Writes the indexes of the flags that are `wanted`, and returns their count. A flag is 0 or 1. */
size_t flags_to_rows(const uint8_t *flags, size_t count, bool wanted, uint32_t *rows);
/* The number, from 1, that a row had in its source, and that source's name. */
uint64_t batch_source_row(const Batch *batch, size_t row, const char **source_name);
/* Says which row of its source err->row is, in the message. */
COLD void batch_locate_error(const Batch *batch, Error *err);

/* Memory that lasts until the morsel is done. */
static inline Arena *batch_arena(const Batch *batch) {
    return &batch->worker->arena;
}

static inline const Str *batch_text(const Batch *batch, size_t column) {
    return column_text(&batch->columns[column], batch->row_count, batch_arena(batch));
}

/* Neighbouring columns that can be copied as one: clean fields side by side, or else a single
 * column's text. */
typedef struct {
    FieldRows rows;
    size_t field, width;
    const Str *text; /* NULL for fields */
} Stretch;

Stretch stretch_of(Column *column, size_t count, Arena *arena);
/* Groups the chosen columns into as few stretches as it can, and returns their count. */
size_t batch_stretches(const Batch *batch, const Indexes *columns, Stretch **stretches);

static inline Str stretch_bytes(const Stretch *stretch, size_t row) {
    return stretch->text ? stretch->text[row]
                         : field_rows_span(&stretch->rows, row, stretch->field, stretch->width);
}
