#include "ops/break.h"
#include "objects/break_columns.h"

static const Attribute label_attributes[] = {
    [BREAK_FIRST] = {"first_column", AS_STRING,
                     "Adds a column of this name: 1 on a run's first row, else 0."},
    [BREAK_LAST] = {"last_column", AS_STRING, "Adds a column of this name: 1 on a run's last row, else 0."},
    [BREAK_INDEX] = {"index_column", AS_STRING,
                     "Adds a column of this name: the row's place in its run, from 1."},
    [BREAK_LEVEL] =
        {"level_column", AS_STRING,
         "Adds a column of this name: how many break columns, up to the first that differs, are as in "
         "the row before."},
    {0},
};

static const Attribute attributes[] = {
    {.includes = single_input_attributes},
    {.includes = break_column_attributes},
    {.includes = label_attributes},
    {0},
};

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    BreakPlan plan = {0};
    TRY(break_columns_bind(binding, &plan.keys, &plan.folds_case, err));
    for (size_t label = 0; label < BREAK_LABEL_COUNT; label++) {
        const char *name = settings_string(binding->settings, label_attributes[label].name);
        if (name && name[0]) plan.names[label] = name;
    }
    *flow = break_new(binding->input, binding->name, &plan);
    return OK;
}

const ObjectType process_break = {
    "break", "Labels each row with its place in a run of neighbouring rows that agree. It does not sort.",
    attributes, bind};
