#include "store/spectre/term.h"

KERNEL(bit_at) {
    const uint64_t position = (uint64_t)args[1].number.units;
    return give_number(result, position < 64 ? number_exact((uint64_t)args[0].number.units >> position & 1, 0)
                                             : NUMBER_BLANK);
}

const Word words_math[] = {
    {"abs", "r:n", "abs(n)", "n without its sign, as a double.", .calc = "abs"},
    {"round", "r:n", "round(n [, step])",
     "The nearest whole number, or multiple of step. Halves go away from zero.", .calc = "round"},
    {"round", "r:nn", .means = "round($1 / $2) * $2"},
    {"floor", "r:n", "floor(n [, step])", "Down to a whole number, or a multiple of step.", .calc = "floor"},
    {"floor", "r:nn", .means = "floor($1 / abs($2)) * abs($2)"},
    {"ceil", "r:n", "ceil(n [, step])", "Up to a whole number, or a multiple of step.", .calc = "ceil"},
    {"ceil", "r:nn", .means = "ceil($1 / abs($2)) * abs($2)"},
    {"mod", "i:ii", "mod(a, b)", "The remainder of a / b, with the sign of a. An integer if both are.",
     .calc = "mod", .is_partial = true},
    {"mod", "r:nn", .calc = "mod", .is_partial = true},
    {"pow", "r:nn", "pow(a, b)", "a to the power b.", .calc = "pow", .is_partial = true},
    {"exp", "r:n", "exp(n)", "e to the power n.", .calc = "exp", .is_partial = true},
    {"sqrt", "r:n", "sqrt(n)", "The square root.", .calc = "sqrt", .is_partial = true},
    {"ln", "r:n", "ln(n)", "The natural logarithm.", .calc = "ln", .is_partial = true},
    {"log10", "r:n", "log10(n)", "The logarithm to base 10.", .calc = "log10", .is_partial = true},
    {"sin", "r:n", "sin(n)", "The sine of n radians.", .calc = "sin"},
    {"cos", "r:n", "cos(n)", "The cosine of n radians.", .calc = "cos"},
    {"tan", "r:n", "tan(n)", "The tangent of n radians.", .calc = "tan"},
    {"arcsin", "r:n", "arcsin(n)", "The angle, in radians, whose sine is n.", .calc = "arcsin",
     .is_partial = true},
    {"arccos", "r:n", "arccos(n)", "The angle, in radians, whose cosine is n.", .calc = "arccos",
     .is_partial = true},
    {"arctan", "r:n", "arctan(n)", "The angle, in radians, whose tangent is n.", .calc = "arctan"},
    {"insert_decimal", "r:ni", "insert_decimal(n, places)", "n divided by 10 to the power places.",
     .calc = "insert_decimal", .is_partial = true},
    {"bit_get", "b:ii", "bit_get(i, position)", "Whether that bit is set; 0 is the lowest.",
     .kernel = {"bit_get", "n:ii", .row = bit_at}, .is_partial = true},
    {0},
};
