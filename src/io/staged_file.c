#include "io/staged_file.h"

#include "io/append_journal.h"
#include "io/descriptor.h"
#include "io/file_source.h"
#include "io/path.h"
#include "io/staged_group.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The disk starts on each stretch of this size while we go on working, which leaves little for the final
 * sync. */
#define FLUSH_STEP_BYTES (8 * MIB)
#define MOST_TEMPORARY_NAMES 1000

bool path_is_special(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode);
}

bool path_is_open_as(int fd, const char *path) {
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(fd, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

static Status write_staged(ByteSink *self, Str bytes, Error *err) {
    StagedFile *file = (StagedFile *)self;
    if (file->staging.elsewhere) return sink_write(file->staging.elsewhere, bytes, err);
    TRY(descriptor_write(file->fd, bytes, self->name, err));
    file->size_bytes += bytes.len;
    if (file->target && file->size_bytes - file->flushing_bytes >= FLUSH_STEP_BYTES) {
        sync_file_range(file->fd, (off_t)file->flushing_bytes, 0, SYNC_FILE_RANGE_WRITE);
        file->flushing_bytes = file->size_bytes;
    }
    return OK;
}

/* A live run holds the lock on its temporary file, so one that can be locked was left by a dead run. */
static void remove_if_abandoned(const char *path) {
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && path_is_open_as(fd, path)) unlink(path);
    descriptor_close(&fd);
}

static int link_unnamed(StagedFile *file, const char *path) {
    return linkat(AT_FDCWD, arena_printf(&file->arena, "/proc/self/fd/%d", file->fd), AT_FDCWD, path,
                  AT_SYMLINK_FOLLOW);
}

static mode_t creation_mode(const StagedFile *file) {
    return file->staging.is_private || access(file->target, F_OK) == 0 ? 0600 : 0666;
}

/* Names the unnamed file or, where the file system has no such files, creates a named one. */
static Status take_temporary_name(StagedFile *file, Error *err) {
    for (int attempt = 0; attempt < MOST_TEMPORARY_NAMES; attempt++) {
        const char *path =
            path_companion(file->target, arena_printf(&file->arena, "%d", attempt), &file->arena);
        remove_if_abandoned(path);
        bool is_unnamed = file->fd >= 0;
        if (!is_unnamed) file->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, creation_mode(file));
        if (is_unnamed ? link_unnamed(file, path) != 0 : file->fd < 0) {
            if (errno == EEXIST) continue;
            break;
        }
        flock(file->fd, LOCK_EX);
        if (path_is_open_as(file->fd, path)) {
            file->temporary = path;
            return OK;
        }
        descriptor_close(&file->fd); /* another run took it for abandoned before we had locked it */
        if (is_unnamed) break;
    }
    return fail_errno(err, "cannot write %s", file->sink.name);
}

static Status copy_permissions(StagedFile *file, Error *err) {
    struct stat old;
    if (stat(file->target, &old) != 0) return OK;
    if (S_ISDIR(old.st_mode)) return fail(err, "cannot write %s: it is a directory", file->sink.name);
    if (access(file->target, W_OK) != 0) return fail_errno(err, "cannot write %s", file->sink.name);
    /* If the group cannot be kept, its rights must not pass to ours. */
    if (fchown(file->fd, old.st_uid, old.st_gid) != 0 && fchown(file->fd, (uid_t)-1, old.st_gid) != 0)
        old.st_mode &= ~(mode_t)070;
    char rights[4096];
    const char *attribute = "system.posix_acl_access";
    ssize_t len = getxattr(file->target, attribute, rights, sizeof rights);
    if (len <= 0)
        fremovexattr(file->fd, attribute);
    else if (fsetxattr(file->fd, attribute, rights, (size_t)len, 0) != 0)
        return fail_errno(err, "cannot keep the permissions of %s", file->sink.name);
    /* Shares that have one mode for all files refuse the call. */
    if (fchmod(file->fd, old.st_mode & 07777) != 0 && errno != EPERM && errno != EOPNOTSUPP)
        return fail_errno(err, "cannot keep the permissions of %s", file->sink.name);
    return OK;
}

