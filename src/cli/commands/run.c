#include "cli/command.h"
#include "io/descriptor.h"
#include "io/file_source.h"
#include "io/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const Option options[] = {
    {.includes = script_options},
    {"from", "TASK", "Skips the tasks before this task or task list."},
    {"lock", NULL, "Refuses to start while another run of this script with -lock is under way."},
    {"summary", "FILE", "Writes each task's outcome, rows, rejects and time to FILE as JSON."},
    {"check", NULL, "As penstock check: validates the script, and runs nothing."},
    {"save_connect_file", "FILE",
     "Saves the connect string on standard input in FILE, which only its owner can read."},
    {0},
};

static Status save_connect_file(const char *path, Arena *arena, Error *err) {
    ByteSource *input;
    Str text;
    TRY(file_source_adopt(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input", &input, err));
    Status status = source_read_rest(input, MIB, arena, &text, err);
    source_close(input);
    TRY(status);
    text = str_trim_white(text);
    if (!text.len) return fail(err, "standard input holds no connect string");
    text = str_of(arena_printf(arena, "%.*s\n", (int)text.len, text.ptr));
    /* A file that is replaced keeps its mode, so the old one is made private first. */
    if (!path_is_special(path) && chmod(path, 0600) != 0 && errno != ENOENT)
        return fail_errno(err, "cannot make %s private", path);
    return whole_file_write((Staging){.path = path, .name = path, .is_private = true}, text, err);
}

/* The lock is on a file of its own, since an editor replaces the script's. It goes when the process does. */
static Status take_lock(Run *run, const char *script, int *fd, Error *err) {
    const char *path =
        arena_printf(&run->arena, "%s.lock", path_follow_links(run_script_path(run, script), &run->arena));
    *fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    if (*fd >= 0 && flock(*fd, LOCK_EX | LOCK_NB) == 0) return OK;
    return errno == EWOULDBLOCK ? fail(err, "another run of %s holds the lock %s", script, path)
                                : fail_errno(err, "cannot lock %s", path);
}

static ExitStatus run_with_summary(Invocation *invocation, const char *path) {
    Summary summary = {0};
    Error err;
    invocation->run.summary = &summary;
    ExitStatus status = command_run_script(invocation);
    invocation->run.summary = NULL;
    Str json = summary_finish(&summary, invocation->operands.items[0], (int)status);
    if (whole_file_write((Staging){.path = strcmp(path, "-") == 0 ? NULL : path, .name = path}, json, &err) ==
        FAILED)
        status = command_fail(invocation, &err);
    summary_free(&summary);
    return status;
}

static ExitStatus run(Invocation *invocation) {
    Names connect_files = options_given(invocation, "save_connect_file");
    Error err;
    if (connect_files.count)
        return save_connect_file(connect_files.items[0], &invocation->run.arena, &err) == FAILED
                   ? command_fail(invocation, &err)
                   : EXIT_DONE;
    if (!invocation->operands.count) {
        log_line(LOG_ERROR, "run needs SCRIPT\n\"penstock run -help\" shows how to use it.");
        return EXIT_USAGE;
    }
    if (options_given(invocation, "check").count) invocation->run.session.mode = MODE_CHECK;
    int lock = -1;
    const char *summary_path = options_last(invocation, "summary");
    bool is_refused = options_last(invocation, "lock") &&
                      take_lock(&invocation->run, invocation->operands.items[0], &lock, &err) != OK;
    ExitStatus status = is_refused     ? command_fail(invocation, &err)
                        : summary_path ? run_with_summary(invocation, summary_path)
                                       : command_run_script(invocation);
    descriptor_close(&lock);
    return status;
}

const Command command_run = {"run", "SCRIPT", "Runs a script's task list Main.", 0, 1, options, run};
