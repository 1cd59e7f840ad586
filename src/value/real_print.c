/* Every decimal between the midpoints to a real's two neighbours reads back as that real. For ordinary sizes
 * the three can be scaled exactly, in 128 bits, to whole numbers of 17 or 18 digits; digits then go for as
 * long as a whole number remains between the midpoints. Other sizes are left to printf, at 50 times
 * the cost. */
#include "value/real_print.h"

#include "value/number_print.h"
#include "value/number_read.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* 5 to this power fits 63 bits. */
#define LARGEST_SCALE 27

static uint64_t power_of_five(int exponent) {
    const int half = exponent / 2, rest = exponent - half;
    return (uint64_t)(powers_of_ten[half] >> half) * (uint64_t)(powers_of_ten[rest] >> rest);
}

typedef struct {
    uint64_t least, greatest;
    int dropped;
} Candidates;

static ALWAYS_INLINE void try_dropping(Candidates *candidates, int digits, uint64_t power) {
    const Candidates shorter = {(candidates->least + power - 1) / power, candidates->greatest / power,
                                candidates->dropped + digits};
    if (shorter.least <= shorter.greatest) *candidates = shorter;
}

bool real_to_number(double real, bool is_single, Number *number) {
    *number = number_exact(0, 0);
    if (real == 0) return true;
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    const int precision = is_single ? FLT_MANT_DIG : DBL_MANT_DIG,
              magnitude = (int)(bits >> 52 & 0x7FF) - 1023;
    const uint64_t fraction = bits << 12 >> 12,
                   whole = (fraction | (uint64_t)1 << 52) >> (DBL_MANT_DIG - precision);
    /* 1233 / 4096 is about log10(2). The midpoints are counted in quarters of the last place. */
    const int scale = (is_single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG) - 1 - (magnitude * 1233 >> 12);
    const int shift = precision + 1 - magnitude - scale;
    if (scale < 0 || scale > LARGEST_SCALE || shift < 2) return false;

    const Uint128 quarter = power_of_five(scale), exact = quarter * (4 * whole);
    Candidates candidates = {(uint64_t)((exact - (fraction ? 2 : 1) * quarter) >> shift) + 1,
                             (uint64_t)((exact + 2 * quarter - 1) >> shift)};
    try_dropping(&candidates, 16, 10000000000000000);
    try_dropping(&candidates, 8, 100000000);
    try_dropping(&candidates, 4, 10000);
    try_dropping(&candidates, 2, 100);
    try_dropping(&candidates, 1, 10);

    uint64_t units = candidates.least;
    if (units < candidates.greatest) {
        const uint64_t step = (uint64_t)powers_of_ten[candidates.dropped];
        const uint64_t halves = (uint64_t)(exact >> (shift - 1)) + step, nearest = halves / (2 * step);
        const bool is_tie = halves % (2 * step) == 0 && !(exact << (129 - shift));
        units = MAX(units, MIN(nearest - (is_tie & nearest), candidates.greatest));
    }
    const int decimals = scale - candidates.dropped;
    if (decimals < 0) units *= (uint64_t)powers_of_ten[-decimals];
    *number = number_exact(real < 0 ? -(int64_t)units : (int64_t)units, MAX(decimals, 0));
    return true;
}

Str real_print(double real, bool is_single, Arena *arena) {
    Number number;
    if (real_to_number(real, is_single, &number)) return number_print(number, arena);
    if (!isfinite(real)) return arena_copy(arena, str_of(isnan(real) ? "nan" : real < 0 ? "-inf" : "inf"));
    char text[40];
    const bool is_subnormal = fabs(real) < (is_single ? FLT_MIN : DBL_MIN);
    for (int digits = is_subnormal ? 1 : is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (digits == DBL_DECIMAL_DIG || (is_single ? strtof(text, NULL) : strtod(text, NULL)) == real) break;
    }
    /* An exponent is kept only where computed numbers have one. */
    Wide wide;
    if (strchr(text, 'e') && fabs(real) >= 1e-15 && fabs(real) < 1e21 &&
        number_read_plain(str_of(text), &wide))
        return wide_print(wide, arena);
    return arena_copy(arena, str_of(text));
}
