/* Any number of files that appear together or not at all, and need not be open at the same time.
 *
 * Open, write and close each as a StagedFile whose Staging names the group; then call sync, commit and close
 * here. A closed file needs a name, so they wait in a StagingArea: one in `home`, and one on each other file
 * system that is written to. Groups that append in one place take turns. One thread at a time. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct StagedGroup {
    const char *home; /* the directory of most of the files */
    bool append;
    Arena arena;
    LIST(struct StagedVolume) volumes;
    LIST(struct StagedMember) members;
    Names created; /* directories, which go again unless the group commits */
} StagedGroup;

/* For staged_file.c. The first makes a directory and those above it. The second says where the file is to
 * wait. */
MUST_USE Status staged_group_create_directory(StagedGroup *group, const char *directory, Error *err);
MUST_USE Status staged_group_add(StagedGroup *group, const char *target, const char *name,
                                 const char **staged, Error *err);

/* These take a StagedGroup. */
MUST_USE Status staged_group_sync(void *group, Error *err);
MUST_USE Status staged_group_commit(void *group, Error *err);
void staged_group_close(void *group);
