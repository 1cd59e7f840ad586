/* A file that appears whole or not at all.
 *
 * Call open, write through `sink`, then sync, commit and close. The bytes go to a file without a name beside
 * the target, so nothing is left behind however the process ends; commit renames it into place. Permissions
 * and symbolic links survive. Closing without a commit leaves the target as it was. Devices, FIFOs and our
 * own standard output cannot be staged, and are written directly. */
#pragma once

#include "io/sink.h"
#include "io/source.h"

/* What must come before the rows, given what the file holds: a header if *existing is NULL, else perhaps a
 * missing line end. It may refuse the file, and may wrap *existing. When appending it is asked again under
 * the lock, because another run may have written meanwhile. */
typedef Status LeadIn(void *context, ByteSource **existing, Buffer *bytes, Error *err);

typedef struct {
    const char *path; /* NULL for standard output */
    const char *name; /* for messages */
    bool append;
    bool create_directory;
    bool is_private; /* a new file gets mode 0600 */
    LeadIn *lead_in; /* may be NULL */
    void *context;
    ByteSink *elsewhere;       /* if not NULL, takes the bytes in place of a file */
    struct StagedGroup *group; /* if not NULL, syncing and committing are left to it (io/staged_group.h) */
} Staging;

typedef struct {
    ByteSink sink;
    Staging staging;
    Arena arena;
    const char *target;       /* the path, with links followed; NULL when writing directly */
    const char *temporary;    /* the staged file's name while it has one */
    const char *waiting_path; /* where a group wants it when it is complete */
    int fd;
    uint64_t size_bytes, lead_in_bytes, flushing_bytes;
    bool starts_file; /* the staged bytes begin as a file of their own would */
} StagedFile;

/* Whether or not this succeeds, the file must be closed. */
MUST_USE Status staged_file_open(StagedFile *file, Staging staging, Error *err);
MUST_USE Status staged_file_sync(StagedFile *file, Error *err);
MUST_USE Status staged_file_commit(StagedFile *file, Error *err);
void staged_file_close(StagedFile *file);

/* Whether the two that follow can be used. */
static inline bool staged_file_can_take_back(const StagedFile *file) {
    return file->target != NULL;
}

/* Safe from many threads. */
MUST_USE Status staged_file_read_back(const StagedFile *file, char *into, size_t len, uint64_t offset,
                                      Error *err);
/* Drops all but the first bytes that were written. */
MUST_USE Status staged_file_cut(StagedFile *file, uint64_t size_bytes, Error *err);

/* Appends a file that was staged earlier, as committing would. The path's links have been followed. */
MUST_USE Status staged_file_append(Staging staging, const char *staged_path, uint64_t size_bytes, Error *err);

/* Whether the path names the file that is open. */
bool path_is_open_as(int fd, const char *path);
/* Whether the path is a device, a FIFO or the like. */
bool path_is_special(const char *path);
