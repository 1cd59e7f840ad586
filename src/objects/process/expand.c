#include "ops/expand.h"
#include "objects/object.h"

static const Attribute attributes[] = {
    {.includes = single_input_attributes},
    {"start_column", AS_STRING, "The column with the first whole number.", IS_REQUIRED},
    {"end_column", AS_STRING, "The column with the last. If that is below the first, the row is dropped.",
     IS_REQUIRED},
    {"new_column", AS_STRING, "Adds a column of this name that counts from the one to the other.",
     IS_REQUIRED, "output_column|expand_column"},
    {0},
};

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    size_t start, end;
    const char *name = settings_string(binding->settings, "new_column");
    TRY(binding_use_column(binding, "start_column", binding->input, &start, err));
    TRY(binding_use_column(binding, "end_column", binding->input, &end, err));
    if (!name[0]) return settings_fail(binding->settings, "new_column", err, "a column needs a name");
    *flow = expand_new(binding->input, binding->name, start, end, name);
    return OK;
}

const ObjectType process_expand = {"expand", "Repeats each row for every whole number in a range.",
                                   attributes, bind};
