/* An exact running total, so that the order of the rows, and thus the thread count, cannot show in a result.
 *
 * A zeroed Total is 0. It works in 128 bits, and moves to an integer of any length (GMP) if that overflows.
 * The arena given to a call holds those long digits, and must live as long as the total. */
#pragma once

#include "base/arena.h"
#include "value/wide.h"

typedef struct {
    union {
        Int128 units; /* the value is units / 10^scale */
        Str limbs;    /* in place of units, if long_sign is not 0 */
    };
    int32_t scale;
    int32_t long_sign;
} Total;

void total_add_wide(Total *total, Wide value, Arena *arena);
void total_add_square(Total *total, Wide value, Arena *arena);
void total_merge_slowly(Total *total, const Total *other, Arena *arena);

/* Adds the value's units, times the factor that brings them to the total's scale. False, with the total
 * unchanged, unless the value is exact and 128 bits are enough. */
static ALWAYS_INLINE bool total_add_units(Total *total, Number value, int64_t factor) {
    Int128 sum;
    if (UNLIKELY(total->long_sign || !number_is_exact(value) ||
                 __builtin_add_overflow(total->units, (Int128)value.units * factor, &sum)))
        return false;
    total->units = sum;
    return true;
}

/* The same, and false also if the value has more decimals than the total. */
static ALWAYS_INLINE bool total_add_quickly(Total *total, Number value) {
    const uint64_t shift = (uint64_t)(total->scale - value.scale);
    return LIKELY(shift <= NUMBER_DIGITS) && total_add_units(total, value, powers_of_ten[shift]);
}

/* Takes an exact number. */
static ALWAYS_INLINE void total_add(Total *total, Number value, Arena *arena) {
    if (LIKELY(total_add_quickly(total, value))) return;
    if (total->units == 0)
        *total = (Total){.units = value.units, .scale = (int32_t)value.scale};
    else
        total_add_wide(total, wide_of_number(value), arena);
}

/* Whether the total is also an exact Number, as nearly all are. */
static ALWAYS_INLINE bool total_as_number(const Total *total, Number *number) {
    *number = number_exact((int64_t)total->units, total->scale);
    return !total->long_sign && number->units == total->units && number_fits(number->units) &&
           (uint32_t)total->scale <= NUMBER_MAX_SCALE;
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
