/* What the two halves of a summary share: summary.c plans the squashes, and summary_reduce.c takes the
 * expressions apart. */
#pragma once

#include "ops/squash.h"
#include "store/spectre/summary.h"

/* An expression, and the hidden member that holds it. */
typedef struct {
    const Syntax *syntax, *reference;
} Held;

typedef struct {
    Relation rows;
    Names keys, dimensions; /* the dimensions that it has: hidden members of `rows`, and their own names */
    LIST(Held) held;
    SquashPlan squash;
    Members results; /* one for each aggregate */
} Level;

typedef struct {
    const SummaryPlan *summary;
    Query *query;
    LIST(Level) levels;
    LIST(SummaryPlan) sides; /* each has one column, which is looked up for the groups */
    const char *purpose;     /* the column at hand */
} Summarizing;

/* Gives what is left of an expression once the squashes and the sides have done their part. */
MUST_USE Status summary_reduce(Summarizing *summarizing, const Syntax *syntax, const Syntax **reduced,
                               Error *err);
/* Adds an aggregate of a member of the level's rows, or of none, unless it has that already. */
Member *level_aggregate(Level *level, const AggregateClass *class, const Member *of, ColumnType type);
/* Computes a row-level expression for the level's rows, unless it has done so already. */
MUST_USE Status level_hold(Summarizing *summarizing, Level *level, const Syntax *syntax,
                           const Syntax **reference, Error *err);
/* Gives `of` one column, with a hidden name, and the expression that reads it. */
const Syntax *summary_add_hidden(SummaryPlan *of, Query *query, const Syntax *syntax);
/* The summary that parent(e) or top(e) stands for, still without a column. */
SummaryPlan summary_of_whole(const RecordSet *records, const Syntax *call);
