/* Reads chosen texts, such as NULL, as blank in every column. */
#pragma once

#include "flow/flow.h"

/* The texts must be padded. Case counts. */
Flow *nulls_new(Flow *input, const char *name, Names texts);
