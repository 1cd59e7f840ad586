#include "value/number.h"

#include "value/wide.h"

#include <math.h>

const int64_t powers_of_ten[NUMBER_DIGITS + 1] = {1,
                                                  10,
                                                  100,
                                                  1000,
                                                  10000,
                                                  100000,
                                                  1000000,
                                                  10000000,
                                                  100000000,
                                                  1000000000,
                                                  10000000000,
                                                  100000000000,
                                                  1000000000000,
                                                  10000000000000,
                                                  100000000000000,
                                                  1000000000000000,
                                                  10000000000000000,
                                                  100000000000000000,
                                                  1000000000000000000};

const double exact_powers_of_ten[LARGEST_EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                             1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                             1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

const double reciprocals_of_ten[NUMBER_MAX_SCALE + 1] = {
    1e-0,  1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,  1e-8,  1e-9,  1e-10, 1e-11, 1e-12,
    1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18, 1e-19, 1e-20, 1e-21, 1e-22, 1e-23, 1e-24, 1e-25,
    1e-26, 1e-27, 1e-28, 1e-29, 1e-30, 1e-31, 1e-32, 1e-33, 1e-34, 1e-35, 1e-36, 1e-37, 1e-38};

double number_to_double_slowly(Number n) {
    return wide_to_double(wide_of_number(n));
}

Number number_add_slowly(Number a, Number b) {
    Wide sum;
    if (number_is_exact(a) && number_is_exact(b) && wide_add(wide_of_number(a), wide_of_number(b), &sum))
        return wide_to_number(sum);
    return number_of_double(number_to_double(a) + number_to_double(b));
}

Number number_multiply_slowly(Number a, Number b) {
    if (number_is_exact(a) && number_is_exact(b))
        return wide_to_number((Wide){(Int128)a.units * b.units, (int)(a.scale + b.scale)});
    return number_of_double(number_to_double(a) * number_to_double(b));
}

int number_compare_slowly(Number a, Number b) {
    return wide_compare(wide_of_number(a), wide_of_number(b));
}

Number number_remainder(Number a, Number b) {
    if (number_sign(b) == 0) return NUMBER_BLANK;
    if (number_align(&a, &b)) return number_exact(a.units % b.units, a.scale);
    return wide_to_number(wide_remainder(wide_of_number(a), wide_of_number(b)));
}

Number number_round_slowly(Number n, int64_t decimals, Rounding rounding) {
    return wide_to_number(wide_round(wide_of_number(n), (int)MAX(MIN(decimals, 1000), -1000), rounding));
}

int64_t number_to_whole_slowly(Number n) {
    n = number_round(n, 0, ROUND_TOWARD_ZERO);
    return number_is_exact(n) ? n.units : number_sign(n) * NUMBER_LIMIT;
}

bool number_settle_slowly(Number *n) {
    double size = fabs(n->real);
    if (size != 0 && (size < 1e-15 || size >= 1e18)) return false;
    Number settled = wide_to_number(wide_of_number(*n));
    if (number_is_exact(settled)) *n = settled;
    return number_is_exact(settled);
}

bool numbers_are_exact(const Number *numbers, size_t count) {
    typedef int64_t Pair __attribute__((vector_size(sizeof(Number)), aligned(8), may_alias));
    const Pair *pairs = (const void *)numbers;
    Pair bits = {0, 0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) bits |= (pairs[i] | pairs[i + 1]) | (pairs[i + 2] | pairs[i + 3]);
    for (; i < count; i++) bits |= pairs[i];
    return bits[1] >= 0;
}
