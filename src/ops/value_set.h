/* A test of whether text is one of a set of values, as a node for a filter. */
#pragma once

#include "expr/expr.h"

/* The values must be padded. */
MUST_USE Status value_set_test(Program *program, Expr *subject, const Str *values, size_t count,
                               bool is_case_sensitive, Expr **test, Error *err);
