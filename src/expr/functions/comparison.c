/* Comparisons. Two texts compare as numbers if both look numeric, and otherwise by code point. Against a
 * number, text is read in any spelling. Blank is below everything. */
#include "expr/function.h"
#include "value/text.h"

/* The order of a number and text that is no number. */
#define UNRELATED 2

/* A number to 38 digits: a literal may have more than its Number holds. */
static Wide wide_of_arg(const Call *call, size_t index, Number number) {
    Str spelling = call->expr->args.items[index]->spelling;
    Wide value;
    return spelling.len && number_read_plain(spelling, &value) ? value : wide_of_number(number);
}

static bool looks_numeric(const Call *call, size_t index, Str text, Wide *value) {
    Notation *notation = call->expr->args.items[index]->notation;
    return notation && notation->mark >= MARK_COMMA ? number_read_wide(text, notation, value) == READ_NUMBER
                                                    : number_read_plain(text, value);
}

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

/* The value as an exact number, if that is quick to tell and holds under every rule. */
static ALWAYS_INLINE bool is_plain_number(const Call *call, size_t index, const Value *value,
                                          Number *number) {
    if (value_holds_number(value)) return *number = value->number, number_is_exact(*number);
    return value->kind == VALUE_TEXT && number_read_short(value->text, number) &&
           (notation_accepts_point(call->expr->args.items[index]->notation) | (number->scale == 0));
}

static ALWAYS_INLINE bool is_plainly_text(const Value *value) {
    return value->kind == VALUE_STRING || !value->text.len || is_letter(value->text.ptr[0]);
}

static ALWAYS_INLINE Status compare(Call *call, const Value *args, bool needs_order, int *order) {
    Number a, b;
    if (!value_holds_number(&args[0]) && !value_holds_number(&args[1]) &&
        (is_plainly_text(&args[1]) || is_plainly_text(&args[0]))) {
        *order = needs_order ? compare_padded(args[0].text, args[1].text)
                             : !equal_padded(args[0].text, args[1].text);
    } else if (LIKELY(is_plain_number(call, 0, &args[0], &a) && is_plain_number(call, 1, &args[1], &b))) {
        *order = number_compare(a, b);
    } else {
        int slow = 0; /* so that the caller's order can stay in a register */
        TRY(compare_slowly(call, args[0], args[1], needs_order, &slow));
        *order = slow;
    }
    return OK;
}

#define COMPARISON(name, needs_order, holds)           \
    HOT_KERNEL(name, "f:vv") {                         \
        int order;                                     \
        TRY(compare(call, args, needs_order, &order)); \
        return give_whole(result, holds);              \
    }

COMPARISON(equal, false, order == 0)
COMPARISON(not_equal, false, order != 0)
COMPARISON(less, true, order < 0)
COMPARISON(less_or_equal, true, order <= 0)
COMPARISON(greater, true, order > 0)
COMPARISON(greater_or_equal, true, order >= 0)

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
    {"equal", "f:vv", "equal(a, b)", "The same as a = b.", equal, equal_batch},
    {"not_equ", "f:vv", "not_equ(a, b)", "The same as a != b.", not_equal, not_equal_batch,
     .aliases = "not_equal|not equal"},
    {"less", "f:vv", "less(a, b)", "The same as a < b.", less, less_batch},
    {"less_equ", "f:vv", "less_equ(a, b)", "The same as a <= b.", less_or_equal, less_or_equal_batch},
    {"greater", "f:vv", "greater(a, b)", "The same as a > b.", greater, greater_batch},
    {"greater_equ", "f:vv", "greater_equ(a, b)", "The same as a >= b.", greater_or_equal,
     greater_or_equal_batch},
    {"between", "f:vvv", "between(x, low, high)", "Whether x lies from low to high, both included.",
     .build = build_between},
    {"is_in", "f:vv*", "is_in(x, value, ...)", "Whether x equals one of the values.", .build = build_is_in},
    {"#fold", "t:t", .row = fold, .batch = fold_batch},
    {"#fold_string", "s:t", .row = fold, .batch = fold_batch},
    {0},
};
