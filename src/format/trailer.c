#include "format/trailer.h"

#include "base/memory.h"
#include "flow/task.h"

#define FIRST_WINDOW_BYTES (64 * KIB)

/* Where the trailer would start if the file ended with this text, or 0 if that is not within it. More text
 * can only move it on. */
static size_t find_start(Trailer trailer, Str text) {
    size_t count = 0;
    for (bool is_filled = false; text.len; text.len--) {
        const char last = text.ptr[text.len - 1];
        if (trailer.newline.len ? str_ends_with(text, trailer.newline) : is_line_end(last)) {
            count += is_filled;
            if (count == trailer.line_count) break;
            is_filled = false;
            text.len -= trailer.newline.len ? trailer.newline.len - 1 : 0;
        } else {
            is_filled |= !is_white(last) && last != '\x1A';
        }
    }
    return text.len;
}

static Status check_window(const ByteSource *source, size_t window_bytes, Error *err) {
    if (window_bytes <= LONGEST_VALUE_BYTES) return OK;
    return fail(err, "%s: the lines that skip_trailer names are longer than the limit of 64 MiB",
                source->name);
}

static Status find_offset(ByteSource *source, Trailer trailer, Buffer *tail, uint64_t *offset, Error *err) {
    for (size_t window_bytes = FIRST_WINDOW_BYTES;; window_bytes *= 4) {
        TRY(check_window(source, window_bytes, err));
        size_t len = MIN(window_bytes, source->size_bytes - source->position);
        TRY(source_read_at(source, buffer_reserve(tail, len), len, source->size_bytes - len, err));
        size_t start = find_start(trailer, (Str){tail->data, len});
        *offset = source->size_bytes - len + start;
        if (start || len < window_bytes) return OK;
    }
}

static Status shorten(ByteSource **source, Trailer trailer, Error *err) {
    const size_t taken_bytes = (*source)->position;
    Buffer tail = {0};
    uint64_t offset;
    Status status = find_offset(*source, trailer, &tail, &offset, err);
    buffer_free(&tail);
    TRY(status);
    *source = source_part(*source, offset, true);
    (*source)->position = (*source)->given_bytes = taken_bytes;
    return OK;
}

typedef struct {
    ByteSource source;
    ByteSource *whole;
    Trailer trailer;
} HoldingBack;

static Status read_before_trailer(ByteSource *self, char *into, size_t capacity, size_t *got, Error *err) {
    HoldingBack *holder = (HoldingBack *)self;
    for (size_t window_bytes = FIRST_WINDOW_BYTES;; window_bytes *= 4) {
        Str ahead;
        TRY(check_window(self, window_bytes, err));
        TRY(source_peek(holder->whole, capacity + window_bytes, &ahead, err));
        size_t start = find_start(holder->trailer, ahead);
        if (start || holder->whole->has_ended)
            return source_read(holder->whole, into, MIN(capacity, start), got, err);
    }
}

static void close_holder(ByteSource *self) {
    source_close(((HoldingBack *)self)->whole);
    memory_free(self, sizeof(HoldingBack));
}

Status trailer_drop(ByteSource **source, Trailer trailer, Error *err) {
    if (!trailer.line_count) return OK;
    if ((*source)->read_at) return shorten(source, trailer, err);
    HoldingBack *holder = memory_alloc(sizeof *holder);
    *holder = (HoldingBack){
        {.read_some = read_before_trailer, .close = close_holder, .name = (*source)->name}, *source, trailer};
    *source = &holder->source;
    return OK;
}
