/* A stored float or double as the shortest text that reads back to it. (Computed numbers have 15 digits: see
 * number_print.h.) */
#pragma once

#include "base/arena.h"
#include "value/number.h"

/* Gives nan, inf and -inf too. With is_single, the text need only read back to the same float. */
Str real_print(double real, bool is_single, Arena *arena);
/* The exact Number that prints so, without trailing zeros. False, with *number as it was, for doubles below
 * about 1e-11 or above 1e16, and the like. */
bool real_to_number(double real, bool is_single, Number *number);
