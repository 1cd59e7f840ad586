#include "io/append_journal.h"

#include "io/descriptor.h"
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    uint64_t inode, old_bytes, new_bytes;
} Journal;

typedef struct {
    char text[PATH_MAX];
} JournalPath;

static JournalPath journal_path(const char *path) {
    JournalPath journal;
    Arena scratch = {0};
    snprintf(journal.text, sizeof journal.text, "%s",
             path_companion(path_follow_links(path, &scratch), "append", &scratch));
    arena_free(&scratch);
    return journal;
}

Status append_journal_begin(const char *path, int fd, uint64_t added_bytes, Error *err) {
    struct stat facts;
    JournalPath name = journal_path(path);
    int file = fstat(fd, &facts) == 0 ? open(name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644) : -1;
    if (file < 0) return fail_errno(err, "cannot append to %s: cannot create %s", path, name.text);
    Journal journal = {facts.st_ino, (uint64_t)facts.st_size, (uint64_t)facts.st_size + added_bytes};
    Status status = descriptor_write(file, (Str){(const char *)&journal, sizeof journal}, path, err);
    if (status == OK) status = descriptor_sync(file, path, err);
    close(file);
    if (status == OK) descriptor_sync_directory_of(name.text);
    return status;
}

Status append_journal_end(const char *path, Error *err) {
    JournalPath name = journal_path(path);
    if (unlink(name.text) != 0) return fail_errno(err, "cannot remove %s", name.text);
    descriptor_sync_directory_of(name.text);
    return OK;
}

Status append_journal_undo(const char *path, int fd, Error *err) {
    JournalPath name = journal_path(path);
    int file = open(name.text, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0) return errno == ENOENT ? OK : fail_errno(err, "cannot read %s", name.text);
    Journal journal;
    struct stat facts;
    size_t got = 0;
    Status status = descriptor_read_some(file, (char *)&journal, sizeof journal, &got, name.text, err);
    close(file);
    TRY(status);
    /* A journal that is not whole was cut off before the file was touched. */
    if (got == sizeof journal && fstat(fd, &facts) == 0 && facts.st_ino == journal.inode &&
        (uint64_t)facts.st_size > journal.old_bytes) {
        if ((uint64_t)facts.st_size > journal.new_bytes)
            return fail(err,
                        "an append to %s was cut off, and something else has added to it since; check it "
                        "from byte %llu on, then remove %s",
                        path, (unsigned long long)journal.old_bytes, name.text);
        if (ftruncate(fd, (off_t)journal.old_bytes) != 0)
            return fail_errno(err, "cannot undo a broken append to %s", path);
        TRY(descriptor_sync(fd, path, err));
    }
    return append_journal_end(path, err);
}

Status append_journal_recover(const char *path, Error *err) {
    JournalPath name = journal_path(path);
    if (access(name.text, F_OK) != 0) return OK;
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? append_journal_end(path, err)
                               : fail_errno(err, "cannot undo a broken append to %s", path);
    Status status = flock(fd, LOCK_EX) == 0 ? append_journal_undo(path, fd, err)
                                            : fail_errno(err, "cannot lock %s", path);
    close(fd);
    return status;
}
