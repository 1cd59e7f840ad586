#include "cli/spectre_command.h"
#include "store/spectre/build.h"

#include <stdio.h>

#define DEFAULT_ROWS 100000

static const Option options[] = {
    {"delimiter", "CHARACTER", "The character between fields. Also -d.", .aliases = "d"},
    {"limit-rows", "N", "How many rows decide the types. By default 100000. Also -l.", spectre_command_limit,
     "l"},
    {.includes = spectre_options},
    {0},
};

static Status work(Invocation *invocation, Query *query, Tag *source, Error *err) {
    static const char *const passed[] = {"delimiter", "encoding"};
    Buffer *script = task_new_buffer(query->task);
    source->name = "text-input";
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        if (options_last(invocation, passed[i]))
            LIST_PUSH(&query->task->arena, source->attributes,
                      (TagValue){passed[i], options_last(invocation, passed[i])});
    query->row_limit = spectre_command_row_limit(invocation, DEFAULT_ROWS);
    TRY(build_generate(query, source, script, err));
    return fwrite(script->data, 1, script->len, stdout) == script->len && fflush(stdout) == 0
               ? OK
               : fail_errno(err, "cannot write to standard output");
}

static ExitStatus generate(Invocation *invocation) {
    if (strcmp(invocation->operands.items[0], "build") == 0)
        return spectre_command_run(invocation, invocation->operands.items[1], work);
    log_line(LOG_ERROR, "generate makes build scripts, as in: penstock generate build DATAFILE");
    return EXIT_USAGE;
}

const Command command_generate = {
    "generate", "build DATAFILE", "Prints a build script for a text file.", 2, 2, options, generate};
