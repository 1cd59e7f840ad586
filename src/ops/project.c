#include "ops/project.h"

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    Batch out = flow_pass_batch(self, self->input, batch);
    return flow_emit(self, &out, err);
}

Flow *project_new(Flow *input, const char *name) {
    static const FlowClass class = {.take = take_batch, .commutes_with_filter = flow_always_commutes};
    return FLOW_NEW(Flow, input->task, &class, name, input);
}
