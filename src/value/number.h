/* Numbers: exact decimals of up to 18 digits, which become doubles where that is not enough.
 *
 * Each Number carries its own scale, so a row's result never depends on its neighbours. Arithmetic takes no
 * blank operands; it gives blank where the result is not finite. Reading is in number_read.h, printing in
 * number_print.h, and the 38 digits that totals and comparisons get are in wide.h. */
#pragma once

#include "base/compiler.h"

#define NUMBER_DIGITS 18
#define NUMBER_LIMIT INT64_C(1000000000000000000) /* the units of an exact number stay below this */
#define NUMBER_MAX_SCALE 38
#define DOUBLE_DIGITS 15 /* a double counts as this many significant digits */

enum { SCALE_DOUBLE = -1, SCALE_BLANK = -2 };

typedef struct {
    union {
        int64_t units; /* exact: the value is units / 10^scale */
        double real;   /* with SCALE_DOUBLE; always finite */
    };
    int64_t scale;
} Number;

#define NUMBER_BLANK ((Number){.scale = SCALE_BLANK})

extern const int64_t powers_of_ten[NUMBER_DIGITS + 1];
#define LARGEST_EXACT_POWER 22 /* of ten, as a double */
extern const double exact_powers_of_ten[LARGEST_EXACT_POWER + 1];
extern const double reciprocals_of_ten[NUMBER_MAX_SCALE + 1];

#define LARGEST_POWER_OF_FIVE 27 /* that fits 63 bits */

static inline uint64_t power_of_five(int exponent) {
    const int half = exponent / 2, rest = exponent - half;
    return (uint64_t)(powers_of_ten[half] >> half) * (uint64_t)(powers_of_ten[rest] >> rest);
}

static inline Number number_exact(int64_t units, int64_t scale) {
    return (Number){.units = units, .scale = scale};
}

/* A plain copy of the union may pass through a vector register and the stack. */
static ALWAYS_INLINE Number number_at(const Number *numbers, size_t index) {
    return number_exact(numbers[index].units, numbers[index].scale);
}

static inline bool number_is_exact(Number n) {
    return n.scale >= 0;
}

static inline bool number_is_blank(Number n) {
    return n.scale == SCALE_BLANK;
}

static inline bool number_fits(int64_t units) {
    return (uint64_t)units + (NUMBER_LIMIT - 1) < 2 * (uint64_t)NUMBER_LIMIT - 1;
}

static inline Number number_of_double(double real) {
    return __builtin_isfinite(real) ? (Number){.real = real, .scale = SCALE_DOUBLE} : NUMBER_BLANK;
}

static inline int number_sign(Number n) {
    return n.scale == SCALE_DOUBLE ? ORDER(n.real, 0) : ORDER(n.units, 0);
}

static inline Number number_negate(Number n) {
    return n.scale == SCALE_DOUBLE ? number_of_double(-n.real) : number_exact(-n.units, n.scale);
}

bool numbers_are_exact(const Number *numbers, size_t count);

/* Brings two exact numbers to the larger of their scales, if their units still fit 64 bits. */
static ALWAYS_INLINE bool number_align(Number *a, Number *b) {
    if (LIKELY(a->scale == b->scale)) return a->scale >= 0;
    int64_t scale = MAX(a->scale, b->scale), left, right;
    if (MIN(a->scale, b->scale) < 0 || scale > NUMBER_DIGITS) return false;
    if (__builtin_mul_overflow(a->units, powers_of_ten[scale - a->scale], &left) ||
        __builtin_mul_overflow(b->units, powers_of_ten[scale - b->scale], &right))
        return false;
    *a = number_exact(left, scale);
    *b = number_exact(right, scale);
    return true;
}

Number number_add_slowly(Number a, Number b);
Number number_multiply_slowly(Number a, Number b);
int number_compare_slowly(Number a, Number b);
double number_to_double_slowly(Number n);

static ALWAYS_INLINE double number_to_double(Number n) {
    /* Both sides of this division are exact as doubles, so it rounds correctly. */
    const uint64_t exact_limit = (uint64_t)1 << 53;
    if (LIKELY((uint64_t)n.scale <= NUMBER_DIGITS && (uint64_t)n.units + exact_limit < 2 * exact_limit))
        return (double)n.units / (double)powers_of_ten[n.scale];
    return n.scale == SCALE_DOUBLE ? n.real : number_to_double_slowly(n);
}

/* Within a few units of its last place. */
static ALWAYS_INLINE double number_to_rough_double(Number n) {
    return n.scale == SCALE_DOUBLE ? n.real : (double)n.units * reciprocals_of_ten[n.scale];
}

