#include "ops/row_floor.h"

#include "base/log.h"

typedef struct {
    Flow flow;
    uint64_t least_rows;
} RowFloor;

static Status run(Flow *self, Error *err) {
    TRY(flow_pull(self, self->input, flow_emit, err));
    const uint64_t rows = self->row_count, least = ((RowFloor *)self)->least_rows;
    if (rows >= least) return OK;
    error_set(err, "the flow has %llu row%s, and min_rows is %llu", (unsigned long long)rows, plural(rows),
              (unsigned long long)least);
    error_blame(err, self->consumer->name);
    return FAILED;
}

Flow *row_floor_new(Flow *input, uint64_t least_rows) {
    static const FlowClass class = {.run = run};
    RowFloor *floor = FLOW_NEW(RowFloor, input->task, &class, input->name, input);
    floor->least_rows = least_rows;
    flow_pass_all(&floor->flow, input);
    return &floor->flow;
}
