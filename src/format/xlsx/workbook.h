/* What must be known of a workbook before a sheet can be read: where the sheet is, the shared strings, and
 * which cell styles show a number as a date. It does not change once open, so workers may share it. */
#pragma once

#include "format/xlsx/package.h"

typedef enum { SHOWS_NUMBER, SHOWS_DATE, SHOWS_TIME, SHOWS_TIMESTAMP, SHOWS_DURATION } Showing;

typedef struct {
    Package package;
    Arena arena;
    const char *name;
    const char *sheet_name, *sheet_path;
    bool counts_from_1904;
    LIST(Str) strings;
    LIST(uint8_t) showings; /* by style */
} Workbook;

/* Takes over the file. `sheet` is a name, else a number from 1, or NULL for the first. Whether or not this
 * succeeds, the workbook must be closed. */
MUST_USE Status xlsx_workbook_open(Workbook *workbook, ByteSource *file, const char *sheet,
                                   size_t limit_bytes, Error *err);
void xlsx_workbook_close(Workbook *workbook);
/* Reads digits, and nothing else; NOT_FOUND if it cannot. */
size_t xlsx_read_index(Str digits);
