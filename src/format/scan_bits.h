/* What the scanner's primitives share: bit tricks for the instruction sets that have no instruction of their
 * own for them. */
#pragma once

#include "base/compiler.h"

#define BLOCK_BYTES 64
#define STRIP_BLOCKS 32

static ALWAYS_INLINE uint64_t prefix_xor_by_shifts(uint64_t bits) {
    for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
}

/* For the instruction sets whose comparisons give a mask at once. */
#define MARKS_AS_BITS                                        \
    typedef uint64_t Marks;                                  \
    static ALWAYS_INLINE Marks marks_or(Marks a, Marks b) {  \
        return a | b;                                        \
    }                                                        \
    static ALWAYS_INLINE Marks marks_and(Marks a, Marks b) { \
        return a & b;                                        \
    }                                                        \
    static ALWAYS_INLINE uint64_t marks_bits(Marks marks) {  \
        return marks;                                        \
    }                                                        \
    static ALWAYS_INLINE bool marks_any(Marks marks) {       \
        return marks != 0;                                   \
    }

/* Writes eight offsets at a time, whether or not there are that many, which spares a branch for each. */
static ALWAYS_INLINE uint32_t *write_offsets_by_counting(uint32_t *to, const uint64_t *masks, size_t count,
                                                         uint32_t base) {
    for (; count--; to += __builtin_popcountll(*masks++), base += BLOCK_BYTES) {
        uint32_t *next = to;
        uint64_t bits = *masks;
        do {
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++) {
                *next++ = base + (uint32_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
                bits &= bits - 1;
            }
        } while (bits);
    }
    return to;
}
