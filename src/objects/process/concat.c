#include "ops/concat.h"
#include "objects/object.h"

static const Attribute attributes[] = {
    {"inputs", AS_STRINGS, "The objects whose rows go out, in this order.", IS_REQUIRED | IS_LINK, "input"},
    {0},
};

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    size_t count = settings_count(binding->settings, "inputs");
    if (!count) return settings_fail(binding->settings, "inputs", err, "inputs names no object");
    Flow **inputs = ARENA_ARRAY(&binding->task->arena, Flow *, count);
    for (size_t i = 0; i < count; i++) inputs[i] = settings_item(binding->settings, "inputs", i)->flow;
    *flow = concat_new(binding->task, binding->name, inputs, count);
    return OK;
}

const ObjectType process_concat = {
    "concat", "Passes several flows on, one after another, matching their columns by name.", attributes,
    bind};
