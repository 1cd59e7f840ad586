#include "ops/lookup.h"
#include "objects/key_pairs.h"

static const Attribute attributes[] = {
    {.includes = key_pair_attributes},
    {"range_column", AS_STRING,
     "A column of the main flow whose value must lie within a range of the lookup row."},
    {"range_start_column", AS_STRING,
     "The lookup flow's column with the start of the range; a blank is open."},
    {"range_end_column", AS_STRING,
     "The lookup flow's column with the end, which is included; a blank is open."},
    {"match_column", AS_STRING, "Adds a column of this name: 1 if the row found a match, else 0."},
    {"on_miss", AS_CHOICE, "What a row without a match does: gets blanks, is dropped, or fails the task.",
     .fallback = "blank", .choices = "blank, drop, fail"},
    {0},
};

static Status bind_range(const Binding *binding, LookupPlan *plan, Error *err) {
    TRY(binding_use_column(binding, "range_column", plan->matching.left, &plan->value_column, err));
    TRY(binding_use_column(binding, "range_start_column", plan->matching.right, &plan->start_column, err));
    return binding_use_column(binding, "range_end_column", plan->matching.right, &plan->end_column, err);
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    int range_parts = settings_has(settings, "range_column") + settings_has(settings, "range_start_column") +
                      settings_has(settings, "range_end_column");
    if (range_parts % 3)
        return settings_fail(settings, "range_column", err,
                             "range_column, range_start_column and range_end_column go together");
    const char *match_column = settings_string(settings, "match_column");
    LookupPlan plan = {.is_ranged = range_parts > 0,
                       .on_miss = (OnMiss)settings_choice(settings, "on_miss"),
                       .match_column = match_column && match_column[0] ? match_column : NULL};
    TRY(key_pairs_bind(binding, !plan.is_ranged, &plan.matching, err));
    if (plan.is_ranged) TRY(bind_range(binding, &plan, err));
    *flow = lookup_new(binding->name, &plan);
    return OK;
}

const ObjectType process_lookup = {
    "lookup", "Adds to each row the columns of the first matching row of a second flow.", attributes, bind};
