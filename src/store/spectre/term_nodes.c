/* The small steps from which the words build their nodes. */
#include "store/spectre/term.h"

static Expr *checked(Scope *scope, Status status, Expr *const *node) {
    if (status == OK) return *node;
    scope->status = status;
    return expr_number(scope->program, NUMBER_BLANK);
}

Expr *node_call(Scope *scope, const Function *function, const void *prepared, Expr *const *args,
                size_t count) {
    Exprs list = {0};
    Expr *node;
    for (size_t i = 0; i < count; i++) LIST_PUSH(scope_arena(scope), list, args[i]);
    return checked(
        scope, expr_call_prepared(scope->program, function, list, prepared, &node, &scope->failure), &node);
}

Expr *node_apply(Scope *scope, const char *function, Expr *first, Expr *second) {
    return node_call(scope, function_find(str_of(function)), NULL, (Expr *[]){first, second}, second ? 2 : 1);
}

Expr *node_convert(Scope *scope, char kind, Expr *node) {
    return checked(scope, expr_convert(scope->program, kind, &node, &scope->failure), &node);
}

Expr *node_if(Scope *scope, Expr *flag, Expr *then, Expr *otherwise) {
    if (!flag) return otherwise;
    return node_call(scope, function_find(STR("if")), NULL, (Expr *[]){flag, then, otherwise}, 3);
}

static bool is_never_set(const Expr *flag) {
    return !flag || (flag->kind == EXPR_CONSTANT && !flag->constant.number.units);
}

Expr *node_or(Scope *scope, Expr *a, Expr *b) {
    if (is_never_set(a)) return is_never_set(b) ? NULL : b;
    return is_never_set(b) || a == b ? a : node_apply(scope, "or", a, b);
}

Expr *node_and(Scope *scope, Expr *a, Expr *b) {
    return is_never_set(a) || is_never_set(b) ? NULL : node_apply(scope, "and", a, b);
}

Expr *node_whole(Scope *scope, int64_t whole) {
    return expr_number(scope->program, number_exact(whole, 0));
}

Expr *node_null(Scope *scope, DataType type) {
    return type == DATA_STRING ? expr_text(scope->program, STR_BLANK, TYPE_STRING)
                               : expr_number(scope->program, NUMBER_BLANK);
}

Term term_of(Scope *scope, ColumnType type, Expr *value, Expr *unknown) {
    Term term = {type, .unknown = is_never_set(unknown) ? NULL : unknown};
    term.value = node_if(scope, term.unknown, node_null(scope, type.type), value);
    term.is_never_null = term.value->type == TYPE_FLAG ||
                         (term.value->kind == EXPR_CONSTANT && !value_is_blank(&term.value->constant));
    if (type_fits(type.type, 'b')) term.holds = node_convert(scope, 'f', term.value);
    return term;
}

Expr *term_number(Scope *scope, const Term *term) {
    return node_convert(scope, 'o', term->value);
}

Expr *term_is_blank(Scope *scope, const Term *term) {
    return term->is_never_null ? NULL : node_apply(scope, "is_null", term->value, NULL);
}

Expr *terms_unknown(Scope *scope, const Term *terms, size_t count) {
    Expr *unknown = NULL;
    for (size_t i = 0; i < count; i++) unknown = node_or(scope, unknown, terms[i].unknown);
    return unknown;
}
