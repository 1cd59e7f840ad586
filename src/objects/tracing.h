/* Shows rows as they pass, for the trace process and for trace_before and trace_after. */
#pragma once

#include "objects/object.h"

extern const Attribute trace_attributes[];

/* Puts a trace after *flow. Outside a real run it only checks the settings. */
MUST_USE Status tracing_bind(const Settings *settings, const char *name, Flow **flow, Error *err);
