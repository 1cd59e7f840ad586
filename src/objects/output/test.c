#include "objects/object.h"

static Status count_rows(Flow *self, Batch *batch, Error *err) {
    (void)err;
    self->row_count += batch->row_count;
    return OK;
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.take = count_rows};
    Indexes columns;
    *flow = FLOW_NEW(Flow, binding->task, &class, binding->name, binding->input);
    (*flow)->verb = "counted";
    return binding_output_columns(binding, &columns, err);
}

const ObjectType output_test = {
    "test", "Reads the flow, computes all its columns and logs the number of rows, but writes nothing.", NULL,
    bind};
