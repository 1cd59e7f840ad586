/* The files of a split that are being written. One thread at a time. */
#pragma once

#include "ops/split.h"

typedef struct OpenFiles OpenFiles;

/* They are committed together with the task. */
OpenFiles *open_files_new(Task *task, const SplitPlan *plan);
/* How many may stay open at once, each in a place of its own, from 0. There is one more place after those. */
size_t open_files_capacity(const OpenFiles *files);
/* Adds text to the file, in the given place. Any other file that is open there is finished first. */
MUST_USE Status open_files_write(OpenFiles *files, size_t place, const SplitFile *file, Str text, Error *err);
MUST_USE Status open_files_finish(OpenFiles *files, Error *err);
