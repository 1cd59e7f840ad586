/* Every decimal between the midpoints to a real's two neighbours reads back as that real. For ordinary sizes
 * the three can be scaled exactly, in 128 bits, by the power of ten that leaves the midpoints from 1 to 10
 * apart. A multiple of ten between them is then the one shortest decimal; failing that, the nearest whole
 * number is. Other sizes are left to printf, at 50 times the cost. */
#include "value/real_print.h"

#include "value/number_print.h"
#include "value/number_read.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool real_to_number(double real, bool is_single, Number *number) {
    if (real == 0) {
        *number = number_exact(0, 0);
        return true;
    }
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    const int precision = is_single ? FLT_MANT_DIG : DBL_MANT_DIG,
              magnitude = (int)(bits >> 52 & 0x7FF) - 1023;
    const uint64_t fraction = bits << 12 >> 12,
                   whole = (fraction | (uint64_t)1 << 52) >> (DBL_MANT_DIG - precision);
    /* Over 2^22, these two are log10(2) and log10(4 / 3). The midpoints are counted in quarters of the last
     * place. */
    const int last_place = magnitude + 1 - precision,
              scale = -((last_place * 1262611 - (fraction ? 0 : 524031)) >> 22);
    const int shift = 2 - last_place - scale;
    if (scale < 0 || scale > LARGEST_POWER_OF_FIVE || shift < 2) return false;

    const Uint128 quarter = power_of_five(scale), exact = quarter * (4 * whole);
    const uint64_t least = (uint64_t)((exact - (fraction ? 2 : 1) * quarter) >> shift) + 1,
                   tens = (uint64_t)((exact + 2 * quarter - 1) >> shift) / 10;
    const uint64_t halves = (uint64_t)(exact >> (shift - 1)) + 1,
                   is_tie = ~halves & !(exact << (129 - shift));
    Number size = number_exact(
        (int64_t)(10 * tens >= least ? 10 * tens : MAX(least, halves / 2 - (is_tie & halves / 2))), scale);
#pragma GCC unroll 5
    for (int zeros = 16; zeros; zeros /= 2)
        if (size.scale >= zeros && size.units % powers_of_ten[zeros] == 0)
            size = number_exact(size.units / powers_of_ten[zeros], size.scale - zeros);
    *number = real < 0 ? number_negate(size) : size;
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
