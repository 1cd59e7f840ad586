/* From a piece of a sheet's XML to its cells, as text. Blank cells and rows are left out. */
#pragma once

#include "format/xlsx/workbook.h"

#define SHEET_MOST_ROWS 1048576
#define SHEET_MOST_COLUMNS 16384

/* Rows and columns count from 1, and both ends belong to it. */
typedef struct {
    size_t top, left, bottom, right;
} CellRange;

/* Reads "B3:F90", "B3", or "B:F" and the like, where what is left out has no limit. */
MUST_USE Status cell_range_read(Str text, CellRange *range, Error *err);
/* "A", "B" and so on. */
const char *column_letters(size_t column, Arena *arena);

typedef struct {
    Str text;
    size_t column;
} SheetCell;

typedef struct {
    size_t number;
    const SheetCell *cells; /* from left to right */
    size_t count;
} SheetRow;

typedef LIST(SheetRow) SheetRows;

/* Where the reading of a sheet stands. A zeroed one is at its start. */
typedef struct {
    size_t last_row;
    bool has_closed; /* the end of the cells has been seen */
} SheetPlace;

/* Whether the piece's first row has no number of its own, so that it cannot be read ahead of its turn. */
bool cells_need_place(Str piece);
/* Adds the rows that lie in the range. The text is in the piece, the workbook or the arena. After a failure,
 * `rows` has those before it. */
MUST_USE Status cells_read(const Workbook *workbook, Str piece, CellRange range, SheetPlace *place,
                           SheetRows *rows, Arena *arena, Error *err);
