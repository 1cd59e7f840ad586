/* One execution of a task, from its objects in the script to flows that are ready to run.
 *
 * plan_open resolves the task's own attributes. plan_include then walks back from an object through its
 * links, and resolves every object that it reaches; plan_settle fixes the task's encoding from all of those;
 * and plan_bind builds an object's flow, its inputs first. Problems are reported to the run as they are
 * found. */
#pragma once

#include "ops/spool.h"
#include "run/run.h"

typedef struct {
    const ScriptObject *object;
    ObjectKind kind;
    const ObjectType *type; /* NULL if the object has problems, or `check` cannot know its settings */
    const Settings *settings;
    LIST(Setting *) links;
    size_t consumer_count;
    bool is_visiting;
    Flow *flow; /* once bound */
    Spool *spool;
} PlannedObject;

typedef struct {
    Run *run;
    Task task;
    const ScriptObject *object;
    const Settings *settings;
    LIST(PlannedObject *) objects;
    bool has_failed;
    bool is_onlooking;      /* objects included now will not run: their problems and links do not count */
    size_t input_row_limit; /* SIZE_MAX except in a preview */
} Plan;

extern const Attribute task_attributes[];

/* `task` may be NULL, to plan objects that belong to none. Whether or not this succeeds, the plan must be
 * closed. */
MUST_USE Status plan_open(Plan *plan, Run *run, const ScriptObject *task);
/* NULL after a problem. */
PlannedObject *plan_include(Plan *plan, const ScriptObject *object);
/* Fails if there has been any problem, except under `check`, which goes on to find more. */
MUST_USE Status plan_settle(Plan *plan);
/* Under `check`, an object that fails is reported and gives a flow of unknown columns. */
MUST_USE Status plan_bind(Plan *plan, PlannedObject *planned, Flow **flow, Error *err);
/* Binds only the flows that the object reads. */
MUST_USE Status plan_bind_links(Plan *plan, PlannedObject *planned, Error *err);
void plan_report(Plan *plan, LogLevel level, const Error *problem);
void plan_close(Plan *plan);
