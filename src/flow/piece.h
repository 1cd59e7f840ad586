/* A text for each row, measured so that loops which join them need no branch on a row's own length. Such a
 * branch is a coin toss where lengths lie about its limit. */
#pragma once

#include "base/bytes.h"
#include "flow/batch.h"

typedef struct {
    const Str *cells;
    size_t bytes; /* of all of them */
    size_t bound; /* on their lengths; within a power of two if they all are */
} Piece;

Piece piece_of(const Str *cells, size_t count);
Piece piece_of_stretch(const Stretch *stretch, size_t count, Arena *arena);

/* copy_padded, for one of the piece's cells. */
static ALWAYS_INLINE char *piece_copy(char *to, const Piece *piece, size_t row) {
    return copy_within(to, piece->cells[row], piece->bound);
}
