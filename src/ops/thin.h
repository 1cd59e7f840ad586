/* Cheaply drops most rows whose cell in one column has come before, so that less is left to sort. Which
 * repeats remain depends on the threads, so whatever follows must remove them. */
#pragma once

#include "flow/flow.h"

Flow *thin_new(Flow *input, const char *name, size_t column);
