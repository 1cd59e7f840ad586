#include "io/staged_group.h"

#include "base/hash.h"
#include "io/descriptor.h"
#include "io/path.h"
#include "io/staged_file.h"
#include "io/staging_area.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Syncing the file system waits for the disk just once, but also for all that other programs have written. */
#define MOST_SYNCED_SINGLY 16
#define LONGEST_KEPT_NAME 200 /* which leaves room for a number before it */

typedef struct StagedVolume {
    dev_t device;
    StagingArea *area;
} StagedVolume;

typedef struct StagedMember {
    const char *target, *staged, *name;
    bool existed;
    uint64_t old_bytes, added_bytes; /* when appending */
} StagedMember;

Status staged_group_create_directory(StagedGroup *group, const char *directory, Error *err) {
    if (access(directory, F_OK) == 0 || errno != ENOENT) return OK;
    const char *kept = arena_copy(&group->arena, str_of(directory)).ptr,
               *parent = path_directory(kept, &group->arena);
    if (strcmp(parent, kept) != 0) TRY(staged_group_create_directory(group, parent, err));
    LIST_PUSH(&group->arena, group->created, kept);
    return path_create_directories(kept, err);
}

/* A file can be renamed only within its file system. */
static Status find_area(StagedGroup *group, const char *directory, dev_t device, StagingArea **area,
                        Error *err) {
    for (size_t i = 0; i < group->volumes.count; i++) {
        *area = group->volumes.items[i].area;
        if (group->volumes.items[i].device == device) return OK;
    }
    struct stat home;
    if (stat(group->home, &home) == 0 && home.st_dev == device && access(group->home, W_OK) == 0)
        directory = group->home;
    *area = ARENA_NEW(&group->arena, StagingArea);
    TRY(staging_area_open(*area, directory, group->append, &group->arena, err));
    LIST_PUSH(&group->arena, group->volumes, (StagedVolume){device, *area});
    return OK;
}

Status staged_group_add(StagedGroup *group, const char *target, const char *name, const char **staged,
                        Error *err) {
    Arena *arena = &group->arena;
    const char *directory = path_directory(target, arena), *own_name = path_name(target);
    StagingArea *area;
    struct stat facts;
    if (stat(directory, &facts) != 0) return fail_errno(err, "cannot write %s", name);
    TRY(find_area(group, directory, facts.st_dev, &area, err));
    /* It keeps its own name, so that two which the file system takes for one clash in the area, before any
     * harm. */
    StagedMember member = {arena_copy(arena, str_of(target)).ptr,
                           .name = arena_copy(arena, str_of(name)).ptr};
    if (strlen(own_name) > LONGEST_KEPT_NAME)
        own_name = arena_printf(arena, "%016" PRIx64, hash_stable(str_of(own_name)));
    member.staged = arena_printf(arena, "%s/%ju-%s", area->path, (uintmax_t)facts.st_ino, own_name);
    member.existed = stat(target, &facts) == 0;
    member.old_bytes = member.existed ? (uint64_t)facts.st_size : 0;
    *staged = member.staged;
    LIST_PUSH(arena, group->members, member);
    return OK;
}

/* Finds now what would stop a rename: one file's name may have become another's directory. */
static Status check_member(StagedMember *member, Error *err) {
    struct stat facts;
    if (stat(member->staged, &facts) != 0) return fail_errno(err, "cannot write %s", member->name);
    member->added_bytes = (uint64_t)facts.st_size;
    if (stat(member->target, &facts) != 0)
        return errno == ENOENT ? OK : fail_errno(err, "cannot write %s", member->name);
    return S_ISDIR(facts.st_mode) ? fail(err, "cannot write %s: it is a directory", member->name) : OK;
}

static Status sync_member(const StagedMember *member, Error *err) {
    int fd = open(member->staged, O_WRONLY | O_CLOEXEC);
    Status status =
        fd < 0 ? fail_errno(err, "cannot write %s", member->name) : descriptor_sync(fd, member->name, err);
    descriptor_close(&fd);
    return status;
}

Status staged_group_sync(void *subject, Error *err) {
    StagedGroup *group = subject;
    for (size_t i = 0; i < group->members.count; i++) TRY(check_member(&group->members.items[i], err));
    const bool are_few = group->members.count <= MOST_SYNCED_SINGLY;
    for (size_t i = 0; are_few && i < group->members.count; i++)
        TRY(sync_member(&group->members.items[i], err));
    for (size_t i = 0; !are_few && i < group->volumes.count; i++)
        if (syncfs(group->volumes.items[i].area->lock_fd) != 0)
            return fail_errno(err, "cannot write in %s", group->home);
    return OK;
}

/* The staged bytes begin with what suited the file as it was. */
static Status require_unchanged(void *context, ByteSource **existing, Buffer *bytes, Error *err) {
    const StagedMember *member = context;
    (void)bytes;
    return (*existing ? (*existing)->size_bytes : 0) == member->old_bytes
               ? OK
               : fail(err, "cannot append to %s: something else has changed it meanwhile", member->name);
}

static Status append_member(StagedMember *member, Error *err) {
    if (!member->existed && link(member->staged, member->target) == 0) return OK;
    Staging staging = {member->target, member->name, .append = true, .lead_in = require_unchanged,
                       .context = member};
    return staged_file_append(staging, member->staged, member->added_bytes, err);
}

static bool undo_append(const StagedMember *member) {
    int fd = open(member->target, O_WRONLY | O_CLOEXEC);
    struct stat facts;
    bool is_undone =
        fd >= 0 && flock(fd, LOCK_EX) == 0 && fstat(fd, &facts) == 0 &&
        (uint64_t)facts.st_size == member->old_bytes + member->added_bytes &&
        (member->existed ? ftruncate(fd, (off_t)member->old_bytes) : unlink(member->target)) == 0;
    descriptor_close(&fd);
    return is_undone;
}

static Status append_all(StagedGroup *group, Error *err) {
    StagedMember *members = group->members.items;
    for (size_t i = 0; i < group->members.count; i++) {
        if (append_member(&members[i], err) == OK) continue;
        /* Else running the task again would add these rows twice. */
        while (i-- > 0)
            if (!undo_append(&members[i])) error_append(err, "; %s keeps its new rows", members[i].name);
        return FAILED;
    }
    return OK;
}

static Status rename_all(const StagedGroup *group, Error *err) {
    const StagedMember *members = group->members.items;
    for (size_t i = 0; i < group->members.count; i++)
        if (rename(members[i].staged, members[i].target) != 0)
            return fail_errno(err, "cannot replace %s, after replacing %zu other files", members[i].name, i);
    return OK;
}

Status staged_group_commit(void *subject, Error *err) {
    StagedGroup *group = subject;
    const StagedMember *members = group->members.items;
    const sigset_t mask = staging_area_hold_signals();
    const Status status = group->append ? append_all(group, err) : rename_all(group, err);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    TRY(status);
    group->created.count = 0;
    Str synced = STR_BLANK;
    for (size_t i = 0; i < group->members.count; i++) {
        Str directory = str_between(members[i].target, path_name(members[i].target));
        if (!i || !str_equal(directory, synced)) descriptor_sync_directory_of(members[i].target);
        synced = directory;
    }
    return OK;
}

void staged_group_close(void *subject) {
    StagedGroup *group = subject;
    for (size_t i = group->volumes.count; i-- > 0;) staging_area_close(group->volumes.items[i].area);
    for (size_t i = group->created.count; i-- > 0;) rmdir(group->created.items[i]);
    arena_free(&group->arena);
}
