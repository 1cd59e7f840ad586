#include "ops/compute.h"

#include "expr/evaluate_in_order.h"
#include "flow/pipeline.h"

typedef struct {
    Flow flow;
    Program *program;
    const Formula *formulas;
    Indexes order;
    size_t *columns;    /* each formula's place in the flow */
    size_t *formula_at; /* for each column that is computed */
    bool *is_used;      /* by node */
    unsigned all_traits;

    Indexes parallel, in_order; /* the formulas that are evaluated */
    bool counts_rows;
    RowCounter counter;
    uint64_t *rows_before; /* each worker's batch */
    Turn state_turn;
    Value *states;
    Arena *state_arena;
} Compute;

static void need_formula(Compute *compute, size_t index) {
    compute->program->input = compute->flow.input; /* a filter may have moved in between */
    expr_need(compute->program, compute->formulas[index].expr, compute->is_used);
}

/* A persistent formula is needed as soon as anything needed reads its previous value. */
static void need_states(Compute *compute) {
    const Exprs *nodes = &compute->program->nodes;
    for (bool has_grown = compute->all_traits & TRAIT_IN_ORDER; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < nodes->count; i++) {
            const Expr *node = nodes->items[i];
            if (node->kind != EXPR_STATE || !compute->is_used[i] ||
                compute->is_used[compute->formulas[node->index].expr->id])
                continue;
            need_formula(compute, node->index);
            has_grown = true;
        }
    }
}

static void need_column(Flow *self, size_t column) {
    Compute *compute = (Compute *)self;
    need_formula(compute, compute->formula_at[column]);
    need_states(compute);
}

/* Values that are all numbers need not be printed. */
static void keep_as_numbers(Column *column, size_t count, Arena *arena) {
    if (column->form != COLUMN_VALUES || column->picks || column->is_constant) return;
    const Value *values = column->data;
    Number *numbers = ARENA_ARRAY(arena, Number, count);
    for (size_t row = 0; row < count; row++) {
        if (!value_holds_number(&values[row])) return;
        numbers[row] = values[row].number;
    }
    *column = column_of(COLUMN_NUMBERS, numbers);
}

static void place_result(const Compute *compute, size_t index, Column column, Batch *out) {
    const Field *field = flow_field(&compute->flow, compute->columns[index]);
    if (!field->is_needed) return;
    if (compute->formulas[index].drops_codes) column_flatten(&column, out->row_count, batch_arena(out));
    /* Under any other mark, reading their text back might fail, and that must not depend on the batch. */
    if (field->notation->mark == MARK_POINT) keep_as_numbers(&column, out->row_count, batch_arena(out));
    column_settle(&column, out->row_count, batch_arena(out));
    out->columns[compute->columns[index]] = column;
}

static Status blame_formula(const Compute *compute, size_t index, Error *err) {
    const Formula *formula = &compute->formulas[index];
    if (formula->label)
        error_prepend(err, "%s: ", formula->label);
    else
        error_prepend(err, "calc \"%s\": ", formula->name);
    return FAILED;
}

static void copy_states(const Value *from, Value *to, size_t count, Arena *arena) {
    for (size_t i = 0; i < count; i++)
        to[i] = value_holds_number(&from[i]) ? from[i] : value_of_text(arena_copy(arena, from[i].text));
}

static Status run_rows(Compute *compute, InOrder *in_order, Value *const *results, size_t row_count,
                       Error *err) {
    Arena *arena = batch_arena(in_order->evaluation->batch);
    const size_t *indexes = compute->in_order.items, count = compute->in_order.count;
    for (size_t row = 0; row < row_count; row++) {
        for (size_t i = 0; i < count; i++)
            if (UNLIKELY(in_order_value(in_order, compute->formulas[indexes[i]].expr, row, &results[i][row],
                                        err) != OK))
                return blame_formula(compute, indexes[i], err);
        /* Persistent values change together, at the end of the row. */
        for (size_t i = 0; i < count; i++)
            if (compute->formulas[indexes[i]].is_persistent)
                in_order->states[indexes[i]] = value_settle(results[i][row], arena);
    }
    return OK;
}

static Status evaluate_in_order(Compute *compute, Evaluation *evaluation, Batch *out, Error *err) {
    Arena *arena = batch_arena(out);
    const size_t state_count = compute->order.count;
    InOrder in_order = in_order_begin(evaluation, ARENA_ARRAY(arena, Value, state_count));
    Value **results = ARENA_ARRAY(arena, Value *, compute->in_order.count);
    for (size_t i = 0; i < compute->in_order.count; i++) {
        in_order_prepare(&in_order, compute->formulas[compute->in_order.items[i]].expr);
        results[i] = ARENA_ARRAY(arena, Value, out->row_count);
    }
    TRY(turn_enter(&compute->state_turn, out->worker));
    /* Our rows may point into the states, so we work on a copy that the next worker cannot touch. */
    copy_states(compute->states, in_order.states, state_count, arena);
    TRY(run_rows(compute, &in_order, results, out->row_count, err));
    arena_reset(compute->state_arena);
    copy_states(in_order.states, compute->states, state_count, compute->state_arena);
    turn_leave(&compute->state_turn, out->worker, out->has_more);
    for (size_t i = 0; i < compute->in_order.count; i++)
        place_result(compute, compute->in_order.items[i], column_of(COLUMN_VALUES, results[i]), out);
    return OK;
}

