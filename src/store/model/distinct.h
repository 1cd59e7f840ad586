/* The distinct values of a view's Dimension or Info Field. They come from the Models' tables of values, so
 * the time does not depend on the number of rows, unless there is a filter. */
#pragma once

#include "store/model/view.h"

/* Makes the rows that pass the filter, anew each time. */
typedef struct {
    Status (*open)(const void *context, Flow **rows, Error *err);
    const void *context;
} FilteredRows;

/* In order, and with a Dimension's Info Fields. `filter` may be NULL. */
MUST_USE Status model_view_values(const ModelView *view, const ModelField *field, const FilteredRows *filter,
                                  Flow **values, Error *err);
MUST_USE Status model_view_count_values(const ModelView *view, const ModelField *field, uint64_t *count,
                                        Error *err);
