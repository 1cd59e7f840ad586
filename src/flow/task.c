#include "flow/task.h"

#include "base/log.h"
#include "base/machine.h"
#include "io/file_source.h"
#include "io/real_path.h"
#include "value/text.h"

#include <stdio.h>

#define MOST_WARNINGS_OF_A_KIND 20

typedef struct WarningKind {
    const char *object, *format;
    uint64_t count;
} WarningKind;

static void *alloc_on_own_lines(Task *task, size_t bytes) {
    const size_t alignment = _Alignof(Worker);
    char *block = task_alloc(task, bytes + 2 * alignment);
    return block + (-(uintptr_t)block & (alignment - 1));
}

void task_init(Task *task, Session *session, const char *name) {
    *task = (Task){.session = session,
                   .name = name,
                   .encoding = session->encoding,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .next_ticket = 1,
                   .start_ns = machine_nanoseconds()};
    task->progress_ns = task->start_ns;
    task->workers = alloc_on_own_lines(task, session->thread_count * sizeof(Worker));
    for (size_t i = 0; i < session->thread_count; i++) task->workers[i].index = i;
}

Status task_commit(Task *task, Error *err) {
    const Ending *endings = task->endings.items;
    size_t count = task->endings.count;
    for (size_t i = 0; i < count; i++)
        if (endings[i].prepare) TRY(endings[i].prepare(endings[i].subject, err));
    for (size_t i = 0; i < count; i++)
        if (endings[i].commit) TRY(endings[i].commit(endings[i].subject, err));
    return OK;
}

double task_seconds(const Task *task) {
    return (double)(machine_nanoseconds() - task->start_ns) / 1e9;
}

void task_log_warning_totals(Task *task) {
    for (size_t i = 0; i < task->warnings.count; i++) {
        const WarningKind *kind = &task->warnings.items[i];
        if (kind->count > MOST_WARNINGS_OF_A_KIND)
            log_line(LOG_REPORT, "  %s: %llu warnings of one kind, of which the first %d are shown",
                     kind->object, (unsigned long long)kind->count, MOST_WARNINGS_OF_A_KIND);
    }
    task->warnings.count = 0;
}

void task_free(Task *task) {
    task_log_warning_totals(task);
    for (size_t i = task->endings.count; i-- > 0;)
        if (task->endings.items[i].release) task->endings.items[i].release(task->endings.items[i].subject);
    for (size_t i = 0; i < task->session->thread_count; i++) arena_free(&task->workers[i].arena);
    arena_free(&task->shared_arena);
    arena_free(&task->arena);
}

void task_at_end(Task *task, Ending ending) {
    pthread_mutex_lock(&task->lock);
    LIST_PUSH(&task->shared_arena, task->endings, ending);
    pthread_mutex_unlock(&task->lock);
}

void task_defer(Task *task, void (*release)(void *subject), void *subject) {
    task_at_end(task, (Ending){.release = release, .subject = subject});
}

void *task_alloc(Task *task, size_t bytes) {
    pthread_mutex_lock(&task->lock);
    void *block = arena_zeroed(&task->shared_arena, bytes);
    pthread_mutex_unlock(&task->lock);
    return block;
}

static void release_arena(void *arena) {
    arena_free(arena);
}

Arena *task_new_arena(Task *task) {
    Arena *arena = alloc_on_own_lines(task, sizeof *arena);
    task_defer(task, release_arena, arena);
    return arena;
}

static void release_buffer(void *buffer) {
    buffer_free(buffer);
}

Buffer *task_new_buffer(Task *task) {
    Buffer *buffer = alloc_on_own_lines(task, sizeof *buffer);
    task_defer(task, release_buffer, buffer);
    return buffer;
}

void **task_per_worker(Task *task, size_t bytes) {
    void **states = task_alloc(task, task->session->thread_count * sizeof *states);
    for (size_t i = 0; i < task->session->thread_count; i++) states[i] = alloc_on_own_lines(task, bytes);
    return states;
}

static Status sync_staged(void *file, Error *err) {
    return staged_file_sync(file, err);
}

static Status commit_staged(void *file, Error *err) {
    return staged_file_commit(file, err);
}

