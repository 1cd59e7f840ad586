/* Dives: the questions asked of a cBase or a cPlan, in a .dive file or by a script or a command line. */
#pragma once

#include "ops/spool.h"
#include "store/spectre/cplan.h"

/* What is asked beside what the source's own file asks. A zeroed one asks nothing more. */
typedef struct {
    Names dimensions, columns; /* if there are any, they make a window */
    Syntaxes filters;
    Spool
        *wanted; /* if not NULL, a record's `wanted_columns` must equal those of one of these rows of text */
    Names wanted_columns;
} DiveRequest;

/* `source` is an input tag. A cBase or a cPlan without a window gives its records. */
MUST_USE Status dive_open(Query *query, const Tag *source, const DiveRequest *request, Relation *result,
                          Error *err);
/* Applies the filters of a request to plain records. */
MUST_USE Status dive_narrow(const DiveRequest *request, Relations levels, const RecordSet *records,
                            const Tag *source, Error *err);
/* Turns each number that has a format into a string in that format. */
MUST_USE Status dive_format_numbers(Relation *rows, const Tag *source, Error *err);

/* The rows of a window tag, with its totals. */
MUST_USE Status window_open(const Cplan *plan, const RecordSet *records, const Tag *window, Relation *result,
                            Error *err);
/* The records behind the rows that remain in a window. */
const RecordSet *window_survivors(const Cplan *plan, const RecordSet *records, const Tag *window);
MUST_USE Status window_check(const Tag *window, Error *err);