static Status open_unnamed(StagedFile *file, const char *directory, Error *err) {
    if (access("/proc/self/fd", F_OK) == 0)
        file->fd = open(directory, O_RDWR | O_TMPFILE | O_CLOEXEC, creation_mode(file));
    if (file->fd < 0) return take_temporary_name(file, err);
    flock(file->fd, LOCK_EX);
    return OK;
}

static Status open_beside_target(StagedFile *file, Error *err) {
    file->target = path_follow_links(file->staging.path, &file->arena);
    const char *directory = path_directory(file->target, &file->arena);
    StagedGroup *group = file->staging.group;
    if (file->staging.create_directory)
        TRY(group ? staged_group_create_directory(group, directory, err)
                  : path_create_directories(directory, err));
    if (access(directory, F_OK) != 0 && errno == ENOENT)
        return fail(err,
                    "cannot write %s: the directory %s does not exist; create_directory = \"true\" makes it",
                    file->sink.name, directory);
    TRY(append_journal_recover(file->target, err));
    TRY(open_unnamed(file, directory, err));
    if (group) TRY(staged_group_add(group, file->target, file->sink.name, &file->waiting_path, err));
    return copy_permissions(file, err);
}

static bool has_contents(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && facts.st_size > 0;
}

static Status ask_lead_in(StagedFile *file, bool starts_file, Buffer *bytes, Error *err) {
    if (!file->staging.lead_in) return OK;
    ByteSource *existing = NULL;
    if (!starts_file)
        TRY(file_source_adopt(open(file->target, O_RDONLY | O_CLOEXEC), file->sink.name, &existing, err));
    Status status = file->staging.lead_in(file->staging.context, &existing, bytes, err);
    source_close(existing);
    return status;
}

static Status open_descriptor(StagedFile *file, Error *err) {
    const char *path = file->staging.path;
    bool is_device_name = path && (strncmp(path, "/dev/", 5) == 0 || strncmp(path, "/proc/", 6) == 0);
    if (!path || (is_device_name && path_is_open_as(STDOUT_FILENO, path)))
        file->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    else if (is_device_name && path_is_open_as(STDERR_FILENO, path))
        file->fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    else if (path_is_special(path))
        file->fd = open(path, O_WRONLY | O_CLOEXEC);
    else
        TRY(open_beside_target(file, err));
    return file->fd < 0 ? fail_errno(err, "cannot write %s", file->sink.name) : OK;
}

Status staged_file_open(StagedFile *file, Staging staging, Error *err) {
    *file = (StagedFile){.sink = {.write = write_staged, .name = staging.name}, .staging = staging, .fd = -1};
    if (!staging.elsewhere) TRY(open_descriptor(file, err));
    Buffer lead_in = {0};
    file->starts_file = !staging.append || !file->target || !has_contents(file->target);
    Status status = ask_lead_in(file, file->starts_file, &lead_in, err);
    if (status == OK) status = sink_write(&file->sink, buffer_text(&lead_in), err);
    file->lead_in_bytes = lead_in.len;
    buffer_free(&lead_in);
    return status;
}

Status staged_file_read_back(const StagedFile *file, char *into, size_t len, uint64_t offset, Error *err) {
    return descriptor_read_at(file->fd, into, len, offset, file->sink.name, err);
}

Status staged_file_cut(StagedFile *file, uint64_t size_bytes, Error *err) {
    file->size_bytes = file->flushing_bytes = size_bytes;
    return ftruncate(file->fd, (off_t)size_bytes) == 0 && lseek(file->fd, 0, SEEK_END) >= 0
               ? OK
               : fail_errno(err, "cannot write %s", file->sink.name);
}

/* The file was made in its own directory, so it has the group and the rights that a new file gets there. */
static Status hand_to_group(StagedFile *file, Error *err) {
    const char *name = file->sink.name;
    if (access(file->waiting_path, F_OK) == 0)
        return fail(err,
                    "cannot write %s: this file system takes it for another of the files, whose name differs "
                    "only in case",
                    name);
    if ((file->temporary ? rename(file->temporary, file->waiting_path)
                         : link_unnamed(file, file->waiting_path)) != 0)
        return fail_errno(err, "cannot write %s", name);
    file->temporary = NULL;
    /* A network file system reports a failed write when the file is closed. */
    const int fd = file->fd;
    file->fd = -1;
    return close(fd) == 0 ? OK : fail_errno(err, "cannot write %s", name);
}

