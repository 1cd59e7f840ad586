/* Builds a Model from a flow. */
#pragma once

#include "ops/sieve.h"
#include "store/model/model.h"

/* What to do when the rows of one Dimension value disagree on an Info Field. */
typedef enum { CONFLICT_FAIL, CONFLICT_FIRST, CONFLICT_LAST } InfoConflict;

typedef struct {
    Model model; /* each field's `column` is the input's */
    InfoConflict info_conflict;
    Staging staging;
    const char *journal_path; /* or NULL */
} ModelBuild;

/* A Trial, and its context, for reading the build's dates and Summaries from `input`. */
Trial model_build_try;
MUST_USE Status model_build_trial_new(const ModelBuild *build, Flow *input, void **context, Error *err);

/* An output. The file takes its place when the task commits. */
MUST_USE Status model_build_new(const char *name, Flow *input, const ModelBuild *build, Flow **output,
                                Error *err);
