#include "base/log.h"

#include "base/secret.h"

#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *log_file;
static LogListener *log_listener;
static bool is_quiet, shows_status;
static size_t counts[LOG_REPORT + 1];

void log_set_quiet(bool quiet) {
    is_quiet = quiet;
}

void log_set_listener(LogListener *listener) {
    log_listener = listener;
}

Status log_open_file(const char *path, Error *err) {
    log_file = fopen(path, "we");
    if (!log_file) return fail_errno(err, "cannot write the log %s", path);
    setvbuf(log_file, NULL, _IOLBF, 0);
    return OK;
}

Status log_close_file(Error *err) {
    if (!log_file) return OK;
    bool incomplete = ferror(log_file);
    incomplete |= fclose(log_file) != 0;
    log_file = NULL;
    return incomplete ? fail(err, "the log file is incomplete: a write to it failed") : OK;
}

void log_show_status(const char *line) {
    pthread_mutex_lock(&lock);
    if (!is_quiet && (line || shows_status)) fprintf(stderr, "\r%s\033[K", line ? line : "");
    shows_status = line != NULL;
    pthread_mutex_unlock(&lock);
}

static void write_line(LogLevel level, const char *task, const Error *problem, Str text) {
    Buffer line = {0};
    buffer_add(&line, level == LOG_WARNING ? STR("Warning: ")
                      : level == LOG_ERROR ? STR("Error: ")
                                           : STR(""));
    secret_mask(text, &line);
    /* Messages quote data, and data must not drive the terminal. */
    for (size_t i = 0; i < line.len; i++)
        if ((unsigned char)line.data[i] < ' ' && !is_one_of(line.data[i], "\t\n")) line.data[i] = '?';
    buffer_add_char(&line, '\n');
    log_show_status(NULL);

    pthread_mutex_lock(&lock);
    counts[level]++;
    if (log_listener)
        log_listener(level, task, problem, (Str){line.data, line.len - 1});
    else if (level != LOG_PROGRESS || !is_quiet)
        fwrite(line.data, 1, line.len, stderr);
    if (log_file) fwrite(line.data, 1, line.len, log_file);
    pthread_mutex_unlock(&lock);
    buffer_free(&line);
}

void log_line(LogLevel level, const char *format, ...) {
    Buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    write_line(level, NULL, NULL, buffer_text(&text));
    buffer_free(&text);
}

void log_problem(LogLevel level, const char *task, const Error *problem) {
    Buffer text = {0};
    if (problem->place[0]) buffer_printf(&text, "%s: ", problem->place);
    if (task) buffer_printf(&text, "task \"%s\"%s ", task, problem->object[0] ? "," : ":");
    if (problem->object[0]) buffer_printf(&text, "object \"%s\": ", problem->object);
    buffer_printf(&text, "%s%s%s", problem->message, problem->excerpt[0] ? "\n" : "", problem->excerpt);
    write_line(level, task, problem, buffer_text(&text));
    buffer_free(&text);
}

size_t log_count(LogLevel level) {
    pthread_mutex_lock(&lock);
    size_t count = counts[level];
    pthread_mutex_unlock(&lock);
    return count;
}
