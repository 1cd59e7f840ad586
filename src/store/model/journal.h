/* The journal: a report of one build, for people. */
#pragma once

#include "store/model/model.h"

typedef struct {
    const Flow *output;
    const char *model_name;
    const Model *model;
    uint64_t rows_read;
    const Error *failure; /* NULL if the build succeeded */
} Journal;

/* Replaces the file at once, whatever becomes of the task. A failure is only a warning. */
void model_journal_write(const char *path, const Journal *journal);
