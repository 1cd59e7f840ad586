/* System calls on file descriptors, without their short and interrupted cases. `name` is for messages. */
#pragma once

#include "base/error.h"
#include "base/str.h"

/* Returns ENOUGH if the reader of a pipe has gone. */
MUST_USE Status descriptor_write(int fd, Str bytes, const char *name, Error *err);
MUST_USE Status descriptor_write_at(int fd, Str bytes, uint64_t offset, const char *name, Error *err);
MUST_USE Status descriptor_read_some(int fd, char *into, size_t capacity, size_t *got, const char *name,
                                     Error *err);
/* Fails if the file ends first. */
MUST_USE Status descriptor_read_at(int fd, char *into, size_t len, uint64_t offset, const char *name,
                                   Error *err);
MUST_USE Status descriptor_sync(int fd, const char *name, Error *err);
/* Makes the names in the directory that holds `path` durable. By then the file is in place and cannot be
 * taken back, so a failure is only a warning. */
void descriptor_sync_directory_of(const char *path);
/* Does nothing if *fd is -1, and leaves it so. */
void descriptor_close(int *fd);
