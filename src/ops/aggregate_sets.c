/* The aggregates that must remember a group's values: the count of distinct ones, and the median. Each keeps
 * them in one block of bytes with no pointers in it, so that the group can go to disk and back. */
#include "base/hash.h"
#include "expr/evaluate.h"
#include "ops/aggregate.h"
#include "ops/counted_text.h"
#include "ops/growing.h"

#define LEAST_SLOT_BYTES 32
#define OFFSET_BITS 36
#define VALUES_AT_ONCE 32

/* `values` holds each text after its length. `slots` is a hash table of their offsets, plus one, below the
 * bits of the hash that choose the slot. */
typedef struct {
    Growing values, slots;
    size_t count;
} Distinct;

static Str value_at(const Distinct *set, size_t offset) {
    return counted_text_at(set->values.block.ptr + offset);
}

static char *slot_at(Str slots, uint64_t index) {
    return (char *)slots.ptr + (index * sizeof(uint64_t) & (slots.len - 1));
}

static void grow_slots(Distinct *set, Arena *arena) {
    const Str old = set->slots.block;
    const size_t bytes = MAX(2 * old.len, LEAST_SLOT_BYTES);
    const Str slots = set->slots.block = (Str){arena_zeroed(arena, bytes), bytes};
    for (size_t done = 0; done < old.len; done += sizeof(uint64_t)) {
        const uint64_t slot = load64(old.ptr + done);
        uint64_t at = slot >> OFFSET_BITS;
        while (slot && load64(slot_at(slots, at))) at++;
        if (slot) store64(slot_at(slots, at), slot);
    }
    memory_discard(old.ptr, old.len);
}

static void add_distinct(Distinct *set, Str value, uint64_t hash, Arena *arena) {
    if (3 * set->count * sizeof(uint64_t) >= 2 * set->slots.block.len) grow_slots(set, arena);
    uint64_t at = hash;
    for (uint64_t slot; (slot = load64(slot_at(set->slots.block, at))); at++)
        if (slot >> OFFSET_BITS == hash &&
            equal_padded(value_at(set, slot - (hash << OFFSET_BITS) - 1), value))
            return;
    if (set->values.block.len + 1 >= (uint64_t)1 << OFFSET_BITS) memory_exhausted(value.len);
    store64(slot_at(set->slots.block, at), (hash << OFFSET_BITS) + set->values.block.len + 1);
    memcpy(counted_put_length(growing_extend(&set->values, counted_bytes(value.len), arena), value.len),
           value.ptr, value.len);
    set->count++;
}

/* Values wait here, so that their slots can be fetched together. */
typedef struct {
    Distinct *sets[VALUES_AT_ONCE];
    Str values[VALUES_AT_ONCE];
    size_t count;
    Arena *arena;
} Queue;

static void drain(Queue *queue) {
    uint32_t hashes[VALUES_AT_ONCE];
    hash_texts(queue->values, queue->count, hashes);
    for (size_t i = 0; i < queue->count; i++) {
        hashes[i] >>= OFFSET_BITS - 32;
        if (queue->sets[i]->count) __builtin_prefetch(slot_at(queue->sets[i]->slots.block, hashes[i]));
    }
    for (size_t i = 0; i < queue->count; i++)
        add_distinct(queue->sets[i], queue->values[i], hashes[i], queue->arena);
    queue->count = 0;
}

static void enqueue(Queue *queue, Distinct *set, Str value) {
    queue->sets[queue->count] = set;
    queue->values[queue->count] = value;
    if (++queue->count == VALUES_AT_ONCE) drain(queue);
}

static void update_distinct(const Aggregate *self, const GroupedRows *rows) {
    const Str *cells = batch_text(rows->batch, self->column);
    const bool counts_blank = self->class == &aggregate_distinct_or_blank;
    Queue queue = {.arena = rows->arena};
    for (size_t row = 0; row < rows->batch->row_count; row++)
        if (cells[row].len || counts_blank)
            enqueue(&queue, aggregate_state(self, rows->groups[row]), cells[row]);
    drain(&queue);
}

static void merge_distinct(void *state, void *later, Arena *arena) {
    const Distinct *other = later;
    memory_discard(other->slots.block.ptr, other->slots.block.len);
    Queue queue;
    queue.count = 0, queue.arena = arena;
    for (size_t offset = 0; offset < other->values.block.len;
         offset += counted_bytes(value_at(other, offset).len))
        enqueue(&queue, state, value_at(other, offset));
    drain(&queue);
}

