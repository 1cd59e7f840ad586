/* One run of a script: loads it, and executes its tasks and task lists in order.
 *
 * Fill in `session` and the outside values in `parameters`, then call run_load, run_find and run_execute for
 * each thing to run,
 * run_finish and run_free. Failures are logged where they happen. */
#pragma once

#include "base/log.h"
#include "format/rejects.h"
#include "objects/object.h"
#include "run/summary.h"

typedef enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_ROWS_SET_ASIDE } ExitStatus;

typedef struct Run Run;

struct Run {
    Host host;
    Session session;
    Parameters parameters;
    Script script;
    Rejects rejects;
    Arena arena;
    /* Receives every problem in place of the log. May be NULL. */
    void (*observer)(Run *self, LogLevel level, const char *task, const Error *problem);

    Summary *summary;               /* or NULL */
    const ScriptObject *resumes_at; /* the tasks before this task or list are skipped */
    size_t depth;                   /* of task lists and iterations */
    size_t task_count, failure_count;
    LIST(const ScriptObject *) checked;
};

/* With the machine's threads and memory. */
void run_init(Run *run);
/* `rejects_path` may be NULL. If there is no file at `path`, ".int" is tried. */
MUST_USE Status run_load(Run *run, const char *path, const char *rejects_path, Error *err);
/* The file that run_load would read. */
const char *run_script_path(Run *run, const char *path);
/* The same for a script that is already in memory. */
MUST_USE Status run_load_text(Run *run, const char *path, Str bytes, const char *rejects_path, Error *err);
/* What run_load does for the session alone, for a program whose file at `path` is not a script. */
MUST_USE Status run_prepare(Run *run, const char *path, const char *rejects_path, Error *err);
/* Finds a "TASK" or a "TSKL", and every task that it lists, before anything runs. */
MUST_USE Status run_find(Run *run, const char *type, const char *name, const ScriptObject **object,
                         Error *err);
/* Whether the task or list is `wanted`, or lists it at any depth. It must have come from run_find. */
bool run_reaches(Run *run, const ScriptObject *task_or_list, const ScriptObject *wanted);
MUST_USE Status run_execute(Run *run, const ScriptObject *task_or_list);
void run_report(Run *run, LogLevel level, const char *task, const Error *problem);
/* Logs the summary. */
ExitStatus run_finish(Run *run);
void run_free(Run *run);

extern const Attribute task_list_attributes[];
