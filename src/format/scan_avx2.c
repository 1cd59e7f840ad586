/* The scanner's primitives for AVX2. */
#include "base/simd_variants.h"
#include "format/scan_bits.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define TARGET TARGET_AVX2

typedef struct {
    __m256i low, high;
} Block;

static TARGET ALWAYS_INLINE Block block_load(const char *bytes) {
    return (Block){_mm256_loadu_si256((const void *)bytes), _mm256_loadu_si256((const void *)(bytes + 32))};
}

static TARGET ALWAYS_INLINE uint64_t block_high(Block block) {
    return (uint32_t)_mm256_movemask_epi8(block.low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(block.high)
                                                           << 32;
}

static TARGET ALWAYS_INLINE uint64_t block_equal(Block block, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    return block_high((Block){_mm256_cmpeq_epi8(block.low, wanted), _mm256_cmpeq_epi8(block.high, wanted)});
}

static TARGET ALWAYS_INLINE uint64_t prefix_xor(uint64_t mask) {
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)mask), _mm_set1_epi8(-1), 0));
}

#define write_offsets write_offsets_by_counting

#include "format/scan_loops.h"

const Scanner scanner_avx2 = {scan_fields, take_census, find_line_ends};
#endif
