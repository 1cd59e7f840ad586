/* Decimals of up to 38 digits at any scale: what totals, comparisons and the rare cases of Number work in. */
#pragma once

#include "value/number.h"

#define WIDE_DIGITS 38

typedef struct {
    Int128 units; /* the value is units / 10^scale */
    int scale;    /* may be negative */
} Wide;

/* For exponents of 0 to WIDE_DIGITS. */
Int128 wide_power_of_ten(int exponent);
/* The digits in units; 0 for zero. */
int wide_digit_count(Int128 units);

/* A double gives its 15 significant digits; blank gives zero. */
Wide wide_of_number(Number n);
/* Exact if it has no more than 18 digits, else the nearest double. */
Number wide_to_number(Wide w);
double wide_to_double(Wide w);

/* The same value without trailing zeros in its units. */
Wide wide_reduce(Wide w);
/* These two fail, rather than round, when the result would pass 38 digits. Rescaling only adds decimals. */
MUST_USE bool wide_rescale(Wide *w, int scale);
MUST_USE bool wide_add(Wide a, Wide b, Wide *sum);
int wide_compare(Wide a, Wide b);
Wide wide_round(Wide w, int decimals, Rounding rounding);
/* For operands of up to 18 digits, and b not zero. */
Wide wide_remainder(Wide a, Wide b);
