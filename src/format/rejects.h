/* Rows set aside. A row that cannot be used is saved whole in the run's rejects file, so that nothing is
 * lost, and an input that sets aside too many fails its task. */
#pragma once

#include "flow/task.h"

typedef struct Rejects {
    const char *path;
    pthread_mutex_t lock;
    int fd; /* -1 until the first row */
    Buffer pending;
    uint64_t count;
} Rejects;

/* Renames the file that an earlier run left at this path, if `keeps_rows`; otherwise the disk is never
 * touched. */
MUST_USE Status rejects_open(Rejects *rejects, const char *path, bool keeps_rows, Error *err);
/* Makes the rows so far durable. A task does this before it commits. */
MUST_USE Status rejects_sync(Rejects *rejects, Error *err);
void rejects_close(Rejects *rejects);

typedef struct {
    const char *object, *file;
    uint64_t line;
    const char *reason;
    Str text;
    bool counts_rows; /* `file` is an object, and `line` the number of one of its rows */
} Reject;

/* A zeroed limit is the default: more than 10 rows and more than 5% of all is too many. */
typedef struct {
    bool is_stated, is_percentage;
    double amount;
} RejectLimit;

/* What one object has set aside. */
typedef struct {
    RejectLimit limit;
    uint64_t count;
} RejectCount;

/* Reads "25" or "2.5%". */
MUST_USE Status reject_limit_parse(const char *text, RejectLimit *limit, Error *err);
/* Warns and saves the row. Call it in turn, so that the file is in the order read. */
MUST_USE Status reject_set_aside(Task *task, const Reject *reject, RejectCount *rejected, Error *err);
void reject_warn(Task *task, const Reject *reject);
/* Call when all of the object's rows, good and bad, are counted. */
MUST_USE Status reject_check_limit(const Task *task, const RejectCount *rejected, uint64_t row_count,
                                   Error *err);
