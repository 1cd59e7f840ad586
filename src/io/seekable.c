#include "io/seekable.h"

#include "base/memory.h"

#define COPY_STEP_BYTES (256 * KIB)

typedef struct StreamCopy {
    const char *name; /* NULL until it is made */
    SpillExtent extent;
} StreamCopy;

typedef struct {
    ByteSource source;
    SpillFile *spill, own_spill;
    uint64_t offset;
} CopySource;

static Status copy_stream(ByteSource *stream, SpillFile *spill, StreamCopy *copy, Error *err) {
    SpillExtent whole = {spill->size_bytes, 0}, piece;
    for (;;) {
        Str ahead;
        TRY(source_peek(stream, COPY_STEP_BYTES, &ahead, err));
        if (!ahead.len) break;
        TRY(spill_file_write(spill, ahead, &piece, err));
        source_skip(stream, ahead.len);
        whole.len += piece.len;
    }
    *copy = (StreamCopy){stream->name, whole};
    return OK;
}

static Status read_copy(ByteSource *self, char *into, size_t len, uint64_t offset, Error *err) {
    const CopySource *copy = (CopySource *)self;
    return len ? spill_file_read(copy->spill, (SpillExtent){copy->offset + offset, len}, into, err) : OK;
}

static void close_copy(ByteSource *self) {
    CopySource *copy = (CopySource *)self;
    if (copy->spill == &copy->own_spill) spill_file_close(copy->spill);
    memory_free(copy, sizeof *copy);
}

static CopySource *open_copy(SpillFile *spill, StreamCopy copy) {
    CopySource *opened = memory_alloc(sizeof *opened);
    *opened =
        (CopySource){.source = {source_read_in_order, read_copy, close_copy, copy.name, copy.extent.len},
                     .spill = spill,
                     .offset = copy.extent.offset};
    return opened;
}

Status source_make_seekable(ByteSource **source, Error *err) {
    ByteSource *stream = *source;
    if (stream->read_at) return OK;
    StreamCopy copy = {stream->name};
    CopySource *opened = open_copy(NULL, copy);
    opened->spill = &opened->own_spill;
    spill_file_init(opened->spill, NULL);
    Status status = copy_stream(stream, opened->spill, &copy, err);
    opened->source.size_bytes = copy.extent.len;
    source_close(stream);
    *source = &opened->source;
    return status;
}

static Status open_rereadable(FileSet *self, size_t index, ByteSource **source, Error *err) {
    RereadableFiles *files = (RereadableFiles *)self;
    StreamCopy *copy = &files->copies[index];
    if (!copy->name) {
        TRY(files->origin->open(files->origin, index, source, err));
        if ((*source)->read_at) return OK;
        TRY(copy_stream(*source, &files->spill, copy, err));
        source_close(*source);
    }
    *source = &open_copy(&files->spill, *copy)->source;
    return OK;
}

void rereadable_files_init(RereadableFiles *files, FileSet *origin, Arena *arena) {
    *files = (RereadableFiles){
        .files = {.names = origin->names, .total_bytes = origin->total_bytes, .open = open_rereadable},
        .origin = origin,
        .copies = ARENA_ZEROED(arena, StreamCopy, origin->names.count)};
    spill_file_init(&files->spill, NULL);
}

void rereadable_files_close(void *files) {
    spill_file_close(&((RereadableFiles *)files)->spill);
}
