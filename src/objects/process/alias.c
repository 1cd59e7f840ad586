#include "objects/column_shaping.h"

static const Attribute attributes[] = {
    {.includes = single_input_attributes}, {.includes = column_shaping_attributes}, {0}};

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    *flow = binding->input;
    return column_shaping_bind(binding, flow, err);
}

const ObjectType process_alias = {"alias", "Renames, drops and reorders columns.", attributes, bind};