static Column finish_distinct(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    Number *numbers = ARENA_ARRAY(arena, Number, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = number_exact((int64_t)((Distinct *)aggregate_state(self, groups[i]))->count, 0);
    return column_of(COLUMN_NUMBERS, numbers);
}

static size_t held_by_distinct(void *state, Str **texts) {
    Distinct *set = state;
    size_t count = growing_hold(&set->values, texts);
    return count + growing_hold(&set->slots, texts + count);
}

#define DISTINCT_CLASS                                                                                   \
    {                                                                                                    \
        sizeof(Distinct), .update = update_distinct, .merge = merge_distinct, .finish = finish_distinct, \
                          .held_texts = held_by_distinct                                                 \
    }
const AggregateClass aggregate_distinct = DISTINCT_CLASS, aggregate_distinct_or_blank = DISTINCT_CLASS;

/* A median keeps each number in one word, as its units above its scale. One that does not fit is LONG_NUMBER
 * and then itself. */
#define SCALE_BITS 6
#define LONG_NUMBER ((1 << SCALE_BITS) - 1)

static void update_median(const Aggregate *self, const GroupedRows *rows) {
    for (size_t row = 0; row < rows->batch->row_count; row++) {
        const Number number = rows->amounts->numbers[row];
        if (number_is_blank(number)) continue;
        const uint64_t word = (uint64_t)number.units << SCALE_BITS;
        const bool fits = number_is_exact(number) && (int64_t)word >> SCALE_BITS == number.units;
        char *to = growing_extend(aggregate_state(self, rows->groups[row]),
                                  sizeof word + (fits ? 0 : sizeof number), rows->arena);
        store64(to, fits ? word | (uint64_t)number.scale : LONG_NUMBER);
        if (!fits) memcpy(to + sizeof word, &number, sizeof number);
    }
}

/* Returns their count. */
static size_t unpack_numbers(Str block, Number *numbers) {
    size_t count = 0;
    for (size_t done = 0; done < block.len; count++) {
        const int64_t word = (int64_t)load64(block.ptr + done);
        numbers[count] = number_exact(word >> SCALE_BITS, word & LONG_NUMBER);
        done += sizeof word;
        if (word != LONG_NUMBER) continue;
        memcpy(&numbers[count], block.ptr + done, sizeof *numbers);
        done += sizeof *numbers;
    }
    return count;
}

/* Moves the numbers below the pivot, or not above it, to the front without branching, and returns their
 * count. */
static size_t partition(Number *numbers, size_t count, Number pivot, bool takes_equal) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        Number number = numbers[i];
        numbers[i] = numbers[front];
        numbers[front] = number;
        front += number_compare(number, pivot) < takes_equal;
    }
    return front;
}

static Number select_nth(Number *numbers, size_t count, size_t nth) {
    for (;;) {
        Number pivot = numbers[hash_mix(count + 1, 0x9E3779B97F4A7C15U) % count];
        size_t below = partition(numbers, count, pivot, false);
        if (nth < below) {
            count = below;
            continue;
        }
        size_t passed = below + partition(numbers + below, count - below, pivot, true);
        if (nth < passed) return pivot;
        numbers += passed, count -= passed, nth -= passed;
    }
}

static Number median_of(Str block, Arena *arena) {
    if (!block.len) return NUMBER_BLANK;
    ArenaMark mark = arena_mark(arena);
    Number *numbers = ARENA_ARRAY(arena, Number, block.len / sizeof(uint64_t));
    const size_t count = unpack_numbers(block, numbers);
    Number middle = select_nth(numbers, count, count / 2);
    if (count % 2 == 0)
        middle = number_multiply(number_add(middle, select_nth(numbers, count / 2, count / 2 - 1)),
                                 number_exact(5, 1));
    arena_release(arena, mark);
    return middle;
}

static Column finish_median(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    Number *numbers = ARENA_ARRAY(arena, Number, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = median_of(((Growing *)aggregate_state(self, groups[i]))->block, arena);
    Column column = column_of(COLUMN_NUMBERS, numbers);
    column_settle(&column, count, arena);
    return column;
}

const AggregateClass aggregate_median = {sizeof(Growing),         .reads_numbers = true,
                                         .update = update_median, .merge = growing_merge,
                                         .finish = finish_median, .held_texts = growing_hold};
