/* The formula language of the calc object. */
#pragma once

#include "expr/cursor.h"

/* The names that an object defines beside its input's columns. */
typedef struct CalcNames CalcNames;

struct CalcNames {
    /* Leaves *expr NULL if the name is not one of them. */
    Status (*resolve)(CalcNames *self, Str name, Expr **expr, Error *err);
    const Schema *defined; /* for did-you-mean */
};

/* `names` may be NULL. */
MUST_USE Status calc_parse(Program *program, const Filled *formula, CalcNames *names, Expr **expr,
                           Error *err);
