#include "value/total.h"

#include "base/bytes.h"

#include <gmp.h>
#include <math.h>

/* How an outgrown total's bytes start. They may be unaligned. */
typedef struct {
    Int128 units;
    int32_t scale;
    int32_t long_sign; /* if not 0, the size follows in place of `units`, least significant byte first */
} Head;

/* A decimal of any length: units / 10^scale. */
typedef struct {
    mpz_t units;
    int scale;
} Long;

static ALWAYS_INLINE Head head_of(const Total *total) {
    if (!total_has_outgrown(total)) return (Head){total->units, (int32_t)-total->exponent};
    const char *bytes = total->outgrown.ptr; /* read word by word, as it was probably just written */
    return (Head){(Int128)((Uint128)load64(bytes + 8) << 64 | load64(bytes)),
                  (int32_t)load32(bytes + offsetof(Head, scale)),
                  (int32_t)load32(bytes + offsetof(Head, long_sign))};
}

/* Returns the bytes that follow the head, of which there are at least `more_bytes`. */
static ALWAYS_INLINE Str outgrow(Total *total, Head head, size_t more_bytes, Arena *arena) {
    if (!total_has_outgrown(total) || total->outgrown.len < sizeof head + more_bytes) {
        const size_t len = sizeof head + 2 * more_bytes;
        total->outgrown = (Str){arena_alloc(arena, len), len};
    }
    memcpy((char *)total->outgrown.ptr, &head, sizeof head);
    return str_skip(total->outgrown, sizeof head);
}

static void long_import(Long *value, Str size, bool is_negative, int scale) {
    mpz_init(value->units);
    mpz_import(value->units, size.len, -1, 1, 0, 0, size.ptr);
    if (is_negative) mpz_neg(value->units, value->units);
    value->scale = scale;
}

static void long_of_wide(Long *value, Wide wide) {
    const Uint128 size = wide.units < 0 ? -(Uint128)wide.units : (Uint128)wide.units;
    long_import(value, (Str){(const char *)&size, sizeof size}, wide.units < 0, wide.scale);
}

static void long_init(Long *value, const Total *total) {
    const Head head = head_of(total);
    if (head.long_sign)
        long_import(value, str_skip(total->outgrown, sizeof head), head.long_sign < 0, head.scale);
    else
        long_of_wide(value, (Wide){head.units, head.scale});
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
    const Head head = {.scale = sum.scale, .long_sign = mpz_sgn(sum.units) < 0 ? -1 : 1};
    const Str room = outgrow(total, head, mpz_sizeinbase(sum.units, 256), arena);
    mpz_export(memset((char *)room.ptr, 0, room.len), NULL, -1, 1, 0, 0, sum.units);
    mpz_clear(sum.units);
}

/* Whether the total has up to 38 digits, and no long form. */
static ALWAYS_INLINE bool total_as_wide(const Total *total, Wide *value) {
    const Int128 limit = (Int128)NUMBER_LIMIT * NUMBER_LIMIT * 100;
    const Head head = head_of(total);
    *value = (Wide){head.units, head.scale};
    return !head.long_sign && head.units > -limit && head.units < limit;
}

static ALWAYS_INLINE void total_set(Total *total, Wide value, Arena *arena) {
    if (total_has_outgrown(total) || value.units != (int64_t)value.units || value.scale < 0)
        outgrow(total, (Head){value.units, value.scale}, 0, arena);
    else
        *total = (Total){.units = (int64_t)value.units, .exponent = -value.scale};
}

/* Adds to a positive total of the long form within the room that it has, as the squares of doubles need on
 * every row. */
static bool add_in_place(Total *total, Uint128 size, int scale) {
    enum { LIMB_COUNT = 4 };
    const Head head = head_of(total);
    mp_limb_t sum[LIMB_COUNT], addend[LIMB_COUNT];
    if (head.long_sign <= 0 || (unsigned)(head.scale - scale) > WIDE_DIGITS ||
        total->outgrown.len < sizeof head + sizeof sum)
        return false;
    const Uint128 power = (Uint128)wide_power_of_ten(head.scale - scale);
    mpn_mul_n(addend, (mp_limb_t[]){(mp_limb_t)size, (mp_limb_t)(size >> 64)},
              (mp_limb_t[]){(mp_limb_t)power, (mp_limb_t)(power >> 64)}, 2);
    char *bytes = (char *)total->outgrown.ptr + sizeof head;
    for (size_t i = 0; i < LIMB_COUNT; i++) sum[i] = load64(bytes + 8 * i);
    if (mpn_add_n(sum, sum, addend, LIMB_COUNT)) return false;
    for (size_t i = 0; i < LIMB_COUNT; i++) store64(bytes + 8 * i, sum[i]);
    return true;
}

void total_add_wide(Total *total, Wide value, Arena *arena) {
    Wide held, sum;
    if (total_as_wide(total, &held) && wide_add(held, value, &sum)) {
        total_set(total, sum, arena);
        return;
    }
    if (value.units >= 0 && add_in_place(total, (Uint128)value.units, value.scale)) return;
    Long addend;
    long_of_wide(&addend, value);
    add_long(total, &addend, arena);
}

/* Totals of quotients, which have 15 digits each, come here for every row. */
void total_add_slowly(Total *total, Number value, Arena *arena) {
    Head head = head_of(total);
    const uint64_t shift = (uint64_t)(head.scale - value.scale);
    if (head.long_sign || shift > NUMBER_DIGITS ||
        __builtin_add_overflow(head.units, (Int128)value.units * powers_of_ten[shift], &head.units))
        total_add_wide(total, wide_of_number(value), arena);
    else if (total_has_outgrown(total))
        memcpy((char *)total->outgrown.ptr, &head.units, sizeof head.units);
    else
        total_set(total, (Wide){head.units, head.scale}, arena);
}

void total_merge_slowly(Total *total, const Total *other, Arena *arena) {
    Wide value;
    if (total_as_wide(other, &value)) {
        total_add_wide(total, value, arena);
        return;
    }
    Long addend;
    long_init(&addend, other);
    add_long(total, &addend, arena);
}

void total_add_square(Total *total, Wide value, Arena *arena) {
    if (value.units > -NUMBER_LIMIT && value.units < NUMBER_LIMIT) {
        total_add_wide(total, (Wide){value.units * value.units, 2 * value.scale}, arena);
        return;
    }
    Long square;
    long_of_wide(&square, value);
    long_square(&square);
    add_long(total, &square, arena);
}

Wide total_value(const Total *total) {
    Wide wide;
    if (total_as_wide(total, &wide)) return wide;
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
