#include "ops/key_table.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/simd_variants.h"
#include "flow/batch.h"

#define POINTER_BITS 48
#define SLOTS_AT_A_GLANCE 3 /* as many more follow the last, and stay empty */
#define LEAST_SLOT_BITS 6
/* Tables up to this size stay in the cache, and are kept sparse, since a collision costs a
 * wrong prediction. */
#define CACHED_SLOT_BITS 14
/* Few enough that what a search has fetched is still in the cache for the keys that it missed. */
#define KEYS_AT_ONCE 512
#define FETCH_AHEAD ((size_t)16)

static size_t slot_count(const KeyTable *table) {
    return (size_t)1 << table->slot_bits;
}

static size_t slots_bytes(const KeyTable *table) {
    return (slot_count(table) + SLOTS_AT_A_GLANCE) * sizeof *table->slots;
}

/* The top bits choose the slot, so that a range of hashes is a range of slots at any size. */
static inline size_t home_of(uint32_t hash, int slot_bits) {
    return (size_t)((uint64_t)hash << slot_bits >> 32);
}

static inline uint64_t tag_of(uint32_t hash) {
    return (uint64_t)hash << POINTER_BITS;
}

static inline char *payload_in(uint64_t slot) {
    return (char *)(uintptr_t)(slot & (((uint64_t)1 << POINTER_BITS) - 1));
}

static inline const KeyHeader *header_of(const char *payload) {
    return (const KeyHeader *)(const void *)payload - 1;
}

void key_table_init(KeyTable *table, size_t payload_bytes) {
    *table = (KeyTable){.payload_bytes = payload_bytes};
}

void key_table_clear(void *subject) {
    KeyTable *table = subject;
    memory_free(table->slots, slots_bytes(table));
    buffer_free(&table->order);
    arena_free(&table->arena);
    key_table_init(table, table->payload_bytes);
}

static size_t capacity(int slot_bits) {
    return (size_t)1 << slot_bits >> (slot_bits <= CACHED_SLOT_BITS ? 3 : 1);
}

static void replace_slots(KeyTable *table, int slot_bits) {
    if (!table->slots) {
        KeyHeader *header = arena_zeroed(&table->arena, sizeof *header + table->payload_bytes);
        header->key_len = UINT32_MAX;
        table->absent = (uintptr_t)(header + 1);
    }
    memory_free(table->slots, slots_bytes(table));
    table->slot_bits = slot_bits;
    table->slots = memory_alloc_zeroed(slots_bytes(table));
}

static void grow(KeyTable *table) {
    const int bits = table->slots ? table->slot_bits + 1 + (table->slot_bits < 20) : LEAST_SLOT_BITS;
    replace_slots(table, bits);
    const size_t mask = slot_count(table) - 1;
    uint64_t *slots = table->slots;
    char *const *payloads = key_table_payloads(table);
    for (size_t i = 0; i < table->count; i++) {
        if (i + FETCH_AHEAD < table->count)
            __builtin_prefetch(&slots[home_of(header_of(payloads[i + FETCH_AHEAD])->hash, bits)]);
        uint32_t hash = header_of(payloads[i])->hash;
        size_t at = home_of(hash, bits);
        while (slots[at]) at = (at + 1) & mask;
        slots[at] = tag_of(hash) | (uintptr_t)payloads[i];
    }
}

/* Fetches as much as a comparison of `key_bytes` will read. */
static ALWAYS_INLINE void fetch_entry(const KeyTable *table, const char *payload, size_t key_bytes) {
    const char *first = (const char *)header_of(payload),
               *last = payload + table->payload_bytes + key_bytes - 1;
    __builtin_prefetch(first);
    if (last - first >= CACHE_LINE_BYTES) __builtin_prefetch(first + CACHE_LINE_BYTES);
    __builtin_prefetch(last);
}

static inline bool has_tag(uint64_t slot, uint32_t hash) {
    return (slot ^ tag_of(hash)) >> POINTER_BITS == 0;
}

/* Comparing is compiled for keys of one word, of two, and of any length. Reading no more of an entry than the
 * bound often spares a cache miss. */
#define ANY_LENGTH WINDOW_BYTES

static ALWAYS_INLINE bool holds_key_within(const KeyTable *table, const char *payload, Str key,
                                           size_t bound) {
    const Str held = key_table_key(table, payload);
    if (bound == ANY_LENGTH) return equal_padded(held, key);
    const unsigned char *window = window_of(key.len);
    uint64_t differing = held.len ^ key.len;
#pragma GCC unroll 3
    for (size_t at = 0; at < bound; at += 8)
        differing |= (load64(held.ptr + at) ^ load64(key.ptr + at)) & load64(window + at);
    return !differing;
}

static ALWAYS_INLINE bool holds_key(const KeyTable *table, const char *payload, Str key) {
    return key.len <= 8 ? holds_key_within(table, payload, key, 8)
                        : holds_key_within(table, payload, key, ANY_LENGTH);
}

