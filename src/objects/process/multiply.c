#include "ops/multiply.h"
#include "objects/break_columns.h"

static const Attribute column_attributes[] = {
    {"source_column", AS_STRING, "A column of the input.", IS_REQUIRED},
    {"new_column", AS_STRING, "Adds a column of this name with its value in the other row of the pair.",
     IS_REQUIRED},
    {0},
};

static const Attribute attributes[] = {
    {.includes = single_input_attributes},
    {.includes = break_column_attributes},
    {"multiply_columns", AS_OBJECTS, "What is taken from the other row of each pair.", IS_REQUIRED,
     .members = column_attributes},
    {0},
};

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    MultiplyPlan plan = {0};
    TRY(break_columns_bind(binding, &plan.keys, &plan.folds_case, err));
    for (size_t i = 0, source; i < settings_count(settings, "multiply_columns"); i++) {
        const Settings *entry = settings_item(settings, "multiply_columns", i)->object;
        const char *name = settings_string(entry, "new_column");
        TRY(settings_blame(
            entry, "source_column",
            flow_find_column(binding->input, settings_string(entry, "source_column"), &source, err), err));
        if (!name[0]) return settings_fail(entry, "new_column", err, "a column needs a name");
        LIST_PUSH(settings->arena, plan.sources, source);
        LIST_PUSH(settings->arena, plan.new_names, name);
    }
    if (!plan.sources.count)
        return settings_fail(settings, "multiply_columns", err, "multiply_columns needs at least one entry");
    *flow = multiply_new(binding->input, binding->name, &plan);
    return OK;
}

const ObjectType process_multiply = {
    "multiply", "Pairs each row with every row that agrees with it on the break columns, itself included.",
    attributes, bind};
