/* Rows as self-contained bytes, for whatever must hold them: lookups, sorts, spools and spill files.
 *
 *   u32   the row's size in bytes
 *   for each cell, where it ends among the cells, in as few of 1, 2 or 4 bytes as would hold that size
 *   each cell, followed by a spare byte; the last is the one that all the others are, or else 0
 *
 * The spare bytes let untouched neighbouring fields go in, and out to a writer, as one copy. */
#pragma once

#include "base/bytes.h"
#include "flow/batch.h"

static inline size_t packed_row_bytes(const char *row) {
    return load32(row);
}

typedef struct {
    const Stretch *stretches;
    size_t stretch_count, column_count;
    const uint32_t *sizes; /* of the packed rows */
    char gap;
} Packer;

/* Packs these columns of the batch's rows. */
Packer packer_of(const Batch *batch, const Indexes *columns);
/* Adds every row of the batch, end to end. */
void packer_add_all(const Packer *packer, size_t row_count, Buffer *out);

/* Shows padded packed rows as columns of the batch, whose row_count says how many. The rows must last as long
 * as the batch. A NULL row is all blank. */
void packed_rows_unpack(const char *const *rows, const Indexes *columns, Batch *batch);
/* Where each of `count` rows that lie end to end starts. */
const char **packed_rows_locate(const char *first, size_t count, Arena *arena);
/* One cell of a row of `width`. */
Str packed_row_cell(const char *row, size_t width, size_t index);
