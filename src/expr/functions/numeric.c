/* Arithmetic. What is exact and what is a double is decided in value/number.h. */
#include "base/simd_variants.h"
#include "expr/function.h"

#include <math.h>
#include <sys/random.h>

HOT_KERNEL(add, "n:nn") {
    return give_number(result, number_add(args[0].number, args[1].number));
}

HOT_KERNEL(subtract, "n:nn") {
    return give_number(result, number_add(args[0].number, number_negate(args[1].number)));
}

/* Adds or subtracts with no branch, where the two sides have the same scale on every row. False if they have
 * not, or a result is not exact. */
SIMD_VARIANTS(bool, add_alike, (const Operand *args, size_t count, int64_t sign, Number *restrict results),
              (args, count, sign, results)) {
    const Number *left = args[0].data, *right = args[1].data;
    if (!count || !args[0].mask || left->scale != right->scale) return false;
    const bool is_constant = !args[1].mask;
    const uint64_t flip = (uint64_t)(sign >> 1), span = 2 * (NUMBER_LIMIT - 1);
    uint64_t signs = 0, differences = 0;
    for (size_t row = 0; row < count; row++) {
        const Number other = number_at(right, is_constant ? 0 : row);
        const uint64_t sum = (uint64_t)left[row].units + (((uint64_t)other.units ^ flip) - flip),
                       above_least = sum + (NUMBER_LIMIT - 1);
        results[row].units = (int64_t)sum;
        results[row].scale = left[row].scale;
        signs |= (uint64_t)left[row].scale | above_least | (span - above_least);
        differences |= (uint64_t)(left[row].scale ^ other.scale);
    }
    return !(signs >> 63 | differences);
}

static Status add_all(Call *call, const Operand *args, size_t count, void *results) {
    return add_alike(args, count, 1, results) ? OK : add_batch(call, args, count, results);
}

static Status subtract_all(Call *call, const Operand *args, size_t count, void *results) {
    return add_alike(args, count, -1, results) ? OK : subtract_batch(call, args, count, results);
}

HOT_KERNEL(multiply, "n:nn") {
    return give_number(result, number_multiply(args[0].number, args[1].number));
}

HOT_KERNEL(divide, "n:nn") {
    return give_number(result, number_divide(args[0].number, args[1].number));
}

HOT_KERNEL(modulo, "n:nn") {
    return give_number(result, number_remainder(args[0].number, args[1].number));
}

HOT_KERNEL(negate, "n:n") {
    return give_number(result, number_negate(args[0].number));
}

HOT_KERNEL(magnitude, "n:n") {
    return give_number(result,
                       number_sign(args[0].number) < 0 ? number_negate(args[0].number) : args[0].number);
}

HOT_KERNEL(sign, "n:n") {
    return give_whole(result, number_sign(args[0].number));
}

#define ROUNDER(name, rounding)                                                                              \
    HOT_KERNEL(name, "n:ni") {                                                                               \
        return give_number(                                                                                  \
            result, number_round(args[0].number, call->arg_count > 1 ? args[1].number.units : 0, rounding)); \
    }

ROUNDER(round_nearest, ROUND_HALF_AWAY)
ROUNDER(round_inward, ROUND_TOWARD_ZERO)
ROUNDER(round_down, ROUND_DOWN)
ROUNDER(round_up, ROUND_UP)

HOT_KERNEL(power, "n:nn") {
    double x = number_to_double(args[0].number);
    return give_number(
        result, number_of_double(call->arg_count == 1 ? exp(x) : pow(x, number_to_double(args[1].number))));
}

HOT_KERNEL(insert_decimal, "n:ni") {
    Number x = args[0].number;
    if (LIKELY(number_is_exact(x) && (uint64_t)(x.scale + args[1].number.units) <= NUMBER_MAX_SCALE))
        return give_number(result, number_exact(x.units, x.scale + args[1].number.units));
    Wide value = wide_of_number(args[0].number);
    value.scale += (int)MAX(MIN(args[1].number.units, 1000), -1000);
    return give_number(result, wide_to_number(value));
}

