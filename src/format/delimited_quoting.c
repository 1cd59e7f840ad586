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

/* Whether a padded cell holds a separator, a quote or an outer space, leaving out `quotes` bytes at each end.
 * It looks at `step` bytes at a time, and with `fits` the cell is no longer. The wide loads do not wait for
 * `quotes`. */
static ALWAYS_INLINE bool is_special(Str cell, size_t quotes, char delimiter, Place place, size_t step,
                                     bool fits) {
    const size_t end = cell.len - quotes;
    uint64_t found = 0, wanted = ~quotes;
    size_t done = 0;
    do {
        uint64_t marks = 0;
#pragma GCC unroll 3
        for (size_t at = 0; at < step; at += 16)
            marks |= (uint64_t)top_bits16(mark_special(load16(cell.ptr + done + at), delimiter, place)) << at;
        found |= marks & (wanted & (((uint64_t)1 << (fits ? end : MIN(end - done, step))) - 1));
        wanted = UINT64_MAX;
    } while (!fits && UNLIKELY((done += step) < end));
    return end && (found | (cell.ptr[quotes] == ' ') | (cell.ptr[end - 1] == ' '));
}

typedef struct {
    const DelimitedStyle *style;
    Place place;
    size_t count;
    Arena *arena;
} Quoting;

/* Flags the cells that need more work, and returns whether any is special. With `settled` they are raw
 * fields, and it gets each as it is to be written, unless flagged. A field that came in quotes and must go
 * out in them stands as it is, so its inner quotes are never undoubled. */
static ALWAYS_INLINE bool inspect_cells(const Quoting *quoting, const Str *cells, Place place, size_t step,
                                        bool fits, Str *settled, uint8_t *flags) {
    const char delimiter = quoting->style->delimiter.ptr[0];
    const size_t keeps_quotes = shuns_quotes(quoting->style);
    size_t any = 0;
    for (size_t row = 0, count = quoting->count; row < count; row++) {
        const Str cell = cells[row];
        const size_t quotes = settled && (cell.len > 1) & (cell.ptr[0] == '"');
        const size_t special = is_special(cell, quotes, delimiter, place, step, fits);
        const size_t dropped = quotes & ~special;
        if (settled) settled[row] = (Str){cell.ptr + dropped, cell.len - 2 * dropped};
        flags[row] = (uint8_t)(special & ~(quotes & keeps_quotes));
        any |= special;
    }
    return any;
}

SIMD_VARIANTS(bool, inspect, (const Quoting *quoting, Piece piece, Str *settled, uint8_t *flags),
              (quoting, piece, settled, flags)) {
#define INSPECT(...)                                                            \
    (settled ? inspect_cells(quoting, piece.cells, __VA_ARGS__, settled, flags) \
             : inspect_cells(quoting, piece.cells, __VA_ARGS__, NULL, flags))
    return quoting->place == PLACE_GUARDED ? INSPECT(PLACE_GUARDED, 32, false)
           : piece.bound <= 16             ? INSPECT(PLACE_CELL, 16, true)
           : piece.bound <= 32             ? INSPECT(PLACE_CELL, 32, true)
                                           : INSPECT(PLACE_CELL, 48, false);
#undef INSPECT
}

typedef LIST(uint32_t) Rows;

/* The rows that inspect_cells flags. */
static Rows rows_to_quote(const Quoting *quoting, Piece piece, Str *settled, bool *has_special) {
    uint8_t *flags = ARENA_ARRAY(quoting->arena, uint8_t, quoting->count);
    uint32_t *rows = ARENA_ARRAY(quoting->arena, uint32_t, quoting->count);
    if (quoting->style->always_quotes)
        memset(flags, true, quoting->count);
    else if (!inspect(quoting, piece, settled, flags))
        return (Rows){0};
    *has_special = true;
    return (Rows){rows, flags_to_rows(flags, quoting->count, true, rows)};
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
    const Rows rows = rows_to_quote(quoting, plain, NULL, has_special);
    if (!rows.count) return plain;
    Str *quoted =
        memcpy(ARENA_ARRAY(quoting->arena, Str, quoting->count), cells, quoting->count * sizeof *cells);
    FOR_EACH (row, rows) quoted[*row] = quote_cell(quoting, cells[*row]);
    return piece_of(quoted, quoting->count);
}

static Piece requote_fields(const Quoting *quoting, const FieldRows *fields, size_t field,
                            bool *has_special) {
    Str *cells = field_rows_cut(fields, field, 1, quoting->count, quoting->arena);
    const Piece raw = piece_of(cells, quoting->count);
    /* A field without quotes cannot hold the delimiter that it was read with. */
    size_t bare_count = 0;
    while (bare_count < quoting->count && dialect_is_bare(cells[bare_count])) bare_count++;
    if (bare_count == quoting->count && fields->gap == quoting->style->delimiter.ptr[0] &&
        quoting->place == PLACE_CELL)
        return raw;

    const Rows rows = rows_to_quote(quoting, raw, cells, has_special);
    Str *others = ARENA_ARRAY(quoting->arena, Str, rows.count);
    for (size_t i = 0; i < rows.count; i++) others[i] = cells[rows.items[i]];
    fields->clean(fields->context, others, rows.count, quoting->arena);
    const Quoting rest = {quoting->style, quoting->place, rows.count, quoting->arena};
    const Str *settled = quote_text(&rest, others, has_special).cells;
    for (size_t i = 0; i < rows.count; i++) cells[rows.items[i]] = settled[i];
    return piece_of(cells, quoting->count);
}

Piece column_quoted(const DelimitedStyle *style, Column *column, size_t count, Place place, Arena *arena,
                    bool *has_special) {
    const Quoting quoting = {style, place, count, arena};
    const FieldRows *fields = column->form == COLUMN_FIELD && !column->text ? column->data : NULL;
    return fields && fields->is_regularly_quoted && !style->always_quotes
               ? requote_fields(&quoting, fields, column->field, has_special)
               : quote_text(&quoting, column_text(column, count, arena), has_special);
}
