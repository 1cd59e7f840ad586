/* Rows as self-contained bytes, for whatever must hold them: lookups, sorts, spools and spill files.
 *
 *   u32   the row's size in bytes, with the top bit set if its lengths are wide
 *   u8 or u32, for each cell: its length
 *   each cell, followed by one byte of no meaning
 *
 * The spare bytes let untouched neighbouring fields go in, and out to a writer, as one copy. */
#pragma once

#include "base/bytes.h"
#include "flow/batch.h"

#define PACKED_WIDE ((uint32_t)1 << 31)

static inline size_t packed_row_bytes(const char *row) {
    return load32(row) & ~PACKED_WIDE;
}

typedef struct {
    const Stretch *stretches;
    size_t stretch_count, column_count;
} Packer;

/* Packs these columns of the batch's rows. */
Packer packer_of(const Batch *batch, const Indexes *columns);
/* No less than the row's packed size, and no more than three bytes a cell above it. */
size_t packer_bound(const Packer *packer, size_t row);
/* Returns the end of the row. It may also overwrite the PADDING bytes after packer_bound. */
char *packer_write(const Packer *packer, size_t row, char *to);
/* Adds every row of the batch, end to end. */
void packer_add_all(const Packer *packer, size_t row_count, Buffer *out);

/* Copies padded packed rows into columns of the batch, whose row_count says how many. A NULL row is all
 * blank. */
void packed_rows_unpack(const char *const *rows, const Indexes *columns, Batch *batch);
/* Where each of `count` rows that lie end to end starts. */
const char **packed_rows_locate(const char *first, size_t count, Arena *arena);
/* One cell of a row of `width`. */
Str packed_row_cell(const char *row, size_t width, size_t index);
