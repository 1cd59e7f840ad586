/* The rows are gathered in a temporary file, and the command starts when they are all there. A command cannot
 * tell the end of its input from our failure, so it would load or publish the part that it got. */
#include "io/shell.h"
#include "io/shell_quote.h"
#include "io/spill_file.h"
#include "objects/text_format.h"

static const Attribute attributes[] = {
    {"command", AS_STRING, "A command for /bin/sh, which gets the rows as its standard input.",
     IS_REQUIRED | IS_COMMAND},
    {.includes = text_format_attributes},
    {0},
};

typedef struct {
    ByteSink sink;
    SpillFile file;
} Gathered;

typedef struct {
    Flow flow;
    Str command;
    const char *script;
    RowWriter *writer;
    TextTarget target;
} Pipe;

static Status gather(ByteSink *self, Str bytes, Error *err) {
    SpillExtent extent;
    return spill_file_write(&((Gathered *)self)->file, bytes, &extent, err);
}

static void close_file(void *file) {
    spill_file_close(file);
}

static Status feed_command(const Pipe *output, int rows_fd, Error *err) {
    Task *task = output->flow.task;
    Shell shell;
    pid_t child;
    Status status = shell_open(&shell, (ShellOptions){task->session->paths.base, .shares_stdout = true},
                               &task->arena, err);
    if (status == OK) status = shell_start(&shell, output->script, rows_fd, &child, err);
    if (status == OK) status = shell_wait(&shell, child, output->command, err);
    shell_close(&shell);
    return status;
}

static Status run(Flow *self, Error *err) {
    Pipe *output = (Pipe *)self;
    Gathered *rows = ARENA_NEW(&self->task->arena, Gathered);
    rows->sink = (ByteSink){.write = gather, .name = "the command's input"};
    spill_file_init(&rows->file, NULL);
    task_defer(self->task, close_file, &rows->file);
    output->target.staging = (Staging){.name = rows->sink.name, .elsewhere = &rows->sink};
    TRY(text_output_write(self, output->target, output->writer, err));
    return feed_command(output, rows->file.fd, err);
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    const Filled *command = &settings_get(binding->settings, "command")->filled;
    Pipe *output = FLOW_NEW(Pipe, binding->task, &class, binding->name, binding->input);
    *flow = &output->flow;
    output->flow.verb = "written";
    output->command = command->text;
    output->target = text_format_target(binding->settings);
    binding->task->writes_stdout = true;
    if (!str_trim_white(command->text).len)
        return settings_fail(binding->settings, "command", err,
                             "the command is blank, so the rows would be lost");
    TRY(settings_blame(binding->settings, "command",
                       shell_quote(command, &binding->task->arena, &output->script, err), err));
    return text_format_bind(binding, false, &output->writer, err);
}

const ObjectType output_pipe = {
    "pipe", "Gives the rows to a shell command as text, without a header unless file_type asks for one.",
    attributes, bind, .handles_unicode = text_format_handles_unicode};
