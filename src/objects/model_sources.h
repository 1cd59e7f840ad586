/* Opens what a model input names: Models, a DivePlan, and a Lookup Model. */
#pragma once

#include "objects/object.h"
#include "store/model/view.h"

extern const Attribute model_source_attributes[];

typedef struct {
    ModelView view;       /* with no parts if there is nothing to read */
    const char *filename; /* of the one Model or the DivePlan; NULL for a list */
    const char *status;   /* after a failure to open a file, what metadata says of it; else NULL */
} ModelSources;

MUST_USE Status model_sources_open(const Binding *binding, ModelLevel level, ModelSources *sources,
                                   Error *err);
