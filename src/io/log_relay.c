#include "io/log_relay.h"

#include "base/log.h"
#include "io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define LONGEST_LINE_BYTES MIB

static void relay_waiting(LogRelay *relay, bool ends_line) {
    pthread_mutex_lock(&relay->lock);
    Buffer *text = &relay->partial_line;
    int waiting = 0;
    if (ioctl(relay->read_fd, FIONREAD, &waiting) == 0 && waiting > 0) {
        ssize_t got = read(relay->read_fd, buffer_reserve(text, (size_t)waiting), (size_t)waiting);
        text->len += (size_t)MAX(got, 0);
    }
    Str lines = buffer_text(text);
    if (!ends_line && lines.len < LONGEST_LINE_BYTES)
        while (lines.len && lines.ptr[lines.len - 1] != '\n') lines.len--;
    const size_t taken = lines.len;
    while (lines.len) {
        Str line = str_take_line(&lines);
        log_line(LOG_REPORT, "%.*s", (int)line.len, line.ptr);
    }
    if (taken) buffer_drop_front(text, taken);
    pthread_mutex_unlock(&relay->lock);
}

static void *relay_until_stopped(void *argument) {
    LogRelay *relay = argument;
    struct pollfd watched[] = {{relay->stop_fd, POLLIN}, {relay->read_fd, POLLIN}};
    while (!watched[0].revents)
        if (poll(watched, COUNT_OF(watched), -1) > 0) relay_waiting(relay, false);
    return NULL;
}

Status log_relay_open(LogRelay *relay, int *write_fd, Error *err) {
    int ends[2] = {-1, -1};
    *relay = (LogRelay){.stop_fd = eventfd(0, EFD_CLOEXEC), .lock = PTHREAD_MUTEX_INITIALIZER};
    bool has_pipe = relay->stop_fd >= 0 && pipe2(ends, O_CLOEXEC) == 0;
    relay->read_fd = ends[0];
    *write_fd = ends[1];
    if (has_pipe) errno = pthread_create(&relay->thread, NULL, relay_until_stopped, relay);
    if (has_pipe && !errno) {
        relay->is_open = true;
        return OK;
    }
    error_set_errno(err, "cannot take the output of commands");
    descriptor_close(&relay->read_fd);
    descriptor_close(&relay->stop_fd);
    return FAILED;
}

void log_relay_catch_up(LogRelay *relay) {
    if (relay->is_open) relay_waiting(relay, true);
}

void log_relay_close(LogRelay *relay) {
    if (!relay->is_open) return;
    eventfd_write(relay->stop_fd, 1);
    pthread_join(relay->thread, NULL);
    log_relay_catch_up(relay);
    close(relay->read_fd);
    close(relay->stop_fd);
    buffer_free(&relay->partial_line);
    *relay = (LogRelay){0};
}
