/* Between the text that people read and write, and typed values (store/column_type.h). */
#pragma once

#include "store/column_type.h"

/* Reads each column of `text` as its entry in `types` says. Dates and periods follow the property
 * "input-format", else "format". Blank, and any text in `nulls`, is null; a value that does not fit fails the
 * task. Only needed columns are read. The result shares `types`. */
MUST_USE Status typed_parse(const char *name, Flow *text, ColumnType *types, Names nulls, TypedFlow *typed,
                            Error *err);

/* Runs a flow from typed_parse to its end, and settles the types of the given columns that are undecided.
 * This is for a plan that must know them before its first row, and so reads its text twice. cbase_write
 * settles them without that. */
MUST_USE Status typed_detect(TypedFlow typed, Indexes columns, Error *err);

typedef enum {
    DOUBLES_ROUNDED, /* to 15 significant digits */
    DOUBLES_IN_FULL,
} DoubleStyle;

/* The flow as ordinary text: dates and periods in their column's format, fixed100 and decimals with all their
 * decimals, booleans as true and false, null and unknown as blank. */
MUST_USE Status typed_render(const char *name, TypedFlow typed, DoubleStyle doubles, Flow **text, Error *err);

/* How one column writes the whole numbers that stand for its dates, datetimes or periods. */
typedef struct Spelling Spelling;

struct Spelling {
    /* Both are called by many workers at once. `read` takes padded text that is not blank. */
    Status (*read)(const Spelling *self, Str text, int64_t *value, Error *err);
    Str (*print)(const Spelling *self, int64_t value, Arena *arena);
};

/* For a date, datetime or period, as its properties say. */
MUST_USE Status spelling_new(const ColumnType *type, Arena *arena, const Spelling **spelling, Error *err);
/* The same, but a column without a format of its own also reads the TASK's date_format, which may be NULL. */
MUST_USE Status spelling_new_with_hint(const ColumnType *type, const char *date_format, Arena *arena,
                                       const Spelling **spelling, Error *err);
/* What typed_render gives, with DOUBLES_ROUNDED, for a padded number that is neither null nor unknown. */
Str typed_number_text(const ColumnType *type, Str cell, Arena *arena);
