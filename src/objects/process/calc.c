#include "objects/calc_definitions.h"
#include "objects/dirty_cells.h"

static const Attribute attributes[] = {
    {.includes = single_input_attributes},
    {"calcs", AS_OBJECTS, "The columns to define. They may use one another, in any order.",
     .members = calc_definition_attributes},
    {"calc_list_input", AS_STRING,
     "An object whose rows define more: columns name and value, and optionally persistent, initial_value and "
     "update.",
     IS_LINK},
    {.includes = dirty_cell_attributes},
    {0},
};

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Setting *list = settings_get(binding->settings, "calc_list_input");
    *flow = binding->input;
    return calc_definitions_bind(binding, list ? list->flow : NULL, flow, err);
}

const ObjectType process_calc = {"calc", "Adds or updates columns by formulas.", attributes, bind};
