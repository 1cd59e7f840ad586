/* Writes each row to one of any number of text files, which are committed together with the task. */
#pragma once

#include "format/text_output.h"

typedef struct {
    const char *path, *name; /* as in a Staging */
    uint64_t row_count;
} SplitFile;

typedef LIST(SplitFile) SplitFiles;

/* Gives the path and name for a value that has not been seen before. Values whose paths are equal share a
 * file. Called in the order of the rows, by one worker at a time. */
typedef Status SplitNamer(const void *context, Str value, Arena *arena, SplitFile *file, Error *err);

typedef struct {
    size_t column;
    SplitNamer *name_file;
    const void *context;
    const char *directory; /* of most of the files */
    bool compresses;
    RowWriter *writer;
    TextTarget target; /* but for its path and name */
} SplitPlan;

/* Writes all of self->input on behalf of `self`, and counts the rows there. The files are listed in order of
 * first use. */
MUST_USE Status split_write(Flow *self, const SplitPlan *plan, SplitFiles *files, Error *err);
