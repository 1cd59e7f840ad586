/* Reads and prints many short numbers at once: an optional '-', digits and at most one point, in up to eight
 * bytes. */
#pragma once

#include "base/arena.h"
#include "value/number.h"

typedef enum {
    SHORT_WHOLE,     /* no decimals */
    SHORT_DECIMAL,   /* any */
    SHORT_CANONICAL, /* only what units and scale spell: not 007, .5, 5. or -0 */
    SHORT_COMMA,     /* a decimal comma in place of the point, unless three digits follow it, as in a group */
} ShortForm;

/* Takes padded cells, and gives blank for an empty one. A cell that is not of the form gets SCALE_DOUBLE, as
 * may any other; the caller must read those itself. Returns whether there are none. */
bool short_numbers_read(const Str *cells, size_t count, ShortForm form, Number *numbers);

/* number_print for each of the numbers, which is quickest for short ones. */
void short_numbers_print(const Number *numbers, size_t count, Str *cells, Arena *arena);
