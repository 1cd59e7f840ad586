/* What the objects of one running task share: the run's options, memory that lasts as long as the task, its
 * warnings, and the outputs that are committed together when it succeeds.
 *
 * Call task_init, bind and run the flows, task_commit if all went well, then task_free in any case. Only the
 * functions that say so may be called from a worker. */
#pragma once

#include "base/memory.h"
#include "io/encoding.h"
#include "io/path.h"
#include "io/staged_file.h"
#include "value/number_read.h"

#include <pthread.h>

#define LONGEST_VALUE_BYTES (64 * MIB) /* also the limit on a record and on a script */

typedef enum {
    MODE_RUN,
    MODE_PREVIEW, /* rows are read, but nothing is written or executed */
    MODE_CHECK,   /* as preview, and only definition flows are read */
} RunMode;

struct Task;

/* One run of the program. */
typedef struct {
    RunMode mode;
    size_t thread_count;
    size_t memory_limit_bytes;
    size_t morsel_bytes; /* how much input a worker takes at a time */
    bool profile, ignore_unknown;
    Encoding encoding; /* from -encoding */
    PathRules paths;
    struct Rejects *rejects;
    bool has_read_stdin;
    /* Called on the main thread about ten times a second while rows flow, and when they have all flowed. May
     * be NULL. */
    void (*on_progress)(const struct Task *task);
} Session;

typedef struct {
    _Alignas(2 * CACHE_LINE_BYTES) Arena arena; /* reset for each morsel */
    size_t index;
    uint64_t ticket; /* the current morsel's place in the task's order */
    struct Pipeline *pipeline;
    uint64_t clock_ns; /* when time was last charged to a flow */
} Worker;

typedef struct Task {
    Session *session;
    const char *name;
    Arena arena;       /* for one thread at a time */
    Encoding encoding; /* what "auto" means here */
    DecimalMark decimal_mark;
    const char *date_format; /* or NULL */
    bool writes_stdout;
    Names staged_targets;
    bool is_binding;           /* the plan is not complete, so whatever runs now is a definition flow */
    LIST(struct Flow *) flows; /* in the order made */

    Worker *workers; /* session->thread_count of them */
    uint64_t next_ticket;
    uint64_t start_ns, progress_ns; /* when it began, and when on_progress was last called */
    /* For the progress bar. A source adds the bytes that it expects to read, if it knows, and then those it
     * reads. */
    atomic_uint_fast64_t expected_bytes, read_bytes;

    pthread_mutex_t lock; /* guards what follows */
    Arena shared_arena;
    LIST(struct WarningKind) warnings;
    Names logged_warnings;
    LIST(struct Ending) endings;
    const char *utf8_file, *non_utf8_file;
} Task;

void task_init(Task *task, Session *session, const char *name);
MUST_USE Status task_commit(Task *task, Error *err);
void task_free(Task *task);

/* The most memory for something that cannot spill, which is refused past that. */
static inline size_t task_limit_for_whole(const Task *task) {
    return MAX(task->session->memory_limit_bytes, LONGEST_VALUE_BYTES);
}
/* Since it began. */
double task_seconds(const Task *task);

/* What to do with something when the task ends. Any step may be NULL. All prepare before any commits, so that
 * a full disk is met while every output is still as it was. Release comes in any case, last
 * registered first. */
typedef struct Ending {
    Status (*prepare)(void *subject, Error *err);
    Status (*commit)(void *subject, Error *err);
    void (*release)(void *subject);
    void *subject;
} Ending;

/* These three are safe from a worker. */
void task_at_end(Task *task, Ending ending);
void task_defer(Task *task, void (*release)(void *subject), void *subject);
/* Zeroed memory that lasts as long as the task. */
void *task_alloc(Task *task, size_t bytes);

/* A further arena, or buffer, that is freed with the task. Safe from a worker. */
Arena *task_new_arena(Task *task);
Buffer *task_new_buffer(Task *task);
/* One zeroed `bytes` for each worker, on cache lines of its own. Index the result by Worker.index. */
void **task_per_worker(Task *task, size_t bytes);

/* Opens a file that takes its place when the task commits. */
MUST_USE Status task_stage_file(Task *task, Staging staging, StagedFile **file, Error *err);
/* Whether such a file is to take the place of this real path. */
bool task_has_staged(const Task *task, const char *target);
/* A path from the script, for the system. With `must_exist`, letter case may differ; *path is NULL if none
 * does. */
MUST_USE Status task_resolve_path(Task *task, const char *spelling, bool must_exist, const char **path,
                                  Error *err);
/* A whole small file named in the script, decoded as `stated`, or as the task's if that is auto. */
MUST_USE Status task_read_text_file(Task *task, const char *spelling, Encoding stated, Str *text, Error *err);
/* The same into another arena. Safe from a worker. */
MUST_USE Status task_read_text_file_in(Task *task, const char *spelling, Encoding stated, Arena *arena,
                                       Str *text, Error *err);

/* Logs a warning; after 20 with one object and format, they are only counted. Safe from a worker. */
void task_warn(Task *task, const char *object, const char *format, ...) PRINTF_LIKE(3);

/* Says how many there were of the kinds that were cut short. task_free does this, if nobody has. */
void task_log_warning_totals(Task *task);

/* Where bytes pass unconverted, a file in UTF-8 and one that is not could never match. Tell the task of each
 * file that is not plain ASCII, and it fails when it has seen both kinds. Safe from a worker. */
MUST_USE Status task_note_text(Task *task, const char *file, bool is_utf8, Error *err);

static inline Encoding task_encoding(const Task *task, Encoding stated) {
    return stated.name ? stated : task->encoding;
}

/* Whether there is no room for `coming_bytes` more. A quarter of the limit is kept for the work in hand. */
static inline bool task_is_short_of_memory(const Task *task, size_t coming_bytes) {
    return memory_in_use() + coming_bytes > task->session->memory_limit_bytes / 4 * 3;
}

/* Whether one worker should put what it holds for an operator on disk. A little is not worth it. */
static inline bool task_should_spill(const Task *task, size_t held_bytes, size_t coming_bytes) {
    return task_is_short_of_memory(task, coming_bytes) &&
           held_bytes >= task->session->memory_limit_bytes / 16 / task->session->thread_count;
}
