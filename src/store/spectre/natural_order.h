/* The order of strings: letter case is folded, and a run of digits counts as a number, so r9 precedes R10. Of
 * equal numbers the one with more leading zeros is first. Bytes settle what is left, so only equal strings
 * tie. */
#pragma once

#include "ops/sort_key.h"

/* Both take padded text. */
int natural_compare(Str a, Str b, Arena *arena);
KeyEncoder sort_key_natural;
