/* Arithmetic, comparisons, and the three-valued and, or and not. */
#include "store/calendar.h"
#include "store/spectre/natural_order.h"
#include "store/spectre/term.h"

/* `prepared` is set if the result's type is an exact one. */
static ALWAYS_INLINE Status give_checked(Call *call, Value *result, Number number) {
    if (LIKELY(number_is_exact(number) || (!call->expr->prepared && !number_is_blank(number))))
        return give_number(result, number);
    return fail(call->err, "a result is too large for its type%s",
                call->expr->prepared ? ", which computes with 18 digits; double() allows more" : "");
}

static ALWAYS_INLINE Status add_with_nulls(Call *call, Number a, Number b, Value *result) {
    if (number_is_blank(a) || number_is_blank(b)) return give_number(result, number_is_blank(a) ? b : a);
    return give_checked(call, result, number_add(a, b));
}

HOT_KERNEL(plus, "n:oo") {
    return add_with_nulls(call, args[0].number, args[1].number, result);
}

HOT_KERNEL(minus, "n:oo") {
    return add_with_nulls(call, args[0].number, number_negate(args[1].number), result);
}

HOT_KERNEL(times, "n:nn") {
    return give_checked(call, result, number_multiply(args[0].number, args[1].number));
}

static Status lower_arithmetic(WordCall *call, Term *result) {
    const Term *args = call->args;
    ColumnType type;
    if (!types_widen(&args[0].type, &args[1].type, &type)) return word_refuse_types(call);
    const bool is_product = call->word->name[0] == '*';
    if (is_product && !type_fits(args[0].type.type, 'i') && !type_fits(args[1].type.type, 'i'))
        type.type = DATA_DOUBLE;
    *result = word_apply(call, &call->word->kernel, type.type == DATA_DOUBLE ? NULL : call->word, args, 2,
                         (ColumnType){type.type, type.decimals});
    result->is_never_null = !result->unknown && args[0].is_never_null && args[1].is_never_null;
    return OK;
}

static Status lower_quotient(WordCall *call, Term *result) {
    Scope *scope = call->scope;
    *result = word_apply(call, function_find(STR("div")), NULL, call->args, 2, (ColumnType){DATA_DOUBLE});
    result->unknown = node_or(scope, result->unknown, node_apply(scope, "not", call->args[1].value, NULL));
    return OK;
}

static bool is_temporal(const Term *term) {
    return term->type.type == DATA_DATE || term->type.type == DATA_DATETIME || term->type.type == DATA_PERIOD;
}

/* Dates count in days, datetimes in seconds and periods in periods. */
static Status lower_time_arithmetic(WordCall *call, Term *result) {
    const bool subtracts = call->word->name[0] == '-';
    const Function *function = function_find(subtracts ? STR("sub") : STR("add"));
    Term *args = call->args;
    ColumnType type;
    if (subtracts && is_temporal(&args[0]) && is_temporal(&args[1])) {
        TRY(word_unify(call, (Term *[]){&args[0], &args[1]}, 2, false, &type));
        *result = word_apply(call, function, NULL, args, 2, (ColumnType){DATA_INTEGER});
        return OK;
    }
    const Term time = args[!is_temporal(&args[0])], count = args[is_temporal(&args[0])];
    if (!is_temporal(&time) || !type_fits(count.type.type, 'i')) return word_refuse_types(call);
    *result = word_apply(call, function, NULL, (Term[]){time, count}, 2, time.type);
    return word_check_range(call, result);
}

HOT_KERNEL(zero_if_null, "v:v") {
    *result = value_is_blank(&args[0]) ? value_of_whole(0) : args[0];
    return OK;
}

KERNEL(compare_naturally) {
    return give_whole(result, natural_compare(args[0].text, args[1].text, call->arena));
}

/* Statistics can rule out a stored column's values only where they compare as the formula does. */
static bool can_bound(const Term *column, const Term *constant) {
    if (!column->member || column->member->stored == NOT_FOUND || constant->value->kind != EXPR_CONSTANT ||
        !constant->is_never_null || column->type.type == DATA_DOUBLE)
        return false;
    const Value *value = &constant->value->constant;
    if (column->type.type == DATA_STRING) return true;
    return value_holds_number(value) && number_is_exact(value->number) &&
           value->number.scale <= column_type_scale(&column->type);
}

static void add_bound(WordCall *call, size_t side, Term *result) {
    const Term *column = &call->args[side], *constant = &call->args[!side];
    const char symbol = call->word->name[0];
    if (symbol == '!' || !can_bound(column, constant) || (symbol != '=' && column->type.type == DATA_STRING))
        return;
    const Str cell = value_text(&constant->value->constant, scope_arena(call->scope));
    const CbaseBound bound = {column->member->stored, symbol == (side ? '>' : '<') ? STR_BLANK : cell,
                              symbol == (side ? '<' : '>') ? STR_BLANK : cell,
                              .accepts_null = symbol != '=' && type_is_numeric(column->type.type)};
    LIST_PUSH(scope_arena(call->scope), result->bounds, bound);
}

/* Calc puts a blank below every number, which is where 0 is beside such a one. */
static bool is_positive_constant(const Term *term) {
    const Expr *node = term->value;
    return node->kind == EXPR_CONSTANT && node->type == TYPE_NUMBER && number_sign(node->constant.number) > 0;
}

