/* A most-significant-digit radix sort. Each record stands beside eight bytes of its key, as a number. A digit
 * is made of the first bits in which those numbers differ, so ASCII digits cost four bits each. Ranges that
 * agree on all eight bytes load the next eight, or leap over a long common prefix.
 *
 * Dealing by a digit keeps the order of equals, and only a run that is then out of order is sorted further.
 * So records that come in order of position, as most do, need no work to break their ties. */
#include "ops/sort_record.h"

#define MOST_FOR_INSERTION 20
#define MOST_GATHERED_BYTES (4 * MIB)
#define STEPS_BEFORE_LEAPING 2
#define DIGIT_PARTS 4
#define PASS_BITS 8
#define PASS_VALUES (1 << PASS_BITS)
#define FETCH_AHEAD ((size_t)12)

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
    uint16_t *digits, *spare_digits;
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

/* How many bytes from the range's depth on are the same in all its records. */
static size_t shared_bytes(const Item *items, Range range) {
    const char *first = items[0].record + range.depth;
    size_t shared = SIZE_MAX;
    for (size_t i = 1; i < range.count; i++) {
        const char *other = items[i].record + range.depth;
        size_t at = 0;
        uint32_t same;
        while ((same = top_bits16(load16(first + at) == load16(other + at))) == 0xFFFF && at < shared)
            at += 16;
        shared = MIN(shared, at + (size_t)__builtin_ctz(~same));
    }
    return shared;
}

/* Moves the range on to where its words differ, and returns the bits in which they do; 0 if it is
 * in order. */
static uint64_t find_difference(Item *items, Range *range) {
    for (size_t step_count = 0;; step_count++) {
        uint64_t differing = 0;
        bool rises = true;
        for (size_t i = 1; i < range->count; i++) {
            differing |= items[i].word ^ items[0].word;
            rises &= items[i - 1].word < items[i].word;
        }
        if (differing) return rises ? 0 : differing;
        range->depth += step_count < STEPS_BEFORE_LEAPING ? sizeof(uint64_t) : shared_bytes(items, *range);
        for (size_t i = 0; i < range->count; i++) items[i].word = word_at(items[i].record, range->depth);
    }
}

/* Where a digit's bits lie in a word: in up to DIGIT_PARTS of its bytes. */
typedef struct {
    uint8_t shifts[DIGIT_PARTS]; /* each part is the word shifted right by this, and masked */
    uint16_t masks[DIGIT_PARTS];
    int lowest_bit;
} DigitPlan;

static DigitPlan plan_digit(uint64_t differing, int digit_bits) {
    DigitPlan plan = {0};
    int widths[DIGIT_PARTS] = {0}, lows[DIGIT_PARTS] = {0}, taken = 0;
    for (int part = 0; part < DIGIT_PARTS && differing && taken < digit_bits; part++) {
        const int high = 64 - __builtin_clzll(differing), byte_low = (high - 1) & ~7;
        lows[part] = MAX(byte_low + __builtin_ctzll(differing >> byte_low), high - (digit_bits - taken));
        taken += widths[part] = high - lows[part];
        differing &= ((uint64_t)1 << byte_low) - 1;
        plan.lowest_bit = lows[part];
    }
    for (int part = 0; part < DIGIT_PARTS && widths[part]; part++) {
        taken -= widths[part];
        plan.shifts[part] = (uint8_t)(lows[part] - taken);
        plan.masks[part] = (uint16_t)(((1U << widths[part]) - 1) << taken);
    }
    return plan;
}

static void counts_to_starts(uint32_t *counts) {
    for (uint32_t value = 0, start = 0; value < PASS_VALUES; value++) {
        const uint32_t count = counts[value];
        counts[value] = start;
        start += count;
    }
}

/* In one pass or two, the low half of the digit first. */
static ALWAYS_INLINE void deal(Sorting *sorting, Item *items, size_t count, const DigitPlan plan,
                               bool has_two) {
    uint32_t starts[2][PASS_VALUES] = {0};
    uint16_t *digits = sorting->digits, *spare_digits = sorting->spare_digits;
    Item *spare = sorting->spare;
    for (size_t i = 0; i < count; i++) {
        uint64_t digit = 0;
#pragma GCC unroll 4
        for (int part = 0; part < DIGIT_PARTS; part++)
            digit |= items[i].word >> plan.shifts[part] & plan.masks[part];
        digits[i] = (uint16_t)digit;
        starts[0][digit % PASS_VALUES]++;
        if (has_two) starts[1][digit / PASS_VALUES]++;
    }
    counts_to_starts(starts[0]);
    for (size_t i = 0; i < count; i++) {
        const uint32_t place = starts[0][digits[i] % PASS_VALUES]++;
        spare[place] = items[i];
        if (has_two) spare_digits[place] = digits[i] / PASS_VALUES;
    }
    if (!has_two) {
        memcpy(items, spare, count * sizeof *items);
        return;
    }
    counts_to_starts(starts[1]);
    for (size_t i = 0; i < count; i++) items[starts[1][spare_digits[i]]++] = spare[i];
}

