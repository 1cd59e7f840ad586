/* Hashes padded text for the in-memory tables. No result may depend on a hash value. */
#pragma once

#include "base/bytes.h"

uint64_t hash_long(Str text);

/* 32 bytes of ones, then 32 of zeros: a window on it masks off what lies past the end of a short text. */
extern const unsigned char hash_window[64];

static inline uint64_t hash_mix(uint64_t a, uint64_t b) {
    Uint128 product = (Uint128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#define HASH_STEP_BYTES ((size_t)16)

/* For text of up to `bound` bytes, which is one or two steps. The bound does not change the result, and no
 * branch depends on the length. */
static ALWAYS_INLINE uint64_t hash_short(Str text, size_t bound) {
    const unsigned char *keep = hash_window + 32 - text.len;
    uint64_t first = load64(text.ptr) & load64(keep), second = load64(text.ptr + 8) & load64(keep + 8);
    uint64_t hash = hash_mix(first ^ 0xF8B3D5A7C1E98F6BU, second ^ 0xC1FA9E85B7D3F2A9U);
    first = bound > HASH_STEP_BYTES ? load64(text.ptr + 16) & load64(keep + 16) : 0;
    second = bound > HASH_STEP_BYTES ? load64(text.ptr + 24) & load64(keep + 24) : 0;
    return hash_mix(hash + first, second ^ 0x9E3779B97F4A7C15U);
}

static ALWAYS_INLINE uint64_t hash_padded(Str text) {
    return LIKELY(text.len <= 2 * HASH_STEP_BYTES) ? hash_short(text, 2 * HASH_STEP_BYTES) : hash_long(text);
}
