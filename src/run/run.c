#include "run/run.h"

#include "base/machine.h"
#include "io/file_source.h"
#include "run/task_runner.h"

#include <stdlib.h>
#include <unistd.h>

#define MORSEL_BYTES (256 * KIB) /* with its offsets and its output, it fits a core's second-level cache */
#define LEAST_MEMORY_PER_THREAD (8 * MIB)

const Attribute task_list_attributes[] = {
    {"tasks", AS_STRINGS, "The tasks and task lists to run, in order. The name may be left out.",
     IS_UNNAMED | IS_NAME},
    {0},
};

void run_report(Run *run, LogLevel level, const char *task, const Error *problem) {
    run->failure_count += level == LOG_ERROR;
    if (run->summary && level == LOG_ERROR) summary_add_error(run->summary, task, problem);
    if (run->observer)
        run->observer(run, level, task, problem);
    else
        log_problem(level, task, problem);
}

static void report_for_object(Host *self, const Task *task, const Error *problem) {
    run_report((Run *)self, LOG_ERROR, task->name, problem);
}

static Status execute_for_object(Host *self, const ScriptObject *task_or_list) {
    return run_execute((Run *)self, task_or_list);
}

void run_init(Run *run) {
    /* Tests make morsels tiny, so that small files meet every boundary. */
    const char *forced = getenv("PENSTOCK_MORSEL_BYTES");
    size_t morsel_bytes = forced ? strtoull(forced, NULL, 10) : 0;
    *run = (Run){.host = {&run->script, &run->parameters, execute_for_object, report_for_object},
                 .session = {.thread_count = machine_processors(),
                             .memory_limit_bytes = machine_memory_bytes() / 2,
                             .morsel_bytes = morsel_bytes ? MIN(morsel_bytes, 16 * MIB) : MORSEL_BYTES,
                             .rejects = &run->rejects},
                 .parameters.paths = &run->session.paths,
                 .rejects.fd = -1};
}

Status run_prepare(Run *run, const char *path, const char *rejects_path, Error *err) {
    Session *session = &run->session;
    if (session->morsel_bytes >= MORSEL_BYTES)
        session->thread_count =
            MIN(session->thread_count, MAX(session->memory_limit_bytes / LEAST_MEMORY_PER_THREAD, 1));
    session->paths.base = path_directory(path, &run->arena);
    if (!rejects_path) rejects_path = arena_printf(&run->arena, "%s.rejects", path);
    return rejects_open(&run->rejects, rejects_path, session->mode == MODE_RUN, err);
}

Status run_load_text(Run *run, const char *path, Str bytes, const char *rejects_path, Error *err) {
    run->parameters.ignores_unknown = run->session.ignore_unknown;
    TRY(run_prepare(run, path, rejects_path, err));
    return script_parse(&run->script, path, bytes, &run->parameters, err);
}

const char *run_script_path(Run *run, const char *path) {
    const char *with_extension = arena_printf(&run->arena, "%s.int", path);
    return access(path, F_OK) != 0 && access(with_extension, F_OK) == 0 ? with_extension : path;
}

Status run_load(Run *run, const char *path, const char *rejects_path, Error *err) {
    path = run_script_path(run, path);
    Str bytes;
    TRY(file_read_all(path, LONGEST_VALUE_BYTES, &run->arena, &bytes, err));
    return run_load_text(run, path, bytes, rejects_path, err);
}

typedef LIST(const ScriptObject *) Entries;

static Status list_entries(Run *run, const ScriptObject *list, Arena *arena, Entries *entries, Error *err) {
    Task reader; /* for a list that an array parameter's file supplies */
    task_init(&reader, &run->session, list->name);
    Resolver resolver = {&run->script, &run->parameters, arena,
                         &reader,      list->name,       run->session.ignore_unknown};
    const Settings *settings = settings_resolve(&resolver, list->body, task_list_attributes);
    task_free(&reader);
    TRY(resolver_first_problem(&resolver, err));
    for (size_t i = 0; i < settings_count(settings, "tasks"); i++) {
        const Setting *item = settings_item(settings, "tasks", i);
        const char *name = item->filled.text.ptr;
        const ScriptObject *entry = script_find(&run->script, "TASK", name);
        if (!entry) entry = script_find(&run->script, "TSKL", name);
        if (!entry) {
            script_explain_missing(&run->script, "TASK|TSKL", name, err);
            script_locate(&run->script, item->node->span.start, err);
            return FAILED;
        }
        LIST_PUSH(arena, *entries, entry);
    }
    return OK;
}

