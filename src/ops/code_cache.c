#include "ops/code_cache.h"

#include "base/simd_variants.h"

/* Half the rows of a cBase's row group, over which its dictionaries last. */
#define MOST_COMBINATIONS ((size_t)1 << 16)

static char **payloads_of(const CodeCache *cache) {
    return (char **)(void *)cache->payloads.data;
}

/* Makes room for the batch's combinations, unless the last batch had the same dictionaries. */
static bool adopt_dictionaries(CodeCache *cache, const Batch *batch, const Indexes *columns) {
    uint32_t *ids = ARENA_ARRAY(batch_arena(batch), uint32_t, columns->count);
    size_t count = 1;
    bool may_last = true;
    for (size_t i = 0; i < columns->count && count && count <= MOST_COMBINATIONS; i++) {
        const Column *column = &batch->columns[columns->items[i]];
        if (!column->is_constant) count *= column->picks ? column->dictionary_size : 0;
        ids[i] = column->is_constant ? 0 : column->dictionary_id;
        may_last &= ids[i] != 0;
    }
    if (!count || count > MOST_COMBINATIONS || (!may_last && count > batch->row_count)) return false;
    const Str dictionaries = {(const char *)ids, columns->count * sizeof *ids};
    if (may_last && cache->payloads.len && str_equal(dictionaries, buffer_text(&cache->dictionaries)))
        return true;
    cache->dictionaries.len = cache->payloads.len = 0;
    buffer_add(&cache->dictionaries, dictionaries);
    memset(buffer_reserve(&cache->payloads, count * sizeof(char *)), 0, count * sizeof(char *));
    cache->payloads.len = count * sizeof(char *);
    return true;
}

SIMD_VARIANTS(uint32_t *, combine,
              (uint32_t *restrict to, const uint32_t *earlier, const uint32_t *codes, uint32_t size,
               size_t count),
              (to, earlier, codes, size, count)) {
    for (size_t row = 0; row < count; row++) to[row] = earlier[row] * size + codes[row];
    return to;
}

/* Returns whether every row has a payload. */
static bool look_up(const CodeCache *cache, size_t row_count) {
    char *const *payloads = payloads_of(cache), **found = cache->found;
    const uint32_t *combinations = cache->combinations;
    intptr_t lacks = 0;
#pragma GCC unroll 4
    for (size_t row = 0; row < row_count; row++)
        lacks |= (intptr_t)(found[row] = payloads[combinations[row]]) - 1;
    return lacks >= 0;
}

bool code_cache_begin(CodeCache *cache, const Batch *batch, const Indexes *columns) {
    if (!adopt_dictionaries(cache, batch, columns)) return false;
    Arena *arena = batch_arena(batch);
    const size_t row_count = batch->row_count;
    const uint32_t *combinations = NULL;
    for (size_t i = 0; i < columns->count; i++) {
        const Column *column = &batch->columns[columns->items[i]];
        if (column->is_constant) continue;
        combinations = combinations ? combine(ARENA_ARRAY(arena, uint32_t, row_count), combinations,
                                              column->picks, column->dictionary_size, row_count)
                                    : column->picks;
    }
    if (!combinations) combinations = ARENA_ZEROED(arena, uint32_t, row_count);
    cache->combinations = combinations;
    cache->found = ARENA_ARRAY(arena, char *, row_count);
    cache->new_rows = ARENA_ARRAY(arena, uint32_t, row_count);
    cache->new_count = 0;
    if (look_up(cache, row_count)) return true;

    static char coming;
    char **payloads = payloads_of(cache);
    for (uint32_t row = 0; row < row_count; row++) {
        if (payloads[combinations[row]]) continue;
        payloads[combinations[row]] = &coming;
        cache->new_rows[cache->new_count++] = row;
    }
    return true;
}

char **code_cache_finish(CodeCache *cache, const Batch *batch, char *const *new_payloads) {
    for (size_t i = 0; i < cache->new_count; i++)
        payloads_of(cache)[cache->combinations[cache->new_rows[i]]] = new_payloads[i];
    if (cache->new_count) look_up(cache, batch->row_count);
    return cache->found;
}

void code_cache_clear(CodeCache *cache) {
    buffer_free(&cache->dictionaries);
    buffer_free(&cache->payloads);
}
