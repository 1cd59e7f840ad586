#include "objects/commands.h"

#include "base/log.h"
#include "base/secret.h"
#include "io/shell_quote.h"
#include "value/text.h"

#define MOST_BACKGROUND_COMMANDS 64

const Attribute command_attributes[] = {
    {"command", AS_STRING,
     "A command for /bin/sh. With \"-\" before it, it may fail; with \"&\" before or after it, it runs in "
     "the "
     "background.",
     IS_COMMAND},
    {"commands", AS_STRINGS, "Several commands, run in order until one fails.", IS_COMMAND},
    {"error_command", AS_STRING, "Runs once if a command fails. The task fails all the same.", IS_COMMAND},
    {"output_file", AS_STRING, "Takes the commands' standard output and error, in place of the log.",
     IS_PATH},
    {"append_output", AS_BOOLEAN, "Adds to output_file, which is otherwise emptied before the first command.",
     .fallback = "false"},
    {"chdir", AS_STRING, "The directory in which the commands run; by default the script's.", IS_PATH},
    {"add_environment", AS_STRINGS, "NAME=value entries for the commands' environment.", IS_PATH},
    {"echo", AS_BOOLEAN, "Logs each command as it starts.", .fallback = "true"},
    {0},
};

/* Whether the script itself has one of these characters there. */
static bool has_mark(const Filled *text, size_t offset, const char *marks) {
    return is_one_of(text->text.ptr[offset], marks) && !filled_is_data(text, offset);
}

static ShellCommand read_command(const Setting *setting, Arena *arena) {
    const Filled *text = &setting->filled;
    ShellCommand command = {0};
    /* A blank value has no bytes, yet stands between its neighbours. */
    const size_t first_value = text->data.count ? text->data.items[0].start : text->text.len,
                 after_values = text->data.count ? text->data.items[text->data.count - 1].end : 0;
    size_t start = 0, end = text->text.len;
    for (; start < first_value && has_mark(text, start, "-& \t\n"); start++) {
        command.may_fail |= text->text.ptr[start] == '-';
        command.is_background |= text->text.ptr[start] == '&';
    }
    size_t last = end;
    while (last > MAX(start, after_values) && is_white(text->text.ptr[last - 1])) last--;
    if (last > MAX(start, after_values) && text->text.ptr[last - 1] == '&' &&
        !has_mark(text, last - 2, "&\\")) {
        command.is_background = true;
        end = last - 1;
    }
    command.text.text = arena_copy(arena, (Str){text->text.ptr + start, end - start});
    for (size_t i = 0; i < text->data.count; i++)
        LIST_PUSH(arena, command.text.data,
                  (Span){text->data.items[i].start - start, text->data.items[i].end - start});
    return command;
}

static Status read_path(const Binding *binding, const char *attribute, const char **path, Error *err) {
    const char *spelling = settings_string(binding->settings, attribute);
    if (!spelling || !spelling[0]) return OK;
    return settings_blame(binding->settings, attribute,
                          task_resolve_path(binding->task, spelling, false, path, err), err);
}

Status commands_bind(const Binding *binding, Commands *commands, Error *err) {
    const Settings *settings = binding->settings;
    Arena *arena = &binding->task->arena;
    *commands = (Commands){binding->task, binding->name, .echoes = settings_boolean(settings, "echo"),
                           .options = {.directory = binding->task->session->paths.base,
                                       .environment = settings_strings(settings, "add_environment"),
                                       .appends_output = settings_boolean(settings, "append_output")}};
    size_t way;
    TRY(settings_one_of(settings, "command|commands", true, &way, err));
    if (way == 0) LIST_PUSH(arena, commands->series, read_command(settings_get(settings, "command"), arena));
    for (size_t i = 0; i < settings_count(settings, "commands"); i++)
        LIST_PUSH(arena, commands->series, read_command(settings_item(settings, "commands", i), arena));
    if (settings_has(settings, "error_command"))
        commands->on_error = read_command(settings_get(settings, "error_command"), arena);
    for (size_t i = 0; i < commands->options.environment.count; i++) {
        const char *entry = commands->options.environment.items[i], *equals = strchr(entry, '=');
        if (!equals || equals == entry)
            return settings_fail(settings, "add_environment", err, "entry %zu is not of the form NAME=value",
                                 i + 1);
        if (secret_is_name(str_between(entry, equals))) secret_remember(str_of(equals + 1));
    }
    TRY(read_path(binding, "chdir", &commands->options.directory, err));
    return read_path(binding, "output_file", &commands->options.output_path, err);
}

/* The length of the $name or $(name) at `offset`, or 0. It lies wholly in the script's own text. */
static size_t reference_at(const Filled *text, size_t offset, Str *name) {
    if (!has_mark(text, offset, "$")) return 0;
    size_t end = text->text.len;
    for (size_t i = 0; i < text->data.count; i++)
        if (text->data.items[i].start > offset) end = MIN(end, text->data.items[i].start);
    return parameter_reference_length((Str){text->text.ptr + offset, end - offset}, name);
}

static bool mentions(const ShellCommand *command, Str wanted) {
    Str name;
    for (size_t at = 0; at < command->text.text.len; at++)
        if (reference_at(&command->text, at, &name) &&
            text_compare_folded(str_trim_spaces(name), str_trim_spaces(wanted)) == 0)
            return true;
    return false;
}

