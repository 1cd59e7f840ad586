/* Word-at-a-time helpers for padded text (base/str.h). They use 16-byte vectors, which every x86-64 and
 * AArch64 processor has, so they need no run-time dispatch. */
#pragma once

#include "base/str.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are read least significant byte first");

typedef signed char Bytes16 __attribute__((vector_size(16)));

/* Another thread may be writing the padding that such a load takes in and then ignores. */
#define READS_PADDING __attribute__((no_sanitize_thread))

static inline uint32_t load32(const void *from) {
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline READS_PADDING uint64_t load64(const void *from) {
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline void store32(void *to, uint32_t word) {
    memcpy(to, &word, sizeof word);
}

static inline void store64(void *to, uint64_t word) {
    memcpy(to, &word, sizeof word);
}

static inline READS_PADDING Bytes16 load16(const void *from) {
    Bytes16 bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

static inline void store16(void *to, Bytes16 bytes) {
    memcpy(to, &bytes, sizeof bytes);
}

/* Bit i is the top bit of byte i. */
static inline uint32_t top_bits16(Bytes16 bytes) {
#if defined(__SSE2__)
    typedef char Plain16 __attribute__((vector_size(16)));
    return (uint32_t)__builtin_ia32_pmovmskb128((Plain16)bytes);
#else
    uint64_t halves[2];
    memcpy(halves, &bytes, sizeof halves);
    const uint64_t tops = 0x8080808080808080U, gather = 0x0002040810204081U;
    return (uint32_t)((halves[0] & tops) * gather >> 56 | (halves[1] & tops) * gather >> 56 << 8);
#endif
}

/* The lowest `count` bits, or all 32. */
static inline uint32_t low_bits(size_t count) {
    return (uint32_t)(((uint64_t)1 << MIN(count, 32)) - 1);
}

#define WINDOW_BYTES ((size_t)32)

/* WINDOW_BYTES bytes that mask off what lies past the end of a text no longer than that. */
static inline const unsigned char *window_of(size_t len) {
#define ONES_8 255, 255, 255, 255, 255, 255, 255, 255
    _Alignas(CACHE_LINE_BYTES) static const unsigned char ones[2 * WINDOW_BYTES] = {ONES_8, ONES_8, ONES_8,
                                                                                    ONES_8};
#undef ONES_8
    return ones + WINDOW_BYTES - len;
}

static ALWAYS_INLINE void copy32(char *to, const char *from) {
    Bytes16 low = load16(from), high = load16(from + 16);
    store16(to, low);
    store16(to + 16, high);
}

/* Copies padded text and returns the end of the copy. It may also overwrite the PADDING bytes after that, so
 * in an arena the target must be the latest allocation. */
static ALWAYS_INLINE char *copy_padded(char *to, Str text) {
    copy32(to, text.ptr);
    if (text.len <= 32) return to + text.len;
    /* Longer text is read no further than its end, where the next cache line may be far away. */
    const size_t last = text.len - 32;
    for (size_t done = 32; done < text.len; done += 96) {
#pragma GCC unroll 3
        for (size_t step = done; step < done + 96; step += 32)
            copy32(to + MIN(step, last), text.ptr + MIN(step, last));
    }
    return to + text.len;
}

/* The same for text no longer than `bound`. Up to 64 bytes, no branch depends on its own length. */
static ALWAYS_INLINE char *copy_within(char *to, Str text, size_t bound) {
    if (bound <= 16) {
        store16(to, load16(text.ptr));
    } else if (bound <= 32) {
        copy32(to, text.ptr);
    } else if (bound <= 64) {
        copy32(to, text.ptr);
        copy32(to + 32, text.ptr + 32);
    } else {
        copy_padded(to, text);
    }
    return to + text.len;
}

static ALWAYS_INLINE bool equal_padded(Str a, Str b) {
    if (UNLIKELY(b.len > 32)) return str_equal(a, b);
    uint32_t same = top_bits16(load16(a.ptr) == load16(b.ptr)) |
                    top_bits16(load16(a.ptr + 16) == load16(b.ptr + 16)) << 16;
    return ((~same & low_bits(b.len)) | (a.len ^ b.len)) == 0;
}

static ALWAYS_INLINE int compare_padded(Str a, Str b) {
    size_t shared = MIN(a.len, b.len);
    uint32_t differing = ~top_bits16(load16(a.ptr) == load16(b.ptr)) & low_bits(MIN(shared, 16));
    if (!differing) return shared > 16 ? str_compare(a, b) : ORDER(a.len, b.len);
    int at = __builtin_ctz(differing);
    return ORDER((unsigned char)a.ptr[at], (unsigned char)b.ptr[at]);
}

static ALWAYS_INLINE bool is_ascii_padded(Str text) {
    for (; text.len > 32; text = str_skip(text, 32))
        if (top_bits16(load16(text.ptr) | load16(text.ptr + 16))) return false;
    return ((top_bits16(load16(text.ptr)) | top_bits16(load16(text.ptr + 16)) << 16) & low_bits(text.len)) ==
           0;
}
