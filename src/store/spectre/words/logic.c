/* Literals, references, choices and tests. The parser settles the references. */
#include "ops/value_set.h"
#include "store/spectre/term.h"

typedef LIST(Term) Terms;

static Status lower_literal(WordCall *call, Term *result) {
    Scope *scope = call->scope;
    const char first = call->word->name[0];
    Expr *flag = node_convert(scope, 'f', node_whole(scope, first != 'f'));
    *result = first == 't' || first == 'f' ? term_of(scope, (ColumnType){DATA_BOOLEAN}, flag, NULL)
                                           : term_of(scope, (ColumnType){DATA_NULL},
                                                     node_null(scope, DATA_NULL), first == '#' ? flag : NULL);
    return OK;
}

/* The arms are conditions and results by turns, and perhaps a last result. */
static Status choose(WordCall *call, Terms arms, Term *result) {
    Scope *scope = call->scope;
    Arena *arena = scope_arena(scope);
    if (arms.count % 2 == 0)
        LIST_PUSH(arena, arms, term_of(scope, (ColumnType){DATA_NULL}, node_null(scope, DATA_NULL), NULL));
    LIST(Term *) results = {0};
    for (size_t i = 0; i < arms.count; i++) {
        if (i % 2 == 1 || i + 1 == arms.count)
            LIST_PUSH(arena, results, &arms.items[i]);
        else if (!type_fits(arms.items[i].type.type, 'b'))
            return word_refuse_types(call);
    }
    ColumnType type;
    TRY(word_unify(call, results.items, results.count, false, &type));
    bool is_never_null = true;
    for (size_t i = 0; i < results.count; i++) {
        if (results.items[i]->type.type == DATA_NULL) results.items[i]->value = node_null(scope, type.type);
        is_never_null &= results.items[i]->is_never_null;
    }
    Expr *never = node_convert(scope, 'f', node_whole(scope, 0));
    Expr *value = arms.items[arms.count - 1].value, *unknown = arms.items[arms.count - 1].unknown;
    for (size_t i = arms.count - 1; i; i -= 2) {
        const Term *condition = &arms.items[i - 2], *then = &arms.items[i - 1];
        value = node_if(scope, condition->unknown, node_null(scope, type.type),
                        node_if(scope, condition->holds, then->value, value));
        if (unknown || then->unknown)
            unknown = node_if(scope, condition->holds, then->unknown ? then->unknown : never,
                              unknown ? unknown : never);
        unknown = node_or(scope, condition->unknown, unknown);
    }
    *result = term_of(scope, type, value, NULL);
    result->unknown = unknown;
    result->is_never_null = !unknown && (is_never_null || result->is_never_null);
    return OK;
}

static Status lower_case(WordCall *call, Term *result) {
    return choose(call, (Terms){call->args, call->count, call->count}, result);
}

static Status test_equal(WordCall *call, size_t index, Term *test) {
    return word_formula(call, "$1 = $2", (Term[]){call->args[0], call->args[index]}, 2, test);
}

static Status lower_switch(WordCall *call, Term *result) {
    Terms arms = {0};
    for (size_t i = 1; i < call->count; i++) {
        Term arm = call->args[i];
        if (i % 2 == 1 && i + 1 < call->count) TRY(test_equal(call, i, &arm));
        LIST_PUSH(scope_arena(call->scope), arms, arm);
    }
    return choose(call, arms, result);
}

static Status lower_match(WordCall *call, Term *result) {
    Scope *scope = call->scope;
    Terms arms = {0};
    for (size_t i = 1; i <= call->count; i++) {
        Term test;
        if (i < call->count) {
            TRY(test_equal(call, i, &test));
            LIST_PUSH(scope_arena(scope), arms, test);
        }
        LIST_PUSH(
            scope_arena(scope), arms,
            term_of(scope, (ColumnType){DATA_INTEGER}, node_whole(scope, (int64_t)(i % call->count)), NULL));
    }
    return choose(call, arms, result);
}

