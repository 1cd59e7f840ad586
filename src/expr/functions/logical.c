/* Tests and choices. All the lazy functions are spellings of the evaluator's one lazy node. */
#include "expr/function.h"

HOT_KERNEL(negation, "f:f") {
    return give_whole(result, !args[0].number.units);
}

HOT_KERNEL(is_null, "f:v") {
    return give_whole(result, value_is_blank(&args[0]));
}

HOT_KERNEL(is_not_null, "f:v") {
    return give_whole(result, !value_is_blank(&args[0]));
}

static Status build_case(Program *program, Exprs args, Expr **expr, Error *err) {
    if (args.count % 2 == 0) LIST_PUSH(&program->task->arena, args, expr_text(program, STR_BLANK, TYPE_TEXT));
    return expr_choice(program, args, expr, err);
}

/* The first argument whose truth is `decisive` settles the result; failing that, the last does. */
static Status build_short_circuit(Program *program, Exprs args, bool decisive, Expr **expr, Error *err) {
    Arena *arena = &program->task->arena;
    Exprs choices = {0};
    Expr *settled = expr_number(program, number_exact(decisive, 0)), *last = args.items[args.count - 1];
    TRY(expr_convert(program, 'f', &settled, err));
    for (size_t i = 0; i + 1 < args.count; i++) {
        Expr *test = args.items[i];
        if (!decisive) TRY(expr_apply(program, "not", test, NULL, &test, err));
        LIST_PUSH(arena, choices, test);
        LIST_PUSH(arena, choices, settled);
    }
    TRY(expr_convert(program, 'f', &last, err));
    LIST_PUSH(arena, choices, last);
    return expr_choice(program, choices, expr, err);
}

static Status build_and(Program *program, Exprs args, Expr **expr, Error *err) {
    return build_short_circuit(program, args, false, expr, err);
}

static Status build_or(Program *program, Exprs args, Expr **expr, Error *err) {
    return build_short_circuit(program, args, true, expr, err);
}

static Status build_switch(Program *program, Exprs args, Expr **expr, Error *err) {
    Exprs choices = {0};
    for (size_t i = 1; i < args.count; i++) {
        Expr *arg = args.items[i];
        if (i % 2 == 1 && i + 1 < args.count)
            TRY(expr_apply(program, "equal", args.items[0], arg, &arg, err));
        LIST_PUSH(&program->task->arena, choices, arg);
    }
    return build_case(program, choices, expr, err);
}

static Status build_coalesce(Program *program, Exprs args, Expr **expr, Error *err) {
    Exprs choices = {0};
    for (size_t i = 0; i < args.count; i++) {
        if (i + 1 < args.count) {
            TRY(expr_apply(program, "notnull", args.items[i], NULL, expr, err));
            LIST_PUSH(&program->task->arena, choices, *expr);
        }
        LIST_PUSH(&program->task->arena, choices, args.items[i]);
    }
    return expr_choice(program, choices, expr, err);
}

const Function functions_logical[] = {
    {"if", "v:fvv", "if(condition, a, b)",
     "a if the condition is true, else b. Only the chosen one is evaluated.", .build = build_case},
    {"and", "f:f*", "and(a, b, ...)", "Whether all are true. Stops at the first that is false.",
     .build = build_and},
    {"or", "f:f*", "or(a, b, ...)", "Whether any is true. Stops at the first that is.", .build = build_or},
    {"not", "f:f", "not(a)", "1 if a is false, else 0.", negation, negation_batch},
    {"case", "v:vv*", "case(condition, result, ... [, else])",
     "The result after the first true condition; failing that, else or blank.", .build = build_case},
    {"switch", "v:vvv*", "switch(x, value, result, ... [, else])",
     "The result after the first value that x equals; failing that, else or blank.", .build = build_switch},
    {"coalesce", "v:v*", "coalesce(a, ...)", "The first argument that is not blank.",
     .build = build_coalesce},
    {"is_null", "f:v", "is_null(x)", "Whether x is blank.", is_null, is_null_batch},
    {"notnull", "f:v", "notnull(x)", "Whether x is not blank.", is_not_null, is_not_null_batch},
    {0},
};
