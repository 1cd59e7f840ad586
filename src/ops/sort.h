/* Reorders a flow. Rows whose keys are equal keep their order. */
#pragma once

#include "ops/sort_key.h"

/* `temp_directory` may be NULL. */
Flow *sort_new(Flow *input, const char *name, SortKeys keys, const char *temp_directory);
/* Adds keys that order the folded ones by case as well, which brings identical values together. */
void sort_keys_break_case_ties(SortKeys *keys, Arena *arena);
/* Has a flow from sort_new take in all its rows now, before it is run. */
MUST_USE Status sort_consume(Flow *sort, Error *err);
