/* A Build Description: the attributes that say what a Model holds, on a builder output or in the file that it
 * names. The vendor does not publish their value syntax, so all that we assume of it is here. */
#pragma once

#include "objects/object.h"
#include "store/model/build.h"

extern const Attribute build_description_attributes[];

typedef struct {
    const Binding *binding;
    const Settings *file; /* or NULL */
    bool is_unknown;      /* under `check`, the file cannot be read yet */
} BuildDescription;

/* Reads the file in the attribute `description`, if there is one. */
MUST_USE Status build_description_open(const Binding *binding, BuildDescription *description, Error *err);
/* The settings that decide an attribute: the object's, unless only the file states it. */
const Settings *build_description_settings(const BuildDescription *description, const char *attribute);
/* Fills in the Model's fields and facts. Their columns are those of `rows`. */
MUST_USE Status build_description_read(const BuildDescription *description, Flow *rows, Model *model,
                                       Error *err);
