/* Comparisons. Two texts compare as numbers if both look numeric, and otherwise by code point. Against a
 * number, text is read in any spelling. Blank is below everything. */
#include "expr/functions/numbers.h"

#include "base/simd_variants.h"
#include "value/text.h"

#include <math.h>

/* The order of a number and text that is no number. */
#define UNRELATED 2

static Status compare_slowly(Call *call, Value a, Value b, bool needs_order, int *order) {
    const Value sides[] = {a, b};
    bool has_string = a.kind == VALUE_STRING || b.kind == VALUE_STRING,
         has_number = a.kind == VALUE_NUMBER || b.kind == VALUE_NUMBER;
    bool are_numbers = !has_string && !value_is_blank(&a) && !value_is_blank(&b);
    Wide values[2];
    for (size_t i = 0; i < 2 && are_numbers; i++) {
        const Expr *from = call->expr->args.items[i];
        if (value_holds_number(&sides[i])) {
            values[i] = wide_of_arg(call, i, sides[i].number);
        } else if (!has_number) {
            are_numbers = looks_numeric(call, i, sides[i].text, &values[i]);
        } else {
            Reading reading = number_read_wide(sides[i].text, from->notation, &values[i]);
            if (reading == READ_NUMBER) continue;
            *order = reading != READ_BLANK ? UNRELATED : i == 0 ? -1 : 1;
            if (reading == READ_BLANK || (reading == READ_NO_NUMBER && !needs_order)) return OK;
            number_read_explain(reading, sides[i].text, from->column_name, call->err);
            return FAILED;
        }
    }
    *order = are_numbers ? wide_compare(values[0], values[1])
                         : str_compare(value_text(&a, call->arena), value_text(&b, call->arena));
    return OK;
}

static ALWAYS_INLINE Status compare(Call *call, const Value *args, bool needs_order, int *order) {
    Number a, b;
    bool has_number = args[0].kind == VALUE_NUMBER || args[1].kind == VALUE_NUMBER;
    if (!value_holds_number(&args[0]) && !value_holds_number(&args[1]) &&
        (is_plainly_text(&args[1]) || is_plainly_text(&args[0]))) {
        *order = needs_order ? compare_padded(args[0].text, args[1].text)
                             : !equal_padded(args[0].text, args[1].text);
    } else if (LIKELY(is_plain_number(call, 0, &args[0], has_number, &a) &&
                      is_plain_number(call, 1, &args[1], has_number, &b))) {
        *order = number_compare(a, b);
    } else {
        int slow = 0; /* so that the caller's order can stay in a register */
        TRY(compare_slowly(call, args[0], args[1], needs_order, &slow));
        *order = slow;
    }
    return OK;
}

enum { BELOW = 1, SAME = 2, ABOVE = 4, APART = 8 }; /* a bit for each order, from -1 to UNRELATED */

static ALWAYS_INLINE Status holds(Call *call, const Value *args, unsigned orders, Value *result) {
    int order;
    TRY(compare(call, args, orders != SAME && !(orders & APART), &order));
    return give_whole(result, orders >> (order + 1) & 1);
}

/* Both sides as numbers, if both are, or one is a computed number and the other can be read whole. */
static bool read_sides(Call *call, const Operand *args, size_t count, Operand sides[2]) {
    if (args[0].kind != VALUE_NUMBER && args[1].kind != VALUE_NUMBER &&
        (args[0].kind != VALUE_PRINTED || args[1].kind != VALUE_PRINTED))
        return false;
    for (size_t i = 0; i < 2; i++) {
        sides[i] = args[i];
        if (args[i].form == COLUMN_NUMBERS) continue;
        if (args[i].form != COLUMN_TEXT || args[i].kind != VALUE_TEXT || args[!i].form != COLUMN_NUMBERS)
            return false;
        Number *numbers = ARENA_ARRAY(call->arena, Number, count);
        sides[i].data = numbers;
        if (!call_read_all(call, args, i, count, numbers)) return false;
    }
    return true;
}

