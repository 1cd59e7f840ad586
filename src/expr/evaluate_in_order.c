#include "expr/evaluate_in_order.h"

typedef struct Step {
    bool is_prepared;
    Operand ready; /* has data if the node was evaluated for all rows */
    Call call;
    Value *args;
    size_t next_row; /* one past the row that `latest` is for */
    Value latest;
} Step;

InOrder in_order_begin(Evaluation *evaluation, Value *states) {
    return (InOrder){evaluation, states,
                     ARENA_ZEROED(batch_arena(evaluation->batch), Step, evaluation->program->nodes.count)};
}

void in_order_prepare(InOrder *in_order, const Expr *expr) {
    Evaluation *evaluation = in_order->evaluation;
    Arena *arena = batch_arena(evaluation->batch);
    Step *step = &in_order->steps[expr->id];
    if (step->is_prepared) return;
    step->is_prepared = true;

    /* This may evaluate a branch for rows that will not take it. So a failure here proves nothing, and only
     * sends the node to the loop, where it fails if it is really reached. */
    Column column;
    Error ignored;
    if (!(expr->traits & TRAIT_IN_ORDER) && evaluate(evaluation, expr, &column, &ignored) == OK) {
        step->ready = operand_of(&column, expr->type, 'v', evaluation->batch->row_count, arena);
        return;
    }
    step->args = ARENA_ARRAY(arena, Value, expr->args.count);
    step->call = (Call){.expr = expr,
                        .program = evaluation->program,
                        .arena = arena,
                        .arg_count = expr->args.count,
                        .batch = evaluation->batch,
                        .rows_before = evaluation->rows_before};
    for (size_t i = 0; i < expr->args.count; i++) in_order_prepare(in_order, expr->args.items[i]);
}

static Status compute(InOrder *in_order, const Expr *expr, size_t row, Error *err);

static ALWAYS_INLINE Status fetch(InOrder *in_order, const Expr *expr, size_t row, Value *value, Error *err) {
    const Step *step = &in_order->steps[expr->id];
    if (step->ready.data) {
        *value = operand_value(&step->ready, row);
    } else if (expr->kind == EXPR_STATE) {
        *value = in_order->states[expr->index];
    } else {
        if (step->next_row != row + 1) TRY(compute(in_order, expr, row, err));
        *value = step->latest;
    }
    return OK;
}

static Status compute(InOrder *in_order, const Expr *expr, size_t row, Error *err) {
    Step *step = &in_order->steps[expr->id];
    Expr *const *args = expr->args.items;
    step->next_row = row + 1;
    if (expr->kind == EXPR_CHOICE) {
        size_t i = 0;
        for (; i + 1 < expr->args.count; i += 2) {
            TRY(fetch(in_order, args[i], row, &step->latest, err));
            if (step->latest.number.units) return fetch(in_order, args[i + 1], row, &step->latest, err);
        }
        return fetch(in_order, args[i], row, &step->latest, err);
    }
    for (size_t i = 0; i < expr->args.count; i++) TRY(fetch(in_order, args[i], row, &step->args[i], err));
    step->call.index = row;
    step->call.err = err;
    if (LIKELY(call_row(&step->call, step->args, &step->latest) == OK)) return OK;
    err->row = row;
    return FAILED;
}

Status in_order_value(InOrder *in_order, const Expr *expr, size_t row, Value *value, Error *err) {
    return fetch(in_order, expr, row, value, err);
}
