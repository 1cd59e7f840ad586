/* The one hash table: from keys (ops/keys.h) to payloads of a fixed size. It serves groups, lookups and sets.
 *
 * An entry holds its payload and its key side by side and never moves, so a hit costs two cache misses, the
 * slot and the entry. Keys come a batch at a time, so that both can be fetched ahead. A slot is a pointer
 * with 16 bits of the hash above it. Many threads may find or place at once; adding is for one. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

typedef struct {
    size_t payload_bytes; /* a multiple of 8 */
    uint64_t *slots;
    int slot_bits;
    uintptr_t absent; /* the payload of an entry that no key equals */
    size_t count;
    Buffer order; /* a pointer to each payload, in the order added */
    Arena arena;  /* holds the entries; their payloads may keep more here */
} KeyTable;

typedef struct {
    uint32_t hash, key_len;
} KeyHeader; /* just before the payload */

void key_table_init(KeyTable *table, size_t payload_bytes);
/* Leaves it empty and ready. Takes a KeyTable. */
void key_table_clear(void *table);

/* Gives each padded key's payload, adding a zeroed one for a new key. Writes the indexes of the keys that
 * were new to `added`, and returns their count. */
size_t key_table_add(KeyTable *table, const Str *keys, size_t count, char **payloads, uint32_t *added);
/* Another way to fill an empty table, for keys that are known to differ: reserve, then place from any
 * threads. The entries go in the caller's arena, and are neither counted nor listed. */
void key_table_reserve(KeyTable *table, size_t most_keys);
void key_table_place(KeyTable *table, const Str *keys, size_t count, char **payloads, Arena *arena);
/* Gives each padded key's payload, or NULL. */
void key_table_find(const KeyTable *table, const Str *keys, size_t count, char **payloads);

static inline char *const *key_table_payloads(const KeyTable *table) {
    return (char *const *)(const void *)table->order.data;
}

static inline Str key_table_key(const KeyTable *table, const char *payload) {
    return (Str){payload + table->payload_bytes, ((const KeyHeader *)(const void *)payload)[-1].key_len};
}

/* Given two payloads of one key, returns the one that is to stand for both. */
typedef char *KeyMerge(void *context, char *a, char *b);

/* Merges the payloads of the keys that several tables share, for one of 2^partition_bits parts of the keys.
 * Different parts can be merged at the same time. The tables keep their entries. */
void key_tables_merge(KeyTable *const *tables, size_t table_count, size_t partition, int partition_bits,
                      KeyMerge *merge, void *context, Arena *scratch);
