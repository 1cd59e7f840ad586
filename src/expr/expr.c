#include "expr/expr.h"

#include "expr/function.h"

/* Chains such as a + b + c make a tree deeper than its nesting. This bounds the evaluator's stack. */
#define DEEPEST_TREE ((size_t)5 * MOST_EXPRESSION_NESTING)

Program *program_new(Flow *input, const char *object) {
    Program *program = ARENA_NEW(&input->task->arena, Program);
    *program = (Program){
        .task = input->task, .object = object, .input = input, .decimal_mark = input->task->decimal_mark};
    return program;
}

static Expr *add_node(Program *program, Expr node) {
    Arena *arena = &program->task->arena;
    Expr *expr = ARENA_NEW(arena, Expr);
    *expr = node;
    expr->id = program->nodes.count;
    for (size_t i = 0; i < expr->args.count; i++) {
        const Expr *arg = expr->args.items[i];
        expr->traits |= arg->traits;
        expr->depth = MAX(expr->depth, arg->depth + 1);
        expr->has_many_columns |=
            arg->has_many_columns || (arg->column && expr->column && arg->column != expr->column);
        if (arg->column) expr->column = arg->column;
    }
    if (expr->has_many_columns) expr->column = NULL;
    if (expr->kind == EXPR_COLUMN) expr->column = expr;
    if (expr->kind != EXPR_CONSTANT && !expr->notation && expr->type != TYPE_NUMBER &&
        expr->type != TYPE_FLAG) {
        DecimalMark mark = expr_decimal_mark(program, expr);
        expr->notation = ARENA_NEW(arena, Notation);
        expr->notation->mark = mark;
    }
    LIST_PUSH(arena, program->nodes, expr);
    return expr;
}

static Expr *constant_of(Program *program, Value value, ExprType type) {
    return add_node(program, (Expr){.kind = EXPR_CONSTANT, .type = type, .constant = value});
}

Expr *expr_text(Program *program, Str text, ExprType type) {
    Value value = {.text = arena_copy(&program->task->arena, text), .kind = value_kind_of(type)};
    return constant_of(program, value, type);
}

Expr *expr_number(Program *program, Number number) {
    return constant_of(program, value_of_number(number), TYPE_NUMBER);
}

Expr *expr_literal_number(Program *program, Str spelling) {
    Wide value;
    if (!number_read_plain(spelling, &value)) return NULL;
    Expr *expr = expr_number(program, wide_to_number(value));
    expr->spelling = arena_copy(&program->task->arena, spelling);
    return expr;
}

Expr *expr_column(Program *program, size_t column) {
    while (program->columns.count <= column) LIST_PUSH(&program->task->arena, program->columns, NULL);
    const Field *field = flow_field(program->input, column);
    Expr **known = &program->columns.items[column];
    if (!*known)
        *known = add_node(program, (Expr){.kind = EXPR_COLUMN,
                                          .type = TYPE_TEXT,
                                          .index = column,
                                          .notation = field->notation,
                                          .column_name = field->name});
    return *known;
}

Expr *expr_state(Program *program, size_t index, const char *name) {
    return add_node(program, (Expr){.kind = EXPR_STATE,
                                    .type = TYPE_TEXT,
                                    .traits = TRAIT_IN_ORDER,
                                    .index = index,
                                    .column_name = name});
}

Status expr_convert(Program *program, char kind, Expr **expr, Error *err) {
    Expr *from = *expr;
    bool is_ready =
        kind == 't' || kind == 'v' || (char)from->type == kind || (kind == 'o' && from->type == TYPE_NUMBER);
    if (is_ready) return OK;
    if (kind == 'n' && from->as_number) {
        *expr = from->as_number;
        return OK;
    }
    const char converter[] = {'#', kind, '\0'};
    TRY(expr_apply(program, converter, from, NULL, expr, err));
    if (kind == 'n') from->as_number = *expr;
    (*expr)->is_conversion = kind == 'o' || kind == 'f';
    return OK;
}

static Status explain_count(const Function *function, Signature signature, size_t given, Error *err) {
    error_set(err, "%s takes ", function->name);
    if (signature.least == signature.most)
        error_append(err, "%zu", signature.least);
    else if (signature.most == SIZE_MAX)
        error_append(err, "at least %zu", signature.least);
    else
        error_append(err, "%zu to %zu", signature.least, signature.most);
    bool is_one = signature.least == 1 && (signature.most == 1 || signature.most == SIZE_MAX);
    error_append(err, " argument%s, not %zu: %s", is_one ? "" : "s", given, function->usage);
    return FAILED;
}

/* A constant call that fails is left as it is, since its branch may never be taken. */
static Expr *fold(Program *program, Expr *expr) {
    Arena *arena = &program->task->arena;
    if (expr->traits || !expr->function->row) return expr;
    for (size_t i = 0; i < expr->args.count; i++)
        if (expr->args.items[i]->kind != EXPR_CONSTANT) return expr;
    Value *args = ARENA_ARRAY(arena, Value, expr->args.count), result;
    for (size_t i = 0; i < expr->args.count; i++) args[i] = expr->args.items[i]->constant;
    Error ignored;
    Call call = {
        .expr = expr, .program = program, .arena = arena, .err = &ignored, .arg_count = expr->args.count};
    return call_row(&call, args, &result) == OK ? constant_of(program, result, expr->type) : expr;
}

