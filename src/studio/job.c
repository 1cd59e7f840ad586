#include "studio/job.h"

#include "io/descriptor.h"
#include "studio/json.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define READ_BYTES (64 * KIB)
#define MOST_OUTPUT_BYTES (256 * KIB) /* a script may print a whole table, which would sink the page */
#define CHILD_EVENTS_FD 3

/* Leaves the child with nothing of the server's: no socket, no terminal input, no blocked signal. */
static bool isolate_child(int events_fd, int output_fd) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) < 0 || dup2(output_fd, STDOUT_FILENO) < 0 ||
        dup2(output_fd, STDERR_FILENO) < 0 || dup3(events_fd, CHILD_EVENTS_FD, O_CLOEXEC) < 0)
        return false;
    closefrom(CHILD_EVENTS_FD + 1);
    return true;
}

Status job_start(Job *job, void (*work)(void *context, int events_fd), void *context, Error *err) {
    int events[2] = {-1, -1}, output[2] = {-1, -1};
    pid_t pid = pipe2(events, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0) {
        if (!isolate_child(events[1], output[1])) _exit(1);
        work(context, CHILD_EVENTS_FD);
        _exit(0);
    }
    Status status = pid > 0 ? OK : fail_errno(err, "cannot start a process");
    *job = (Job){.pid = MAX(pid, 0), .pipes = {events[0], output[0]}};
    descriptor_close(&events[1]);
    descriptor_close(&output[1]);
    TRY(status);
    setpgid(pid, pid); /* here too, so that a cancellation cannot come before the group exists */
    for (size_t i = 0; i < JOB_PIPE_COUNT; i++) fcntl(job->pipes[i], F_SETFL, O_NONBLOCK);
    return OK;
}

static void pass_output(Job *job, Str text) {
    if (!text.len || job->output_bytes > MOST_OUTPUT_BYTES) return;
    job->output_bytes += text.len;
    json_add_line(JSON("{s:o}", "output", json_text(text)), &job->ready);
    if (job->output_bytes > MOST_OUTPUT_BYTES)
        json_add_line(JSON("{s:s}", "output", "Further output is not shown.\n"), &job->ready);
}

/* Returns whether there may be more to read at once. */
static bool read_pipe(Job *job, size_t which) {
    if (job->pipes[which] < 0) return false;
    Buffer *partial = &job->partial[which];
    char *fresh = buffer_reserve(partial, READ_BYTES);
    ssize_t got = read(job->pipes[which], fresh, READ_BYTES);
    if (got == 0 || (got < 0 && errno != EAGAIN)) descriptor_close(&job->pipes[which]);
    if (got <= 0) return false;
    partial->len += (size_t)got;
    const char *last = memrchr(fresh, '\n', (size_t)got);
    Str lines = {partial->data, last ? (size_t)(last + 1 - partial->data) : 0};
    if (which == JOB_OUTPUT && !last && partial->len > READ_BYTES) lines.len = partial->len;
    if (which == JOB_OUTPUT)
        pass_output(job, lines);
    else
        buffer_add(&job->ready, lines);
    buffer_drop_front(partial, lines.len);
    return true;
}

static int reap(Job *job) {
    int status = 0;
    if (job->pid) waitpid(job->pid, &status, 0);
    job->pid = 0;
    return status;
}

void job_read(Job *job) {
    read_pipe(job, JOB_OUTPUT);
    read_pipe(job, JOB_EVENTS);
    if (job->pipes[JOB_EVENTS] >= 0 || job->has_ended) return;
    /* A command left running in the background may hold the output open, so its end is not awaited. */
    int status = reap(job);
    while (job->output_bytes <= MOST_OUTPUT_BYTES && read_pipe(job, JOB_OUTPUT)) {
    }
    pass_output(job, buffer_text(&job->partial[JOB_OUTPUT]));
    descriptor_close(&job->pipes[JOB_OUTPUT]);
    job->has_ended = true;
    if (!status) return;
    Error err;
    error_set(&err, "the engine stopped unexpectedly: %s",
              WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it failed");
    json_add_line(job->is_cancelled ? JSON("{s:{s:b}}", "result", "cancelled", true)
                                    : JSON("{s:{s:s}}", "error", "message", err.message),
                  &job->ready);
}

void job_cancel(Job *job) {
    job->is_cancelled = true;
    if (job->pid) kill(-job->pid, SIGKILL);
}

void job_free(Job *job) {
    job_cancel(job);
    reap(job);
    for (size_t i = 0; i < JOB_PIPE_COUNT; i++) {
        descriptor_close(&job->pipes[i]);
        buffer_free(&job->partial[i]);
    }
    buffer_free(&job->ready);
}
