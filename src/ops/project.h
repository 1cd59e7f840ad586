/* Renames, drops and reorders columns. */
#pragma once

#include "flow/flow.h"

/* Starts with no columns; give it each with flow_pass_column. */
Flow *project_new(Flow *input, const char *name);
