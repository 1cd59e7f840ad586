#include "objects/tracing.h"

static const Attribute attributes[] = {
    {.includes = single_input_attributes}, {.includes = trace_attributes}, {0}};

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    *flow = binding->input;
    return tracing_bind(binding->settings, binding->name, flow, err);
}

const ObjectType process_trace = {"trace", "Writes chosen rows and columns as they pass.", attributes, bind};
