/* Turns a batch's column into a RunView. */
#pragma once

#include "store/column_run.h"
#include "store/detection.h"

/* What the workers share for one column. */
typedef struct {
    const char *name;
    const ColumnType *type;
    DecimalMark mark;
    _Atomic RunForm form; /* the first that is worth trying */
    StringPool pool;
} Intake;

void intake_init(Intake *intake, const char *name, const ColumnType *type, DecimalMark mark,
                 size_t most_pool_bytes);
/* Fails, with err->row, at a value that the type cannot store. Adds to the evidence, where a column that is
 * past numerals counts as text. */
MUST_USE Status intake_view(Intake *intake, Column *column, size_t count, Evidence *evidence, Arena *arena,
                            RunView *view, Error *err);
