#include "store/string_pool.h"

#include "store/column_type.h"

#define MOST_STRINGS 32768
/* The pool closes early if nearly all of this many differ. */
#define TRIAL_STRINGS 4096

static void add(StringPool *pool, const Str *cells, size_t count, char **payloads, uint32_t *added) {
    const size_t first = pool->table.count,
                 added_count = key_table_add(&pool->table, cells, count, payloads, added);
    for (size_t i = 0; i < added_count; i++) store32(payloads[added[i]], (uint32_t)(first + i));
}

void string_pool_init(StringPool *pool, size_t most_bytes) {
    *pool = (StringPool){PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP, .most_bytes = most_bytes};
    key_table_init(&pool->table, sizeof(uint64_t));
}

void string_pool_free(StringPool *pool) {
    key_table_clear(&pool->table);
}

static bool has_room(const StringPool *pool, size_t seen_count) {
    const size_t count = pool->table.count;
    return count < MOST_STRINGS && pool->table.arena.held_bytes <= pool->most_bytes &&
           (count < TRIAL_STRINGS || count * 10 <= seen_count * 9);
}

static bool add_missing(StringPool *pool, const Str *cells, size_t count, size_t seen_count, char **payloads,
                        Arena *scratch) {
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, count);
    size_t missing_count = 0;
    for (size_t row = 0; row < count; row++) {
        rows[missing_count] = (uint32_t)row;
        missing_count += !payloads[row];
    }
    Str *missing = ARENA_ARRAY(scratch, Str, missing_count);
    for (size_t i = 0; i < missing_count; i++)
        if (!cell_is_storable(missing[i] = cells[rows[i]])) return false;

    char **found = ARENA_ARRAY(scratch, char *, missing_count + POOL_FIRST_VALUE);
    uint32_t *added = ARENA_ARRAY(scratch, uint32_t, missing_count + POOL_FIRST_VALUE);
    pthread_rwlock_wrlock(&pool->lock);
    const bool is_open = has_room(pool, seen_count);
    if (!pool->table.count)
        add(pool, (Str[]){[POOL_BLANK] = STR_BLANK, [POOL_UNKNOWN] = CELL_UNKNOWN}, POOL_FIRST_VALUE, found,
            added);
    if (is_open) add(pool, missing, missing_count, found, added);
    pthread_rwlock_unlock(&pool->lock);
    for (size_t i = 0; is_open && i < missing_count; i++) payloads[rows[i]] = found[i];
    return is_open;
}

bool string_pool_number(StringPool *pool, const Str *cells, size_t count, uint32_t *numbers, Arena *scratch) {
    const ArenaMark mark = arena_mark(scratch);
    char **payloads = ARENA_ARRAY(scratch, char *, count);
    pthread_rwlock_rdlock(&pool->lock);
    key_table_find(&pool->table, cells, count, payloads);
    pthread_rwlock_unlock(&pool->lock);
    const size_t seen_count = atomic_fetch_add(&pool->seen_count, count);
    size_t row = 0;
    for (; row < count && LIKELY(payloads[row]); row++) numbers[row] = load32(payloads[row]);
    const bool is_done =
        row == count || add_missing(pool, cells + row, count - row, seen_count, payloads + row, scratch);
    for (; is_done && row < count; row++) numbers[row] = load32(payloads[row]);
    arena_release(scratch, mark);
    return is_done;
}

const Str *string_pool_list(StringPool *pool, size_t *count, Arena *arena) {
    pthread_rwlock_rdlock(&pool->lock);
    Str *strings = ARENA_ARRAY(arena, Str, *count = pool->table.count);
    for (size_t i = 0; i < *count; i++)
        strings[i] = key_table_key(&pool->table, key_table_payloads(&pool->table)[i]);
    pthread_rwlock_unlock(&pool->lock);
    return strings;
}