KERNEL(uniform) {
    /* 15 digits, so that printing cannot round it up to 1. */
    static _Thread_local uint64_t pool[32];
    static _Thread_local size_t left;
    if (!left && getrandom(pool, sizeof pool, 0) != sizeof pool)
        return fail_errno(call->err, "cannot get random numbers");
    if (!left) left = COUNT_OF(pool);
    Uint128 scaled = (Uint128)pool[--left] * (uint64_t)powers_of_ten[DOUBLE_DIGITS];
    return give_number(result, number_exact((int64_t)(scaled >> 64), DOUBLE_DIGITS));
}

#define REAL(function)                                                                            \
    KERNEL(real_##function) {                                                                     \
        return give_number(result, number_of_double(function(number_to_double(args[0].number)))); \
    }

REAL(sqrt)
REAL(log)
REAL(log10)
REAL(sin)
REAL(cos)
REAL(tan)
REAL(asin)
REAL(acos)
REAL(atan)

const Function functions_numeric[] = {
    {"add", "n:nn", "add(x, y)", "The same as x + y.", add, add_all},
    {"sub", "n:nn", "sub(x, y)", "The same as x - y.", subtract, subtract_all},
    {"mul", "n:nn", "mul(x, y)", "The same as x * y.", multiply, multiply_batch, .aliases = "mult"},
    {"div", "n:nn", "div(x, y)", "The same as x / y: real division, blank if y is 0.", divide, divide_batch},
    {"mod", "n:nn", "mod(x, y)", "The remainder of x / y, with the sign of x.", modulo, modulo_batch},
    {"abs", "n:n", "abs(x)", "x without its sign.", magnitude, magnitude_batch},
    {"sign", "n:n", "sign(x)", "-1, 0 or 1.", sign, sign_batch},
    {"round", "n:n[i", "round(x [, decimals])",
     "Rounds halves away from zero. Negative decimals round to tens, hundreds and so on.", round_nearest,
     round_nearest_batch},
    {"trunc", "n:n[i", "trunc(x [, decimals])", "Cuts toward zero.", round_inward, round_inward_batch},
    {"floor", "n:n", "floor(x)", "The largest whole number not above x.", round_down, round_down_batch},
    {"ceil", "n:n", "ceil(x)", "The smallest whole number not below x.", round_up, round_up_batch},
    {"exp", "n:n[n", "exp(x [, y])", "x to the power y; with one argument, e to the power x.", power,
     power_batch, .aliases = "pow|power"},
    {"sqrt", "n:n", "sqrt(x)", "The square root; blank below 0.", real_sqrt},
    {"ln", "n:n", "ln(x)", "The natural logarithm; blank unless x is above 0.", real_log},
    {"log10", "n:n", "log10(x)", "The logarithm to base 10; blank unless x is above 0.", real_log10},
    {"sin", "n:n", "sin(x)", "The sine of x radians.", real_sin},
    {"cos", "n:n", "cos(x)", "The cosine of x radians.", real_cos},
    {"tan", "n:n", "tan(x)", "The tangent of x radians.", real_tan},
    {"arcsin", "n:n", "arcsin(x)", "The angle, in radians, whose sine is x.", real_asin},
    {"arccos", "n:n", "arccos(x)", "The angle, in radians, whose cosine is x.", real_acos},
    {"arctan", "n:n", "arctan(x)", "The angle, in radians, whose tangent is x.", real_atan},
    {"insert_decimal", "n:ni", "insert_decimal(x, places)",
     "x with its decimal point moved left by that many places.", insert_decimal, insert_decimal_batch},
    {"random", "n:", "random()", "A new number from 0 up to, but not including, 1.", uniform,
     .traits = TRAIT_VOLATILE},
    {"#negate", "n:n", .row = negate, .batch = negate_batch},
    {0},
};
