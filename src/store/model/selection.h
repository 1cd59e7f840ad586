/* Uses a detail Model as an indexed file: reads only the pages on which the wanted values occur, and keeps
 * the rows that have them. */
#pragma once

#include "store/model/view.h"

typedef struct {
    const ModelField *field; /* a Dimension of the view's one Model */
    LIST(Str) values;        /* padded; dates are day numbers */
} Condition;

typedef struct {
    const ModelView *view;
    LIST(Condition) conditions;
    const Table
        *tuples; /* if not NULL, a row must also equal one of these, which have a column for each condition */
} Selection;

/* Reads the distinct rows of a flow that has a column for each field, as the Model stores them. Without
 * `are_formatted`, dates are day numbers. */
MUST_USE Status model_selection_read(const ModelField *const *fields, bool are_formatted, Flow *rows,
                                     Table *distinct, Error *err);
/* Takes a Selection; it is a FilteredRows.open. */
MUST_USE Status model_selection_open(const void *selection, Flow **rows, Error *err);
