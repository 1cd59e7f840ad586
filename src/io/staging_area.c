#include "io/staging_area.h"

#include "io/descriptor.h"
#include "io/path.h"
#include "io/staged_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A worker may add a file while the signal handler is removing them. */
#define MOST_REMOVAL_ATTEMPTS 100

static const int ending_signals[] = {SIGHUP, SIGINT, SIGTERM};
static StagingArea *_Atomic newest_area;

/* Only system calls, since a signal handler uses it. */
static void remove_files(const StagingArea *area) {
    int fd = open(area->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct dirent64 entries[16];
    for (ssize_t len; (len = getdents64(fd, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < len;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + at);
            if (is_digit(entry->d_name[0])) unlinkat(fd, entry->d_name, 0);
            at += entry->d_reclen;
        }
    }
    descriptor_close(&fd);
}

static void remove_areas_and_end(int number) {
    for (const StagingArea *area = newest_area; area; area = area->older) {
        remove_files(area);
        unlink(area->lock_path);
        /* Once another run has made the lock anew, the directory is theirs. */
        for (int i = 0;
             i < MOST_REMOVAL_ATTEMPTS && rmdir(area->path) != 0 && access(area->lock_path, F_OK) != 0; i++)
            remove_files(area);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_on_signal(StagingArea *area) {
    area->older = newest_area;
    newest_area = area;
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction present;
        if (sigaction(ending_signals[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(ending_signals[i], &(struct sigaction){.sa_handler = remove_areas_and_end}, NULL);
    }
}

sigset_t staging_area_hold_signals(void) {
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) sigaddset(&held, ending_signals[i]);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    return before;
}

/* Leaves area->lock_fd at -1 if another run has it. */
static Status try_locking(StagingArea *area, const char *directory, bool waits, Error *err) {
    do { /* whoever had the lock before us removes it, and the directory */
        descriptor_close(&area->lock_fd);
        const bool is_made = mkdir(area->path, 0700) == 0;
        if (!is_made && errno != EEXIST) return fail_errno(err, "cannot write in %s", directory);
        struct stat facts;
        if (lstat(area->path, &facts) == 0 && !S_ISDIR(facts.st_mode))
            return fail(err, "cannot write in %s: %s is in the way", directory, area->path);
        area->lock_fd = open(area->lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        if (area->lock_fd < 0 && errno == ENOENT) continue;
        if (area->lock_fd >= 0 && flock(area->lock_fd, LOCK_EX | (waits ? 0 : LOCK_NB)) == 0) continue;
        const Status status = errno == EWOULDBLOCK ? OK : fail_errno(err, "cannot lock %s", area->lock_path);
        descriptor_close(&area->lock_fd);
        if (is_made) rmdir(area->path);
        return status;
    } while (!path_is_open_as(area->lock_fd, area->lock_path));
    return OK;
}

Status staging_area_open(StagingArea *area, const char *directory, bool waits, Arena *arena, Error *err) {
    area->lock_fd = -1;
    for (int number = 0; area->lock_fd < 0; number++) {
        area->path = path_join(
            directory, arena_printf(arena, ".penstock-%ld.staged.%d", (long)geteuid(), number), arena);
        area->lock_path = path_join(area->path, "lock", arena);
        TRY(try_locking(area, directory, waits, err));
    }
    remove_on_signal(area);
    remove_files(area);
    return OK;
}

void staging_area_close(StagingArea *area) {
    assert(newest_area == area);
    remove_files(area);
    newest_area = area->older;
    unlink(area->lock_path);
    descriptor_close(&area->lock_fd);
    rmdir(area->path);
}
