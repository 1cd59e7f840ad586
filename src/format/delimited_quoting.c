#include "format/delimited_quoting.h"

#include "base/simd_variants.h"
#include "format/dialect.h"

/* With other delimiters, only a quote that starts a cell calls for quotes. */
static bool shuns_quotes(const DelimitedStyle *style) {
    return is_one_of(style->delimiter.ptr[0], ", ;");
}

bool cell_needs_quotes(const DelimitedStyle *style, Str cell, Place place) {
    if (style->always_quotes) return true;
    if (!cell.len) return false;
    if (cell.ptr[0] == '"' || cell.ptr[0] == ' ' || cell.ptr[cell.len - 1] == ' ') return true;
    for (size_t i = 0; i < cell.len; i++) {
        char c = cell.ptr[i];
        if (is_line_end(c) || (c == '"' && shuns_quotes(style)) ||
            (place == PLACE_GUARDED && is_one_of(c, DETECTED_DELIMITERS)))
            return true;
    }
    return str_contains(cell, style->delimiter) || str_contains(cell, style->newline);
}

char *cell_put_quoted(char *to, Str cell) {
    *to++ = '"';
    for (const char *quote; (quote = memchr(cell.ptr, '"', cell.len));
         cell = str_between(quote + 1, str_end(cell))) {
        to = mempcpy(to, cell.ptr, (size_t)(quote + 1 - cell.ptr));
        *to++ = '"';
    }
    to = mempcpy(to, cell.ptr, cell.len);
    *to++ = '"';
    return to;
}

static ALWAYS_INLINE Bytes16 mark_special(Bytes16 bytes, char delimiter, Place place) {
    Bytes16 marks = (bytes == (signed char)delimiter) | (bytes == '\n') | (bytes == '\r') | (bytes == '"');
#pragma GCC unroll 4
    for (size_t i = 0; i < sizeof DETECTED_DELIMITERS - 1; i++)
        if (place == PLACE_GUARDED) marks |= bytes == (signed char)DETECTED_DELIMITERS[i];
    return marks;
}

/* Looks at `step` bytes at a time. With `fits`, no cell is longer. */
static ALWAYS_INLINE void flag_cells(const Str *cells, size_t count, char delimiter, Place place, size_t step,
                                     bool fits, uint8_t *flags) {
    for (size_t row = 0; row < count; row++) {
        const Str cell = cells[row];
        size_t first = SIZE_MAX, done = 0;
        do {
            uint64_t marks = (uint64_t)1 << step;
#pragma GCC unroll 3
            for (size_t at = 0; at < step; at += 16)
                marks |= (uint64_t)top_bits16(mark_special(load16(cell.ptr + done + at), delimiter, place))
                         << at;
            first = done + (size_t)__builtin_ctzll(marks);
        } while (!fits && UNLIKELY((done += step) < cell.len) && first == done);
        flags[row] = cell.len && (first < cell.len) | (cell.ptr[0] == ' ') | (cell.ptr[cell.len - 1] == ' ');
    }
}

/* Flags the cells that hold a separator, a quote or an outer space. */
SIMD_VARIANTS(uint8_t *, find_special,
              (const Str *cells, size_t count, size_t bound, char delimiter, Place place, uint8_t *flags),
              (cells, count, bound, delimiter, place, flags)) {
    if (place == PLACE_GUARDED)
        flag_cells(cells, count, delimiter, PLACE_GUARDED, 32, false, flags);
    else if (bound <= 16)
        flag_cells(cells, count, delimiter, PLACE_CELL, 16, true, flags);
    else if (bound <= 32)
        flag_cells(cells, count, delimiter, PLACE_CELL, 32, true, flags);
    else
        flag_cells(cells, count, delimiter, PLACE_CELL, 48, false, flags);
    return flags;
}

typedef struct {
    const DelimitedStyle *style;
    Place place;
    size_t count;
    Arena *arena;
    uint32_t *rows; /* room to list them */
} Quoting;

