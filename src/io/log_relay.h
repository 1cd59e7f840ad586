/* A pipe whose lines go to the log as they are written, so that they are masked and reach the -log file. A
 * thread of its own reads it. It never waits for the pipe to end, which a child's daemon could put off for
 * ever. A zeroed LogRelay is closed, and all but open do nothing to it. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <pthread.h>

typedef struct {
    bool is_open;
    int read_fd, stop_fd;
    pthread_t thread;
    pthread_mutex_t lock; /* guards reading */
    Buffer partial_line;
} LogRelay;

/* The caller closes *write_fd, after the relay. */
MUST_USE Status log_relay_open(LogRelay *relay, int *write_fd, Error *err);
/* Logs all that has been written so far, even if its last line has not ended. */
void log_relay_catch_up(LogRelay *relay);
void log_relay_close(LogRelay *relay);
