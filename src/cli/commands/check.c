#include "cli/command.h"

static ExitStatus check(Invocation *invocation) {
    invocation->run.session.mode = MODE_CHECK;
    return command_run_script(invocation);
}

const Command command_check = {
    "check",        "SCRIPT", "Reports every problem in a script, and writes and runs nothing.", 1, 1,
    script_options, check};