static void close_staged(void *file) {
    staged_file_close(file);
}

bool task_has_staged(const Task *task, const char *target) {
    for (size_t i = 0; i < task->staged_targets.count; i++)
        if (strcmp(task->staged_targets.items[i], target) == 0) return true;
    return false;
}

Status task_stage_file(Task *task, Staging staging, StagedFile **file, Error *err) {
    assert(task->session->mode == MODE_RUN);
    const char *target =
        staging.path && !path_is_special(staging.path) ? real_path(staging.path, &task->arena) : NULL;
    if (target && task_has_staged(task, target))
        return fail(err, "the task would write %s twice", staging.name);
    if (target) LIST_PUSH(&task->arena, task->staged_targets, target);
    *file = task_alloc(task, sizeof **file);
    task_at_end(task, (Ending){sync_staged, commit_staged, close_staged, *file});
    return staged_file_open(*file, staging, err);
}

Status task_resolve_path(Task *task, const char *spelling, bool must_exist, const char **path, Error *err) {
    TRY(path_resolve(&task->session->paths, spelling, &task->arena, path, err));
    if (must_exist) *path = path_find(*path, &task->arena);
    return OK;
}

Status task_read_text_file_in(Task *task, const char *spelling, Encoding stated, Arena *arena, Str *text,
                              Error *err) {
    const char *path;
    Str bytes;
    Encoding encoding = task_encoding(task, stated);
    TRY(path_resolve(&task->session->paths, spelling, arena, &path, err));
    path = path_find(path, arena);
    if (!path) return fail(err, "cannot open %s: No such file or directory", spelling);
    TRY(file_read_all(path, LONGEST_VALUE_BYTES, arena, &bytes, err));
    bytes = str_skip(bytes, encoding_of_signature(bytes, &encoding));
    TRY(encoding_decode(encoding, bytes, spelling, arena, text, err));
    return text_is_ascii(*text) ? OK
                                : task_note_text(task, spelling, text_valid_length(*text) == text->len, err);
}

Status task_read_text_file(Task *task, const char *spelling, Encoding stated, Str *text, Error *err) {
    return task_read_text_file_in(task, spelling, stated, &task->arena, text, err);
}

static uint64_t count_warning(Task *task, const char *object, const char *format) {
    pthread_mutex_lock(&task->lock);
    size_t i = 0;
    while (i < task->warnings.count &&
           (task->warnings.items[i].format != format || strcmp(task->warnings.items[i].object, object) != 0))
        i++;
    if (i == task->warnings.count)
        LIST_PUSH(&task->shared_arena, task->warnings, (WarningKind){object, format, 0});
    uint64_t count = ++task->warnings.items[i].count;
    pthread_mutex_unlock(&task->lock);
    return count;
}

void task_warn(Task *task, const char *object, const char *format, ...) {
    if (count_warning(task, object ? object : "", format) > MOST_WARNINGS_OF_A_KIND) return;
    Error warning = {0};
    va_list args;
    va_start(args, format);
    vsnprintf(warning.message, sizeof warning.message, format, args);
    va_end(args);
    error_blame(&warning, object);
    log_problem(LOG_WARNING, task->name, &warning);
    pthread_mutex_lock(&task->lock);
    LIST_PUSH(&task->shared_arena, task->logged_warnings,
              arena_copy(&task->shared_arena, str_of(warning.message)).ptr);
    pthread_mutex_unlock(&task->lock);
}

Status task_note_text(Task *task, const char *file, bool is_utf8, Error *err) {
    pthread_mutex_lock(&task->lock);
    const char **noted = is_utf8 ? &task->utf8_file : &task->non_utf8_file;
    if (!*noted) *noted = arena_copy(&task->shared_arena, str_of(file)).ptr;
    const char *utf8 = task->utf8_file, *other = task->non_utf8_file;
    pthread_mutex_unlock(&task->lock);
    if (!utf8 || !other) return OK;
    return fail(
        err,
        "%s holds UTF-8 text but %s is not UTF-8, so their values could not match; state the encoding of "
        "each, as in encoding = \"utf-8\" and encoding = \"latin1\", or charset 1208 for a UTF-8 script",
        utf8, other);
}
