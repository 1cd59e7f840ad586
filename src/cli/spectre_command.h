/* What the commands build, dive and generate share: one task, without a script. */
#pragma once

#include "cli/command.h"
#include "objects/spectre_query.h"

extern const Option spectre_options[];

/* Binds and runs the command's flows. `source` is an input tag for `path`, with the command line's
 * parameters. */
typedef Status SpectreWork(Invocation *invocation, Query *query, Tag *source, Error *err);

ExitStatus spectre_command_run(Invocation *invocation, const char *path, SpectreWork *work);
/* Reads the option limit-rows, if it is given. */
MUST_USE Status spectre_command_limit(Invocation *invocation, const char *value, Error *err);
/* The value of the option limit-rows, else `fallback`. */
size_t spectre_command_row_limit(Invocation *invocation, size_t fallback);
