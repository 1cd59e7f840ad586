#include "value/real_columns.h"

#include "base/simd_variants.h"
#include "value/real_print.h"

#include <math.h>
#include <string.h>

#define SAMPLED_REALS 16
/* Added to a double below 2^51, it leaves the nearest whole number in the low bits. */
#define ROUNDER 0x1.8p52
#define ROUNDER_BITS INT64_C(0x4338000000000000)

typedef double Reals __attribute__((vector_size(32)));
typedef int64_t Words __attribute__((vector_size(32)));
typedef uint64_t Bits __attribute__((vector_size(32)));

#define ROUNDED(reals) ((reals) + ROUNDER - ROUNDER)
#define AS_WORDS(reals) ((Words)((Bits)((reals) + ROUNDER) - ROUNDER_BITS))
#define SIZES(reals) ((Reals)((Words)(reals)&INT64_MAX))
#define UPPER_HALVES(reals) ((Reals)((Words)(reals) & -(INT64_C(1) << 27)))
#define CHOSEN(mask, a, b) ((Reals)(((Words)(a) & (mask)) | ((Words)(b) & ~(mask))))

/* The steps of real_to_number in floating point, on four numbers. The scaled value is held as hundreds of
 * millions and a rest that is right to 1e-8. A number is left alone if that could matter, or if it is a power
 * of two. */
static ALWAYS_INLINE void convert_four(Number *numbers) {
    Words front, back;
    memcpy(&front, numbers, sizeof front);
    memcpy(&back, numbers + 2, sizeof back);
    const Words bits = __builtin_shufflevector(front, back, 0, 4, 2, 6),
                forms = __builtin_shufflevector(front, back, 1, 5, 3, 7);
    const Reals size = SIZES(bits), exponent = (Reals)((Bits)size >> 52 | ROUNDER_BITS) - ROUNDER;
    Reals scale = ROUNDED((1075 - exponent) * (M_LN2 / M_LN10) + 0.5);
    Words is_done =
        (forms == SCALE_DOUBLE) & (scale >= 1) & (scale <= LARGEST_EXACT_POWER) & ((Bits)bits << 12 != 0);
    const Words index = AS_WORDS(scale) & is_done;
    const Reals power = {exact_powers_of_ten[index[0]], exact_powers_of_ten[index[1]],
                         exact_powers_of_ten[index[2]], exact_powers_of_ten[index[3]]};

    const Reals product = size * power, a = UPPER_HALVES(size), b = UPPER_HALVES(power);
    const Reals error = a * b - product + a * (power - b) + (size - a) * b + (size - a) * (power - b);
    Reals upper = ROUNDED(product * 1e-8);
    const Reals rest = product - upper * 1e8 + error, tens = ROUNDED(rest * 0.1), nearest = ROUNDED(rest);
    const Reals reach = (Reals)((Words)size & INT64_C(0x7FF) << 52) * 0x1p-53 * power,
                slack = reach - SIZES(rest - 10 * tens);
    const Words is_shorter = slack > 0;
    is_done &= (SIZES(slack) > 1e-6) & (is_shorter | (SIZES(rest - nearest) < 0.5 - 1e-6));

    Reals shorter = upper * 1e7 + tens, shorter_scale = scale - 1;
#pragma GCC unroll 4
    for (int zeros = 8; zeros; zeros /= 2) {
        const Reals quotient = ROUNDED(shorter * reciprocals_of_ten[zeros]);
        const Words drops = (quotient * exact_powers_of_ten[zeros] == shorter) & (shorter_scale >= zeros);
        shorter = CHOSEN(drops, quotient, shorter);
        shorter_scale = CHOSEN(drops, shorter_scale - zeros, shorter_scale);
    }
    upper = CHOSEN(is_shorter, ROUNDED(shorter * 1e-8), upper);
    scale = CHOSEN(is_shorter, shorter_scale, scale);
    const Reals lower = CHOSEN(is_shorter, shorter - upper * 1e8, nearest);
    const Bits sign = (Bits)(bits < 0),
               whole = (Bits)(AS_WORDS(upper) & UINT32_MAX) * 100000000 + (Bits)AS_WORDS(lower);
    const Words units = (Words)CHOSEN(is_done, (whole ^ sign) - sign, bits),
                scales = (Words)CHOSEN(is_done, AS_WORDS(scale), forms);
    front = __builtin_shufflevector(units, scales, 0, 4, 2, 6);
    back = __builtin_shufflevector(units, scales, 1, 5, 3, 7);
    memcpy(numbers, &front, sizeof front);
    memcpy(numbers + 2, &back, sizeof back);
}

SIMD_VARIANTS(bool, convert_all, (Number * numbers, size_t count), (numbers, count)) {
    const size_t vector_count = machine_simd() == SIMD_SCALAR ? 0 : count;
    for (size_t i = 0; i + 4 <= vector_count; i += 4) convert_four(numbers + i);
    bool are_exact = true;
    for (size_t i = 0; i < count; i++)
        if (UNLIKELY(numbers[i].scale == SCALE_DOUBLE))
            are_exact &= real_to_number(numbers[i].real, false, &numbers[i]);
    return are_exact;
}

bool reals_to_numbers(Number *numbers, size_t count) {
    return numbers_are_exact(numbers, count) || convert_all(numbers, count);
}

/* No two decimals of 15 digits read back as one double. */
SIMD_VARIANTS(bool, scale_all, (const int64_t *reals, size_t count, double power, int64_t *restrict units),
              (reals, count, power, units)) {
    int64_t misfits = 0;
    for (size_t i = 0; i < count; i++) {
        const double real = (Number){.units = reals[i]}.real;
        const Number sum = {.real = real * power + ROUNDER};
        const double whole = sum.real - ROUNDER;
        units[i] = (int64_t)((uint64_t)sum.units - ROUNDER_BITS);
        misfits |= (whole / power != real) | (fabs(whole) >= 1e15);
    }
    return !misfits;
}

int reals_to_units(const int64_t *reals, size_t count, int64_t *units) {
    Number sample[SAMPLED_REALS];
    int64_t scale = 0;
    for (size_t i = 0; i < SAMPLED_REALS; i++)
        sample[i] = (Number){.units = count ? reals[i * count / SAMPLED_REALS] : 0, SCALE_DOUBLE};
    if (!convert_all(sample, SAMPLED_REALS)) return -1;
    for (size_t i = 0; i < SAMPLED_REALS; i++) scale = MAX(scale, sample[i].scale);
    return scale < DOUBLE_DIGITS && scale_all(reals, count, exact_powers_of_ten[scale], units) ? (int)scale
                                                                                               : -1;
}
