#include "value/number_print.h"

#include <math.h>

/* Writes the digits of a positive value, after leading zeros, so that they end at `end`. Returns the first.
 */
static char *digits_ending_at(char *end, Uint128 value) {
    const uint64_t group = 100000000, zeros = 0x3030303030303030U;
    for (; value > UINT64_MAX; value /= group)
        store64(end -= 8, eight_digits((uint64_t)(value % group)) + zeros);
    for (uint64_t rest = (uint64_t)value; rest; rest /= group)
        store64(end -= 8, eight_digits(rest % group) + zeros);
    while (*end == '0') end++;
    return end;
}

static char *put(char *to, const char *from, const char *end) {
    return mempcpy(to, from, (size_t)(end - from));
}

static char *put_zeros(char *to, ptrdiff_t count) {
    return (char *)memset(to, '0', (size_t)count) + count;
}

static Str print_plainly(Wide w, Arena *arena) {
    if (w.units == 0) return arena_copy(arena, STR("0"));
    char scratch[40], *end = scratch + sizeof scratch;
    const char *digits = digits_ending_at(end, (Uint128)(w.units < 0 ? -w.units : w.units));
    ptrdiff_t whole_count = end - digits - w.scale;
    while (end[-1] == '0') end--;

    char *start = arena_reserve(arena, sizeof scratch + 3 + (size_t)MAX(w.scale, -w.scale)), *to = start;
    if (w.units < 0) *to++ = '-';
    if (whole_count >= end - digits) {
        to = put_zeros(put(to, digits, end), whole_count - (end - digits));
    } else {
        const char *fraction = digits + MAX(whole_count, 0);
        to = whole_count > 0 ? put(to, digits, fraction) : put_zeros(to, 1);
        *to++ = '.';
        to = put(put_zeros(to, MAX(-whole_count, 0)), fraction, end);
    }
    return arena_claim(arena, (size_t)(to - start));
}

Str number_print_slowly(Number n, Arena *arena) {
    if (number_is_blank(n)) return STR_BLANK;
    bool is_extreme =
        n.scale == SCALE_DOUBLE && n.real != 0 && (fabs(n.real) < 1e-15 || fabs(n.real) >= 1e21);
    if (is_extreme) return str_of(arena_printf(arena, "%.*g", DOUBLE_DIGITS, n.real));
    return print_plainly(wide_of_number(n), arena);
}

Str wide_print(Wide w, Arena *arena) {
    if (w.scale < 0 || w.scale > NUMBER_MAX_SCALE) w = wide_reduce(w);
    if (w.scale > NUMBER_MAX_SCALE || (w.scale < 0 && !wide_rescale(&w, 0)))
        return number_print(number_of_double(wide_to_double(w)), arena);
    return print_plainly(w, arena);
}
