#include "cli/command.h"
#include "io/file_source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const Option options[] = {
    {.includes = script_options},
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
    StagedFile file;
    status = staged_file_open(&file, (Staging){.path = path, .name = path, .is_private = true}, err);
    if (status == OK && file.target && fchmod(file.fd, 0600) != 0)
        status = fail_errno(err, "cannot make %s private", path);
    if (status == OK)
        status = sink_write(&file.sink, str_of(arena_printf(arena, "%.*s\n", (int)text.len, text.ptr)), err);
    if (status == OK) status = staged_file_sync(&file, err);
    if (status == OK) status = staged_file_commit(&file, err);
    staged_file_close(&file);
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
    return command_run_script(invocation);
}

const Command command_run = {"run", "SCRIPT", "Runs a script's task list Main.", 0, 1, options, run};