static Status lower_comparison(WordCall *call, Term *result) {
    static const Function or_zero = {"#or_zero", "v:v", .row = zero_if_null, zero_if_null_batch},
                          natural = {"#natural", "n:tt", .row = compare_naturally};
    Scope *scope = call->scope;
    Term *args = call->args;
    ColumnType type;
    TRY(word_unify(call, (Term *[]){&args[0], &args[1]}, 2, true, &type));
    const bool orders = is_one_of(call->word->name[0], "<>");
    Expr *sides[] = {args[0].value, args[1].value}, *is_lopsided = NULL;
    if (type.type == DATA_STRING && orders) {
        sides[0] = node_call(scope, &natural, NULL, sides, 2);
        sides[1] = node_whole(scope, 0);
    } else if (type.type == DATA_STRING) {
        /* One such side keeps calc from comparing texts as numbers. */
        if (sides[0]->type != TYPE_STRING && sides[1]->type != TYPE_STRING)
            sides[1] = node_apply(scope, "string", sides[1], NULL);
    } else if (orders && type_is_numeric(type.type)) {
        for (size_t i = 0; i < 2; i++)
            if (!args[i].is_never_null && !is_positive_constant(&args[!i]))
                sides[i] = node_call(scope, &or_zero, NULL, &sides[i], 1);
    } else if (orders) {
        Expr *left = term_is_blank(scope, &args[0]), *right = term_is_blank(scope, &args[1]);
        is_lopsided = left && right ? node_apply(scope, "not_equ", left, right) : left ? left : right;
    }
    Expr *holds = node_apply(scope, call->word->calc, sides[0], sides[1]);
    *result = term_of(scope, (ColumnType){DATA_BOOLEAN},
                      node_if(scope, is_lopsided, node_null(scope, DATA_BOOLEAN), holds),
                      terms_unknown(scope, args, 2));
    if (is_lopsided && !result->unknown)
        result->holds = node_apply(scope, "and", holds, node_apply(scope, "not", is_lopsided, NULL));
    add_bound(call, 0, result);
    add_bound(call, 1, result);
    return OK;
}

static Expr *is_false(Scope *scope, const Term *term) {
    Expr *is_untrue = node_apply(scope, "not", term->holds, NULL);
    return term->is_never_null
               ? is_untrue
               : node_apply(scope, "and", is_untrue, node_apply(scope, "notnull", term->value, NULL));
}

static Status lower_not(WordCall *call, Term *result) {
    Scope *scope = call->scope;
    const Term *arg = call->args;
    Expr *holds = is_false(scope, arg);
    *result = term_of(scope, (ColumnType){DATA_BOOLEAN},
                      node_if(scope, term_is_blank(scope, arg), node_null(scope, DATA_BOOLEAN), holds),
                      arg->unknown);
    result->holds = holds;
    return OK;
}

/* One side that is false decides `and`, and one that is true decides `or`, whatever the other is. */
static Status lower_connective(WordCall *call, Term *result) {
    Scope *scope = call->scope;
    const Term *args = call->args;
    const bool is_and = call->word->name[0] == 'a';
    Expr *holds = node_apply(scope, call->word->name, args[0].holds, args[1].holds), *value = holds,
         *unknown = NULL;
    if (!args[0].is_never_null || !args[1].is_never_null) {
        Expr *fails =
            node_apply(scope, is_and ? "or" : "and", is_false(scope, &args[0]), is_false(scope, &args[1]));
        value = node_if(scope, holds, node_whole(scope, 1),
                        node_if(scope, fails, node_whole(scope, 0), node_null(scope, DATA_BOOLEAN)));
        unknown = node_and(scope, node_apply(scope, "is_null", value, NULL), terms_unknown(scope, args, 2));
    }
    *result = term_of(scope, (ColumnType){DATA_BOOLEAN}, value, NULL);
    result->unknown = unknown;
    result->holds = holds;
    for (size_t side = 0; side < 2 && is_and; side++)
        for (size_t i = 0; i < args[side].bounds.count; i++)
            LIST_PUSH(scope_arena(scope), result->bounds, args[side].bounds.items[i]);
    return OK;
}

const Word words_operators[] = {
    {"+", "x:nn", .lower = lower_arithmetic, .kernel = {"+", "n:oo", .row = plus, plus_batch}},
    {"+", "s:ss", .calc = "concat"},
    {"+", "x:xx", .lower = lower_time_arithmetic},
    {"-", "x:n", .means = "$1 * -1"},
    {"-", "x:nn", .lower = lower_arithmetic, .kernel = {"-", "n:oo", .row = minus, minus_batch}},
    {"-", "x:xx", .lower = lower_time_arithmetic},
    {"*", "x:nn", .lower = lower_arithmetic, .kernel = {"*", "n:nn", .row = times, times_batch}},
    {"/", "r:nn", .lower = lower_quotient},
    {"=", "b:xx", .lower = lower_comparison, .calc = "equal"},
    {"!=", "b:xx", .lower = lower_comparison, .calc = "not_equ"},
    {"<", "b:xx", .lower = lower_comparison, .calc = "less"},
    {"<=", "b:xx", .lower = lower_comparison, .calc = "less_equ"},
    {">", "b:xx", .lower = lower_comparison, .calc = "greater"},
    {">=", "b:xx", .lower = lower_comparison, .calc = "greater_equ"},
    {"not", "b:b", .lower = lower_not},
    {"and", "b:bb", .lower = lower_connective},
    {"or", "b:bb", .lower = lower_connective},
    {0},
};