static bool is_list(const ScriptObject *object) {
    return strcmp(object->type, "TSKL") == 0;
}

static bool contains(const ScriptObject *const *objects, size_t count, const ScriptObject *object) {
    for (size_t i = 0; i < count; i++)
        if (objects[i] == object) return true;
    return false;
}

/* `path` holds the lists that lead here; `sound` those already found good. */
static Status verify_list(Run *run, const ScriptObject *list, const ScriptObject **path, size_t depth,
                          Entries *sound, Error *err) {
    if (!is_list(list) || contains(sound->items, sound->count, list)) return OK;
    if (contains(path, depth, list))
        return script_fail(&run->script, list->name_start, err,
                           "the task list \"%s\" runs itself, in a cycle", list->name);
    if (depth == MOST_NESTING)
        return script_fail(&run->script, list->name_start, err,
                           "task lists are nested deeper than the limit of 100");
    Entries entries = {0};
    path[depth] = list;
    TRY(list_entries(run, list, &run->arena, &entries, err));
    for (size_t i = 0; i < entries.count; i++)
        TRY(verify_list(run, entries.items[i], path, depth + 1, sound, err));
    LIST_PUSH(&run->arena, *sound, list);
    return OK;
}

Status run_find(Run *run, const char *type, const char *name, const ScriptObject **object, Error *err) {
    const ScriptObject *path[MOST_NESTING];
    *object = script_find(&run->script, type, name);
    if (*object) return verify_list(run, *object, path, 0, &(Entries){0}, err);
    script_explain_missing(&run->script, type, name, err);
    error_prepend(err, "%s: ", run->script.path);
    return FAILED;
}

bool run_reaches(Run *run, const ScriptObject *task_or_list, const ScriptObject *wanted) {
    Entries entries = {0};
    Error ignored;
    bool is_reached = task_or_list == wanted;
    if (!is_list(task_or_list) || list_entries(run, task_or_list, &run->arena, &entries, &ignored) != OK)
        return is_reached;
    for (size_t i = 0; i < entries.count && !is_reached; i++)
        is_reached = run_reaches(run, entries.items[i], wanted);
    return is_reached;
}

static Status execute_list(Run *run, const ScriptObject *list) {
    Arena arena = {0};
    Entries entries = {0};
    Error err;
    Status status = list_entries(run, list, &arena, &entries, &err);
    if (status != OK) run_report(run, LOG_ERROR, NULL, &err);
    for (size_t i = 0; i < entries.count && (status == OK || run->session.mode == MODE_CHECK); i++) {
        Status entry_status = run_execute(run, entries.items[i]);
        if (status == OK) status = entry_status;
    }
    arena_free(&arena);
    return status;
}

Status run_execute(Run *run, const ScriptObject *task_or_list) {
    if (run->session.mode == MODE_CHECK) {
        if (contains(run->checked.items, run->checked.count, task_or_list)) return OK;
        LIST_PUSH(&run->arena, run->checked, task_or_list);
    }
    if (run->depth > 2 * (size_t)MOST_NESTING) { /* a level is a list or an iteration, and the task in it */
        Error err;
        error_set(&err, "task lists and iterations are nested deeper than the limit of 100");
        run_report(run, LOG_ERROR, task_or_list->name, &err);
        run->host.is_too_deep = true;
        return FAILED;
    }
    if (run->resumes_at == task_or_list) run->resumes_at = NULL;
    run->depth++;
    Status status =
        is_list(task_or_list) ? execute_list(run, task_or_list) : task_runner_execute(run, task_or_list);
    run->depth--;
    return status;
}

ExitStatus run_finish(Run *run) {
    size_t warnings = log_count(LOG_WARNING), errors = run->failure_count;
    uint64_t rejected = run->session.mode == MODE_RUN ? run->rejects.count : 0;
    const char *aside = !rejected
                            ? ""
                            : arena_printf(&run->arena, "; %llu row%s set aside in %s",
                                           (unsigned long long)rejected, plural(rejected), run->rejects.path);
    log_line(rejected ? LOG_REPORT : LOG_PROGRESS, "%s: %zu task%s, %zu warning%s, %zu error%s%s",
             run->session.mode == MODE_CHECK ? "Checked" : "Finished", run->task_count,
             plural(run->task_count), warnings, plural(warnings), errors, plural(errors), aside);
    return errors ? EXIT_FAILED : rejected ? EXIT_ROWS_SET_ASIDE : EXIT_DONE;
}

void run_free(Run *run) {
    rejects_close(&run->rejects);
    script_free(&run->script);
    parameters_free(&run->parameters);
    arena_free(&run->arena);
}
