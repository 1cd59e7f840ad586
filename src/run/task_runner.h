/* Executes one task: its actions, then its flow, and then commits its outputs. */
#pragma once

#include "run/run.h"

/* Under `check` it only binds. Returns ENOUGH if the reader of standard output has gone. */
MUST_USE Status task_runner_execute(Run *run, const ScriptObject *task);
/* Ends a task whose flows have run with `status`: saves its rejects, commits it if all is well, and logs its
 * rows. */
MUST_USE Status task_runner_conclude(Task *task, Status status, Error *err);