/* The units that pass a comparison with a constant, or else those that fail it. */
typedef struct {
    uint64_t low, span;
    bool inverts;
} Interval;

static Interval interval_of(int64_t units, unsigned orders) {
    const bool inverts = (orders & (BELOW | ABOVE)) == (BELOW | ABOVE);
    if (inverts) orders = ~orders;
    const int64_t low = orders & BELOW ? INT64_MIN : units + !(orders & SAME),
                  high = orders & ABOVE ? INT64_MAX : units - !(orders & SAME);
    return (Interval){(uint64_t)low, (uint64_t)high - (uint64_t)low, inverts};
}

static ALWAYS_INLINE uint8_t passes(Interval interval, int64_t units) {
    return ((uint64_t)units - interval.low <= interval.span) ^ interval.inverts;
}

/* Against a constant of the same scale, units decide. Returns the first row that has another. */
static size_t compare_alike(const Number *left, Number right, size_t count, unsigned orders, uint8_t *flags) {
    const Interval interval = interval_of(right.units, orders);
    size_t row = 0;
#pragma GCC unroll 4
    for (; row < count; row++) {
        if (UNLIKELY(left[row].scale != right.scale)) break;
        flags[row] = passes(interval, left[row].units);
    }
    return row;
}

SIMD_VARIANTS(bool, compare_units,
              (const int64_t *units, int scale, size_t count, Value constant, unsigned orders,
               uint8_t *restrict flags),
              (units, scale, count, constant, orders, flags)) {
    Number zero = number_exact(0, scale), right = constant.number;
    if (constant.kind != VALUE_NUMBER || !number_align(&zero, &right) || right.scale != scale ||
        !number_fits(right.units))
        return false;
    const Interval interval = interval_of(right.units, orders);
    for (size_t row = 0; row < count; row++) flags[row] = passes(interval, units[row]);
    return true;
}

/* Gives the difference, if it is so large that rounding to the digits that count cannot matter. */
static ALWAYS_INLINE bool are_far_apart(Number a, Number b, double *gap) {
    const double left = number_to_rough_double(a);
    *gap = left - number_to_rough_double(b);
    return fabs(*gap) > 1e-13 * fabs(left);
}

/* Multiplying each side by the other's power of ten needs no branch on the scales, nor on the answer. */
static Status compare_numbers(Call *call, const Operand *args, const Operand *sides, size_t count,
                              unsigned orders, uint8_t *flags) {
    const Number *left = sides[0].data, *right = sides[1].data;
    const size_t left_mask = sides[0].mask, right_mask = sides[1].mask;
    const bool has_constant = left_mask && !right_mask && number_is_exact(*right);
    for (size_t row = has_constant ? compare_alike(left, *right, count, orders, flags) : 0; row < count;
         row++) {
        const Number a = number_at(left, row & left_mask), b = number_at(right, row & right_mask);
        double rough;
        if (LIKELY((uint64_t)(a.scale | b.scale) < 16)) {
            Int128 gap = (Int128)a.units * powers_of_ten[b.scale] - (Int128)b.units * powers_of_ten[a.scale];
            flags[row] = orders >> (1 + (gap != 0) - 2 * (gap < 0)) & 1;
        } else if (number_is_blank(a) != number_is_blank(b)) {
            flags[row] = (orders & (number_is_blank(a) ? BELOW : ABOVE)) != 0;
        } else if (!number_is_blank(a) && are_far_apart(a, b, &rough)) {
            flags[row] = orders >> 2 * (rough > 0) & 1;
        } else {
            Value pair[] = {operand_value(&args[0], row), operand_value(&args[1], row)}, flag;
            call->index = row;
            TRY(call->expr->function->row(call, pair, &flag));
            flags[row] = (uint8_t)flag.number.units;
        }
    }
    return OK;
}

