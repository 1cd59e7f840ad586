/* The key columns of a row as one run of bytes, equal for two rows exactly when all those columns are. */
#pragma once

#include "flow/batch.h"

/* A key for each row, padded. With `folds`, letter case does not count. A single column is its own key; of
 * several, all but the last are preceded by their length. */
const Str *keys_of(const Batch *batch, const Indexes *columns, bool folds);
/* Where the columns are dictionary codes with few combinations, gives the first row of each combination, in
 * order, and for each row which of those it is like. Keys then need be made and found only for those rows. */
typedef struct {
    const uint32_t *first_rows, *likeness;
    size_t count;
} DistinctRows;

bool keys_find_distinct(const Batch *batch, const Indexes *columns, DistinctRows *distinct);
/* Takes the next column's text off a key. */
Str key_take_cell(Str *key, bool is_last);
/* The key for a message, as "a", "b". */
const char *key_describe(Str key, size_t column_count, Arena *arena);
