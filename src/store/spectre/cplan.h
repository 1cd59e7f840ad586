/* A cPlan: inputs, filters, expression dimensions and calcs. Loading one only parses; each time its records
 * are opened, they are bound anew. */
#pragma once

#include "store/spectre/summary.h"

typedef struct {
    Item item;  /* its expression may use calc() */
    Names sets; /* those that it belongs to */
} Calc;

typedef struct {
    RecordSet records;
    Query *query;
    LIST(Tags) levels; /* the inputs of each */
    Items dimensions;
    Syntaxes filters;
    LIST(Calc) calcs; /* a later one hides an earlier one of its name */
} Cplan;

/* From a cplan tag, or from an input tag that names a cPlan or any other source. */
MUST_USE Status cplan_load(Query *query, const Tag *tag, Cplan **plan, Error *err);
/* Replaces each calc() by its expression. A name that is no calc's is taken for a column's. */
MUST_USE Status cplan_expand(const Cplan *plan, const Syntax *syntax, const Syntax **expanded, Error *err);
/* The calc of that name, or the column's own, as a column of a window. */
MUST_USE Status cplan_column(const Cplan *plan, const Tag *tag, const char *name, Item *column, Error *err);
/* Reads a calc or column tag. Without an expression it stands for the calc of its name. */
MUST_USE Status cplan_read_calc(const Tag *tag, Item *item, Error *err);
/* Applies the condition to each level that has its columns. One at least must. `records` may be NULL where
 * top() and parent() mean nothing. */
MUST_USE Status levels_filter(Relations levels, const RecordSet *records, const Syntax *condition,
                              Error *err);

/* Adds the calcs that a time-series tag generates. */
MUST_USE Status time_series_add(Cplan *plan, const Tag *tag, Error *err);
