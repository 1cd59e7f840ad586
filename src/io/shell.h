/* Runs commands as children of this process, under /bin/sh -c.
 *
 * Call shell_open, then shell_start and shell_wait for each command, then shell_close. All from
 * one thread. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "io/log_relay.h"

#include <sys/types.h>

typedef struct {
    const char *directory;
    Names environment;       /* NAME=value entries, laid over our own */
    const char *output_path; /* takes what the commands print, in place of the log; may be NULL */
    bool appends_output;
    bool shares_stdout; /* their standard output is ours, and only their standard error is taken */
} ShellOptions;

typedef struct {
    ShellOptions options;
    char **environment;
    int output_fd;
    LogRelay relay;
} Shell;

/* Whether or not this succeeds, the shell must be closed. */
MUST_USE Status shell_open(Shell *shell, ShellOptions options, Arena *arena, Error *err);
/* With an input_fd of -1, the command reads nothing. */
MUST_USE Status shell_start(Shell *shell, const char *script, int input_fd, pid_t *child, Error *err);
/* Whether shell_wait would return at once. */
bool shell_has_ended(pid_t child);
/* Fails unless the command's status is 0. `command` is for the message. */
MUST_USE Status shell_wait(Shell *shell, pid_t child, Str command, Error *err);
void shell_close(Shell *shell);
