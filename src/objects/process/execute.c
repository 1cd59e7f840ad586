#include "objects/commands.h"

typedef struct {
    Flow flow;
    Commands commands;
} Execute;

static Status run(Flow *self, Error *err) {
    return commands_run(&((Execute *)self)->commands, &(Table){.row_count = 1}, NULL, err);
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    Execute *execute = FLOW_NEW(Execute, binding->task, &class, binding->name, NULL);
    *flow = &execute->flow;
    return commands_bind(binding, &execute->commands, err);
}

const ObjectType process_execute = {"execute", "Runs shell commands, before the task's flow is opened.",
                                    command_attributes, bind, .is_action = true};
