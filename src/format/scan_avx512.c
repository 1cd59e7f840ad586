/* The scanner's primitives for AVX-512 with VBMI2, whose byte compression turns a mask into offsets
 * at once. */
#include "base/simd_variants.h"
#include "format/scan_bits.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define TARGET TARGET_AVX512

MARKS_AS_BITS

static TARGET ALWAYS_INLINE Marks marks_equal(const char *bytes, char byte) {
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8(byte));
}

static TARGET ALWAYS_INLINE Marks marks_high(const char *bytes) {
    return _mm512_movepi8_mask(_mm512_loadu_si512(bytes));
}

static TARGET ALWAYS_INLINE uint64_t prefix_xor(uint64_t mask) {
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)mask), _mm_set1_epi8(-1), 0));
}

static TARGET ALWAYS_INLINE uint32_t *write_offsets(uint32_t *to, const uint64_t *masks, size_t count,
                                                    uint32_t base) {
    const __m512i indexes =
        _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                         0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    for (; count--; masks++, base += BLOCK_BYTES) {
        __m512i packed = _mm512_mask_compress_epi8(indexes, *masks, indexes),
                bases = _mm512_set1_epi32((int)base);
        uint32_t *end = to + __builtin_popcountll(*masks);
        do {
            _mm512_storeu_si512(
                to, _mm512_add_epi32(bases, _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed))));
            packed = _mm512_alignr_epi32(packed, packed, 4);
            to += 16;
        } while (to < end);
        to = end;
    }
    return to;
}

#include "format/scan_loops.h"

const Scanner scanner_avx512 = SCANNER;
#endif
