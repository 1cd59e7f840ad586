/* The first rows of any object, with nothing written or executed. The run's mode must be MODE_PREVIEW. */
#pragma once

#include "flow/table.h"
#include "run/plan.h"

typedef struct {
    const char *object;
    size_t row_limit;
    size_t input_row_limit; /* for each input, so that a sort or squash answers at once; SIZE_MAX for none */
    bool allows_queries;    /* to a database, which may be slow or costly */
} PreviewRequest;

typedef struct {
    Plan plan;
    Names columns;
    Table table;
    bool has_more;         /* rows than row_limit */
    bool is_partial;       /* an input was cut at input_row_limit */
    bool needs_permission; /* it failed only for want of allows_queries */
} Preview;

/* Problems are reported to the run. Whether or not this succeeds, the preview must be closed. */
MUST_USE Status preview_open(Preview *preview, Run *run, PreviewRequest request);
void preview_close(Preview *preview);
