#include "value/wide.h"

#include <gmp.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

Int128 wide_power_of_ten(int exponent) {
    Int128 power = 1;
    for (; exponent > NUMBER_DIGITS; exponent -= NUMBER_DIGITS) power *= NUMBER_LIMIT;
    return power * powers_of_ten[exponent];
}

static Int128 magnitude(Int128 units) {
    return units < 0 ? -units : units;
}

int wide_digit_count(Int128 units) {
    int count = 0;
    for (units = magnitude(units); units >= NUMBER_LIMIT; units /= NUMBER_LIMIT) count += NUMBER_DIGITS;
    int rest = 0;
    while (units >= powers_of_ten[rest]) rest++;
    return count + rest;
}

static Wide digits_by_printing(double size) {
    char text[32], *exponent;
    snprintf(text, sizeof text, "%.*e", DOUBLE_DIGITS - 1, size);
    text[1] = text[0]; /* closes up the decimal point */
    int64_t units = strtoll(text + 1, &exponent, 10);
    return (Wide){units, DOUBLE_DIGITS - 1 - (int)strtol(exponent + 1, NULL, 10)};
}

Wide wide_of_number(Number n) {
    Number exact = n;
    if (n.scale != SCALE_DOUBLE || number_of_digits(n.real, &exact))
        return (Wide){exact.units, (int)MAX(exact.scale, 0)};
    Wide w = digits_by_printing(fabs(n.real));
    return (Wide){n.real < 0 ? -w.units : w.units, w.scale};
}

Wide wide_reduce(Wide w) {
    if (w.units == 0) return (Wide){0, 0};
    while (w.units % 10 == 0) w = (Wide){w.units / 10, w.scale - 1};
    return w;
}

static bool fits_number(Wide w) {
    return magnitude(w.units) < NUMBER_LIMIT && w.scale >= 0 && w.scale <= NUMBER_MAX_SCALE;
}

Number wide_to_number(Wide w) {
    if (!fits_number(w)) {
        w = wide_reduce(w);
        if ((w.scale < 0 && !wide_rescale(&w, 0)) || !fits_number(w))
            return number_of_double(wide_to_double(w));
    }
    return number_exact((int64_t)w.units, w.scale);
}

static int leading_zeros(Uint128 bits) {
    return bits >> 64 ? __builtin_clzll((uint64_t)(bits >> 64)) : 64 + __builtin_clzll((uint64_t)bits);
}

/* The quotient by the power of five gets 64 or 65 bits. Its lowest stands for any remainder, so it rounds as
 * the whole would. */
static double divide_by_power(Uint128 size, int scale) {
    _Static_assert(GMP_LIMB_BITS == 64, "two limbs make a Uint128");
    Uint128 power = (Uint128)power_of_five(scale / 2) * power_of_five(scale - scale / 2);
    const int size_shift = leading_zeros(size), power_shift = leading_zeros(power);
    size <<= size_shift, power <<= power_shift;
    mp_limb_t quotient[2], rest[2];
    mpn_tdiv_qr(quotient, rest, 0, (mp_limb_t[]){0, (mp_limb_t)size, (mp_limb_t)(size >> 64)}, 3,
                (mp_limb_t[]){(mp_limb_t)power, (mp_limb_t)(power >> 64)}, 2);
    const uint64_t leading =
        quotient[1] << 62 | quotient[0] >> 2 | ((quotient[0] % 4 | rest[0] | rest[1]) != 0);
    return ldexp((double)(int64_t)leading, power_shift - size_shift - 62 - scale);
}

double wide_to_double(Wide w) {
    if (w.units && w.scale >= 0 && w.scale <= 2 * LARGEST_POWER_OF_FIVE)
        return (w.units < 0 ? -1 : 1) * divide_by_power((Uint128)magnitude(w.units), w.scale);
    char text[80];
    Int128 size = magnitude(w.units), upper = size / NUMBER_LIMIT;
    snprintf(text, sizeof text, "%s%d%018lld%018llde%d", w.units < 0 ? "-" : "", (int)(upper / NUMBER_LIMIT),
             (long long)(upper % NUMBER_LIMIT), (long long)(size % NUMBER_LIMIT), -w.scale);
    return strtod(text, NULL);
}

bool wide_rescale(Wide *w, int scale) {
    int added = scale - w->scale;
    if (w->units != 0 && added != 0) {
        if (added > WIDE_DIGITS || magnitude(w->units) >= wide_power_of_ten(WIDE_DIGITS - added))
            return false;
        w->units *= wide_power_of_ten(added);
    }
    w->scale = scale;
    return true;
}

static bool align(Wide *a, Wide *b) {
    return a->scale < b->scale ? wide_rescale(a, b->scale) : wide_rescale(b, a->scale);
}

bool wide_add(Wide a, Wide b, Wide *sum) {
    Int128 units;
    if (!align(&a, &b) || __builtin_add_overflow(a.units, b.units, &units)) return false;
    if (magnitude(units) >= wide_power_of_ten(WIDE_DIGITS)) return false;
    *sum = (Wide){units, a.scale};
    return true;
}

int wide_compare(Wide a, Wide b) {
    if (align(&a, &b)) return ORDER(a.units, b.units);
    /* The one that could not be rescaled is the larger in size. */
    return a.scale < b.scale ? ORDER(a.units, 0) : ORDER(0, b.units);
}

Wide wide_round(Wide w, int decimals, Rounding rounding) {
    int dropped = w.scale - decimals;
    if (dropped <= 0) return w;
    /* Far below the last digit kept, only the sign matters. */
    if (dropped > WIDE_DIGITS)
        return (Wide){rounding_carry(false, ORDER(w.units, 0), -1, rounding), decimals};
    Int128 step = wide_power_of_ten(dropped), kept = w.units / step, rest = w.units - kept * step;
    int past_half = ORDER(magnitude(rest), step - magnitude(rest));
    return (Wide){kept + rounding_carry(kept & 1, ORDER(rest, 0), past_half, rounding), decimals};
}

Wide wide_remainder(Wide a, Wide b) {
    if (b.scale < a.scale && !wide_rescale(&b, a.scale)) return a;
    Int128 rest = a.units % b.units;
    for (int scale = a.scale; scale < b.scale; scale++) rest = rest * 10 % b.units;
    return (Wide){rest, b.scale};
}
