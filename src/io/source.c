#include "io/source.h"

#include "base/memory.h"

static Status read_fresh(ByteSource *source, char *into, size_t capacity, size_t *got, Error *err) {
    while (*got < capacity && !source->has_ended) {
        size_t some = 0;
        TRY(source->read_some(source, into + *got, capacity - *got, &some, err));
        source->has_ended = some == 0;
        source->given_bytes += some;
        *got += some;
    }
    return OK;
}

Status source_read(ByteSource *source, char *into, size_t capacity, size_t *got, Error *err) {
    *got = MIN(capacity, source->ahead_bytes);
    memcpy(into, source_ahead(source).ptr, *got);
    source->ahead_bytes -= *got;
    Status status = read_fresh(source, into, capacity, got, err);
    source->position += *got;
    return status;
}

Status source_peek(ByteSource *source, size_t len, Str *ahead, Error *err) {
    Buffer *buffer = &source->peeked;
    Status status = OK;
    /* One byte more than a small file holds is enough to find its end. */
    if (source->read_at) len = MIN(len, source->size_bytes - source->position + 1);
    if (source->ahead_bytes < len && !source->has_ended) {
        buffer_drop_front(buffer, buffer->len - source->ahead_bytes);
        buffer_reserve(buffer, len - buffer->len);
        status = read_fresh(source, buffer->data, len, &buffer->len, err);
        source->ahead_bytes = buffer->len;
    }
    *ahead = source_ahead(source);
    return status;
}

void source_skip(ByteSource *source, size_t len) {
    source->ahead_bytes -= len;
    source->position += len;
}

Status source_read_rest(ByteSource *source, size_t limit_bytes, Arena *arena, Str *rest, Error *err) {
    Str ahead = STR_BLANK;
    do {
        TRY(source_peek(source, MIN(MAX(2 * ahead.len, 64 * KIB), limit_bytes + 1), &ahead, err));
        if (ahead.len > limit_bytes)
            return fail(err, "%s is larger than the limit of %zu MiB", source->name, limit_bytes / MIB);
    } while (!source->has_ended);
    *rest = arena_copy(arena, ahead);
    source_skip(source, ahead.len);
    return OK;
}

Status source_read_in_order(ByteSource *source, char *into, size_t capacity, size_t *got, Error *err) {
    size_t len = MIN(capacity, source->size_bytes - source->given_bytes);
    TRY(source_read_at(source, into, len, source->given_bytes, err));
    *got = len;
    return OK;
}

typedef struct {
    ByteSource source;
    ByteSource *whole;
    bool owns;
} PartSource;

static Status read_part(ByteSource *self, char *into, size_t len, uint64_t offset, Error *err) {
    return source_read_at(((PartSource *)self)->whole, into, len, offset, err);
}

static void close_part(ByteSource *self) {
    PartSource *part = (PartSource *)self;
    if (part->owns) source_close(part->whole);
    memory_free(part, sizeof *part);
}

ByteSource *source_part(ByteSource *whole, uint64_t size_bytes, bool owns) {
    PartSource *part = memory_alloc(sizeof *part);
    *part = (PartSource){{source_read_in_order, read_part, close_part, whole->name, size_bytes}, whole, owns};
    return &part->source;
}

void source_close(ByteSource *source) {
    if (!source) return;
    buffer_free(&source->peeked);
    source->close(source);
}
