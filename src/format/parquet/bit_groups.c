#include "format/parquet/bit_groups.h"

#include "base/bytes.h"
#include "base/simd_variants.h"

/* A width known at compile time turns every shift and offset in a group into a constant, which makes the
 * loops about three times as fast. Wider values are rare. */
#define FOUR_WIDTHS(CASE, last) CASE((last)-3) CASE((last)-2) CASE((last)-1) CASE(last)
#define COMMON_WIDTHS(CASE) \
    FOUR_WIDTHS(CASE, 4)    \
    FOUR_WIDTHS(CASE, 8) FOUR_WIDTHS(CASE, 12) FOUR_WIDTHS(CASE, 16) FOUR_WIDTHS(CASE, 20)

static ALWAYS_INLINE void pack_at_width(char *to, const uint64_t *values, size_t group_count, int width) {
    for (; group_count--; values += BIT_GROUP) {
        uint64_t word = 0;
        int filled = 0;
#pragma GCC unroll 8
        for (int i = 0; i < BIT_GROUP; i++) {
            word |= values[i] << filled;
            filled += width;
            if (filled < 64) continue;
            store64(to, word);
            to += 8;
            filled -= 64;
            word = filled ? values[i] >> (width - filled) : 0;
        }
        store64(to, word);
        to += filled / 8;
    }
}

void bit_groups_pack(Buffer *out, const uint64_t *values, size_t group_count, int width) {
    char *to = buffer_reserve(out, group_count * width);
    out->len += group_count * width;
    switch (width) {
#define CASE(known) \
    case known: pack_at_width(to, values, group_count, known); break;
        COMMON_WIDTHS(CASE)
#undef CASE
    case 0: break;
    default: pack_at_width(to, values, group_count, width);
    }
}

static ALWAYS_INLINE uint64_t unpack_one(const char *group, int index, int width) {
    const char *at = group + index * width / 8;
    const int shift = index * width % 8;
    uint64_t word = load64(at) >> shift;
    if (shift + width > 64) word |= load64(at + 8) << (64 - shift);
    return width == 64 ? word : word & (((uint64_t)1 << width) - 1);
}

static ALWAYS_INLINE void unpack_at_width(const char *from, uint32_t *to, size_t count, int width) {
    for (size_t done = 0; done < count; done += BIT_GROUP, from += width)
#pragma GCC unroll 8
        for (int i = 0; i < BIT_GROUP; i++) to[done + i] = (uint32_t)unpack_one(from, i, width);
}

static ALWAYS_INLINE void add_up_at_width(const char *from, int64_t *to, size_t count, uint64_t least,
                                          int width) {
    uint64_t value = (uint64_t)to[-1];
    for (size_t done = 0; done < count; done += BIT_GROUP, from += width)
#pragma GCC unroll 8
        for (int i = 0; i < BIT_GROUP; i++)
            to[done + i] = (int64_t)(value += least + unpack_one(from, i, width));
}

#if defined(__x86_64__)
#include <immintrin.h>

/* With its place in a byte, a value then lies within 32 bits. */
#define MOST_VECTOR_WIDTH 25

/* Each lane takes the four bytes in which its value starts. The upper four lanes have a load of their own. */
static TARGET_AVX2 void unpack_by_vectors(const char *from, uint32_t *to, size_t count, int width) {
    typedef uint32_t Lanes __attribute__((vector_size(32)));
    const uint32_t upper = (uint32_t)width / 2;
    const Lanes bits = (Lanes){0, 1, 2, 3, 4, 5, 6, 7} * (uint32_t)width,
                firsts = (bits >> 3) - (Lanes){0, 0, 0, 0, upper, upper, upper, upper},
                bytes = firsts * 0x01010101 + 0x03020100;
    for (size_t done = 0; done < count; done += BIT_GROUP, from += width) {
        const __m256i group = _mm256_set_m128i((__m128i)load16(from + upper), (__m128i)load16(from));
        const Lanes values =
            (Lanes)_mm256_shuffle_epi8(group, (__m256i)bytes) >> (bits & 7) & low_bits(width);
        _mm256_storeu_si256((void *)(to + done), (__m256i)values);
    }
}
#endif

void bit_groups_unpack(const char *from, uint32_t *to, size_t count, int width) {
#if defined(__x86_64__)
    if (width <= MOST_VECTOR_WIDTH && machine_simd() != SIMD_SCALAR) {
        unpack_by_vectors(from, to, count, width);
        return;
    }
#endif
    switch (width) {
#define CASE(known) \
    case known: unpack_at_width(from, to, count, known); break;
        COMMON_WIDTHS(CASE)
#undef CASE
    default: unpack_at_width(from, to, count, width);
    }
}

void bit_groups_add_up(const char *from, int64_t *to, size_t count, uint64_t least, int width) {
    switch (width) {
#define CASE(known) \
    case known: add_up_at_width(from, to, count, least, known); break;
        COMMON_WIDTHS(CASE)
        CASE(0)
#undef CASE
    default: add_up_at_width(from, to, count, least, width);
    }
}