/* The slot that holds the key, or the free one where it belongs. */
static ALWAYS_INLINE uint64_t *probe(const KeyTable *table, Str key, uint32_t hash) {
    const int bits = table->slot_bits;
    for (size_t at = home_of(hash, bits);; at = (at + 1) & (((size_t)1 << bits) - 1)) {
        uint64_t slot = table->slots[at];
        if (!slot || (has_tag(slot, hash) && holds_key(table, payload_in(slot), key)))
            return &table->slots[at];
    }
}

/* Some keys on their way through the table. */
typedef struct {
    const Str *keys;
    size_t count;
    char **payloads;
    uint32_t hashes[KEYS_AT_ONCE];
    uint8_t is_found[KEYS_AT_ONCE];
    uint32_t others[KEYS_AT_ONCE]; /* those that need a full probe */
} Search;

static inline char *payload_or_absent(const KeyTable *table, uint64_t slot) {
    return payload_in(slot + (table->absent & -(uint64_t)!slot));
}

/* In a table that is cached and sparse, a key is nearly always in its home slot. Each step is a loop of its
 * own, since the processor overlaps short chains of work better than long ones. */
static ALWAYS_INLINE void search_cached(const KeyTable table, Search *search, size_t bound) {
    const Str *keys = search->keys;
    char **payloads = search->payloads;
    const size_t count = search->count;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        payloads[i] = payload_or_absent(&table, table.slots[home_of(search->hashes[i], table.slot_bits)]);
        __builtin_prefetch(payloads[i] + table.payload_bytes);
    }
    for (size_t i = 0; i < count; i++)
        search->is_found[i] = holds_key_within(&table, payloads[i], keys[i], bound);
}

/* Three keys are in hand at a time: one asks for its slot, one for its entry, and one is compared. No branch
 * depends on the data, since a wrong prediction would throw away the cache misses that are under way. */
static ALWAYS_INLINE void search_fetching(const KeyTable table, Search *search, size_t bound) {
    const Str *keys = search->keys;
    char **payloads = search->payloads;
    const size_t count = search->count;
    for (size_t step = 0; step < count + 2 * FETCH_AHEAD; step++) {
        size_t i = step;
        if (LIKELY(i < count)) {
            const uint64_t *slots = &table.slots[home_of(search->hashes[i], table.slot_bits)];
            __builtin_prefetch(slots);
            __builtin_prefetch(slots + SLOTS_AT_A_GLANCE - 1);
        }
        if (LIKELY((i -= FETCH_AHEAD) < count)) {
            const uint32_t hash = search->hashes[i];
            const uint64_t *slots = &table.slots[home_of(hash, table.slot_bits)];
            uint64_t likely = 0;
#pragma GCC unroll 3
            for (size_t next = SLOTS_AT_A_GLANCE; next-- > 0;)
                likely ^= (likely ^ slots[next]) & -(uint64_t)has_tag(slots[next], hash);
            payloads[i] = payload_or_absent(&table, likely);
            fetch_entry(&table, payloads[i], bound);
        }
        if (LIKELY((i -= FETCH_AHEAD) < count))
            search->is_found[i] = holds_key_within(&table, payloads[i], keys[i], bound);
    }
}

static ALWAYS_INLINE size_t search_within(const KeyTable *table, Search *search, size_t bound) {
    if (table->slot_bits <= CACHED_SLOT_BITS)
        search_cached(*table, search, bound);
    else
        search_fetching(*table, search, bound);
    return flags_to_rows(search->is_found, search->count, false, search->others);
}

/* Finds nearly all of the keys that are there, and lists the others. Returns the count of those. */
SIMD_VARIANTS(size_t, find_most, (const KeyTable *table, Search *search), (table, search)) {
    const size_t bound = hash_texts(search->keys, search->count, search->hashes);
    return bound <= 8    ? search_within(table, search, 8)
           : bound <= 16 ? search_within(table, search, 16)
                         : search_within(table, search, ANY_LENGTH);
}

static ALWAYS_INLINE char *new_entry(const KeyTable *table, Str key, uint32_t hash, Arena *arena) {
    KeyHeader *header = arena_alloc_aligned(arena, sizeof *header + table->payload_bytes + key.len);
    char *payload = (char *)(header + 1);
    *header = (KeyHeader){hash, (uint32_t)key.len};
    for (size_t done = 0; done < table->payload_bytes; done += 32) copy32(payload + done, str_padding);
    copy_padded(payload + table->payload_bytes, key);
    return payload;
}

static char *add_entry(KeyTable *table, Str key, uint32_t hash, uint64_t *slot) {
    char *payload = new_entry(table, key, hash, &table->arena);
    buffer_add(&table->order, (Str){(const char *)&payload, sizeof payload});
    *slot = tag_of(hash) | (uintptr_t)payload;
    if (UNLIKELY(++table->count > capacity(table->slot_bits))) grow(table);
    return payload;
}

