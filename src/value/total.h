/* An exact running total, so that the order of the rows, and thus the thread count, cannot show in a result.
 *
 * A zeroed Total is 0. It works in 64 bits, so that a group's totals share a cache line. If that overflows it
 * moves to 128 bits, and then to an integer of any length (GMP). The arena given to a call holds those, and
 * must live as long as the total. */
#pragma once

#include "base/arena.h"
#include "value/wide.h"

typedef union {
    struct {
        int64_t units, exponent; /* the value is units * 10^exponent, and the exponent is not above 0 */
    };
    Str outgrown; /* self-contained bytes, whose length takes the exponent's place */
} Total;

static inline bool total_has_outgrown(const Total *total) {
    return total->exponent > 0;
}

void total_add_slowly(Total *total, Number value, Arena *arena);
void total_add_wide(Total *total, Wide value, Arena *arena);
void total_add_square(Total *total, Wide value, Arena *arena);
void total_merge_slowly(Total *total, const Total *other, Arena *arena);

static ALWAYS_INLINE bool total_add_units(Total *total, int64_t units) {
    int64_t sum;
    if (UNLIKELY(__builtin_add_overflow(total->units, units, &sum))) return false;
    total->units = sum;
    return true;
}

static inline bool total_is_alike(const Total *total, Number value) {
    return total->exponent == -value.scale;
}

/* Takes any number. False, with the total unchanged, unless it has the total's scale and the sum fits. */
static ALWAYS_INLINE bool total_add_alike(Total *total, Number value) {
    return LIKELY(total_is_alike(total, value)) && total_add_units(total, value.units);
}

/* The same for an exact number with no more decimals than the total. A total of 0 takes on the number's scale
 * without a branch, since new groups come at random. */
static ALWAYS_INLINE bool total_add_quickly(Total *total, Number value) {
    const int64_t scale = value.scale - ((value.scale + total->exponent) & -(int64_t)(total->units != 0));
    const uint64_t shift = (uint64_t)(scale - value.scale);
    int64_t units;
    if (UNLIKELY(shift > NUMBER_DIGITS || !number_is_exact(value) ||
                 __builtin_mul_overflow(value.units, powers_of_ten[shift], &units) ||
                 !total_add_units(total, units)))
        return false;
    total->exponent = -scale;
    return true;
}

/* Takes an exact number. */
static ALWAYS_INLINE void total_add(Total *total, Number value, Arena *arena) {
    if (!total_add_quickly(total, value)) total_add_slowly(total, value, arena);
}

/* Whether the total is also an exact Number, as nearly all are. */
static ALWAYS_INLINE bool total_as_number(const Total *total, Number *number) {
    *number = number_exact(total->units, -total->exponent);
    return (uint64_t)number->scale <= NUMBER_MAX_SCALE && number_fits(number->units);
}

static ALWAYS_INLINE void total_merge(Total *total, const Total *other, Arena *arena) {
    Number number;
    if (LIKELY(total_as_number(other, &number)))
        total_add(total, number, arena);
    else
        total_merge_slowly(total, other, arena);
}

/* The total if it has up to 38 digits, else its first 15. */
Wide total_value(const Total *total);
/* Both are doubles. The deviation is the sample form, and needs two values or more. */
Number total_mean(const Total *total, uint64_t count);
Number total_deviation(const Total *total, const Total *squares, uint64_t count);
