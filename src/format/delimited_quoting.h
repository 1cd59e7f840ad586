/* When a delimited file's cell needs quotes, and giving them: to one cell, or to a column at a time. */
#pragma once

#include "flow/piece.h"
#include "format/delimited_writer.h"

typedef enum {
    PLACE_CELL,
    PLACE_GUARDED, /* where another delimiter could mislead the reader's detection */
} Place;

bool cell_needs_quotes(const DelimitedStyle *style, Str cell, Place place);
/* Needs room for twice the cell and two bytes. Returns the end. */
char *cell_put_quoted(char *to, Str cell);

/* The column's cells as they are to be written, in a style with a delimiter of one byte and a usual line end.
 * Sets *has_special if any holds a separator, a quote or an outer space. */
Piece column_quoted(const DelimitedStyle *style, Column *column, size_t count, Place place, Arena *arena,
                    bool *has_special);
