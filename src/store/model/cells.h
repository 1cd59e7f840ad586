/* What building a Model and reading one share: how its cells are read, ordered and totalled. */
#pragma once

#include "ops/sort.h"
#include "store/conversion.h"
#include "store/model/model.h"

/* A converter for each column of the flow, which passes it on. */
Converter *model_converters_new(Flow *flow);
/* Makes the converter turn dates into day numbers. It tries the format (or NULL), the task's, and then the
 * spellings and day numbers that a calc reads. */
MUST_USE Status model_convert_dates(Converter *converter, const char *format, Task *task, Error *err);
/* Makes it read a Summary, in which blank is 0 unless the field is nullable. */
void model_convert_summary(Converter *converter, const ModelField *field);

/* By code point; dates by time, with blank first. */
SortKey model_sort_key(const ModelField *field, size_t column);
/* A flow of the fields' columns, under their names. */
Flow *model_select(Flow *rows, const ModelFields *fields);
/* The core rows that follow from rows of the main table's columns: a column for each core field. `are_sorted`
 * says that they are in the Model's order. */
Flow *model_core_rows(const Model *model, Flow *rows, bool are_sorted);
