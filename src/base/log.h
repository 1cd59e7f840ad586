/* The log: progress, warnings and errors, on standard error and in the -log file. Every line has its secrets
 * masked and its control characters made harmless. Safe from any thread. */
#pragma once

#include "base/error.h"
#include "base/str.h"

typedef enum { LOG_PROGRESS, LOG_WARNING, LOG_ERROR, LOG_REPORT } LogLevel;

/* Keeps progress lines off standard error. The log file still gets them. */
void log_set_quiet(bool quiet);
MUST_USE Status log_open_file(const char *path, Error *err);
/* Fails if any line could not be written to the log file. */
MUST_USE Status log_close_file(Error *err);

/* Receives every line, masked, in place of standard error. `task` and `problem` are NULL for a plain line. */
typedef void LogListener(LogLevel level, const char *task, const Error *problem, Str line);
void log_set_listener(LogListener *listener);

void log_line(LogLevel level, const char *format, ...) PRINTF_LIKE(2);
/* Logs a problem as a warning or an error, with its place, object and source line. `task` may be NULL. */
void log_problem(LogLevel level, const char *task, const Error *problem);
size_t log_count(LogLevel level);
/* Shows a line on the terminal that the next one replaces. NULL removes it. */
void log_show_status(const char *line);

/* "s" unless count is 1. */
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