static uint8_t *special_flags(const Quoting *quoting, const Str *cells, size_t bound) {
    uint8_t *flags = ARENA_ARRAY(quoting->arena, uint8_t, quoting->count);
    return quoting->style->always_quotes
               ? memset(flags, true, quoting->count)
               : find_special(cells, quoting->count, bound, quoting->style->delimiter.ptr[0], quoting->place,
                              flags);
}

/* Takes a padded cell that is special. */
static ALWAYS_INLINE Str quote_cell(const Quoting *quoting, Str cell) {
    char *start = arena_reserve(quoting->arena, 2 * cell.len + 2);
    if (holds_quote(cell))
        return shuns_quotes(quoting->style) || cell_needs_quotes(quoting->style, cell, quoting->place)
                   ? arena_claim(quoting->arena, (size_t)(cell_put_quoted(start, cell) - start))
                   : cell;
    *start = '"';
    *copy_padded(start + 1, cell) = '"';
    return arena_claim(quoting->arena, cell.len + 2);
}

static Piece quote_text(const Quoting *quoting, const Str *cells, bool *has_special) {
    const Piece plain = piece_of(cells, quoting->count);
    const size_t found =
        flags_to_rows(special_flags(quoting, cells, plain.bound), quoting->count, true, quoting->rows);
    if (!found) return plain;
    *has_special = true;
    Str *quoted =
        memcpy(ARENA_ARRAY(quoting->arena, Str, quoting->count), cells, quoting->count * sizeof *cells);
    for (const uint32_t *row = quoting->rows; row < quoting->rows + found; row++)
        quoted[*row] = quote_cell(quoting, cells[*row]);
    return piece_of(quoted, quoting->count);
}

/* A field that came in quotes and must go out in them is written as it stands, so its inner quotes are never
 * undoubled. */
static Piece requote_fields(const Quoting *quoting, const FieldRows *fields, size_t field,
                            bool *has_special) {
    const size_t count = quoting->count;
    Str *cells = field_rows_cut(fields, field, 1, count, quoting->arena);
    uint8_t *was_quoted = ARENA_ARRAY(quoting->arena, uint8_t, count);
    size_t last_places = 0;
    for (size_t row = 0; row < count; row++) {
        const Str raw = cells[row];
        const size_t quotes = was_quoted[row] = (raw.len > 1) & (raw.ptr[0] == '"');
        cells[row] = (Str){raw.ptr + quotes, raw.len - 2 * quotes};
        last_places |= raw.len - 2 * quotes;
    }
    const size_t found =
        flags_to_rows(special_flags(quoting, cells, last_places + 1), count, true, quoting->rows);
    const bool keeps_quotes = shuns_quotes(quoting->style);
    Str *others = ARENA_ARRAY(quoting->arena, Str, found);
    Quoting rest = *quoting;
    rest.count = 0;
    rest.rows = ARENA_ARRAY(quoting->arena, uint32_t, found);
    for (size_t i = 0; i < found; i++) {
        const uint32_t row = quoting->rows[rest.count] = quoting->rows[i];
        const size_t quotes = was_quoted[row];
        others[rest.count] = cells[row] = (Str){cells[row].ptr - quotes, cells[row].len + 2 * quotes};
        rest.count += !(quotes & keeps_quotes);
    }
    *has_special |= found > 0;
    fields->clean(fields->context, others, rest.count, quoting->arena);
    const Str *settled = quote_text(&rest, others, has_special).cells;
    for (size_t i = 0; i < rest.count; i++) cells[quoting->rows[i]] = settled[i];
    return piece_of(cells, count);
}

Piece column_quoted(const DelimitedStyle *style, Column *column, size_t count, Place place, Arena *arena,
                    bool *has_special) {
    const Quoting quoting = {style, place, count, arena, ARENA_ARRAY(arena, uint32_t, count)};
    const FieldRows *fields = column->form == COLUMN_FIELD && !column->text ? column->data : NULL;
    return fields && fields->is_regularly_quoted && !style->always_quotes
               ? requote_fields(&quoting, fields, column->field, has_special)
               : quote_text(&quoting, column_text(column, count, arena), has_special);
}
