/* Turns many stored doubles at once into the exact numbers that print as they do (value/real_print.h). */
#pragma once

#include "value/number.h"

/* real_to_number, in place, for each double among the numbers. False if it had to leave any. */
bool reals_to_numbers(Number *numbers, size_t count);
/* For doubles, given as their bits, that were once short decimals: gives those as units of one scale, and
 * returns that. Otherwise -1. */
int reals_to_units(const int64_t *reals, size_t count, int64_t *units);