static Status check_depth(const Expr *expr, Error *err) {
    return expr->depth <= DEEPEST_TREE ? OK
                                       : fail(err, "the formula is nested deeper than the limit of 1,000");
}

Status expr_call(Program *program, const Function *function, Exprs args, Expr **expr, Error *err) {
    return expr_call_prepared(program, function, args, NULL, expr, err);
}

Status expr_call_prepared(Program *program, const Function *function, Exprs args, const void *prepared,
                          Expr **expr, Error *err) {
    Arena *arena = &program->task->arena;
    Signature signature = function_signature(function);
    if (args.count < signature.least || args.count > signature.most)
        return explain_count(function, signature, args.count, err);
    if (function->build) return function->build(program, args, expr, err);

    Exprs converted = {0};
    char *kinds = arena_zeroed(arena, args.count + 1);
    for (size_t i = 0; i < args.count; i++) {
        Expr *arg = args.items[i];
        kinds[i] = signature.kinds[MIN(i, strlen(signature.kinds) - 1)];
        TRY(expr_convert(program, kinds[i], &arg, err));
        LIST_PUSH(arena, converted, arg);
    }
    Expr *call = add_node(program, (Expr){.kind = EXPR_CALL,
                                          .type = signature.result,
                                          .traits = function->traits,
                                          .args = converted,
                                          .function = function,
                                          .arg_kinds = kinds,
                                          .prepared = (void *)prepared});
    if (function->prepare) TRY(function->prepare(program, call, err));
    *expr = fold(program, call);
    return check_depth(call, err);
}

Status expr_apply(Program *program, const char *function, Expr *first, Expr *second, Expr **expr,
                  Error *err) {
    Expr *args[] = {first, second};
    return expr_call(program, function_find(str_of(function)), (Exprs){args, second ? 2 : 1, 2}, expr, err);
}

static bool is_result(const Exprs *choice_args, size_t index) {
    return index % 2 == 1 || index + 1 == choice_args->count;
}

static ExprType join_types(ExprType a, ExprType b) {
    bool are_numbers = (a == TYPE_NUMBER || a == TYPE_FLAG) && (b == TYPE_NUMBER || b == TYPE_FLAG);
    return a == b ? a : are_numbers ? TYPE_NUMBER : TYPE_ANY;
}

Status expr_choice(Program *program, Exprs args, Expr **expr, Error *err) {
    Arena *arena = &program->task->arena;
    Exprs live = {0};
    Expr *otherwise = args.items[args.count - 1];
    for (size_t i = 0; i + 1 < args.count; i += 2) {
        Expr *condition = args.items[i];
        TRY(expr_convert(program, 'f', &condition, err));
        if (condition->kind != EXPR_CONSTANT) {
            LIST_PUSH(arena, live, condition);
            LIST_PUSH(arena, live, args.items[i + 1]);
        } else if (condition->constant.number.units) {
            otherwise = args.items[i + 1];
            break;
        }
    }
    *expr = otherwise;
    if (!live.count) return OK;
    LIST_PUSH(arena, live, otherwise);
    ExprType type = otherwise->type;
    for (size_t i = 1; i < live.count; i += 2) type = join_types(type, live.items[i]->type);
    for (size_t i = 0; i < live.count && type == TYPE_NUMBER; i++)
        if (is_result(&live, i)) TRY(expr_convert(program, 'n', &live.items[i], err));
    *expr = add_node(program, (Expr){.kind = EXPR_CHOICE, .type = type, .args = live});
    return check_depth(*expr, err);
}

void expr_need(const Program *program, const Expr *root, bool *is_used) {
    if (is_used[root->id]) return;
    is_used[root->id] = true;
    if (root->kind == EXPR_COLUMN) flow_need(program->input, root->index);
    for (size_t i = 0; i < root->args.count; i++) expr_need(program, root->args.items[i], is_used);
}

DecimalMark expr_decimal_mark(const Program *program, const Expr *expr) {
    if (expr->notation) return expr->notation->mark;
    if (expr->type == TYPE_NUMBER || expr->type == TYPE_FLAG) return MARK_POINT;
    DecimalMark stated = program->decimal_mark;
    if (stated != MARK_COMMA) return stated;
    /* Text made from cells may keep their comma or may have been given a point, unless it is only chosen. */
    bool is_chosen_cell = expr->kind == EXPR_CHOICE;
    for (size_t i = 0; is_chosen_cell && i < expr->args.count; i++) {
        const Expr *arg = expr->args.items[i];
        bool has_no_mark =
            arg->kind == EXPR_CONSTANT &&
            (value_is_blank(&arg->constant) || (arg->type == TYPE_NUMBER && arg->constant.number.scale == 0));
        is_chosen_cell =
            !is_result(&expr->args, i) || has_no_mark || expr_decimal_mark(program, arg) == MARK_COMMA;
    }
    return is_chosen_cell ? MARK_COMMA : MARK_COMMA_OR_COMPUTED;
}
