/* Numbers the different strings of one column, for all workers at once, for as long as they are few. The
 * numbers depend on who came first, so none may reach a file. */
#pragma once

#include "ops/key_table.h"

#include <pthread.h>
#include <stdatomic.h>

enum { POOL_BLANK, POOL_UNKNOWN, POOL_FIRST_VALUE };

typedef struct {
    pthread_rwlock_t lock;
    KeyTable table;
    size_t most_bytes;
    atomic_size_t seen_count;
} StringPool;

void string_pool_init(StringPool *pool, size_t most_bytes);
void string_pool_free(StringPool *pool);

/* Gives each padded cell's number. False if the pool has no room for new strings, or if one is not UTF-8. */
bool string_pool_number(StringPool *pool, const Str *cells, size_t count, uint32_t *numbers, Arena *scratch);
/* The strings so far, by number. They last as long as the pool. */
const Str *string_pool_list(StringPool *pool, size_t *count, Arena *arena);
