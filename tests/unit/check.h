/* What the unit tests share. It needs no library, so that a test can be cross-compiled. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition, ...)                                           \
    do {                                                                \
        if (condition) break;                                           \
        fprintf(stderr, "%s:%d: %s: ", __FILE__, __LINE__, #condition); \
        fprintf(stderr, __VA_ARGS__);                                   \
        fputc('\n', stderr);                                            \
        exit(1);                                                        \
    } while (0)

/* SplitMix64 from a fixed seed, so that a failure repeats. */
static inline uint64_t random_bits(void) {
    static uint64_t state = 2027;
    uint64_t bits = state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static inline size_t random_below(size_t limit) {
    return (size_t)(random_bits() % limit);
}