static Status compare_all(Call *call, const Operand *args, size_t count, unsigned orders, uint8_t *flags,
                          BatchKernel *row_by_row) {
    Operand sides[2];
    if (read_sides(call, args, count, sides)) return compare_numbers(call, args, sides, count, orders, flags);
    Value constant = operand_value(&args[1], 0);
    if (args[0].form != COLUMN_TEXT || !args[0].mask || args[1].form != COLUMN_TEXT || args[1].mask ||
        !is_plainly_text(&constant) || (orders != SAME && !(orders & APART)))
        return row_by_row(call, args, count, flags);
    const Str *cells = args[0].data;
    for (size_t row = 0; row < count; row++)
        flags[row] = equal_padded(cells[row], constant.text) == (orders == SAME);
    return OK;
}

#define COMPARISON(name, orders)                                                                             \
    HOT_KERNEL(name, "f:vv") {                                                                               \
        return holds(call, args, orders, result);                                                            \
    }                                                                                                        \
    static Status name##_all(Call *call, const Operand *args, size_t count, void *results) {                 \
        return compare_all(call, args, count, orders, results, name##_batch);                                \
    }                                                                                                        \
    static bool name##_units(const int64_t *units, int scale, size_t count, Value constant, void *results) { \
        return compare_units(units, scale, count, constant, orders, results);                                \
    }

COMPARISON(equal, SAME)
COMPARISON(not_equal, BELOW | ABOVE | APART)
COMPARISON(less, BELOW)
COMPARISON(less_or_equal, BELOW | SAME)
COMPARISON(greater, ABOVE)
COMPARISON(greater_or_equal, SAME | ABOVE)

HOT_KERNEL(fold, "t:t") {
    return give_text(result, text_to_case(args[0].text, CASE_LOWER, call->arena));
}

static Status build_between(Program *program, Exprs args, Expr **expr, Error *err) {
    Expr *above, *below;
    TRY(expr_apply(program, "greater_equ", args.items[0], args.items[1], &above, err));
    TRY(expr_apply(program, "less_equ", args.items[0], args.items[2], &below, err));
    return expr_apply(program, "and", above, below, expr, err);
}

static Status build_is_in(Program *program, Exprs args, Expr **expr, Error *err) {
    Exprs tests = {0};
    for (size_t i = 1; i < args.count; i++) {
        TRY(expr_apply(program, "equal", args.items[0], args.items[i], expr, err));
        LIST_PUSH(&program->task->arena, tests, *expr);
    }
    return expr_call(program, function_find(STR("or")), tests, expr, err);
}

const Function functions_comparison[] = {
    {"equal", "f:vv", "equal(a, b)", "The same as a = b.", equal, equal_all, .on_units = equal_units},
    {"not_equ", "f:vv", "not_equ(a, b)", "The same as a != b.", not_equal, not_equal_all,
     .on_units = not_equal_units, .aliases = "not_equal|not equal"},
    {"less", "f:vv", "less(a, b)", "The same as a < b.", less, less_all, .on_units = less_units},
    {"less_equ", "f:vv", "less_equ(a, b)", "The same as a <= b.", less_or_equal, less_or_equal_all,
     .on_units = less_or_equal_units},
    {"greater", "f:vv", "greater(a, b)", "The same as a > b.", greater, greater_all,
     .on_units = greater_units},
    {"greater_equ", "f:vv", "greater_equ(a, b)", "The same as a >= b.", greater_or_equal,
     greater_or_equal_all, .on_units = greater_or_equal_units},
    {"between", "f:vvv", "between(x, low, high)", "Whether x lies from low to high, both included.",
     .build = build_between},
    {"is_in", "f:vv*", "is_in(x, value, ...)", "Whether x equals one of the values.", .build = build_is_in},
    {"#fold", "t:t", .row = fold, .batch = fold_batch},
    {"#fold_string", "s:t", .row = fold, .batch = fold_batch},
    {0},
};
