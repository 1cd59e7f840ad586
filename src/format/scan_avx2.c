/* The scanner's primitives for AVX2. */
#include "base/bit_places.h"
#include "base/simd_variants.h"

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

/* A table gives the offsets for each byte of the mask, so no branch depends on how many there are. */
static TARGET ALWAYS_INLINE void write_offsets(uint32_t *to, const uint64_t *mask, uint32_t base) {
    __m256i bases = _mm256_set1_epi32((int)base);
#pragma GCC unroll 8
    for (size_t i = 0; i < sizeof *mask; i++) {
        const size_t byte = ((const uint8_t *)mask)[i];
        const __m256i places = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&bit_places[byte]));
        _mm256_storeu_si256((void *)to, _mm256_add_epi32(bases, places));
        bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8));
        __asm__(
            ""
            : "+x"(bases)); /* or the compiler makes a constant for each step, and runs out of registers */
        to += __builtin_popcountll(byte);
    }
}

#include "format/scan_loops.h"

const Scanner scanner_avx2 = SCANNER;
#endif
