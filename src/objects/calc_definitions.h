/* Named formulas that may use one another, from a script or from a flow. */
#pragma once

#include "objects/object.h"

/* The members of one block in `calcs`. */
extern const Attribute calc_definition_attributes[];

/* Adds the calcs in the binding's attribute `calcs` to *flow, and then those that `list` (or
 * NULL) defines. */
MUST_USE Status calc_definitions_bind(const Binding *binding, Flow *list, Flow **flow, Error *err);
