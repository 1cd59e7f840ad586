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

static inline Number number_exact(int64_t units, int64_t scale) {
    return (Number){.units = units, .scale = scale};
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
double number_to_double(Number n);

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

Number number_divide(Number a, Number b);
/* The remainder has the sign of a, and is exact if both are. */
Number number_remainder(Number a, Number b);

typedef enum { ROUND_HALF_AWAY, ROUND_HALF_EVEN, ROUND_TOWARD_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

/* To that many decimals, or to tens and hundreds if negative, judged on the digits that n prints. */
Number number_round(Number n, int64_t decimals, Rounding rounding);
/* Cut toward zero, and held within NUMBER_LIMIT either way. */
int64_t number_to_whole(Number n);
/* Turns a double into the exact number that its printed text reads as. False if no exact Number is that. */
bool number_settle(Number *n);
