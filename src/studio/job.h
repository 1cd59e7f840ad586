/* A child process that answers one request, so that no script can crash or stall the server.
 *
 * The child is a fork of the server, which has one thread. It sends events, one JSON object to a line. What
 * it or its commands print becomes "output" events, and its death by a signal an "error" event.
 *
 * Call job_start, then job_read whenever one of `pipes` is readable, until has_ended; job_free in
 * any case. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <sys/types.h>

enum { JOB_EVENTS, JOB_OUTPUT, JOB_PIPE_COUNT };

typedef struct {
    pid_t pid;                      /* also its process group; 0 once it is reaped */
    int pipes[JOB_PIPE_COUNT];      /* -1 once closed */
    Buffer partial[JOB_PIPE_COUNT]; /* a line that has not ended yet */
    Buffer ready;                   /* whole events, for the owner to take */
    size_t output_bytes;
    bool is_cancelled, has_ended;
} Job;

/* Calls `work` in the child, with the descriptor for its events. */
MUST_USE Status job_start(Job *job, void (*work)(void *context, int events_fd), void *context, Error *err);
void job_read(Job *job);
/* Ends the child and the commands that it started. Outputs that were not committed stay as they were. */
void job_cancel(Job *job);
void job_free(Job *job);
