#include "flow/piece.h"

#include "base/simd_variants.h"

SIMD_VARIANTS(Piece, measure, (const Str *cells, size_t count), (cells, count)) {
    size_t bytes = 0, last_places = 0;
    for (size_t row = 0; row < count; row++) {
        bytes += cells[row].len;
        last_places |= cells[row].len - (cells[row].len > 0);
    }
    return (Piece){cells, bytes, last_places + 1};
}

Piece piece_of(const Str *cells, size_t count) {
    return measure(cells, count);
}

Piece piece_of_stretch(const Stretch *stretch, size_t count, Arena *arena) {
    return piece_of(stretch->text
                        ? stretch->text
                        : field_rows_cut(&stretch->rows, stretch->field, stretch->width, count, arena),
                    count);
}
