/* Sets aside the rows that the next operator could not read, so that it gets only those that it can. */
#pragma once

#include "flow/flow.h"
#include "format/rejects.h"

/* Does the next operator's reading, with no effect. A failure must set err->row. Called on many threads at
 * once. */
typedef Status Trial(void *context, Batch *batch, Error *err);

/* Passes on all of the input's columns. Only a failure with is_bad_cell sets a row aside; any other is left
 * for the next operator to meet. */
Flow *sieve_new(Flow *input, const char *name, Trial *trial, void *context, RejectLimit limit);
