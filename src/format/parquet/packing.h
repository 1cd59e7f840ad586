/* Parquet's two ways of packing integers into bits: runs (its "RLE/bit-packing hybrid") and deltas
 * ("DELTA_BINARY_PACKED"). Unpacking takes padded bytes, and breaks the wire if they hold too few values. */
#pragma once

#include "format/parquet/wire.h"

/* Unpacking works in groups, so its target needs room for this many more values. */
#define UNPACK_SURPLUS 8

static inline int bit_width_of(uint64_t value) {
    return value ? 64 - __builtin_clzll(value) : 0;
}

void pack_runs(Buffer *out, const uint32_t *values, size_t count, int bit_width);
void unpack_runs(Wire *wire, uint32_t *values, size_t count, uint64_t bit_width);

void pack_deltas(Buffer *out, const int64_t *values, size_t count);
void unpack_deltas(Wire *wire, int64_t *values, size_t count);
