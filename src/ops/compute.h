/* Adds computed columns to a flow, or replaces columns by them. Only those that are needed are evaluated. */
#pragma once

#include "expr/expr.h"

typedef struct {
    const char *name;
    Expr *expr;
    bool replaces;      /* the input column of that name, if there is one */
    bool is_persistent; /* EXPR_STATE nodes with this formula's index read its result for the row before */
    Str initial;        /* and this for the first row */
    const char *label;  /* what messages call it, if not `calc "name"` */
    bool drops_codes;   /* its result never leaves as a dictionary column */
} Formula;

/* `order` lists each formula's index after those of the formulas that it uses. */
Flow *compute_new(Program *program, const Formula *formulas, Indexes order);
