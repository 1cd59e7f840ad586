#include "ops/key_table.h"

#include "base/hash.h"
#include "base/memory.h"

#define POINTER_BITS 48
#define LEAST_SLOT_BITS 6
/* Tables up to this size stay in the cache, and are kept sparse, since a collision costs a wrong prediction.
 */
#define CACHED_SLOT_BITS 14
#define FETCH_AHEAD ((size_t)16)

static size_t slot_count(const KeyTable *table) {
    return table->slots ? (size_t)1 << table->slot_bits : 0;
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
    memory_free(table->slots, slot_count(table) * sizeof *table->slots);
    buffer_free(&table->order);
    arena_free(&table->arena);
    key_table_init(table, table->payload_bytes);
}

static size_t capacity(const KeyTable *table) {
    return slot_count(table) / (table->slot_bits <= CACHED_SLOT_BITS ? 8 : 2);
}

static void grow(KeyTable *table) {
    memory_free(table->slots, slot_count(table) * sizeof *table->slots);
    const int bits = table->slot_bits =
        table->slots ? table->slot_bits + 1 + (table->slot_bits < 20) : LEAST_SLOT_BITS;
    const size_t mask = ((size_t)1 << bits) - 1;
    uint64_t *slots = table->slots = memory_alloc_zeroed((mask + 1) * sizeof *slots);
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

/* Followed by zeros, so that fetching ahead needs no bounds. */
static const uint32_t *hash_all(const Str *keys, size_t count, Arena *scratch) {
    uint32_t *hashes = ARENA_ARRAY(scratch, uint32_t, count + 2 * FETCH_AHEAD);
    for (size_t i = 0; i < count; i++) hashes[i] = (uint32_t)hash_padded(keys[i]);
    memset(hashes + count, 0, 2 * FETCH_AHEAD * sizeof *hashes);
    return hashes;
}

/* The slot that holds the key, or the free one where it belongs. `hashes` starts with the key's own. */
static ALWAYS_INLINE uint64_t *probe(const KeyTable *table, Str key, const uint32_t *hashes) {
    const int bits = table->slot_bits;
    if (bits > CACHED_SLOT_BITS) {
        __builtin_prefetch(&table->slots[home_of(hashes[2 * FETCH_AHEAD], bits)]);
        const char *soon = payload_in(table->slots[home_of(hashes[FETCH_AHEAD], bits)]);
        soon = soon ? soon : (const char *)(hashes + FETCH_AHEAD);
        __builtin_prefetch(header_of(soon));
        __builtin_prefetch(soon + table->payload_bytes + 8);
    }
    for (size_t at = home_of(*hashes, bits);; at = (at + 1) & (((size_t)1 << bits) - 1)) {
        uint64_t slot = table->slots[at];
        if (!slot || ((slot ^ tag_of(*hashes)) >> POINTER_BITS == 0 &&
                      equal_padded(key_table_key(table, payload_in(slot)), key)))
            return &table->slots[at];
    }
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

size_t key_table_add(KeyTable *table, const Str *keys, size_t count, char **payloads, uint32_t *added,
                     Arena *scratch) {
    if (!table->slots) grow(table);
    const uint32_t *hashes = hash_all(keys, count, scratch);
    size_t added_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t *slot = probe(table, keys[i], hashes + i);
        if (*slot) {
            payloads[i] = payload_in(*slot);
        } else {
            payloads[i] = add_entry(table, keys[i], hashes[i], slot);
            added[added_count++] = (uint32_t)i;
        }
    }
    return added_count;
}

void key_table_find(const KeyTable *table, const Str *keys, size_t count, char **payloads, Arena *scratch) {
    if (!table->slots) {
        memset(payloads, 0, count * sizeof *payloads);
        return;
    }
    const uint32_t *hashes = hash_all(keys, count, scratch);
    const KeyTable local = *table;
    for (size_t i = 0; i < count; i++) payloads[i] = payload_in(*probe(&local, keys[i], hashes + i));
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
        const char *soon = all.items[MIN(i + FETCH_AHEAD, all.count - 1)];
        __builtin_prefetch(header_of(soon));
        __builtin_prefetch(soon + layout->payload_bytes + 8);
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
