/* Evaluates a Program's nodes over one batch, a column at a time. A choice splits the rows, so that each
 * branch sees only its own. Nodes that must run in order are in evaluate_in_order.h.
 *
 * All that an Evaluation makes is in the batch's arena. On failure, err->row is the batch's row at fault. */
#pragma once

#include "expr/function.h"

typedef struct {
    const Program *program;
    const Batch *batch;
    uint64_t rows_before; /* the caller sets this if some node has TRAIT_COUNTS_ROWS */
    struct Scope *all_rows;
    struct Memo *memos; /* by node */
} Evaluation;

Evaluation evaluation_begin(const Program *program, const Batch *batch);
/* The node's value in every row. Doubles are as computed. */
MUST_USE Status evaluate(Evaluation *evaluation, const Expr *expr, Column *column, Error *err);
/* For a node of TYPE_FLAG: one byte for each row. */
MUST_USE Status evaluate_flags(Evaluation *evaluation, const Expr *expr, const uint8_t **flags, Error *err);

/* `kind` is a signature's letter. */
Operand operand_of(Column *column, ExprType type, char kind, size_t count, Arena *arena);
/* Makes a result fit to leave its object, where each value must equal its printed text. */
void column_settle(Column *column, size_t count, Arena *arena);
/* The same for one value. */
Value value_settle(Value value, Arena *arena);
