#include "objects/key_pairs.h"

const Attribute key_pair_attributes[] = {
    {"inputs", AS_STRINGS, "The two objects whose rows come in: the main or left one, then the other.",
     IS_REQUIRED | IS_LINK, "input"},
    {"secondary_input", AS_STRING, "The second object, if inputs names only the first.", IS_LINK},
    {"joins", AS_STRINGS, "The key: a column of the first flow, then one of the second."},
    {"multijoins", AS_NESTED, "A key of several columns: a pair like joins for each."},
    {"case_sensitive", AS_BOOLEAN, "Whether case counts in keys.", .fallback = "false"},
    {0},
};

static Status add_pair(Matching *matching, Names pair, Error *err) {
    if (pair.count != 2) return fail(err, "a key is a pair of columns, such as { \"Store\", \"Store ID\" }");
    TRY(flow_use_columns(matching->left, (Names){pair.items, 1, 1}, &matching->left_keys, err));
    return flow_use_columns(matching->right, (Names){pair.items + 1, 1, 1}, &matching->right_keys, err);
}

Status key_pairs_bind(const Binding *binding, bool needs_keys, Matching *matching, Error *err) {
    const Settings *settings = binding->settings;
    const Setting *secondary = settings_get(settings, "secondary_input");
    size_t count = settings_count(settings, "inputs"), way;
    if (count + (secondary != NULL) != 2 || !count)
        return settings_fail(settings, "inputs", err, "this object takes two inputs, not %zu",
                             count + (secondary != NULL));
    *matching = (Matching){.left = settings_item(settings, "inputs", 0)->flow,
                           .right = (secondary ? secondary : settings_item(settings, "inputs", 1))->flow,
                           .folds_case = !settings_boolean(settings, "case_sensitive")};
    TRY(settings_one_of(settings, "joins|multijoins", needs_keys, &way, err));
    if (way == 0)
        return settings_blame(settings, "joins", add_pair(matching, settings_strings(settings, "joins"), err),
                              err);
    for (size_t i = 0; i < settings_count(settings, "multijoins"); i++)
        TRY(settings_blame(
            settings, "multijoins",
            add_pair(matching, setting_strings(settings_item(settings, "multijoins", i), settings->arena),
                     err),
            err));
    return matching->left_keys.count || !needs_keys
               ? OK
               : settings_fail(settings, "multijoins", err, "multijoins lists no pair");
}