static size_t search_from(const KeyTable *table, const Str *keys, size_t first, size_t count, char **payloads,
                          Search *search) {
    search->keys = keys + first;
    search->count = MIN(count - first, KEYS_AT_ONCE);
    search->payloads = payloads + first;
    return find_most(table, search);
}

size_t key_table_add(KeyTable *table, const Str *keys, size_t count, char **payloads, uint32_t *added) {
    if (!table->slots) grow(table);
    Search search;
    size_t added_count = 0;
    for (size_t first = 0; first < count; first += KEYS_AT_ONCE) {
        const size_t other_count = search_from(table, keys, first, count, payloads, &search);
        for (size_t other = 0; other < other_count; other++) {
            const uint32_t i = search.others[other];
            uint64_t *slot = probe(table, search.keys[i], search.hashes[i]);
            if (!*slot) added[added_count++] = (uint32_t)first + i;
            search.payloads[i] =
                *slot ? payload_in(*slot) : add_entry(table, search.keys[i], search.hashes[i], slot);
        }
    }
    return added_count;
}

void key_table_reserve(KeyTable *table, size_t most_keys) {
    int bits = LEAST_SLOT_BITS;
    while (capacity(bits) < most_keys) bits++;
    replace_slots(table, bits);
}

void key_table_place(KeyTable *table, const Str *keys, size_t count, char **payloads, Arena *arena) {
    uint32_t hashes[KEYS_AT_ONCE];
    for (size_t first = 0; first < count; first += KEYS_AT_ONCE) {
        const size_t taken = MIN(count - first, KEYS_AT_ONCE);
        hash_texts(keys + first, taken, hashes);
        for (size_t i = 0; i < taken; i++) {
            __builtin_prefetch(&table->slots[home_of(hashes[i], table->slot_bits)], 1);
            payloads[first + i] = new_entry(table, keys[first + i], hashes[i], arena);
        }
        for (size_t i = 0; i < taken; i++) {
            const uint64_t filled = tag_of(hashes[i]) | (uintptr_t)payloads[first + i];
            for (size_t at = home_of(hashes[i], table->slot_bits);
                 !__sync_bool_compare_and_swap(&table->slots[at], 0, filled);)
                at = (at + 1) & (slot_count(table) - 1);
        }
    }
}

void key_table_find(const KeyTable *table, const Str *keys, size_t count, char **payloads) {
    if (!table->slots) memset(payloads, 0, count * sizeof *payloads);
    Search search;
    for (size_t first = 0; table->slots && first < count; first += KEYS_AT_ONCE) {
        const size_t other_count = search_from(table, keys, first, count, payloads, &search);
        for (size_t other = 0; other < other_count; other++) {
            const uint32_t i = search.others[other];
            search.payloads[i] = payload_in(*probe(table, search.keys[i], search.hashes[i]));
        }
    }
}

typedef LIST(char *) Payloads;

/* The entries that may belong to the partition: those in its range of slots, and those pushed past its
 * end. */
static Payloads collect(const KeyTable *table, size_t partition, int partition_bits, Arena *scratch) {
    const size_t size = slot_count(table), first = partition * size >> partition_bits;
    const size_t span = MAX(size >> partition_bits, 1);
    size_t end = span;
    while (end < size && table->slots[(first + end) & (size - 1)]) end++;
    char **all = ARENA_ARRAY(scratch, char *, end);
    size_t count = 0;
    for (size_t step = 0; step < end; step++) {
        const uint64_t slot = table->slots[(first + step) & (size - 1)];
        all[count] = payload_in(slot);
        count += slot != 0;
    }
    return (Payloads){all, count};
}

void key_tables_merge(KeyTable *const *tables, size_t table_count, size_t partition, int partition_bits,
                      KeyMerge *merge, void *context, Arena *scratch) {
    Payloads *parts = ARENA_ARRAY(scratch, Payloads, table_count);
    size_t count = 0, size = 2;
    for (size_t i = 0; i < table_count; i++)
        count += (parts[i] = collect(tables[i], partition, partition_bits, scratch)).count;
    while (size < 4 * count) size *= 2;
    char **seen = ARENA_ZEROED(scratch, char *, size);
    const KeyTable *layout = tables[0];
    const size_t key_bytes = header_of(key_table_payloads(layout)[0])->key_len <= 8 ? 8 : ANY_LENGTH;
    for (const Payloads *part = parts; part < parts + table_count; part++) {
        for (size_t i = 0; i < part->count; i++) {
            fetch_entry(layout, part->items[MIN(i + FETCH_AHEAD, part->count - 1)], key_bytes);
            char *payload = part->items[i];
            uint32_t hash = header_of(payload)->hash;
            if (home_of(hash, partition_bits) != partition) continue;
            size_t at = hash & (size - 1);
            while (seen[at] && (header_of(seen[at])->hash != hash ||
                                !holds_key(layout, seen[at], key_table_key(layout, payload))))
                at = (at + 1) & (size - 1);
            seen[at] = seen[at] ? merge(context, seen[at], payload) : payload;
        }
    }
}
