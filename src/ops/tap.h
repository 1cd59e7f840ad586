/* Shows a flow's rows to a second consumer as they pass, without storing them. Unlike with a spool, both must
 * stream from the same moment, so the side consumer's run encloses the main one's rows. */
#pragma once

#include "flow/flow.h"

/* Must pull the side flow, directly or through other operators, to its end. */
typedef Status SideRun(void *context, Error *err);

/* Returns the main flow, and sets *side. Both have the input's columns. */
Flow *tap_new(Flow *input, SideRun *run, void *context, Flow **side);
