#include "value/number_print.h"

#include <math.h>

/* Writes the digits of a positive value, after leading zeros, so that they end at `end`. Returns
 * the first. */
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

/* Up to 24 digits with the point among them, which covers nearly all quotients and long identifiers. */
static Str print_three_words(Number n, Arena *arena) {
    const uint64_t group = 100000000, zeros = 0x3030303030303030U;
    uint64_t size = n.units < 0 ? -(uint64_t)n.units : (uint64_t)n.units;
    const uint64_t words[] = {eight_digits(size / group / group), eight_digits(size / group % group),
                              eight_digits(size % group)};
    int point = 24 - (int)n.scale;
    uint32_t written = 1U << (point - 1); /* the digit before the point, and those that are not zero */
    for (int i = 0; i < 3; i++)
        written |=
            (uint32_t)(((words[i] + 0x7F7F7F7F7F7F7F7FU) & 0x8080808080808080U) * 0x0002040810204081U >> 56)
            << 8 * i;
    int first = __builtin_ctz(written), decimals = 32 - __builtin_clz(written) - point;
    char text[24 + 32] = {0};
    for (size_t i = 0; i < 3; i++) store64(text + 8 * i, words[i] + zeros);
    char *start = arena_reserve(arena, 32), *to = start + (n.units < 0);
    *start = '-';
    copy32(to, text + first);
    to += point - first;
    *to = '.';
    copy32(to + 1, text + point);
    return arena_claim(arena, (size_t)(to - start + decimals + (decimals > 0)));
}

Str number_print_slowly(Number n, Arena *arena) {
    Number exact = n;
    if (LIKELY(n.scale != SCALE_DOUBLE || number_of_digits(n.real, &exact)) && (uint64_t)exact.scale < 24)
        return print_three_words(exact, arena);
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
