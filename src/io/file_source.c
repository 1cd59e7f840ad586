#include "io/file_source.h"

#include "base/memory.h"
#include "io/append_journal.h"
#include "io/descriptor.h"
#include "io/fence.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    ByteSource source;
    int fd;
    uint64_t next_offset; /* of read_some, in a regular file */
} FileSource;

static Status read_stream(ByteSource *self, char *into, size_t capacity, size_t *got, Error *err) {
    return descriptor_read_some(((FileSource *)self)->fd, into, capacity, got, self->name, err);
}

static Status read_at(ByteSource *self, char *into, size_t len, uint64_t offset, Error *err) {
    return descriptor_read_at(((FileSource *)self)->fd, into, len, offset, self->name, err);
}

static Status read_regular(ByteSource *self, char *into, size_t capacity, size_t *got, Error *err) {
    FileSource *file = (FileSource *)self;
    size_t len = MIN(capacity, self->size_bytes - file->next_offset);
    TRY(read_at(self, into, len, file->next_offset, err));
    file->next_offset += len;
    *got = len;
    return OK;
}

static void close_file(ByteSource *self) {
    close(((FileSource *)self)->fd);
    memory_free(self, sizeof(FileSource));
}

Status file_source_adopt(int fd, const char *name, ByteSource **source, Error *err) {
    struct stat facts;
    if (fd < 0 || fstat(fd, &facts) != 0) {
        error_set_errno(err, "cannot open %s", name);
        descriptor_close(&fd);
        return FAILED;
    }
    FileSource *file = memory_alloc(sizeof *file);
    *file = (FileSource){.source = {.read_some = read_stream, .close = close_file, .name = name}, .fd = fd};
    /* Files under /proc claim to be regular and empty, so an empty file is read as a stream. */
    if (S_ISREG(facts.st_mode) && facts.st_size > 0 && lseek(fd, 0, SEEK_CUR) == 0) {
        file->source.read_some = read_regular;
        file->source.read_at = read_at;
        file->source.size_bytes = (uint64_t)facts.st_size;
    }
    *source = &file->source;
    return OK;
}

Status file_source_open(const char *path, const char *name, ByteSource **source, Error *err) {
    TRY(fence_check(path, name, err));
    TRY(append_journal_recover(path, err));
    return file_source_adopt(open(path, O_RDONLY | O_CLOEXEC), name, source, err);
}

Status file_read_all(const char *path, size_t limit_bytes, Arena *arena, Str *contents, Error *err) {
    ByteSource *source;
    TRY(file_source_open(path, path, &source, err));
    Status status = source_read_rest(source, limit_bytes, arena, contents, err);
    source_close(source);
    return status;
}
