#include "cli/spectre_command.h"

#include "run/task_runner.h"

#include <stdlib.h>

const Option spectre_options[] = {
    {"parameter", "NAME=VALUE", "Sets a parameter. May be repeated. Also -p.", options_define, "p|define"},
    {"dataroot", "DIR", "Changes nothing."},
    {.includes = session_options},
    {0},
};

Status spectre_command_limit(Invocation *invocation, const char *value, Error *err) {
    size_t count;
    (void)invocation;
    return options_read_count("limit-rows", value, 0, INT64_MAX, &count, err);
}

size_t spectre_command_row_limit(Invocation *invocation, size_t fallback) {
    const char *value = options_last(invocation, "limit-rows");
    return value ? strtoull(value, NULL, 10) : fallback;
}

static Tag *source_of(Run *run, Task *task, const char *path) {
    Tag *source = tag_new(task, "input", path);
    /* A path on the command line starts at the current directory, whatever the project. */
    ((TagFile *)source->file)->paths = (PathRules){.base = "."};
    for (size_t i = 0; i < run->parameters.definitions.count; i++) {
        const Definition *definition = &run->parameters.definitions.items[i];
        TagParameter *parameter = ARENA_NEW(&task->arena, TagParameter);
        *parameter = (TagParameter){arena_copy(&task->arena, definition->name).ptr,
                                    arena_copy(&task->arena, definition->value).ptr, source->parameters};
        source->parameters = parameter;
    }
    return source;
}

ExitStatus spectre_command_run(Invocation *invocation, const char *path, SpectreWork *work) {
    Run *run = &invocation->run;
    Error err;
    Task task;
    if (!run->session.paths.project) run->session.paths.project = getenv("DI_PROJECT");
    if (run_prepare(run, path, invocation->rejects_path, &err) != OK) return command_fail(invocation, &err);
    task_init(&task, &run->session, path_name(path));
    task.encoding = run->session.encoding.name ? run->session.encoding : encoding_utf8();
    Status status = work(invocation, spectre_query_new(&task, task.name), source_of(run, &task, path), &err);
    status = task_runner_conclude(&task, status, &err);
    log_show_status(NULL);
    task_free(&task);
    if (status == FAILED) return command_fail(invocation, &err);
    run->task_count = 1;
    return run_finish(run);
}
