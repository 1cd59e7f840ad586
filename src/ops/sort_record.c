/* A most-significant-digit radix sort. Each record stands beside eight bytes of its key, as a number. A digit
 * is taken from where those numbers first differ, so a common prefix costs one pass for each eight bytes, and
 * its width suits the size of the range. Ranges that agree on all eight bytes load the next eight. */
#include "ops/sort_record.h"

#define MOST_FOR_INSERTION 20
#define WIDEST_DIGIT_BITS 11
#define FETCH_AHEAD 12

typedef struct {
    uint64_t word;
    const char *record;
} Item;

typedef struct {
    size_t first, count;
    size_t depth; /* the offset in the records of the bytes in Item.word */
} Range;

typedef struct {
    Item *items, *spare;
    LIST(Range) pending;
    Arena *arena;
} Sorting;

static inline uint64_t word_at(const char *record, size_t depth) {
    return __builtin_bswap64(load64(record + depth));
}

static void insertion_sort(Item *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Item item = items[i];
        size_t at = i;
        for (; at > 0 &&
               (item.word < items[at - 1].word ||
                (item.word == items[at - 1].word && record_precedes(item.record, items[at - 1].record)));
             at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Moves the range on to where its words differ, and returns the bits in which they do; 0 if it is in order.
 */
static uint64_t find_difference(Item *items, Range *range) {
    for (;;) {
        uint64_t differing = 0;
        bool rises = true;
        for (size_t i = 1; i < range->count; i++) {
            differing |= items[i].word ^ items[0].word;
            rises &= items[i - 1].word < items[i].word;
        }
        if (differing) return rises ? 0 : differing;
        range->depth += sizeof(uint64_t);
        for (size_t i = 0; i < range->count; i++) items[i].word = word_at(items[i].record, range->depth);
    }
}

static void sort_range(Sorting *sorting, Range range) {
    Item *items = sorting->items + range.first;
    uint64_t differing = find_difference(items, &range);
    if (!differing) return;
    const int bits = MIN(64 - __builtin_clzll(range.count), WIDEST_DIGIT_BITS),
              shift = MAX(64 - __builtin_clzll(differing) - bits, 0);
    const size_t mask = ((size_t)1 << bits) - 1;
    uint32_t starts[(1 << WIDEST_DIGIT_BITS) + 1];
    memset(starts, 0, (mask + 2) * sizeof *starts);
    for (size_t i = 0; i < range.count; i++) starts[(items[i].word >> shift & mask) + 1]++;
    for (size_t digit = 1; digit <= mask; digit++) starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < range.count; i++)
        sorting->spare[starts[items[i].word >> shift & mask]++] = items[i];
    memcpy(items, sorting->spare, range.count * sizeof *items);

    for (size_t first = 0; first < range.count;) {
        size_t count = starts[items[first].word >> shift & mask] - first;
        if (count > MOST_FOR_INSERTION)
            LIST_PUSH(sorting->arena, sorting->pending, (Range){range.first + first, count, range.depth});
        else
            insertion_sort(items + first, count);
        first += count;
    }
}

void records_sort(RecordList records, Arena *scratch) {
    if (records.count < 2) return;
    ArenaMark mark = arena_mark(scratch);
    Sorting sorting = {ARENA_ARRAY(scratch, Item, records.count), ARENA_ARRAY(scratch, Item, records.count),
                       .arena = scratch};
    for (size_t i = 0; i < records.count; i++) {
        /* Whoever sorts records reads them next, so their payloads are fetched too. */
        const char *soon = records.items[MIN(i + FETCH_AHEAD, records.count - 1)];
        for (size_t line = 0; line < 3; line++) __builtin_prefetch(soon + 64 * line);
        sorting.items[i] = (Item){word_at(records.items[i], RECORD_HEADER_BYTES), records.items[i]};
    }
    sort_range(&sorting, (Range){0, records.count, RECORD_HEADER_BYTES});
    while (sorting.pending.count) sort_range(&sorting, sorting.pending.items[--sorting.pending.count]);
    for (size_t i = 0; i < records.count; i++) records.items[i] = sorting.items[i].record;
    arena_release(scratch, mark);
}

const char *record_copy_bound(const char *record, bool takes_whole_key, Arena *arena) {
    Str key = record_key(record);
    char *bound = arena_reserve(arena, RECORD_HEADER_BYTES + key.len + 32);
    char *end = record_begin(bound, key, takes_whole_key ? 0 : record_position(record));
    record_end(bound, end);
    /* Bounds may be equal, and must then compare so however far past their ends one reads. */
    size_t len = MAX((size_t)(end - bound), RECORD_HEADER_BYTES + 32);
    memset(end, 0, len - (size_t)(end - bound));
    return arena_claim(arena, len).ptr;
}

size_t records_group_end(RecordList records, size_t first) {
    Str key = record_key(records.items[first]);
    size_t end = first + 1;
    while (end < records.count && equal_padded(record_key(records.items[end]), key)) end++;
    return end;
}
