#include "format/scan.h"

extern const Scanner scanner_scalar, scanner_avx2, scanner_avx512, scanner_neon;

const Scanner *scanner_for(Simd simd) {
#if defined(__x86_64__)
    if (simd == SIMD_AVX2) return &scanner_avx2;
    if (simd == SIMD_AVX512) return &scanner_avx512;
#elif defined(__aarch64__)
    if (simd == SIMD_NEON) return &scanner_neon;
#endif
    (void)simd;
    return &scanner_scalar;
}
