#include "value/total.h"

#include <gmp.h>
#include <math.h>

/* A decimal of any length: units / 10^scale. */
typedef struct {
    mpz_t units;
    int scale;
} Long;

static void long_init(Long *value, const Total *total) {
    mpz_init(value->units);
    value->scale = total->scale;
    Uint128 size = total->units < 0 ? -(Uint128)total->units : (Uint128)total->units;
    Str bytes = total->long_sign ? total->limbs : (Str){(const char *)&size, sizeof size};
    mpz_import(value->units, bytes.len, -1, 1, 0, 0, bytes.ptr);
    if (total->long_sign ? total->long_sign < 0 : total->units < 0) mpz_neg(value->units, value->units);
}

static void long_rescale(Long *value, int scale) {
    mpz_t power;
    mpz_init(power);
    mpz_ui_pow_ui(power, 10, (unsigned long)(scale - value->scale));
    mpz_mul(value->units, value->units, power);
    mpz_clear(power);
    value->scale = scale;
}

static void long_square(Long *value) {
    mpz_mul(value->units, value->units, value->units);
    value->scale *= 2;
}

/* Frees the addend. */
static void long_absorb(Long *sum, Long *addend) {
    long_rescale(sum, MAX(sum->scale, addend->scale));
    long_rescale(addend, sum->scale);
    mpz_add(sum->units, sum->units, addend->units);
    mpz_clear(addend->units);
}

/* Frees the value. */
static Wide long_finish(Long *value) {
    while (mpz_sgn(value->units) && mpz_divisible_ui_p(value->units, 10)) {
        mpz_divexact_ui(value->units, value->units, 10);
        value->scale--;
    }
    bool is_rounded = false;
    Uint128 size = 0;
    for (;; value->scale--, is_rounded = true) {
        if (mpz_sizeinbase(value->units, 2) < 128) {
            mpz_export(&size, NULL, -1, 1, 0, 0, value->units);
            if (size < (Uint128)wide_power_of_ten(WIDE_DIGITS)) break;
        }
        mpz_tdiv_q_ui(value->units, value->units, 10);
    }
    Wide w = {mpz_sgn(value->units) * (Int128)size, value->scale};
    mpz_clear(value->units);
    return is_rounded ? wide_round(w, w.scale - (WIDE_DIGITS - DOUBLE_DIGITS), ROUND_HALF_EVEN) : w;
}

/* Frees the addend. */
static void add_long(Total *total, Long *addend, Arena *arena) {
    Long sum;
    long_init(&sum, total);
    long_absorb(&sum, addend);
    size_t len = mpz_sizeinbase(sum.units, 256);
    Str room = total->long_sign ? total->limbs : STR_BLANK;
    if (room.len < len) room = (Str){arena_alloc(arena, 2 * len), 2 * len};
    mpz_export(memset((char *)room.ptr, 0, room.len), NULL, -1, 1, 0, 0, sum.units);
    *total = (Total){.limbs = room, .scale = sum.scale, .long_sign = mpz_sgn(sum.units) < 0 ? -1 : 1};
    mpz_clear(sum.units);
}

static Total total_of(Wide value) {
    return (Total){.units = value.units, .scale = value.scale};
}

static bool is_short(const Total *total) {
    const Int128 limit = (Int128)NUMBER_LIMIT * NUMBER_LIMIT * 100;
    return !total->long_sign && total->units > -limit && total->units < limit;
}

void total_merge_slowly(Total *total, const Total *other, Arena *arena) {
    Wide sum;
    if (is_short(total) && is_short(other) && wide_add(total_value(total), total_value(other), &sum)) {
        *total = total_of(sum);
        return;
    }
    Long addend;
    long_init(&addend, other);
    add_long(total, &addend, arena);
}

void total_add_wide(Total *total, Wide value, Arena *arena) {
    Total addend = total_of(value);
    total_merge_slowly(total, &addend, arena);
}

void total_add_square(Total *total, Wide value, Arena *arena) {
    if (value.units > -NUMBER_LIMIT && value.units < NUMBER_LIMIT) {
        total_add_wide(total, (Wide){value.units * value.units, 2 * value.scale}, arena);
        return;
    }
    Total root = total_of(value);
    Long square;
    long_init(&square, &root);
    long_square(&square);
    add_long(total, &square, arena);
}

Wide total_value(const Total *total) {
    if (is_short(total)) return (Wide){total->units, total->scale};
    Long value;
    long_init(&value, total);
    return long_finish(&value);
}

Number total_mean(const Total *total, uint64_t count) {
    return number_divide(wide_to_number(total_value(total)), number_exact((int64_t)count, 0));
}

/* The variance is (n * sum(x^2) - sum(x)^2) / (n * (n - 1)). Its subtraction is exact, so nothing cancels. */
Number total_deviation(const Total *total, const Total *squares, uint64_t count) {
    Long spread, sum;
    long_init(&spread, squares);
    long_init(&sum, total);
    mpz_mul_ui(spread.units, spread.units, count);
    long_square(&sum);
    mpz_neg(sum.units, sum.units);
    long_absorb(&spread, &sum);
    Wide exact = long_finish(&spread);
    const bool has_small_scale = exact.scale >= 0 && exact.scale <= WIDE_DIGITS; /* powl is slow */
    const long double unit =
        has_small_scale ? (long double)wide_power_of_ten(exact.scale) : powl(10, exact.scale);
    long double variance = (long double)exact.units / unit / count / (count - 1);
    return number_of_double((double)sqrtl(variance));
}
