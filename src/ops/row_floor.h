/* Fails the task if a flow ends with too few rows, so that an empty feed cannot replace a good file. */
#pragma once

#include "flow/flow.h"

Flow *row_floor_new(Flow *input, uint64_t least_rows);
