/* Each step of a search must wait for the one before, so several searches go side by side, and none branches
 * on what it finds. */
#include "ops/sort_bounds.h"

#define SEARCHES_AT_ONCE 8
#define RECORDS_AT_ONCE 128
#define FETCH_AHEAD 24

static inline Uint128 prefix_of(const char *record) {
    const char *key = record_key(record).ptr;
    return (Uint128)__builtin_bswap64(load64(key)) << 64 | __builtin_bswap64(load64(key + 8));
}

static void plant_tree(SortBounds *bounds, Arena *arena) {
    while ((size_t)1 << bounds->depth < bounds->range_count) bounds->depth++;
    const size_t leaf_count = (size_t)1 << bounds->depth;
    bounds->tree = ARENA_ARRAY(arena, Uint128, leaf_count);
    for (size_t i = 1; i < leaf_count; i++)
        bounds->tree[(leaf_count + i) >> (__builtin_ctzll(i) + 1)] =
            i < bounds->range_count ? bounds->prefixes[i] : ~(Uint128)0;
}

SortBounds sort_bounds_of(RecordList sample, size_t range_count, bool keeps_groups, Arena *arena) {
    SortBounds bounds = {range_count, ARENA_ARRAY(arena, const char *, range_count),
                         ARENA_ZEROED(arena, Uint128, range_count),
                         ARENA_ZEROED(arena, uint16_t, range_count)};
    for (size_t i = 1; i < range_count; i++) {
        bounds.records[i] =
            record_copy_bound(sample.items[i * sample.count / range_count], keeps_groups, arena);
        bounds.prefixes[i] = prefix_of(bounds.records[i]);
        bounds.ranges_before[i] =
            bounds.prefixes[i] == bounds.prefixes[i - 1] ? bounds.ranges_before[i - 1] : (uint16_t)(i - 1);
    }
    plant_tree(&bounds, arena);
    return bounds;
}

/* Gives the last range whose prefix is no higher than each key. */
static ALWAYS_INLINE void descend(const SortBounds *bounds, const Uint128 *keys, uint16_t *ranges) {
    const Uint128 *tree = bounds->tree;
    size_t nodes[SEARCHES_AT_ONCE];
#pragma GCC unroll 8
    for (size_t i = 0; i < SEARCHES_AT_ONCE; i++) nodes[i] = 1;
    for (int level = bounds->depth; level > 0; level--) {
        __asm__("" : "+r"(keys)); /* or the compiler holds the keys in registers, and not the nodes */
#pragma GCC unroll 8
        for (size_t i = 0; i < SEARCHES_AT_ONCE; i++)
            nodes[i] = 2 * nodes[i] + 1 - (keys[i] < tree[nodes[i]]);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < SEARCHES_AT_ONCE; i++)
        ranges[i] = (uint16_t)MIN(nodes[i] - ((size_t)1 << bounds->depth), bounds->range_count - 1);
}

/* A record whose prefix is that of some bounds, so that whole keys must decide. Its range is among `span`. */
typedef struct {
    uint32_t index, span;
} Tie;

static void break_ties(const SortBounds *bounds, const char *const *records, Tie *ties, size_t count,
                       uint16_t *ranges) {
    while (count) {
        const Tie *end = ties + count;
        count = 0;
        for (const Tie *next = ties; next < end; next++) {
            const Tie tie = *next;
            const uint32_t half = tie.span / 2, first = ranges[tie.index];
            const uint32_t is_later =
                (uint32_t)record_precedes(records[tie.index], bounds->records[first + half]) - 1;
            ranges[tie.index] = (uint16_t)(first + (half & is_later));
            ties[count] = (Tie){tie.index, half + (tie.span & 1 & is_later)};
            count += ties[count].span > 1;
        }
    }
}

/* `records` may go on past those that are classified, and the next are fetched meanwhile. */
static void classify_some(const SortBounds *bounds, RecordList records, uint16_t *ranges) {
    const size_t count = MIN(records.count, RECORDS_AT_ONCE);
    Uint128 keys[SEARCHES_AT_ONCE] = {0};
    uint16_t found[SEARCHES_AT_ONCE];
    Tie ties[RECORDS_AT_ONCE];
    size_t tie_count = 0;
    for (size_t first = 0; first < count; first += SEARCHES_AT_ONCE) {
        const size_t taken = MIN(count - first, SEARCHES_AT_ONCE);
        for (size_t i = 0; i < taken; i++) {
            const char *soon = records.items[MIN(first + i + FETCH_AHEAD, records.count - 1)];
            __builtin_prefetch(soon);
            __builtin_prefetch(soon + RECORD_HEADER_BYTES + 31);
            keys[i] = prefix_of(records.items[first + i]);
        }
        descend(bounds, keys, found);
        for (size_t i = 0; i < taken; i++) {
            const bool is_tied = (bounds->prefixes[found[i]] == keys[i]) & (found[i] > 0);
            const uint32_t doubtful =
                (uint32_t)(found[i] - bounds->ranges_before[found[i]]) & -(uint32_t)is_tied;
            ranges[first + i] = (uint16_t)(found[i] - doubtful);
            ties[tie_count] = (Tie){(uint32_t)(first + i), doubtful + 1};
            tie_count += is_tied;
        }
    }
    break_ties(bounds, records.items, ties, tie_count, ranges);
}

void sort_bounds_classify(const SortBounds *bounds, RecordList records, uint16_t *ranges) {
    for (size_t first = 0; first < records.count; first += RECORDS_AT_ONCE)
        classify_some(bounds, (RecordList){records.items + first, records.count - first}, ranges + first);
}
