/* A Model's data types: which one a Summary needs, and whether a stated one holds its field. */
#pragma once

#include "store/model/model.h"

/* The name as metadata spells it. Fails with the list if there is no such type. */
MUST_USE Status model_data_type_find(const char *spelling, const char **name, Error *err);

typedef struct {
    Model *model;
    Flow *extents;
    Indexes fields;    /* the core fields that are measured */
    ColumnType *types; /* how to store each core field's values */
    uint64_t row_count;
} Measurement;

/* Takes a flow of core rows. */
Measurement *model_measurement_new(Model *model, Flow *core_rows);
/* Runs that flow, and settles the data type of each field. It is a SideRun. */
MUST_USE Status model_measure(void *measurement, Error *err);
