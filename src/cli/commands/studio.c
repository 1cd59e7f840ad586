#include "cli/command.h"
#include "io/fence.h"
#include "studio/page.h"
#include "studio/server.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

static Status check_port(Invocation *invocation, const char *value, Error *err) {
    size_t port;
    (void)invocation;
    return options_read_count("port", value, 0, UINT16_MAX, &port, err);
}

static const Option options[] = {
    {"port", "N", "The port to listen on. By default any free one.", check_port},
    {.includes = session_options},
    {0},
};

static Status find_project(Invocation *invocation, Studio *studio, Error *err) {
    Arena *arena = &invocation->run.arena;
    const PathRules *rules = &invocation->run.session.paths;
    const char *path = invocation->operands.count ? invocation->operands.items[0]
                       : rules->project           ? rules->project
                                                  : ".";
    char real[PATH_MAX], root[PATH_MAX];
    struct stat facts;
    if (!realpath(path, real) || stat(real, &facts) != 0) return fail_errno(err, "cannot open %s", path);
    const char *directory = rules->project           ? rules->project
                            : S_ISDIR(facts.st_mode) ? real
                                                     : path_directory(real, arena);
    if (!realpath(directory, root)) return fail_errno(err, "cannot open %s", directory);
    studio->root = arena_copy(arena, str_of(root)).ptr;
    TRY(fence_allow(root, err));
    TRY(fence_check(real, path, err));
    if (!S_ISDIR(facts.st_mode))
        studio->script = arena_copy(arena, str_of(real + strlen(path_join(root, "", arena)))).ptr;
    for (size_t i = 0; i < rules->aliases.count; i++)
        TRY(fence_allow(rules->aliases.items[i].directory, err));
    return OK;
}

static Status serve(Invocation *invocation, Error *err) {
    if (!page_find(""))
        return fail(err, "this program was built without the studio's page; in its source folder, run \"make "
                         "studio\", which needs Node 18 or newer");
    if (options_given(invocation, "log").count || invocation->rejects_path)
        return fail(err, "the studio shows each run's log and rows set aside itself, so it takes neither "
                         "-log nor -rejects");
    Studio studio = {&invocation->run};
    TRY(find_project(invocation, &studio, err));
    const char *port = options_last(invocation, "port");
    return server_run(&studio, port ? (uint16_t)strtoul(port, NULL, 10) : 0, err);
}

static ExitStatus studio(Invocation *invocation) {
    Error err;
    return serve(invocation, &err) == OK ? EXIT_DONE : command_fail(invocation, &err);
}

const Command command_studio = {
    "studio", "[PATH]", "Serves the visual editor for a folder or a script, and prints its address.", 0, 1,
    options,  studio};
