#include "ops/filter.h"

#include "expr/evaluate.h"
#include "flow/pipeline.h"

typedef struct {
    Flow flow;
    const Program *program;
    const Expr *condition;
} Filter;

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    const Filter *filter = (Filter *)self;
    if (!batch->row_count) return flow_emit(self, batch, err);
    Evaluation evaluation = evaluation_begin(filter->program, batch);
    const uint8_t *flags;
    if (evaluate_flags(&evaluation, filter->condition, &flags, err) != OK)
        return flow_fail_at_earliest_row(self, batch, take_batch, err);
    Batch kept = batch_keep(batch, flags, true);
    return flow_emit(self, &kept, err);
}

static bool can_move_above(const Program *program, const Flow *flow) {
    if (!flow->class->commutes_with_filter || !flow->class->commutes_with_filter(flow) ||
        flow->schema.is_open)
        return false;
    for (size_t i = 0; i < program->columns.count; i++) {
        const Expr *column = program->columns.items[i];
        if (column && flow_field(flow, column->index)->from != flow->input) return false;
    }
    return true;
}

Flow *filter_new(Program *program, const Expr *condition) {
    static const FlowClass class = {.take = take_batch};
    Flow *top = program->input, *below = NULL;
    while (!condition->traits && can_move_above(program, program->input)) {
        below = program->input;
        program->input = below->input;
        for (size_t i = 0; i < program->columns.count; i++) {
            Expr *column = program->columns.items[i];
            if (column) column->index = flow_field(below, column->index)->from_column;
        }
    }
    Filter *filter = FLOW_NEW(Filter, program->task, &class, program->object, program->input);
    filter->program = program;
    filter->condition = condition;
    flow_pass_all(&filter->flow, program->input);
    expr_need(program, condition, ARENA_ZEROED(&program->task->arena, bool, program->nodes.count));
    if (!below) return &filter->flow;
    flow_replace_input(below, &filter->flow);
    return top;
}

typedef struct {
    Flow flow;
    uint64_t rows_left;
    bool is_reached;
    Turn turn;
} Limit;

static Status take_limited(Flow *self, Batch *batch, Error *err) {
    Limit *limit = (Limit *)self;
    TRY(turn_enter(&limit->turn, batch->worker));
    if (batch->row_count < limit->rows_left) {
        limit->rows_left -= batch->row_count;
        turn_leave(&limit->turn, batch->worker, batch->has_more);
        return flow_emit(self, batch, err);
    }
    Batch last = batch_head(batch, limit->rows_left);
    last.has_more = false;
    TRY(flow_emit(self, &last, err));
    limit->is_reached = true;
    return ENOUGH;
}

static Status run_limited(Flow *self, Error *err) {
    Status status = flow_pull(self, self->input, take_limited, err);
    return status == ENOUGH && ((Limit *)self)->is_reached ? OK : status;
}

Flow *limit_new(Flow *input, const char *name, uint64_t row_limit) {
    static const FlowClass class = {.run = run_limited};
    Limit *limit = FLOW_NEW(Limit, input->task, &class, name, input);
    limit->rows_left = row_limit;
    flow_pass_all(&limit->flow, input);
    return &limit->flow;
}
