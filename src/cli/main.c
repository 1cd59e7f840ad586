#include "base/machine.h"
#include "base/suggest.h"
#include "cli/command.h"
#include "cli/progress.h"

#include <signal.h>
#include <unistd.h>

static Status choose_command(Invocation *invocation, int *argc, char ***argv, Error *err) {
    bool is_integ = *argc > 0 && strcmp(path_name((*argv)[0]), "integ") == 0;
    if (*argc > 0) --*argc, ++*argv;
    if (is_integ) invocation->command = command_find("run");
    if (is_integ || (*argc > 0 && (*argv)[0][0] == '-')) return OK;
    if (*argc == 0) return fail(err, "a command is needed, as in: penstock run SCRIPT");
    const char *name = *(*argv)++;
    --*argc;
    invocation->command = command_find(name);
    if (invocation->command) return OK;
    Suggestion suggestion = suggestion_for(str_of(name));
    for (const Command *const *command = commands; *command; command++)
        suggestion_offer(&suggestion, str_of((*command)->name));
    error_set(err, "unknown command \"%s\"", name);
    suggestion_append(&suggestion, err);
    if (path_extension(name)[0]) error_append(err, "; to run a script: penstock run %s", name);
    return FAILED;
}

static Status read_command_line(Invocation *invocation, int argc, char **argv, Error *err) {
    TRY(choose_command(invocation, &argc, &argv, err));
    const Command *command = invocation->command;
    TRY(options_parse(invocation, command ? command->options : NULL, argc, argv, err));
    if (invocation->is_done) return OK;
    if (!command) return fail(err, "the command comes first, as in: penstock run SCRIPT");
    size_t count = invocation->operands.count;
    if (count > command->most_operands)
        return fail(err, "unexpected argument \"%s\"", invocation->operands.items[command->most_operands]);
    return count < command->least_operands ? fail(err, "%s needs %s", command->name, command->operands) : OK;
}

int main(int argc, char **argv) {
    /* These two would end the process without a word; as failed writes they get a message, or a quiet end. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    Invocation invocation = {0};
    Error err;
    ExitStatus status = EXIT_DONE;
    run_init(&invocation.run);
    if (isatty(STDERR_FILENO)) invocation.run.session.on_progress = progress_draw;
    if (machine_init(&err) != OK || read_command_line(&invocation, argc, argv, &err) != OK) {
        log_line(LOG_ERROR, "%s\n\"penstock %s%s-help\" shows how to use it.", err.message,
                 invocation.command ? invocation.command->name : "", invocation.command ? " " : "");
        status = EXIT_USAGE;
    } else if (!invocation.is_done) {
        status = invocation.command->main(&invocation);
    }
    if (log_close_file(&err) != OK) status = command_fail(&invocation, &err);
    run_free(&invocation.run);
    return (int)status;
}
