/* A column of a batch read as numbers, for totals and orderings. */
#pragma once

#include "flow/flow.h"

typedef struct {
    const Number *numbers; /* blank for a blank cell; a double where 18 digits are not enough */
    const Str *text;
    Notation *notation;
    const Column *units; /* in place of all these, for an aggregate that takes COLUMN_UNITS */
    const void *own;     /* what an aggregate that reads its column itself made of it */
} Amounts;

/* Fails, with err->row set, at the first cell that is no number. */
MUST_USE Status amounts_read(const Batch *batch, const Flow *flow, size_t column, Amounts *amounts,
                             Error *err);
MUST_USE Status amounts_read_column(Column *cells, size_t count, const Field *field, Arena *arena,
                                    Amounts *amounts, Error *err);
/* One row's value to 38 digits. */
Wide amounts_wide(const Amounts *amounts, size_t row);
