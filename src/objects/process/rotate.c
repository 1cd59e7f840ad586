#include "ops/rotate.h"
#include "objects/rotation.h"

static const Attribute attributes[] = {
    {.includes = single_input_attributes},
    {"new_horiz_column", AS_STRING, "Adds a column of this name with each row's label.", IS_REQUIRED},
    {"new_value_column", AS_STRING, "Adds a column of this name with the rotated value."},
    {"new_value_columns", AS_STRINGS, "Several such columns, which rotate together."},
    {"horiz_values", AS_STRINGS, "The labels; by default the names in horiz_columns."},
    {"horiz_columns", AS_NESTED,
     "The input column for each label or, with new_value_columns, an array of them. \"\" gives blank."},
    {.includes = rotation_attributes},
    {0},
};

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    RotatePlan plan = {.label_name = settings_string(settings, "new_horiz_column")};
    Rotation rotation;
    size_t way;
    if (!plan.label_name[0]) return settings_fail(settings, "new_horiz_column", err, "a column needs a name");
    TRY(rotation_value_names(settings, "new_value_column", "new_value_columns", &plan.value_names, err));
    TRY(settings_one_of(settings, "horiz_columns|columns_list_input", true, &way, err));
    TRY(rotation_read(binding, "horiz_columns", plan.value_names, &rotation, err));
    if (rotation.is_unknown) {
        *flow = flow_new_unknown(binding->task, binding->name);
        return OK;
    }
    const char *source = way ? "columns_list_input" : "horiz_columns";
    if (!rotation.columns.count)
        return settings_fail(settings, source, err, "%s lists no column, so every row would be lost", source);
    if (!rotation.labels.count && plan.value_names.count > 1)
        return settings_fail(settings, source, err, "horiz_values is required with several value columns");
    for (size_t i = 0; i < rotation.columns.count; i++) {
        const char *name = rotation.columns.items[i];
        size_t column = NOT_FOUND;
        if (name[0])
            TRY(settings_blame(settings, source, flow_find_column(binding->input, name, &column, err), err));
        LIST_PUSH(settings->arena, plan.sources, column);
        if (i == rotation.labels.count && plan.value_names.count == 1)
            LIST_PUSH(settings->arena, rotation.labels, str_of(name));
    }
    plan.labels = rotation.labels.items;
    plan.label_count = rotation.labels.count;
    *flow = rotate_new(binding->input, binding->name, &plan);
    return OK;
}

const ObjectType process_rotate = {"rotate", "Turns columns into rows: each row gives one for every label.",
                                   attributes, bind};
