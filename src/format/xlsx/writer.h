/* Writes a flow as a workbook of one sheet, with libxlsxwriter. It keeps one row in memory and the rest in
 * scratch files, and wants a file that it can seek in, so the finished workbook is copied from there to the
 * sink. */
#pragma once

#include "flow/flow.h"

typedef enum { CELL_TEXT, CELL_NUMBER, CELL_DATE } CellType;

typedef struct {
    const char *sheet;
    bool has_header;
    Indexes columns;
    const CellType *types; /* for each of the input's columns */
} SheetTarget;

MUST_USE Status sheet_check_name(const char *name, Error *err);
/* Writes all of self->input, and counts the rows in `self`. */
MUST_USE Status sheet_writer_pull(Flow *self, const SheetTarget *target, ByteSink *sink, Error *err);
