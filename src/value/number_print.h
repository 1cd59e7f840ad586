/* Numbers as text: exact ones in full with no trailing zeros, doubles to 15 significant digits. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"
#include "value/wide.h"

Str number_print_slowly(Number n, Arena *arena);
/* In full, unless it is so large or so small that it prints as the nearest double. */
Str wide_print(Wide w, Arena *arena);

/* The eight decimal digits of a value below 10^8, one to a byte, the first digit in the lowest. */
static inline uint64_t eight_digits(uint64_t value) {
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007FU;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000F000F000F000FU;
    return tens | (twos - tens * 10) << 8;
}

/* Amounts of up to eight digits take no branch that depends on their length. */
static ALWAYS_INLINE Str number_print(Number n, Arena *arena) {
    uint64_t size = n.units < 0 ? -(uint64_t)n.units : (uint64_t)n.units;
    if (UNLIKELY((uint64_t)n.scale > 7 || size >= 100000000)) return number_print_slowly(n, arena);
    uint64_t digits = eight_digits(size), text = digits + 0x3030303030303030U;
    int point = 8 - (int)n.scale;
    /* The digit before the point is written even if it is a zero. */
    uint64_t written = digits | (uint64_t)1 << 8 * (point - 1);
    int first = __builtin_ctzll(written) / 8, decimals = 8 - __builtin_clzll(written) / 8 - point;
    char *start = arena_reserve(arena, 24), *to = start + (n.units < 0);
    *start = '-';
    store64(to, text >> 8 * first);
    to += point - first;
    store64(to, text >> 8 * (point - 1) >> 8 << 8 | '.');
    return arena_claim(arena, (size_t)(to - start + decimals + (decimals > 0)));
}
