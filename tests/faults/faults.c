/* Preloaded into the program to make one call fail. FAULT is KIND:N, which fails the Nth call of that kind,
 * or KIND:N:kill, which kills the process there. When it strikes, it creates the file that
 * FAULT_MARK names. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

static bool is_armed;

/* The loader's own allocations come before this, and are not ours to test. */
__attribute__((constructor)) static void arm(void) {
    is_armed = true;
}

static bool strikes(const char *kind, int error) {
    static atomic_long count;
    const char *fault = is_armed ? getenv("FAULT") : NULL, *mark = getenv("FAULT_MARK");
    size_t len = strlen(kind);
    char *rest;
    if (!fault || !mark || strncmp(fault, kind, len) != 0 || strtol(fault + len + 1, &rest, 10) != ++count)
        return false;
    close(creat(mark, 0600));
    if (*rest) raise(SIGKILL);
    errno = error;
    return true;
}

void *malloc(size_t size) {
    return strikes("allocate", ENOMEM) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return strikes("allocate", ENOMEM) ? NULL : __libc_calloc(count, size);
}

/* The log, on descriptor 2, is left alone. */
#define INTERPOSE(kind, error, applies, Result, name, parameters, arguments) \
    Result name parameters {                                                 \
        Result(*real) parameters;                                            \
        void *address = dlsym(RTLD_NEXT, #name);                             \
        memcpy(&real, &address, sizeof real);                                \
        return (applies) && strikes(kind, error) ? -1 : real arguments;      \
    }

INTERPOSE("read", EIO, true, ssize_t, read, (int fd, void *to, size_t len), (fd, to, len))
INTERPOSE("read", EIO, true, ssize_t, pread64, (int fd, void *to, size_t len, off_t at), (fd, to, len, at))
INTERPOSE("write", ENOSPC, fd != 2, ssize_t, write, (int fd, const void *from, size_t len), (fd, from, len))
INTERPOSE("write", ENOSPC, true, ssize_t, pwrite64, (int fd, const void *from, size_t len, off_t at),
          (fd, from, len, at))
INTERPOSE("sync", EIO, true, int, fsync, (int fd), (fd))
INTERPOSE("sync", EIO, true, int, syncfs, (int fd), (fd))
INTERPOSE("rename", EIO, true, int, rename, (const char *from, const char *to), (from, to))
INTERPOSE("rename", EIO, true, int, linkat,
          (int from_fd, const char *from, int to_fd, const char *to, int flags),
          (from_fd, from, to_fd, to, flags))
