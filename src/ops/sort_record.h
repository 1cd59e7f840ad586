/* What the sorter holds: a key, the position of its row, and a payload that the sorter does not look at.
 *
 *   u32 key length, u32 size of the whole, the key, the position as a big-endian u64, the payload
 *
 * No key may be a prefix of another, and no two records share a position. So key and position together are a
 * string of bytes that differs from every other before either ends. That makes any sort stable, and lets
 * comparisons read whole words without minding the end. Records are padded. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

#define RECORD_HEADER_BYTES 8

static inline size_t record_bytes(const char *record) {
    return load32(record + 4);
}

static inline Str record_key(const char *record) {
    return (Str){record + RECORD_HEADER_BYTES, load32(record)};
}

static inline uint64_t record_position(const char *record) {
    return __builtin_bswap64(load64(str_end(record_key(record))));
}

static inline Str record_payload(const char *record) {
    return str_between(str_end(record_key(record)) + sizeof(uint64_t), record + record_bytes(record));
}

/* Writes all but the size, and returns where the payload goes. The key must be padded. */
static inline char *record_begin(char *record, Str key, uint64_t position) {
    store32(record, (uint32_t)key.len);
    char *after = copy_padded(record + RECORD_HEADER_BYTES, key);
    store64(after, __builtin_bswap64(position));
    return after + sizeof position;
}

static inline void record_end(char *record, const char *end) {
    store32(record + 4, (uint32_t)(end - record));
}

/* Whether a comes before b. It does not branch on the answer, so that several searches can overlap. */
static ALWAYS_INLINE bool record_precedes(const char *a, const char *b) {
    const size_t end = RECORD_HEADER_BYTES + load32(a) + sizeof(uint64_t);
    for (size_t at = RECORD_HEADER_BYTES; at < end; at += 32) {
        uint32_t differing = ~(top_bits16(load16(a + at) == load16(b + at)) |
                               top_bits16(load16(a + at + 16) == load16(b + at + 16)) << 16);
        if (!differing) continue;
        at += (size_t)__builtin_ctz(differing);
        return (at < end) & ((unsigned char)a[at] < (unsigned char)b[at]);
    }
    return false;
}

typedef struct {
    const char **items;
    size_t count;
} RecordList;

/* Replaces scattered records by copies that lie together, as far as they might fit a cache. Otherwise every
 * pass over them would miss the TLB once for each. */
void records_gather(RecordList records, Arena *arena);
/* Sorts the pointers. It is fastest when the records fit the cache. */
void records_sort(RecordList records, Arena *scratch);
/* A copy without the payload, to mark where a range starts. With `takes_whole_key` it precedes its key's
 * records. */
const char *record_copy_bound(const char *record, bool takes_whole_key, Arena *arena);

/* The runs of sorted records that have one key. Group i is from starts[i] up to starts[i + 1]. */
typedef struct {
    const uint32_t *starts;
    size_t count;
} RecordGroups;

RecordGroups records_group(RecordList records, Arena *arena);