/* Constants are looked up in a set: but for doubles, values are equal exactly when their cells are. */
static Status lower_is_in(WordCall *call, Term *result) {
    Scope *scope = call->scope;
    const Term *subject = call->args;
    Term **terms = ARENA_ARRAY(scope_arena(scope), Term *, call->count);
    ColumnType type;
    for (size_t i = 0; i < call->count; i++) terms[i] = &call->args[i];
    TRY(word_unify(call, terms, call->count, true, &type));
    CbaseBound bound = {subject->member ? subject->member->stored : NOT_FOUND, STR_BLANK, STR_BLANK};
    for (size_t i = 1; i < call->count && terms[i]->value->kind == EXPR_CONSTANT && !terms[i]->unknown; i++) {
        LIST_PUSH(scope_arena(scope), bound.values,
                  value_text(&terms[i]->value->constant, scope_arena(scope)));
        if (!terms[i]->is_never_null || terms[i]->type.type != subject->type.type) bound.column = NOT_FOUND;
    }
    if (bound.values.count + 1 < call->count || type.type == DATA_DOUBLE ||
        subject->value->kind == EXPR_CONSTANT) {
        TRY(lower_match(call, result));
        return word_formula(call, "$1 > 0", result, 1, result);
    }
    Expr *test;
    TRY(value_set_test(scope->program, subject->value, bound.values.items, bound.values.count, true, &test,
                       call->err));
    *result = term_of(scope, (ColumnType){DATA_BOOLEAN}, test, subject->unknown);
    if (bound.column != NOT_FOUND) LIST_PUSH(scope_arena(scope), result->bounds, bound);
    return OK;
}

static Status lower_coalesce(WordCall *call, Term *result) {
    Terms arms = {0};
    for (size_t i = 0; i < call->count; i++) {
        Term test;
        if (i + 1 < call->count) {
            TRY(word_formula(call, "notnull($1)", &call->args[i], 1, &test));
            LIST_PUSH(scope_arena(call->scope), arms, test);
        }
        LIST_PUSH(scope_arena(call->scope), arms, call->args[i]);
    }
    TRY(choose(call, arms, result));
    result->is_never_null |= !result->unknown && call->args[call->count - 1].is_never_null;
    return OK;
}

static Status lower_is_unknown(WordCall *call, Term *result) {
    Scope *scope = call->scope;
    Expr *unknown = call->args->unknown;
    *result = term_of(scope, (ColumnType){DATA_BOOLEAN},
                      unknown ? unknown : node_convert(scope, 'f', node_whole(scope, 0)), NULL);
    return OK;
}

static Status lower_known(WordCall *call, Term *result) {
    *result = *call->args;
    if (!result->unknown) return OK;
    *result = term_of(call->scope, result->type, result->value, NULL);
    if (call->args->cell)
        result->cell = node_if(call->scope, call->args->unknown,
                               expr_text(call->scope->program, STR_BLANK, TYPE_TEXT), call->args->cell);
    return OK;
}

static Status lower_condition(WordCall *call, Term *result) {
    *result = term_of(call->scope, (ColumnType){DATA_BOOLEAN}, call->args->holds, NULL);
    return OK;
}

const Word words_logic[] = {
    {"true", "b:", .lower = lower_literal},
    {"false", "b:", .lower = lower_literal},
    {"null", "x:", .lower = lower_literal},
    {"#unknown", "x:", .lower = lower_literal},
    {"value", "x:c", "value(name)", "That column of this record."},
    {"calc", "x:c", "calc(name)", "The expression of that calc."},
    {"param", "s:c", "param(name)", "The value of that parameter, as a string."},
    {"param_contains", "b:cs", "param_contains(name, s)",
     "Whether s is the parameter's value, or one of the parts between its commas."},
    {"eval", "x:c", "eval(s)", "The expression that the constant string s spells."},
    {"file_contents", "s:c", "file_contents(path)", "The text of that file, less its last line end."},
    {"if", "x:bxx", "if(condition, a, b)", "a if the condition is true, else b.", .lower = lower_case},
    {"case", "x:bx*", "case(condition, result, ... [, else])",
     "The result after the first true condition; failing that, else or null.", .lower = lower_case},
    {"switch", "x:xxx*", "switch(x, value, result, ... [, else])",
     "The result after the first value that x equals; failing that, else or null.", .lower = lower_switch},
    {"match", "i:xx*", "match(x, value, ...)",
     "The position of x among the values, from 1; 0 if it is none of them.", .lower = lower_match},
    {"is_in", "b:xx*", "is_in(x, value, ...)", "Whether x is one of the values.", .lower = lower_is_in},
    {"between", "b:xxx", "between(x, low, high)", "Whether x lies from low to high, both included.",
     "$1 >= $2 and $1 <= $3"},
    {"is_null", "b:x", "is_null(x)", "Whether x is null.", .calc = "is_null"},
    {"notnull", "b:x", "notnull(x)", "Whether x is not null.", .calc = "notnull"},
    {"coalesce", "x:x*", "coalesce(a, ...)", "The first argument that is not null.", .lower = lower_coalesce},
    {"is_unknown", "b:x", "is_unknown(x)", "Whether x could not be computed.", .lower = lower_is_unknown},
    {"#known", "x:x", .lower = lower_known},         /* null in place of unknown */
    {"#condition", "b:b", .lower = lower_condition}, /* false in place of null and unknown */
    {0},
};
