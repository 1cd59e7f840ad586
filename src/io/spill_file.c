#include "io/spill_file.h"

#include "io/descriptor.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void spill_file_init(SpillFile *file, const char *directory) {
    if (!directory) directory = getenv("TMPDIR");
    *file = (SpillFile){.directory = directory && *directory ? directory : P_tmpdir,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .fd = -1};
    snprintf(file->name, sizeof file->name, "a temporary file in %s", file->directory);
}

static Status create(SpillFile *file, Error *err) {
    file->fd = open(file->directory, O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
    if (file->fd >= 0) return OK;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/penstock-XXXXXX", file->directory);
    file->fd = mkostemp(path, O_CLOEXEC);
    return file->fd >= 0 && unlink(path) == 0 ? OK : fail_errno(err, "cannot create %s", file->name);
}

Status spill_file_write(SpillFile *file, Str bytes, SpillExtent *extent, Error *err) {
    pthread_mutex_lock(&file->lock);
    Status status = file->fd < 0 ? create(file, err) : OK;
    *extent = (SpillExtent){file->size_bytes, bytes.len};
    file->size_bytes += bytes.len;
    pthread_mutex_unlock(&file->lock);
    TRY(status);
    return descriptor_write_at(file->fd, bytes, extent->offset, file->name, err);
}

Status spill_file_read(SpillFile *file, SpillExtent extent, char *into, Error *err) {
    return descriptor_read_at(file->fd, into, extent.len, extent.offset, file->name, err);
}

void spill_file_close(SpillFile *file) {
    descriptor_close(&file->fd);
}
