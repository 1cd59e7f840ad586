/* Columns that set the parameters of the same names, for iterate and setparm. */
#pragma once

#include "objects/object.h"

typedef struct {
    Indexes columns;
    LIST(Parameter *) parameters; /* for each column; none comes twice */
} ParameterColumns;

/* Those that the attribute `parameters` lists or, without it, every column that is named like a parameter. */
MUST_USE Status parameter_columns_bind(const Binding *binding, ParameterColumns *bound, Error *err);
/* Under `check`: what uses one of the parameters cannot be judged if it has no value to stand in for the

 * * rows'. */
void parameter_columns_mark_unknown(const ParameterColumns *bound, bool is_unknown);