static void sort_range(Sorting *sorting, Range range) {
    Item *items = sorting->items + range.first;
    const uint64_t differing = find_difference(items, &range);
    if (!differing) return;
    const bool has_two = range.count > PASS_VALUES / 4 && __builtin_popcountll(differing) > PASS_BITS;
    const DigitPlan plan = plan_digit(differing, has_two ? 2 * PASS_BITS : PASS_BITS);
    if (has_two)
        deal(sorting, items, range.count, plan, true);
    else
        deal(sorting, items, range.count, plan, false);

    for (size_t i = 1; i < range.count; i++) {
        __builtin_prefetch(items[MIN(i + FETCH_AHEAD, range.count - 1)].record + RECORD_HEADER_BYTES);
        if (LIKELY(!record_precedes(items[i].record, items[i - 1].record))) continue;
        const uint64_t digit = items[i].word >> plan.lowest_bit;
        size_t first = i - 1;
        while (first && items[first - 1].word >> plan.lowest_bit == digit) first--;
        while (i < range.count && items[i].word >> plan.lowest_bit == digit) i++;
        if (i - first > MOST_FOR_INSERTION)
            LIST_PUSH(sorting->arena, sorting->pending, (Range){range.first + first, i - first, range.depth});
        else
            insertion_sort(items + first, i - first);
    }
}

void records_gather(RecordList records, Arena *arena) {
    /* Rows in one block can be shown as columns with no further copy. */
    arena_reserve(arena, MIN(records.count * 4 * CACHE_LINE_BYTES, MIB));
    for (size_t i = 0, count = records.count, gathered = 0; i < count && gathered < MOST_GATHERED_BYTES;
         i++) {
        const char *soon = records.items[MIN(i + FETCH_AHEAD, count - 1)];
        __builtin_prefetch(records.items[MIN(i + 2 * FETCH_AHEAD, count - 1)]);
#pragma GCC unroll 3
        for (size_t offset = 64; offset <= 192; offset += 64)
            __builtin_prefetch(soon + MIN(offset, record_bytes(soon)));
        const Str record = {records.items[i], record_bytes(records.items[i])};
        copy_padded(arena_reserve(arena, record.len), record);
        records.items[i] = arena_claim(arena, record.len).ptr;
        gathered += record.len;
    }
}

void records_sort(RecordList records, Arena *scratch) {
    const size_t count = records.count;
    if (count < 2) return;
    ArenaMark mark = arena_mark(scratch);
    Sorting sorting = {ARENA_ARRAY(scratch, Item, count), ARENA_ARRAY(scratch, Item, count),
                       ARENA_ARRAY(scratch, uint16_t, count), ARENA_ARRAY(scratch, uint16_t, count),
                       .arena = scratch};
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(records.items[MIN(i + FETCH_AHEAD, count - 1)] + RECORD_HEADER_BYTES);
        sorting.items[i] = (Item){word_at(records.items[i], RECORD_HEADER_BYTES), records.items[i]};
    }
    sort_range(&sorting, (Range){0, count, RECORD_HEADER_BYTES});
    while (sorting.pending.count) sort_range(&sorting, sorting.pending.items[--sorting.pending.count]);
    for (size_t i = 0; i < count; i++) records.items[i] = sorting.items[i].record;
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

RecordGroups records_group(RecordList records, Arena *arena) {
    uint32_t *starts = ARENA_ZEROED(arena, uint32_t, records.count + 1);
    size_t count = records.count > 0;
    for (size_t i = 1; i < records.count; i++) {
        starts[count] = (uint32_t)i;
        count += !equal_padded(record_key(records.items[i]), record_key(records.items[i - 1]));
    }
    starts[count] = (uint32_t)records.count;
    return (RecordGroups){starts, count};
}
