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

#define SHORT_TEXT_BYTES ((size_t)32)

/* The eight bytes at `offset` of a text of up to `bound` bytes, with zeros past its end. */
static ALWAYS_INLINE uint64_t short_text_word(Str text, size_t offset, size_t bound) {
    return offset < bound
               ? load64(text.ptr + offset) & load64(hash_window + SHORT_TEXT_BYTES - text.len + offset)
               : 0;
}

/* For text of up to `bound` bytes. A lower bound saves work but does not change the result, and no branch
 * depends on the length. */
static ALWAYS_INLINE uint64_t hash_short(Str text, size_t bound) {
    const uint64_t hash = hash_mix(short_text_word(text, 0, bound) ^ 0xF8B3D5A7C1E98F6BU,
                                   short_text_word(text, 8, bound) ^ 0xC1FA9E85B7D3F2A9U);
    return hash_mix(hash + short_text_word(text, 16, bound),
                    short_text_word(text, 24, bound) ^ 0x9E3779B97F4A7C15U);
}

static ALWAYS_INLINE uint64_t hash_padded(Str text) {
    return LIKELY(text.len <= SHORT_TEXT_BYTES) ? hash_short(text, SHORT_TEXT_BYTES) : hash_long(text);
}
