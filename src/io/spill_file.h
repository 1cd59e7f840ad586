/* Scratch space on disk for what does not fit in memory. The file has no name, so it vanishes with the
 * process however that ends. It is created by the first write. Writes and reads are safe from
 * many threads. */
#pragma once

#include "base/error.h"
#include "base/str.h"

#include <pthread.h>

typedef struct {
    const char *directory;
    char name[256]; /* for messages */
    pthread_mutex_t lock;
    int fd;
    uint64_t size_bytes;
} SpillFile;

typedef struct {
    uint64_t offset;
    size_t len;
} SpillExtent;

/* A NULL directory means TMPDIR, else the system's. */
void spill_file_init(SpillFile *file, const char *directory);
MUST_USE Status spill_file_write(SpillFile *file, Str bytes, SpillExtent *extent, Error *err);
MUST_USE Status spill_file_read(SpillFile *file, SpillExtent extent, char *into, Error *err);
void spill_file_close(SpillFile *file);
