/* Passes flows on one after another. It has the columns of all, matched by name, and blank where one lacks
 * them. */
#pragma once

#include "flow/flow.h"

Flow *concat_new(Task *task, const char *name, Flow *const *inputs, size_t input_count);
