/* Keeps the rows for which a condition holds. No cell is copied. */
#pragma once

#include "expr/expr.h"

/* Returns the filtered flow. The filter moves above the operators that it commutes with, so that they do no
 * work on rows that it drops; the result may therefore be program->input itself, with the filter inside. */
Flow *filter_new(Program *program, const Expr *condition);
/* Keeps the first rows, and stops its source once it has them. */
Flow *limit_new(Flow *input, const char *name, uint64_t row_limit);