static Status compute_rows(Flow *self, Batch *batch, Error *err) {
    Compute *compute = (Compute *)self;
    Batch out = flow_pass_batch(&compute->flow, compute->flow.input, batch);
    Evaluation evaluation = evaluation_begin(compute->program, batch);
    evaluation.rows_before = compute->rows_before[batch->worker->index];
    for (size_t i = 0; i < compute->parallel.count && batch->row_count; i++) {
        size_t index = compute->parallel.items[i];
        Column column;
        if (evaluate(&evaluation, compute->formulas[index].expr, &column, err) != OK) {
            blame_formula(compute, index, err);
            return flow_fail_at_earliest_row(self, batch, compute_rows, err);
        }
        place_result(compute, index, column, &out);
    }
    if (compute->in_order.count) TRY(evaluate_in_order(compute, &evaluation, &out, err));
    return flow_emit(&compute->flow, &out, err);
}

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    Compute *compute = (Compute *)self;
    uint64_t *rows_before = &compute->rows_before[batch->worker->index];
    if (compute->counts_rows)
        TRY(row_counter_add(&compute->counter, batch->worker, batch->row_count, batch->has_more,
                            rows_before));
    return compute_rows(self, batch, err);
}

static Status run(Flow *self, Error *err) {
    Compute *compute = (Compute *)self;
    Arena *arena = &self->task->arena;
    compute->rows_before = ARENA_ZEROED(arena, uint64_t, self->task->session->thread_count);
    compute->state_arena = task_new_arena(self->task);
    compute->states = ARENA_ARRAY(arena, Value, compute->order.count);
    for (size_t i = 0; i < compute->order.count; i++) {
        size_t index = compute->order.items[i];
        const Formula *formula = &compute->formulas[index];
        compute->states[index] = value_of_text(formula->is_persistent ? formula->initial : STR_BLANK);
        if (!compute->is_used[formula->expr->id]) continue;
        compute->counts_rows |= (formula->expr->traits & TRAIT_COUNTS_ROWS) != 0;
        if (formula->is_persistent || formula->expr->traits & TRAIT_IN_ORDER)
            LIST_PUSH(arena, compute->in_order, index);
        else
            LIST_PUSH(arena, compute->parallel, index);
    }
    return flow_pull(self, self->input, take_batch, err);
}

static bool commutes_with_filter(const Flow *self) {
    return !(((const Compute *)self)->all_traits & (TRAIT_EFFECT | TRAIT_COUNTS_ROWS | TRAIT_IN_ORDER));
}

static void lay_out_columns(Compute *compute, Flow *input) {
    Flow *flow = &compute->flow;
    const size_t count = compute->order.count, input_width = schema_count(&input->schema);
    compute->formula_at = ARENA_ARRAY(&flow->task->arena, size_t, input_width + count);
    for (size_t i = 0; i < input_width; i++) compute->formula_at[i] = NOT_FOUND;
    size_t width = input_width;
    for (size_t i = 0; i < count; i++) {
        size_t replaced = compute->formulas[i].replaces
                              ? schema_find(&input->schema, str_of(compute->formulas[i].name))
                              : NOT_FOUND;
        compute->columns[i] = replaced == NOT_FOUND ? width++ : replaced;
        compute->formula_at[compute->columns[i]] = i;
    }
    for (size_t i = 0; i < width; i++) {
        if (compute->formula_at[i] == NOT_FOUND) {
            flow_pass_column(flow, input, i, NULL);
            continue;
        }
        const Formula *formula = &compute->formulas[compute->formula_at[i]];
        if (i >= input_width) flow_warn_of_clash(flow, formula->name);
        flow_add_column(flow, i < input_width ? flow_field(input, i)->name : formula->name,
                        expr_decimal_mark(compute->program, formula->expr));
    }
}

Flow *compute_new(Program *program, const Formula *formulas, Indexes order) {
    static const FlowClass class = {
        .run = run, .need = need_column, .commutes_with_filter = commutes_with_filter};
    Arena *arena = &program->task->arena;
    Compute *compute = FLOW_NEW(Compute, program->task, &class, program->object, program->input);
    compute->program = program;
    compute->formulas = formulas;
    compute->order = order;
    compute->columns = ARENA_ARRAY(arena, size_t, order.count);
    compute->is_used = ARENA_ZEROED(arena, bool, program->nodes.count);
    lay_out_columns(compute, program->input);
    for (size_t i = 0; i < order.count; i++) {
        compute->all_traits |= formulas[i].expr->traits;
        if (formulas[i].expr->traits & TRAIT_EFFECT) need_formula(compute, i);
    }
    need_states(compute);
    return &compute->flow;
}
