/* A view's fields as rows. */
#pragma once

#include "store/model/view.h"

/* `filename` is NULL for a merge, which also leaves out the facts that belong to one build. */
MUST_USE Status model_metadata(const ModelView *view, const char *filename, Flow **flow, Error *err);
/* The one row for a Model that cannot be opened. */
Flow *model_metadata_of_failure(Task *task, const char *name, const char *status);
