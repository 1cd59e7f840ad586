/* Gives a copy of each row for every whole number from one of its columns to another, both included. */
#pragma once

#include "flow/flow.h"

Flow *expand_new(Flow *input, const char *name, size_t start_column, size_t end_column, const char *new_name);
