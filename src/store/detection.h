/* Finds the type of a column from its text.
 *
 * A numeral is an optional '-', digits without a leading zero, and at most one decimal mark with a single
 * meaning. It is read into a whole number of units and a style, from which the very same text can be written
 * again. So a writer can keep a column as numbers, and still store it as text should a later row
 * demand it. */
#pragma once

#include "store/column_type.h"

/* A style is the count of decimals and some of these flags, or else one of the last two. */
enum {
    STYLE_DECIMALS = 31,
    STYLE_COMMA = 32,
    STYLE_NO_ZERO = 64,     /* .5 */
    STYLE_MINUS_ZERO = 128, /* -0.00 */
    STYLE_UNKNOWN = 254,
    STYLE_NULL = 255,
};

/* What some cells have shown. A zeroed one has seen none. */
typedef struct {
    uint32_t point_scales,
        comma_scales; /* a bit for each count of decimals; whole numbers are in the first */
    bool has_text, exceeds_fixed100, exceeds_double;
} Evidence;

/* Takes padded cells, which may be null or unknown. False if one is text. */
bool numerals_read(const Str *cells, size_t count, DecimalMark mark, int64_t *units, uint8_t *styles,
                   Evidence *evidence);

/* The cell that the numeral was read from. */
Str numeral_print(int64_t units, uint32_t style, Arena *arena);

void evidence_merge(Evidence *into, const Evidence *from);
/* The narrowest type that holds all the values exactly. */
DataType evidence_suggest(const Evidence *evidence, DataType undecided, DecimalMark mark);
/* Gives an undecided column that type, or fails if it must be a number and is not. */
MUST_USE Status evidence_settle(const Evidence *evidence, const Field *field, ColumnType *type, Error *err);
