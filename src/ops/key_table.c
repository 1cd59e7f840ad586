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
/* Few enough that what one step fetches is still in the cache and the TLB for the next. */
#define KEYS_AT_ONCE 128
#define FETCH_AHEAD ((size_t)16)

static size_t slot_count(const KeyTable *table) {
    return table->slots ? (size_t)1 << table->slot_bits : 0;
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

static size_t capacity(const KeyTable *table) {
    return slot_count(table) / (table->slot_bits <= CACHED_SLOT_BITS ? 8 : 2);
}

static void grow(KeyTable *table) {
    if (!table->slots) {
        KeyHeader *header = arena_zeroed(&table->arena, sizeof *header + table->payload_bytes);
        header->key_len = UINT32_MAX;
        table->absent = (uintptr_t)(header + 1);
    }
    memory_free(table->slots, slots_bytes(table));
    const int bits = table->slot_bits =
        table->slots ? table->slot_bits + 1 + (table->slot_bits < 20) : LEAST_SLOT_BITS;
    const size_t mask = ((size_t)1 << bits) - 1;
    uint64_t *slots = table->slots = memory_alloc_zeroed((mask + 1 + SLOTS_AT_A_GLANCE) * sizeof *slots);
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
    __builtin_prefetch(first + (last - first) / 2);
    __builtin_prefetch(last);
}

static inline bool has_tag(uint64_t slot, uint32_t hash) {
    return (slot ^ tag_of(hash)) >> POINTER_BITS == 0;
}

/* The slot that holds the key, or the free one where it belongs. */
static ALWAYS_INLINE uint64_t *probe(const KeyTable *table, Str key, uint32_t hash) {
    const int bits = table->slot_bits;
    for (size_t at = home_of(hash, bits);; at = (at + 1) & (((size_t)1 << bits) - 1)) {
        uint64_t slot = table->slots[at];
        if (!slot || (has_tag(slot, hash) && equal_padded(key_table_key(table, payload_in(slot)), key)))
            return &table->slots[at];
    }
}

/* A batch of keys on their way through the table. Most batches hold only short keys, which take half the
 * work. */
typedef struct {
    const Str *keys;
    size_t count;
    uint32_t *hashes;
    char **payloads;
    uint32_t *others;
    uint8_t *is_found;
} Search;

typedef struct {
    uint32_t hashes[KEYS_AT_ONCE], others[KEYS_AT_ONCE];
    uint8_t is_found[KEYS_AT_ONCE];
} Notes;

static ALWAYS_INLINE uint32_t hash_key(Str key, bool is_short) {
    return (uint32_t)(is_short ? hash_short(key, HASH_STEP_BYTES) : hash_padded(key));
}

static ALWAYS_INLINE bool holds_key(const KeyTable *table, const char *payload, Str key, bool is_short) {
    const Str held = key_table_key(table, payload);
    if (!is_short) return equal_padded(held, key);
    const size_t same_bytes = (size_t)__builtin_ctz(~top_bits16(load16(held.ptr) == load16(key.ptr)));
    return (held.len == key.len) & (same_bytes >= key.len);
}

/* Each step is a loop of its own with no branch on the data: a wrong prediction would throw away the cache
 * misses that are under way. In a table that is cached and sparse, a key is nearly always in its
 * home slot. */
static ALWAYS_INLINE size_t search_in_steps(const KeyTable table, Search search, bool is_short,
                                            bool is_cached) {
    for (size_t i = 0; i < search.count; i++) {
        search.hashes[i] = hash_key(search.keys[i], is_short);
        if (!is_cached) __builtin_prefetch(&table.slots[home_of(search.hashes[i], table.slot_bits)]);
    }
    for (size_t i = 0; i < search.count; i++) {
        const uint32_t hash = search.hashes[i];
        const uint64_t *slots = &table.slots[home_of(hash, table.slot_bits)];
        uint64_t likely = is_cached ? slots[0] : 0;
#pragma GCC unroll 3
        for (size_t step = is_cached ? 0 : SLOTS_AT_A_GLANCE; step-- > 0;)
            likely ^= (likely ^ slots[step]) & -(uint64_t)has_tag(slots[step], hash);
        search.payloads[i] = payload_in(likely + (table.absent & -(uint64_t)!likely));
        if (!is_cached)
            fetch_entry(&table, search.payloads[i], is_short ? HASH_STEP_BYTES : 2 * HASH_STEP_BYTES);
    }
    for (size_t i = 0; i < search.count; i++)
        search.is_found[i] = holds_key(&table, search.payloads[i], search.keys[i], is_short);
    return flags_to_rows(search.is_found, search.count, false, search.others);
}

/* Finds nearly all of the keys that are there, and lists the others, which need a full probe. */
SIMD_VARIANTS(size_t, find_most, (const KeyTable *table, Search search), (table, search)) {
    size_t excess = 0;
    for (size_t i = 0; i < search.count; i++) excess |= HASH_STEP_BYTES - search.keys[i].len;
    const bool are_short = excess <= SIZE_MAX / 2, is_cached = table->slot_bits <= CACHED_SLOT_BITS;
    if (are_short)
        return is_cached ? search_in_steps(*table, search, true, true)
                         : search_in_steps(*table, search, true, false);
    return is_cached ? search_in_steps(*table, search, false, true)
                     : search_in_steps(*table, search, false, false);
}

static char *add_entry(KeyTable *table, Str key, uint32_t hash, uint64_t *slot) {
    KeyHeader *header = arena_alloc(&table->arena, sizeof *header + table->payload_bytes + key.len);
    char *payload = (char *)(header + 1);
    *header = (KeyHeader){hash, (uint32_t)key.len};
    for (size_t done = 0; done < table->payload_bytes; done += 32) memset(payload + done, 0, 32);
    copy_padded(payload + table->payload_bytes, key);
    buffer_add(&table->order, (Str){(const char *)&payload, sizeof payload});
    *slot = tag_of(hash) | (uintptr_t)payload;
    if (UNLIKELY(++table->count > capacity(table))) grow(table);
    return payload;
}

static Search search_from(const Str *keys, size_t first, size_t count, char **payloads, Notes *notes) {
    return (Search){keys + first,  MIN(count - first, KEYS_AT_ONCE),
                    notes->hashes, payloads + first,
                    notes->others, notes->is_found};
}

size_t key_table_add(KeyTable *table, const Str *keys, size_t count, char **payloads, uint32_t *added) {
    if (!table->slots) grow(table);
    Notes notes = {0};
    size_t added_count = 0;
    for (size_t first = 0; first < count; first += KEYS_AT_ONCE) {
        const Search search = search_from(keys, first, count, payloads, &notes);
        for (size_t other = 0, other_count = find_most(table, search); other < other_count; other++) {
            const uint32_t i = notes.others[other];
            uint64_t *slot = probe(table, search.keys[i], notes.hashes[i]);
            if (!*slot) added[added_count++] = (uint32_t)first + i;
            search.payloads[i] =
                *slot ? payload_in(*slot) : add_entry(table, search.keys[i], notes.hashes[i], slot);
        }
    }
    return added_count;
}

void key_table_find(const KeyTable *table, const Str *keys, size_t count, char **payloads) {
    if (!table->slots) memset(payloads, 0, count * sizeof *payloads);
    Notes notes = {0};
    for (size_t first = 0; table->slots && first < count; first += KEYS_AT_ONCE) {
        const Search search = search_from(keys, first, count, payloads, &notes);
        for (size_t other = 0, other_count = find_most(table, search); other < other_count; other++) {
            const uint32_t i = notes.others[other];
            search.payloads[i] = payload_in(*probe(table, search.keys[i], notes.hashes[i]));
        }
    }
}

typedef LIST(char *) Payloads;

/* Adds the entries that may belong to the partition: those in its range of slots, and those pushed past its
 * end. */
static void collect(const KeyTable *table, size_t partition, int partition_bits, Payloads *found,
                    Arena *scratch) {
    const size_t size = slot_count(table), first = partition * size >> partition_bits;
    const size_t span = MAX(size >> partition_bits, 1);
    for (size_t step = 0; step < size; step++) {
        uint64_t slot = table->slots[(first + step) & (size - 1)];
        if (!slot && step >= span) break;
        LIST_PUSH(scratch, *found, payload_in(slot));
        found->count -= !slot;
    }
}

void key_tables_merge(KeyTable *const *tables, size_t table_count, size_t partition, int partition_bits,
                      KeyMerge *merge, void *context, Arena *scratch) {
    Payloads all = {0};
    for (size_t i = 0; i < table_count; i++) collect(tables[i], partition, partition_bits, &all, scratch);
    size_t size = 2;
    while (size < 4 * all.count) size *= 2;
    char **seen = ARENA_ZEROED(scratch, char *, size);
    const KeyTable *layout = tables[0];
    for (size_t i = 0; i < all.count; i++) {
        fetch_entry(layout, all.items[MIN(i + FETCH_AHEAD, all.count - 1)], 2 * HASH_STEP_BYTES);
        char *payload = all.items[i];
        uint32_t hash = header_of(payload)->hash;
        if (home_of(hash, partition_bits) != partition) continue;
        size_t at = hash & (size - 1);
        while (seen[at] && (header_of(seen[at])->hash != hash ||
                            !equal_padded(key_table_key(layout, seen[at]), key_table_key(layout, payload))))
            at = (at + 1) & (size - 1);
        seen[at] = seen[at] ? merge(context, seen[at], payload) : payload;
    }
}
