/* One sheet of a workbook as a flow. The top of the sheet settles the columns. After that one worker at a
 * time inflates a piece of the sheet, and reads its cells while the next worker inflates. */
#pragma once

#include "flow/flow.h"
#include "format/rejects.h"
#include "format/xlsx/cells.h"

typedef struct {
    const char *sheet; /* as for xlsx_workbook_open */
    CellRange range;
    bool has_top, has_sides; /* these are stated, so they are not worked out from the cells */
    bool has_header;
    size_t row_limit;
    RejectLimit reject_limit;
} SheetInput;

/* Takes over the file. */
MUST_USE Status sheet_reader_new(Task *task, const char *name, ByteSource *file, const SheetInput *input,
                                 Flow **flow, Error *err);
