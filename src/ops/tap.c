#include "ops/tap.h"

typedef struct {
    Flow flow;
    SideRun *run;
    void *context;
} Tap;

typedef struct {
    Flow flow;
    Flow *main;
} Side;

static Status take_batch(Flow *self, Batch *batch, Error *err) {
    TRY(flow_emit(self, batch, err));
    return flow_emit(((Side *)self)->main, batch, err);
}

static Status run(Flow *self, Error *err) {
    return ((Tap *)self)->run(((Tap *)self)->context, err);
}

Flow *tap_new(Flow *input, SideRun *side_run, void *context, Flow **side_flow) {
    static const FlowClass main_class = {.run = run}, side_class = {.take = take_batch};
    Tap *tap = FLOW_NEW(Tap, input->task, &main_class, input->name, input);
    Side *side = FLOW_NEW(Side, input->task, &side_class, input->name, input);
    tap->run = side_run;
    tap->context = context;
    side->main = &tap->flow;
    flow_pass_all(&tap->flow, input);
    flow_pass_all(&side->flow, input);
    *side_flow = &side->flow;
    return &tap->flow;
}
