/* The key columns of a row as one run of bytes, equal for two rows exactly when all those columns are. */
#pragma once

#include "flow/batch.h"

/* A key for each row, padded. With `folds`, letter case does not count. A single column is its own key; of
 * several, all but the last are preceded by their length. */
const Str *keys_of(const Batch *batch, const Indexes *columns, bool folds);
/* Takes the next column's text off a key. */
Str key_take_cell(Str *key, bool is_last);
/* The key for a message, as "a", "b". */
const char *key_describe(Str key, size_t column_count, Arena *arena);