Status staged_file_sync(StagedFile *file, Error *err) {
    if (file->waiting_path) return hand_to_group(file, err);
    return file->target && file->starts_file ? descriptor_sync(file->fd, file->sink.name, err) : OK;
}

static Status copy_rows(StagedFile *file, int target_fd, Buffer *scratch, Error *err) {
    TRY(descriptor_write(target_fd, buffer_text(scratch), file->sink.name, err));
    char *piece = buffer_reserve(scratch, MIB);
    for (uint64_t offset = file->lead_in_bytes; offset < file->size_bytes; offset += MIB) {
        size_t len = MIN(MIB, file->size_bytes - offset);
        TRY(staged_file_read_back(file, piece, len, offset, err));
        TRY(descriptor_write(target_fd, (Str){piece, len}, file->sink.name, err));
    }
    return descriptor_sync(target_fd, file->sink.name, err);
}

static Status append_locked(StagedFile *file, int target_fd, Buffer *lead_in, Error *err) {
    TRY(append_journal_undo(file->target, target_fd, err));
    TRY(ask_lead_in(file, !has_contents(file->target), lead_in, err));
    Status status = append_journal_begin(file->target, target_fd,
                                         lead_in->len + file->size_bytes - file->lead_in_bytes, err);
    if (status == OK) status = copy_rows(file, target_fd, lead_in, err);
    if (status == OK) status = append_journal_end(file->target, err);
    Error secondary; /* if undoing fails as well, the journal stays for the next run */
    if (status != OK && append_journal_undo(file->target, target_fd, &secondary) != OK)
        error_append(err, "; %s", secondary.message);
    return status;
}

static Status commit_append(StagedFile *file, Error *err) {
    int fd = -1;
    do { /* the file may be replaced while we wait for its lock */
        descriptor_close(&fd);
        fd = open(file->target, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, creation_mode(file));
        if (fd < 0 || flock(fd, LOCK_EX) != 0) {
            error_set_errno(err, "cannot append to %s", file->sink.name);
            descriptor_close(&fd);
            return FAILED;
        }
    } while (!path_is_open_as(fd, file->target));
    Buffer lead_in = {0};
    Status status = append_locked(file, fd, &lead_in, err);
    buffer_free(&lead_in);
    close(fd);
    return status;
}

Status staged_file_append(Staging staging, const char *staged_path, uint64_t size_bytes, Error *err) {
    StagedFile file = {.sink.name = staging.name,
                       staging,
                       .target = staging.path,
                       .fd = open(staged_path, O_RDONLY | O_CLOEXEC),
                       size_bytes};
    Status status =
        file.fd < 0 ? fail_errno(err, "cannot append to %s", staging.name) : commit_append(&file, err);
    staged_file_close(&file);
    return status;
}

Status staged_file_commit(StagedFile *file, Error *err) {
    if (!file->target || file->staging.group) return OK;
    /* Linking never replaces, so it serves for a new file, and of two runs that append only one starts it. */
    bool is_linked = file->starts_file && (file->temporary ? link(file->temporary, file->target)
                                                           : link_unnamed(file, file->target)) == 0;
    if (!is_linked) {
        if (file->staging.append) return commit_append(file, err);
        if (!file->temporary) TRY(take_temporary_name(file, err));
        if (rename(file->temporary, file->target) != 0)
            return fail_errno(err, "cannot replace %s", file->sink.name);
        file->temporary = NULL;
    }
    flock(file->fd, LOCK_UN);
    descriptor_sync_directory_of(file->target);
    return OK;
}

void staged_file_close(StagedFile *file) {
    if (file->temporary) unlink(file->temporary);
    file->temporary = NULL;
    descriptor_close(&file->fd);
    arena_free(&file->arena);
}
