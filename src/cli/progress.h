/* The progress bar, for people at a terminal. */
#pragma once

#include "flow/task.h"

/* Session.on_progress. It draws nothing until a task has run for a while. */
void progress_draw(const Task *task);
