/* on_error, for the objects that read numbers and dates. */
#pragma once

#include "objects/object.h"
#include "ops/sieve.h"

extern const Attribute dirty_cell_attributes[];

/* If the settings ask for it, puts a sieve with this trial after *flow. The context may be filled
 * in later. */
MUST_USE Status dirty_cells_bind(const Binding *binding, Trial *trial, void *context, Flow **flow,
                                 Error *err);
bool dirty_cells_are_set_aside(const Settings *settings);
