/* Reads files of records in parallel, whatever their format and wherever their bytes come from.
 *
 * Each morsel is a fixed stretch of bytes, and owns the records that end in it. The first of those began in
 * the stretch before, so the worker reads a little of that too, guesses where the record starts, and splits
 * the whole morsel on that guess. Only then does it wait its turn, to learn from its predecessor what was
 * really left over, and the line and row numbers so far. A wrong guess is rare, and costs splitting the
 * morsel again.
 *
 * This file also does what all formats share: `first`, rows set aside, matching the columns of several files,
 * and the file name column. A format supplies only a RecordFormat. */
#pragma once

#include "format/record_format.h"
#include "format/rejects.h"
#include "format/trailer.h"

typedef struct {
    FileSet *files;
    const RecordFormat *format;
    Encoding encoding; /* as stated */
    size_t row_limit;  /* for each file */
    Trailer trailer;
    bool unites_columns;
    const char *filename_column; /* or NULL */
    RejectLimit reject_limit;
} RecordInput;

/* Reads the head of the first file, or of all if their columns are united, to learn the schema. */
MUST_USE Status record_reader_new(Task *task, const char *name, const RecordInput *input, Flow **flow,
                                  Error *err);
/* For a format whose columns any record can add to: reads all of the files, asking for no cells and setting
 * nothing aside, and gathers Records.new_columns in order. */
MUST_USE Status record_reader_survey(Task *task, const char *name, const RecordInput *input, Schema *columns,
                                     Error *err);
