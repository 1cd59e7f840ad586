/* Several cBases as one flow of text: their rows, or facts about their columns. */
#pragma once

#include "store/spectre/dive.h"

typedef LIST(const Cbase *) Cbases;

/* The filters and `row_limit` apply to each. Columns match by name, and each cBase writes its own values. */
MUST_USE Status cbases_rows(Query *query, Cbases cbases, const DiveRequest *request, size_t row_limit,
                            Flow **text, Error *err);
/* A row for each column of each. */
MUST_USE Status cbases_metadata(Query *query, Cbases cbases, Flow **text, Error *err);
