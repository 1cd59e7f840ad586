/* The reportfile of an output: a table of the files that it wrote, and the rows in each. */
#pragma once

#include "format/text_output.h"
#include "objects/object.h"

extern const Attribute file_report_attributes[];

typedef struct {
    const char *name;
    uint64_t row_count;
} WrittenFile;

/* Sets staging->name to NULL if the script asks for no report. */
MUST_USE Status file_report_bind(const Binding *binding, Staging *staging, Error *err);
/* Stages the report for the task, if there is to be one. */
MUST_USE Status file_report_write(Task *task, Staging staging, const WrittenFile *files, size_t count,
                                  Error *err);