bool commands_mention(const Commands *commands, const char *name) {
    for (size_t i = 0; i < commands->series.count; i++)
        if (mentions(&commands->series.items[i], str_of(name))) return true;
    return mentions(&commands->on_error, str_of(name));
}

typedef struct {
    const ShellCommand *command;
    size_t row;
    pid_t child;
} Job;

typedef struct {
    const Commands *commands;
    const Table *rows;
    Shell shell;
    Arena scratch;
    Job background[MOST_BACKGROUND_COMMANDS]; /* oldest first */
    size_t background_count;
    bool has_failed;
    size_t failed_row;
    Error *err; /* of the first failure */
} Runner;

/* The command with its row's values in it. It lasts until the next call. */
static Filled fill_in(Runner *runner, const Job *job) {
    const Filled *template = &job->command->text;
    const Span *span = template->data.items;
    Filled filled = {0};
    Buffer text = {0};
    arena_reset(&runner->scratch);
    for (size_t at = 0, spans_left = template->data.count, len; at < template->text.len || spans_left;
         at += len) {
        Str name, piece = {template->text.ptr + at, 1};
        size_t column;
        bool is_data = true;
        if (spans_left && span->start == at) {
            len = piece.len = span++->end - at;
            spans_left--;
        } else if ((len = reference_at(template, at, &name)) &&
                   (column = schema_find(&runner->commands->columns, name)) != NOT_FOUND) {
            piece = table_cell(runner->rows, job->row, column);
            if (secret_is_name(name)) secret_remember(piece);
            /* A command that is nothing but a reference is the column's value. */
            is_data = len < str_trim_white(template->text).len || template->data.count;
        } else {
            len = 1;
            is_data = false;
        }
        if (is_data) LIST_PUSH(&runner->scratch, filled.data, (Span){text.len, text.len + piece.len});
        buffer_add(&text, piece);
    }
    filled.text = arena_copy(&runner->scratch, buffer_text(&text));
    buffer_free(&text);
    return filled;
}

static void note_failure(Runner *runner, const Job *job, bool is_excused, const Error *problem) {
    const Commands *commands = runner->commands;
    if (is_excused) {
        log_line(LOG_PROGRESS, "  %s: ignored: %s", commands->object, problem->message);
    } else if (runner->has_failed) {
        task_warn(commands->task, commands->object, "%s", problem->message);
    } else {
        runner->has_failed = true;
        runner->failed_row = job->row;
        *runner->err = *problem;
    }
}

static bool start_job(Runner *runner, Job *job) {
    const Filled command = fill_in(runner, job);
    const char *script;
    Error problem;
    if (runner->commands->echoes)
        log_line(LOG_PROGRESS, "  %s: %s", runner->commands->object, command.text.ptr);
    bool has_started = shell_quote(&command, &runner->scratch, &script, &problem) == OK &&
                       shell_start(&runner->shell, script, -1, &job->child, &problem) == OK;
    if (!has_started) note_failure(runner, job, false, &problem);
    return has_started;
}

static void finish_job(Runner *runner, const Job *job) {
    Error problem;
    if (shell_wait(&runner->shell, job->child, fill_in(runner, job).text, &problem) != OK)
        note_failure(runner, job, job->command->may_fail, &problem);
}

/* Finishes those that have ended, and waits for the oldest until no more than `most` are left. */
static void reap_background(Runner *runner, size_t most) {
    size_t kept = 0;
    for (size_t i = 0, count = runner->background_count; i < count; i++) {
        if (shell_has_ended(runner->background[i].child))
            finish_job(runner, &runner->background[i]);
        else
            runner->background[kept++] = runner->background[i];
    }
    const size_t surplus = kept > most ? kept - most : 0;
    for (size_t i = 0; i < surplus; i++) finish_job(runner, &runner->background[i]);
    runner->background_count = kept - surplus;
    memmove(runner->background, runner->background + surplus, runner->background_count * sizeof(Job));
}

static void run_job(Runner *runner, Job job) {
    reap_background(runner, MOST_BACKGROUND_COMMANDS - job.command->is_background);
    if (runner->has_failed || !start_job(runner, &job)) return;
    if (job.command->is_background)
        runner->background[runner->background_count++] = job;
    else
        finish_job(runner, &job);
}

static Status run_rows(Runner *runner, const char *source, Error *err) {
    const Commands *commands = runner->commands;
    for (size_t row = 0; row < runner->rows->row_count && !runner->has_failed; row++)
        for (size_t i = 0; i < commands->series.count; i++)
            run_job(runner, (Job){&commands->series.items[i], row});
    reap_background(runner, 0);
    if (!runner->has_failed) return OK;
    Job on_error = {&commands->on_error, runner->failed_row};
    if (commands->on_error.text.text.len && start_job(runner, &on_error)) finish_job(runner, &on_error);
    if (source) error_prepend(err, "row %zu of \"%s\": ", runner->failed_row + 1, source);
    return FAILED;
}

Status commands_run(const Commands *commands, const Table *rows, const char *source, Error *err) {
    Runner runner = {commands, rows, .err = err};
    Status status = shell_open(&runner.shell, commands->options, &commands->task->arena, err);
    if (status == OK) status = run_rows(&runner, source, err);
    shell_close(&runner.shell);
    arena_free(&runner.scratch);
    return status;
}
