/* What happened in a run, as JSON for a scheduler or a monitor. A zeroed Summary is ready. */
#pragma once

#include "flow/task.h"

typedef struct {
    Buffer tasks, errors, whole;
} Summary;

/* Call as each task ends. One that iterates counts its inner tasks' rejects too. */
void summary_add_task(Summary *summary, const Task *task, const char *outcome, uint64_t reject_count);
/* `task` may be NULL. */
void summary_add_error(Summary *summary, const char *task, const Error *problem);
Str summary_finish(Summary *summary, const char *script, int exit_status);
void summary_free(Summary *summary);
