#include "objects/break_columns.h"

const Attribute break_column_attributes[] = {
    {"break_columns", AS_STRINGS, "The columns on which rows must agree. None puts all rows together."},
    {"break_column", AS_STRING, "One such column."},
    {"case_sensitive", AS_BOOLEAN, "Whether case counts in those columns.", .fallback = "true"},
    {0},
};

Status break_columns_bind(const Binding *binding, Indexes *keys, bool *folds_case, Error *err) {
    size_t way;
    *folds_case = !settings_boolean(binding->settings, "case_sensitive");
    TRY(settings_one_of(binding->settings, "break_columns|break_column", true, &way, err));
    return binding_use_columns(binding, break_column_attributes[way].name, binding->input, keys, err);
}
