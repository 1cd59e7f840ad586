/* The program's commands. Each is one file in commands/, which defines a Command named after it, such as
 * command_run; the build finds it. */
#pragma once

#include "cli/options.h"

typedef struct Command {
    const char *name;
    const char *operands; /* as in "SCRIPT OBJECT" */
    const char *help;
    size_t least_operands, most_operands;
    const Option *options; /* ends with a zeroed one */
    /* The options have been applied to the invocation's Run. */
    ExitStatus (*main)(Invocation *invocation);
} Command;

/* Ends with NULL. */
extern const Command *const commands[];

const Command *command_find(const char *name);
/* Loads the script that the first operand names, and runs or checks what -task and -tasklist name,
 * or Main. */
ExitStatus command_run_script(Invocation *invocation);
/* Logs the error, and gives EXIT_FAILED. */
ExitStatus command_fail(Invocation *invocation, const Error *err);
