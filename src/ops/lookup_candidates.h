/* The right rows of a lookup whose keys are equal, ignoring case, and the choice among them.
 *
 * The rows are sorter records. A payload is the packed row, followed by a packed row of these cells. */
#pragma once

#include "ops/lookup.h"
#include "ops/packed_rows.h"
#include "ops/sort_key.h"
#include "ops/sort_record.h"

enum { TERM_SPELLING, TERM_START, TERM_END, TERM_COUNT, TERM_VALUE = TERM_START };

static inline Str lookup_term(const char *record, size_t term) {
    const char *row = record_payload(record).ptr;
    return packed_row_cell(row + packed_row_bytes(row), TERM_COUNT, term);
}

/* The spelling is kept only where folding changed it. */
static inline Str lookup_exact_key(const char *record) {
    const Str spelling = lookup_term(record, TERM_SPELLING);
    return spelling.len ? spelling : sort_key_bytes(record_key(record));
}

typedef struct {
    const Flow *flow;
    const LookupPlan *plan;
    bool has_numeric_bounds;
} LookupRules;

typedef struct {
    const char *row;       /* the answer for every left row, unless there is a choice */
    struct Choice *choice; /* NULL in the usual case */
} Candidates;

/* The rows are in their flow's order. Warns of duplicates. */
Candidates candidates_build(const LookupRules *rules, RecordList rows, Arena *arena);
/* For candidates with a choice: the packed row for a left row's exact key and range value, or NULL. */
const char *candidates_choose(const LookupRules *rules, const Candidates *candidates, Str key, Str value,
                              Arena *arena);
/* A bound or a value as RangeIndex takes it, where ranges are of text. */
Str lookup_text_point(const LookupRules *rules, Str text, Arena *arena);
