/* Where key columns are dictionary codes with few combinations, remembers each combination's payload in a
 * key table for as long as the dictionaries last. Keys then need be made only for combinations that are new.
 *
 * For each batch call code_cache_begin, and if that succeeds, code_cache_finish. A zeroed CodeCache is empty.
 * It is for one thread. */
#pragma once

#include "flow/batch.h"

typedef struct {
    Buffer dictionaries;          /* the id of each column's */
    Buffer payloads;              /* by combination */
    const uint32_t *combinations; /* of the batch's rows */
    char **found;
    /* The first row of each combination that is new, in order. */
    uint32_t *new_rows;
    size_t new_count;
} CodeCache;

bool code_cache_begin(CodeCache *cache, const Batch *batch, const Indexes *columns);
/* Takes the payload for each new row, and gives that for every row. */
char **code_cache_finish(CodeCache *cache, const Batch *batch, char *const *new_payloads);
/* Forgets everything, and frees its memory. */
void code_cache_clear(CodeCache *cache);
