#include "objects/dirty_cells.h"

const Attribute dirty_cell_attributes[] = {
    {"on_error", AS_CHOICE,
     "What a row with an unreadable number or date does: fails the task, or goes to the rejects file.",
     .fallback = "fail", .choices = "fail, set_aside"},
    {"max_rejects", AS_STRING,
     "The most rows that may be set aside, as a count or as \"2%\". By default 10, or 5% if that is more."},
    {0},
};

bool dirty_cells_are_set_aside(const Settings *settings) {
    return settings_knows(settings, "on_error") && settings_choice(settings, "on_error") == 1;
}

Status dirty_cells_bind(const Binding *binding, Trial *trial, void *context, Flow **flow, Error *err) {
    const Settings *settings = binding->settings;
    if (!dirty_cells_are_set_aside(settings)) return OK;
    RejectLimit limit;
    TRY(settings_blame(settings, "max_rejects",
                       reject_limit_parse(settings_string(settings, "max_rejects"), &limit, err), err));
    *flow = sieve_new(*flow, binding->name, trial, context, limit);
    return OK;
}
