#include "io/descriptor.h"

#include "base/log.h"
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* Whether a call that failed should be made again. Waits if someone handed us a non-blocking pipe. */
static bool should_retry(int fd, short event) {
    if (errno == EAGAIN)
        return poll(&(struct pollfd){.fd = fd, .events = event}, 1, -1) >= 0 || errno == EINTR;
    return errno == EINTR;
}

Status descriptor_write(int fd, Str bytes, const char *name, Error *err) {
    while (bytes.len) {
        ssize_t done = write(fd, bytes.ptr, bytes.len);
        if (done >= 0)
            bytes = str_skip(bytes, (size_t)done);
        else if (errno == EPIPE)
            return ENOUGH;
        else if (!should_retry(fd, POLLOUT))
            return fail_errno(err, "cannot write %s", name);
    }
    return OK;
}

Status descriptor_write_at(int fd, Str bytes, uint64_t offset, const char *name, Error *err) {
    for (size_t done = 0; done < bytes.len;) {
        ssize_t some = pwrite(fd, bytes.ptr + done, bytes.len - done, (off_t)(offset + done));
        if (some >= 0)
            done += (size_t)some;
        else if (errno != EINTR)
            return fail_errno(err, "cannot write %s", name);
    }
    return OK;
}

Status descriptor_read_some(int fd, char *into, size_t capacity, size_t *got, const char *name, Error *err) {
    ssize_t some;
    while ((some = read(fd, into, capacity)) < 0)
        if (!should_retry(fd, POLLIN)) return fail_errno(err, "cannot read %s", name);
    *got = (size_t)some;
    return OK;
}

Status descriptor_read_at(int fd, char *into, size_t len, uint64_t offset, const char *name, Error *err) {
    for (size_t done = 0; done < len;) {
        ssize_t some = pread(fd, into + done, len - done, (off_t)(offset + done));
        if (some > 0)
            done += (size_t)some;
        else if (some == 0)
            return fail(err, "%s was cut short while it was being read", name);
        else if (errno != EINTR)
            return fail_errno(err, "cannot read %s", name);
    }
    return OK;
}

Status descriptor_sync(int fd, const char *name, Error *err) {
    /* EINVAL says that this kind of file has nothing to sync. */
    return fsync(fd) == 0 || errno == EINVAL ? OK : fail_errno(err, "cannot write %s", name);
}

void descriptor_sync_directory_of(const char *path) {
    Error err;
    Arena scratch = {0};
    int fd = open(path_directory(path, &scratch), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    arena_free(&scratch);
    if (fd < 0) return; /* a drop folder may be writable but not readable */
    if (descriptor_sync(fd, "its directory", &err) != OK)
        log_line(LOG_WARNING, "%s may not survive a loss of power: %s", path, err.message);
    close(fd);
}

void descriptor_close(int *fd) {
    if (*fd >= 0) close(*fd);
    *fd = -1;
}
