#include "io/shell.h"

#include "io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_overridden(const char *entry, const char *const *later, size_t count) {
    const size_t len = strcspn(entry, "=") + 1;
    for (size_t i = 0; i < count; i++)
        if (strncmp(entry, later[i], len) == 0) return true;
    return false;
}

static char **merge_environment(Names added, Arena *arena) {
    LIST(char *) entries = {0};
    for (char **entry = environ; *entry; entry++)
        if (!is_overridden(*entry, added.items, added.count)) LIST_PUSH(arena, entries, *entry);
    for (size_t i = 0; i < added.count; i++)
        if (!is_overridden(added.items[i], added.items + i + 1, added.count - i - 1))
            LIST_PUSH(arena, entries, (char *)added.items[i]);
    LIST_PUSH(arena, entries, NULL);
    return entries.items;
}

Status shell_open(Shell *shell, ShellOptions options, Arena *arena, Error *err) {
    *shell = (Shell){options, merge_environment(options.environment, arena), .output_fd = -1};
    /* If whoever started us ignores this signal, no child's status would be kept for us. */
    signal(SIGCHLD, SIG_DFL);
    if (access(arena_printf(arena, "%s/.", options.directory), X_OK) != 0)
        return fail_errno(err, "cannot run commands in %s", options.directory);
    if (!options.output_path) return log_relay_open(&shell->relay, &shell->output_fd, err);
    /* This file is not staged: it matters most after a failure. */
    shell->output_fd =
        open(options.output_path,
             O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (options.appends_output ? 0 : O_TRUNC), 0666);
    return shell->output_fd >= 0 ? OK : fail_errno(err, "cannot write %s", options.output_path);
}

static int arrange_files(const Shell *shell, int input_fd, posix_spawn_file_actions_t *actions) {
    int problem = input_fd < 0
                      ? posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
                      : posix_spawn_file_actions_adddup2(actions, input_fd, STDIN_FILENO);
    if (!problem && !shell->options.shares_stdout)
        problem = posix_spawn_file_actions_adddup2(actions, shell->output_fd, STDOUT_FILENO);
    if (!problem) problem = posix_spawn_file_actions_adddup2(actions, shell->output_fd, STDERR_FILENO);
    return problem ? problem : posix_spawn_file_actions_addchdir_np(actions, shell->options.directory);
}

Status shell_start(Shell *shell, const char *script, int input_fd, pid_t *child, Error *err) {
    /* We ignore these two, but commands count on them: `yes | head` ends only by SIGPIPE. */
    sigset_t ignored;
    sigemptyset(&ignored);
    sigaddset(&ignored, SIGPIPE);
    sigaddset(&ignored, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    char *const arguments[] = {"sh", "-c", "--", (char *)script, NULL};
    int problem = arrange_files(shell, input_fd, &actions);
    if (!problem)
        problem = posix_spawn(child, "/bin/sh", &actions, &attributes, arguments, shell->environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = problem;
    return problem ? fail_errno(err, "cannot start a command") : OK;
}

bool shell_has_ended(pid_t child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

Status shell_wait(Shell *shell, pid_t child, Str command, Error *err) {
    int outcome;
    while (waitpid(child, &outcome, 0) < 0)
        if (errno != EINTR) return fail_errno(err, "cannot wait for a command");
    log_relay_catch_up(&shell->relay);
    /* The command is shown whole, so that the log can mask any secret in it. */
    if (WIFSIGNALED(outcome))
        return fail(err, "a command was ended by signal %d (%s): %.*s", WTERMSIG(outcome),
                    strsignal(WTERMSIG(outcome)), (int)command.len, command.ptr);
    return WEXITSTATUS(outcome) == 0 ? OK
                                     : fail(err, "a command failed with status %d: %.*s",
                                            WEXITSTATUS(outcome), (int)command.len, command.ptr);
}

void shell_close(Shell *shell) {
    log_relay_close(&shell->relay);
    descriptor_close(&shell->output_fd);
}
