#include "base/hash.h"

#include "base/machine.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_stable(Str text) {
    return XXH3_64bits(text.ptr, text.len);
}

typedef uint32_t HashShort(const char *text, const unsigned char *window);

/* A short text takes no branch that depends on its length. */
static ALWAYS_INLINE size_t hash_each(const Str *texts, size_t count, uint32_t *hashes,
                                      HashShort *hash_short) {
    size_t last_places = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        const Str text = texts[i];
        last_places |= text.len - (text.len > 0);
        hashes[i] = LIKELY(text.len <= WINDOW_BYTES) ? hash_short(text.ptr, window_of(text.len))
                                                     : (uint32_t)hash_stable(text);
    }
    return last_places + 1;
}

static ALWAYS_INLINE uint32_t hash_by_products(const char *text, const unsigned char *window) {
    uint64_t words[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) words[i] = load64(text + 8 * i) & load64(window + 8 * i);
    const uint64_t half = hash_mix(words[0] ^ 0xF8B3D5A7C1E98F6BU, words[1] ^ 0xC1FA9E85B7D3F2A9U);
    return (uint32_t)hash_mix(half + words[2], words[3] ^ 0x9E3779B97F4A7C15U);
}

#if defined(__x86_64__)
#include <immintrin.h>

#define TARGET_AES __attribute__((target("avx,aes")))

/* After two rounds every byte has reached the whole block, and after three any part of it serves. */
static TARGET_AES ALWAYS_INLINE uint32_t hash_by_aes(const char *text, const unsigned char *window) {
    const __m128i first = (__m128i)(load16(text) & load16(window)),
                  second = (__m128i)(load16(text + 16) & load16(window + 16)), zero = _mm_setzero_si128();
    const __m128i both = _mm_aesenc_si128(_mm_aesenc_si128(first, zero), second);
    return (uint32_t)_mm_cvtsi128_si32(
        _mm_aesenc_si128(_mm_aesenc_si128(_mm_aesenc_si128(both, zero), zero), zero));
}

static TARGET_AES size_t hash_each_by_aes(const Str *texts, size_t count, uint32_t *hashes) {
    return hash_each(texts, count, hashes, hash_by_aes);
}
#endif

size_t hash_texts(const Str *texts, size_t count, uint32_t *hashes) {
#if defined(__x86_64__)
    if (machine_simd() != SIMD_SCALAR && __builtin_cpu_supports("aes"))
        return hash_each_by_aes(texts, count, hashes);
#endif
    return hash_each(texts, count, hashes, hash_by_products);
}
