#include "cli/command.h"

#include "base/synonyms.h"

#include <stdio.h>

#define COMMAND(name) extern const Command name;
#include "commands.inc"
#undef COMMAND

#define COMMAND(name) &name,
const Command *const commands[] = {
#include "commands.inc"
    NULL};

const Command *command_find(const char *name) {
    for (const Command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0) return *command;
    return NULL;
}

ExitStatus command_fail(Invocation *invocation, const Error *err) {
    run_report(&invocation->run, LOG_ERROR, NULL, err);
    return EXIT_FAILED;
}

static Status find_resumption(Invocation *invocation, const ScriptObject *const *targets, Error *err) {
    Run *run = &invocation->run;
    const char *name = options_last(invocation, "from");
    if (!name) return OK;
    TRY(run_find(run, script_find(&run->script, "TASK", name) ? "TASK" : "TASK|TSKL", name, &run->resumes_at,
                 err));
    for (size_t i = 0; i < invocation->targets.count; i++)
        if (run_reaches(run, targets[i], run->resumes_at)) return OK;
    return fail(err, "-from: \"%s\" is not among the tasks that would run", name);
}

ExitStatus command_run_script(Invocation *invocation) {
    Run *run = &invocation->run;
    Error err;
    if (run_load(run, invocation->operands.items[0], invocation->rejects_path, &err) != OK)
        return command_fail(invocation, &err);
    if (!invocation->targets.count) LIST_PUSH(&run->arena, invocation->targets, (Target){"TSKL", "Main"});
    const size_t count = invocation->targets.count;
    const ScriptObject **objects = ARENA_ARRAY(&run->arena, const ScriptObject *, count);
    for (size_t i = 0; i < count; i++)
        if (run_find(run, invocation->targets.items[i].type, invocation->targets.items[i].name, &objects[i],
                     &err) != OK)
            return command_fail(invocation, &err);
    if (find_resumption(invocation, objects, &err) != OK) return command_fail(invocation, &err);
    Status status = OK;
    for (size_t i = 0; i < count && (status == OK || run->session.mode == MODE_CHECK); i++)
        status = run_execute(run, objects[i]);
    if (run->session.mode == MODE_CHECK) fputs(synonyms_draft().ptr, stdout);
    return run_finish(run);
}
