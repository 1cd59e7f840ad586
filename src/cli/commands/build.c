#include "store/spectre/build.h"
#include "cli/spectre_command.h"

static const Option options[] = {
    {"output", "FILE", "The cBase to write, in place of the script's. Also -o.", .aliases = "o"},
    {"limit-rows", "N", "Reads no more than N rows of each input file. Also -l.", spectre_command_limit, "l"},
    {.includes = spectre_options},
    {0},
};

static Status work(Invocation *invocation, Query *query, Tag *source, Error *err) {
    Flow *output;
    query->row_limit = spectre_command_row_limit(invocation, SIZE_MAX);
    TRY(build_bind(query, source, options_last(invocation, "output"), &output, err));
    return flow_run(output, err);
}

static ExitStatus build(Invocation *invocation) {
    return spectre_command_run(invocation, invocation->operands.items[0], work);
}

const Command command_build = {"build", "FILE.build", "Makes a cBase from a build script.", 1, 1,
                               options, build};
