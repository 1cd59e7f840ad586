#include "format/rejects.h"

#include "base/secret.h"
#include "format/delimited_writer.h"
#include "io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_MOST_ROWS 10
#define DEFAULT_MOST_PERCENT 5
#define FLUSH_BYTES (64 * KIB)

static Status rename_earlier(const char *path, Arena *arena, Error *err) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) return OK;
    struct tm when;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&facts.st_mtime, &when));
    const char *kept = arena_printf(arena, "%s.%s", path, stamp);
    for (int n = 2; access(kept, F_OK) == 0; n++) kept = arena_printf(arena, "%s.%s-%d", path, stamp, n);
    return rename(path, kept) == 0 || errno == ENOENT
               ? OK
               : fail_errno(err, "cannot rename the earlier rejects file %s", path);
}

Status rejects_open(Rejects *rejects, const char *path, bool keeps_rows, Error *err) {
    *rejects = (Rejects){.path = keeps_rows ? path : NULL, .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1};
    Arena scratch = {0};
    Status status = keeps_rows ? rename_earlier(path, &scratch, err) : OK;
    arena_free(&scratch);
    return status;
}

static Status flush(Rejects *rejects, Error *err) {
    if (rejects->fd < 0) {
        rejects->fd = open(rejects->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        if (rejects->fd < 0)
            return fail_errno(err, "cannot write the rejects file %s; -rejects FILE puts it elsewhere",
                              rejects->path);
        if (lseek(rejects->fd, 0, SEEK_END) <= 0)
            TRY(descriptor_write(rejects->fd, STR("Task\tObject\tFile\tLine\tReason\tText\n"), rejects->path,
                                 err));
    }
    Str pending = buffer_text(&rejects->pending);
    rejects->pending.len = 0;
    Status status = descriptor_write(rejects->fd, pending, rejects->path, err);
    return status == ENOUGH
               ? fail(err, "cannot write the rejects file %s: its reader has gone", rejects->path)
               : status;
}

Status rejects_sync(Rejects *rejects, Error *err) {
    if (!rejects->pending.len) return OK;
    TRY(flush(rejects, err));
    TRY(descriptor_sync(rejects->fd, rejects->path, err));
    descriptor_sync_directory_of(rejects->path);
    return OK;
}

void rejects_close(Rejects *rejects) {
    descriptor_close(&rejects->fd);
    buffer_free(&rejects->pending);
}

Status reject_limit_parse(const char *text, RejectLimit *limit, Error *err) {
    *limit = (RejectLimit){0};
    if (!text || !text[0]) return OK;
    char *end;
    double amount = strtod(text, &end);
    Str unit = str_trim_spaces(str_of(end));
    *limit = (RejectLimit){.is_stated = true, .is_percentage = str_equal(unit, STR("%")), .amount = amount};
    if (is_digit(text[0]) && (!unit.len || limit->is_percentage)) return OK;
    return fail(err, "max_rejects takes a count or a percentage, such as 25 or \"2%%\", not \"%s\"", text);
}

void reject_warn(Task *task, const Reject *reject) {
    task_warn(task, reject->object, "%s (%s, %s %llu)", reject->reason, reject->file,
              reject->counts_rows ? "row" : "line", (unsigned long long)reject->line);
}

static void add_row(Buffer *out, const char *task_name, const Reject *reject) {
    Buffer file = {0};
    char line[32];
    secret_mask(str_of(reject->file), &file);
    snprintf(line, sizeof line, "%s%llu", reject->counts_rows ? "row " : "",
             (unsigned long long)reject->line);
    Str cells[] = {str_of(task_name), str_of(reject->object), buffer_text(&file),
                   str_of(line),      str_of(reject->reason), reject->text};
    DelimitedStyle style = delimited_style_default();
    delimited_add_row(&style, cells, COUNT_OF(cells), out);
    buffer_free(&file);
}

static Status explain_too_many(const Task *task, const RejectCount *rejected, Error *err) {
    const char *path = task->session->rejects->path;
    error_set(err, "too many rows were set aside: %llu, where ", (unsigned long long)rejected->count);
    if (rejected->limit.is_stated)
        error_append(err, "max_rejects is %g%s", rejected->limit.amount,
                     rejected->limit.is_percentage ? "%" : "");
    else
        error_append(err, "the ceiling is %d rows or %d%% of all; max_rejects states another",
                     DEFAULT_MOST_ROWS, DEFAULT_MOST_PERCENT);
    if (path) error_append(err, ". The rows are in %s", path);
    return FAILED;
}

Status reject_set_aside(Task *task, const Reject *reject, RejectCount *rejected, Error *err) {
    Rejects *rejects = task->session->rejects;
    reject_warn(task, reject);
    pthread_mutex_lock(&rejects->lock);
    rejects->count++;
    /* Flushing before adding always leaves something pending, by which rejects_sync knows that it
     * has work. */
    Status status = rejects->pending.len > FLUSH_BYTES ? flush(rejects, err) : OK;
    if (rejects->path) add_row(&rejects->pending, task->name, reject);
    pthread_mutex_unlock(&rejects->lock);
    rejected->count++;
    return status;
}

Status reject_check_limit(const Task *task, const RejectCount *rejected, uint64_t row_count, Error *err) {
    double count = (double)rejected->count;
    RejectLimit limit = rejected->limit;
    if (!limit.is_stated) {
        if (count <= DEFAULT_MOST_ROWS) return OK;
        limit = (RejectLimit){.is_percentage = true, .amount = DEFAULT_MOST_PERCENT};
    }
    bool is_over =
        limit.is_percentage ? count * 100 > limit.amount * (double)row_count : count > limit.amount;
    return is_over ? explain_too_many(task, rejected, err) : OK;
}
