/* The scanner's primitives for AVX2. */
#include "base/bytes.h"
#include "base/simd_variants.h"
#include "format/scan_bits.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define TARGET TARGET_AVX2

/* A byte's flag is its top bit. */
typedef struct {
    __m256i low, high;
} Marks;

static TARGET ALWAYS_INLINE Marks marks_high(const char *bytes) {
    return (Marks){_mm256_loadu_si256((const void *)bytes), _mm256_loadu_si256((const void *)(bytes + 32))};
}

static TARGET ALWAYS_INLINE Marks marks_equal(const char *bytes, char byte) {
    const Marks block = marks_high(bytes);
    const __m256i wanted = _mm256_set1_epi8(byte);
    return (Marks){_mm256_cmpeq_epi8(block.low, wanted), _mm256_cmpeq_epi8(block.high, wanted)};
}

static TARGET ALWAYS_INLINE Marks marks_or(Marks a, Marks b) {
    return (Marks){a.low | b.low, a.high | b.high};
}

static TARGET ALWAYS_INLINE Marks marks_and(Marks a, Marks b) {
    return (Marks){a.low & b.low, a.high & b.high};
}

static TARGET ALWAYS_INLINE uint64_t marks_bits(Marks marks) {
    const uint64_t low = (uint32_t)_mm256_movemask_epi8(marks.low),
                   high = (uint32_t)_mm256_movemask_epi8(marks.high);
    return low | high << 32;
}

static TARGET ALWAYS_INLINE bool marks_any(Marks marks) {
    return _mm256_movemask_epi8(marks.low | marks.high) != 0;
}

static TARGET ALWAYS_INLINE uint64_t prefix_xor(uint64_t mask) {
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)mask), _mm_set1_epi8(-1), 0));
}

/* Takes the four lowest set bits off each of eight masks, and gives their places plus 127, a byte each. A bit
 * that stands alone converts to a float of which that is the exponent. */
static TARGET ALWAYS_INLINE __m256i take_four_bits(__m256i *masks) {
    __m256i places = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        const __m256i less = _mm256_add_epi32(*masks, _mm256_set1_epi32(-1)),
                      lowest = _mm256_castps_si256(_mm256_cvtepi32_ps(_mm256_andnot_si256(less, *masks)));
        *masks &= less;
        places = _mm256_srli_epi32(places, 8) | _mm256_add_epi32(lowest, lowest);
    }
    return places;
}

/* The next eight places of each mask. Unpacking leaves the masks in the order 0 1 4 5 2 3 6 7. */
static TARGET ALWAYS_INLINE void take_eight_bits(__m256i *masks, uint64_t places[8]) {
    const __m256i first = take_four_bits(masks), second = take_four_bits(masks);
    _mm256_storeu_si256((void *)places, _mm256_unpacklo_epi32(first, second));
    _mm256_storeu_si256((void *)(places + 4), _mm256_unpackhi_epi32(first, second));
}

static TARGET ALWAYS_INLINE uint32_t *widen_places(uint32_t *to, const uint64_t *masks,
                                                   const uint64_t *places, size_t round_count,
                                                   __m256i *bases) {
#pragma GCC unroll 8
    for (size_t half = 0; half < 8; half++) {
        const uint64_t *own = places + (half & 1) + (half & 2) * 2 + (half & 4) / 2;
        for (size_t round = 0; round < round_count; round++) {
            const __m256i wide = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(own + 8 * round)));
            _mm256_storeu_si256((void *)(to + 8 * round), _mm256_add_epi32(*bases, wide));
        }
        *bases = _mm256_add_epi32(*bases, _mm256_set1_epi32(32));
        to += __builtin_popcount(load32((const char *)masks + 4 * half));
        __asm__(""
                : "+x"(*bases),
                  "+r"(to)); /* or the compiler works all out first, and runs out of registers */
    }
    return to;
}

/* Eight half blocks go side by side, in rounds of eight bits. Most text needs one round. */
static TARGET ALWAYS_INLINE uint32_t *write_offsets(uint32_t *to, const uint64_t *masks, size_t count,
                                                    uint32_t base) {
    uint64_t places[STRIP_BLOCKS / 4][4 * 8];
    uint8_t round_counts[STRIP_BLOCKS / 4];
    for (size_t i = 0; 4 * i < count; i++) {
        __m256i left = _mm256_loadu_si256((const void *)(masks + 4 * i));
        size_t round = 0;
        do take_eight_bits(&left, places[i] + 8 * round++);
        while (!_mm256_testz_si256(left, left));
        round_counts[i] = (uint8_t)round;
    }
    __m256i bases = _mm256_set1_epi32((int)(base - 127));
    for (size_t i = 0; 4 * i < count; i++)
        to = LIKELY(round_counts[i] == 1)
                 ? widen_places(to, masks + 4 * i, places[i], 1, &bases)
                 : widen_places(to, masks + 4 * i, places[i], round_counts[i], &bases);
    return to;
}

#include "format/scan_loops.h"

const Scanner scanner_avx2 = SCANNER;
#endif