static ALWAYS_INLINE Number number_add(Number a, Number b) {
    int64_t sum;
    if (LIKELY(number_align(&a, &b) && !__builtin_add_overflow(a.units, b.units, &sum) && number_fits(sum)))
        return number_exact(sum, a.scale);
    return number_add_slowly(a, b);
}

static ALWAYS_INLINE Number number_multiply(Number a, Number b) {
    int64_t product;
    if (LIKELY((a.scale | b.scale) >= 0 && a.scale + b.scale <= NUMBER_MAX_SCALE &&
               !__builtin_mul_overflow(a.units, b.units, &product) && number_fits(product)))
        return number_exact(product, a.scale + b.scale);
    return number_multiply_slowly(a, b);
}

/* A double compares as the digits that it prints. */
static ALWAYS_INLINE int number_compare(Number a, Number b) {
    return LIKELY(number_align(&a, &b)) ? ORDER(a.units, b.units) : number_compare_slowly(a, b);
}

static ALWAYS_INLINE Number number_divide(Number a, Number b) {
    return number_of_double(number_to_double(a) / number_to_double(b));
}

/* The remainder has the sign of a, and is exact if both are. */
Number number_remainder(Number a, Number b);

typedef enum { ROUND_HALF_AWAY, ROUND_HALF_EVEN, ROUND_TOWARD_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

/* What rounding adds to the digits kept: -1, 0 or 1. `sign` is that of the part dropped, and `past_half` how
 * its size compares with half a unit. */
static ALWAYS_INLINE int rounding_carry(bool is_odd, int sign, int past_half, Rounding rounding) {
    switch (rounding) {
    case ROUND_HALF_AWAY: return sign * (past_half >= 0);
    case ROUND_HALF_EVEN: return sign * (past_half + is_odd > 0);
    case ROUND_DOWN: return MIN(sign, 0);
    case ROUND_UP: return MAX(sign, 0);
    case ROUND_TOWARD_ZERO: break;
    }
    return 0;
}

/* A double's 15 significant digits, rounded as printf rounds them. False for the few that need printf. */
static ALWAYS_INLINE bool number_of_digits(double real, Number *digits) {
    const double *powers = exact_powers_of_ten;
    Number size = {.real = __builtin_fabs(real)};
    if (UNLIKELY(size.real < 1e-7 || size.real >= 1e14)) return *digits = number_exact(0, 0), real == 0;
    int64_t exponent = (size.units >> 52) - 1023;
    int64_t scale = DOUBLE_DIGITS - 1 - (exponent * 1233 >> 12); /* 1233 / 4096 is about log10(2) */
    scale -= size.real * powers[scale] >= 1e15;
    double scaled = size.real * powers[scale];
    int64_t units = (int64_t)scaled;
    double fraction = scaled - (double)units;
    /* The product was rounded once already, which can only mislead where it landed on a half. */
    if (UNLIKELY(fraction == 0.5)) fraction += __builtin_fma(size.real, powers[scale], -scaled);
    units += fraction > 0.5;
    *digits = number_exact(real < 0 ? -units : units, scale);
    return fraction != 0.5 && scaled >= 1e14;
}

bool number_settle_slowly(Number *n);
Number number_round_slowly(Number n, int64_t decimals, Rounding rounding);
int64_t number_to_whole_slowly(Number n);

/* Turns a double into the exact number that its printed text reads as. False if no exact Number is that. */
static ALWAYS_INLINE bool number_settle(Number *n) {
    Number digits;
    if (n->scale != SCALE_DOUBLE) return true;
    if (UNLIKELY(!number_of_digits(n->real, &digits))) return number_settle_slowly(n);
    *n = digits;
    return true;
}

/* To that many decimals, or to tens and hundreds if negative, judged on the digits that n prints. */
static ALWAYS_INLINE Number number_round(Number n, int64_t decimals, Rounding rounding) {
    Number exact = n;
    if (UNLIKELY((n.scale == SCALE_DOUBLE && !number_of_digits(n.real, &exact)) || decimals < 0 ||
                 exact.scale - decimals > NUMBER_DIGITS))
        return number_round_slowly(n, decimals, rounding);
    if (exact.scale <= decimals) return exact;
    int64_t step = powers_of_ten[exact.scale - decimals], kept = exact.units / step,
            rest = exact.units % step;
    int64_t twice = 2 * (rest < 0 ? -rest : rest);
    return number_exact(kept + rounding_carry(kept & 1, ORDER(rest, 0), ORDER(twice, step), rounding),
                        decimals);
}

/* Cut toward zero, and held within NUMBER_LIMIT either way. */
static ALWAYS_INLINE int64_t number_to_whole(Number n) {
    return LIKELY(n.scale == 0) ? n.units : number_to_whole_slowly(n);
}
