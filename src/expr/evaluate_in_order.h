/* Evaluates the nodes that depend on the row before, one row after another.
 *
 * That part of a batch cannot overlap with another's, so in_order_prepare first evaluates, a column at a time
 * and in parallel, every part of the formulas that does not depend on order. The loop then only looks those
 * up. */
#pragma once

#include "expr/evaluate.h"

typedef struct {
    Evaluation *evaluation;
    Value *states;      /* what the EXPR_STATE nodes read; the caller keeps them up to date */
    struct Step *steps; /* by node */
} InOrder;

InOrder in_order_begin(Evaluation *evaluation, Value *states);
void in_order_prepare(InOrder *in_order, const Expr *expr);
/* The value of a prepared node in one row. */
MUST_USE Status in_order_value(InOrder *in_order, const Expr *expr, size_t row, Value *value, Error *err);
