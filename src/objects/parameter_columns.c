#include "objects/parameter_columns.h"

#include "objects/column_shaping.h"

static void add(const Binding *binding, ParameterColumns *bound, size_t column, Parameter *parameter) {
    for (size_t i = 0; i < bound->parameters.count; i++)
        if (bound->parameters.items[i] == parameter) return;
    flow_need(binding->input, column);
    LIST_PUSH(&binding->task->arena, bound->columns, column);
    LIST_PUSH(&binding->task->arena, bound->parameters, parameter);
}

static Status bind_listed(const Binding *binding, ParameterColumns *bound, Error *err) {
    Names names = settings_strings(binding->settings, "parameters");
    for (size_t i = 0, column; i < names.count; i++) {
        Parameter *parameter = parameters_find(binding->host->parameters, str_of(names.items[i]));
        if (!parameter) {
            parameters_explain_unknown(binding->host->parameters, str_of(names.items[i]), err);
            return FAILED;
        }
        TRY(flow_find_column(binding->input, names.items[i], &column, err));
        add(binding, bound, column, parameter);
    }
    return OK;
}

Status parameter_columns_bind(const Binding *binding, ParameterColumns *bound, Error *err) {
    const Flow *input = binding->input;
    Indexes offered;
    *bound = (ParameterColumns){0};
    TRY(column_shaping_select(binding->settings, "columns", binding->input, &offered, err));
    if (settings_has(binding->settings, "parameters"))
        return settings_blame(binding->settings, "parameters", bind_listed(binding, bound, err), err);
    for (size_t i = 0; i < offered.count; i++) {
        Parameter *parameter =
            parameters_find(binding->host->parameters, str_of(flow_field(input, offered.items[i])->name));
        if (parameter) add(binding, bound, offered.items[i], parameter);
    }
    if (bound->columns.count || input->schema.is_open) return OK;
    error_set(err, "no column of \"%s\" is named like a declared parameter; its columns are ", input->name);
    schema_append_names(&input->schema, err);
    return settings_blame(binding->settings, "input", FAILED, err);
}

void parameter_columns_mark_unknown(const ParameterColumns *bound, bool is_unknown) {
    for (size_t i = 0; i < bound->parameters.count; i++) {
        ParameterValue *value = &bound->parameters.items[i]->value;
        value->is_unknown = is_unknown && !value->text.len && !value->elements.count;
    }
}
