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

/* Keys of up to 32 bytes, which is nearly all of them, take no branch that depends on their length. */
static ALWAYS_INLINE uint64_t hash_padded(Str text) {
    if (UNLIKELY(text.len > 32)) return hash_long(text);
    const unsigned char *keep = hash_window + 32 - text.len;
    uint64_t front = hash_mix((load64(text.ptr) & load64(keep)) ^ 0xF8B3D5A7C1E98F6BU,
                              (load64(text.ptr + 8) & load64(keep + 8)) ^ 0xC1FA9E85B7D3F2A9U);
    uint64_t back = hash_mix((load64(text.ptr + 16) & load64(keep + 16)) ^ 0xFE95C3A98DB1E7C5U,
                             (load64(text.ptr + 24) & load64(keep + 24)) ^ 0xB5F7C0D9A3E58B97U);
    return hash_mix(front + back + text.len, 0x9E3779B97F4A7C15U);
}
