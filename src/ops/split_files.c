#include "ops/split_files.h"

#include "io/staged_group.h"

#include <sys/resource.h>

#define MOST_OPEN_FILES 256
#define WRITE_STEP_BYTES (32 * KIB)

typedef struct {
    const char *path; /* NULL unless a file is open */
    /* What a text file holds, such as its descriptor, lasts as long as its task. So each gets its own. */
    Task task;
    ByteSink *sink;
    Buffer waiting;
} OpenFile;

struct OpenFiles {
    Task *task;
    SplitPlan plan;
    StagedGroup group;
    OpenFile *places;
    size_t capacity;
};

static void close_file(OpenFile *file) {
    if (file->path) task_free(&file->task);
    file->path = NULL;
}

static void close_files(void *subject) {
    OpenFiles *files = subject;
    for (size_t i = 0; i <= files->capacity; i++) {
        close_file(&files->places[i]);
        buffer_free(&files->places[i].waiting);
    }
}

OpenFiles *open_files_new(Task *task, const SplitPlan *plan) {
    OpenFiles *files = ARENA_NEW(&task->arena, OpenFiles);
    *files = (OpenFiles){task, *plan, {plan->directory, plan->target.staging.append}};
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    /* A compressor takes far more memory than a buffer. */
    const size_t memory_each = plan->compresses ? 256 * MIB : MIB;
    files->capacity =
        MIN(MIN(descriptors.rlim_cur / 64 * 16, task->session->memory_limit_bytes / memory_each),
            MOST_OPEN_FILES);
    files->places = ARENA_ZEROED(&task->arena, OpenFile, files->capacity + 1);
    task_at_end(task, (Ending){staged_group_sync, staged_group_commit, staged_group_close, &files->group});
    task_defer(task, close_files, files);
    return files;
}

size_t open_files_capacity(const OpenFiles *files) {
    return files->capacity;
}

static Status open_file(OpenFiles *files, OpenFile *open, const SplitFile *file, Error *err) {
    TextTarget target = files->plan.target;
    target.staging.path = open->path = file->path;
    target.staging.name = file->name;
    target.staging.group = &files->group;
    task_init(&open->task, files->task->session, files->task->name);
    open->task.encoding = files->task->encoding;
    return text_file_open(&open->task, target, files->plan.writer, &open->sink, err);
}

/* One FIFO whose reader has gone must not pass for the end of the whole output. */
static Status insist(const OpenFile *file, Status status, Error *err) {
    return status == ENOUGH ? fail(err, "cannot write %s: its reader has gone", file->path) : status;
}

static Status write_waiting(OpenFile *file, Error *err) {
    Status status = sink_write(file->sink, buffer_text(&file->waiting), err);
    file->waiting.len = 0;
    return insist(file, status, err);
}

static Status finish_file(const OpenFiles *files, OpenFile *file, Error *err) {
    if (!file->path) return OK;
    TRY(write_waiting(file, err));
    TRY(insist(file, text_file_finish(files->plan.writer, file->sink, err), err));
    TRY(task_commit(&file->task, err));
    close_file(file);
    return OK;
}

Status open_files_write(OpenFiles *files, size_t place, const SplitFile *file, Str text, Error *err) {
    OpenFile *open = &files->places[place];
    if (open->path != file->path) {
        TRY(finish_file(files, open, err));
        TRY(insist(open, open_file(files, open, file, err), err));
    }
    if (open->waiting.len + text.len > WRITE_STEP_BYTES) TRY(write_waiting(open, err));
    if (text.len >= WRITE_STEP_BYTES / 2 && !open->waiting.len)
        return insist(open, sink_write(open->sink, text, err), err);
    buffer_add(&open->waiting, text);
    return OK;
}

Status open_files_finish(OpenFiles *files, Error *err) {
    for (size_t i = 0; i <= files->capacity; i++) TRY(finish_file(files, &files->places[i], err));
    return OK;
}
