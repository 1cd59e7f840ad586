/* Bytes from anywhere: a file, a pipe, a server, or another source through a decoder. Formats read only
 * through this, so they work over all of them.
 *
 * An implementation embeds a ByteSource as its first member. One thread at a time may use a source, except
 * that source_read_at is safe from many. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

typedef struct ByteSource ByteSource;

struct ByteSource {
    /* Gives at least one byte, or none at the end. */
    Status (*read_some)(ByteSource *self, char *into, size_t capacity, size_t *got, Error *err);
    /* NULL unless the source can be read anywhere, in which case size_bytes is known. Reads all of `len`. */
    Status (*read_at)(ByteSource *self, char *into, size_t len, uint64_t offset, Error *err);
    /* Frees the implementation, this struct included. */
    void (*close)(ByteSource *self);
    const char *name; /* for messages; outlives the source */
    uint64_t size_bytes;

    uint64_t position;    /* bytes read or skipped so far */
    uint64_t given_bytes; /* by read_some so far */
    Buffer peeked;
    size_t ahead_bytes; /* those at its end that are not yet read */
    bool has_ended;
};

/* Fills `into` unless the source ends. After a failure, *got still counts the good bytes before it. */
MUST_USE Status source_read(ByteSource *source, char *into, size_t capacity, size_t *got, Error *err);
/* Shows the next `len` bytes or more without taking them; fewer only at the end. Valid until the
 * next call. */
MUST_USE Status source_peek(ByteSource *source, size_t len, Str *ahead, Error *err);
/* Takes bytes that source_peek has shown. */
void source_skip(ByteSource *source, size_t len);
/* Copies all that is left to the arena, and refuses more than limit_bytes. */
MUST_USE Status source_read_rest(ByteSource *source, size_t limit_bytes, Arena *arena, Str *rest, Error *err);
/* A read_some for a source that has read_at and size_bytes. */
MUST_USE Status source_read_in_order(ByteSource *source, char *into, size_t capacity, size_t *got,
                                     Error *err);
/* The first bytes of a source that has read_at, as a source with a position of its own. If it `owns` the
 * whole, closing the part closes both. */
ByteSource *source_part(ByteSource *whole, uint64_t size_bytes, bool owns);
/* Accepts NULL. */
void source_close(ByteSource *source);

static inline MUST_USE Status source_read_at(ByteSource *source, char *into, size_t len, uint64_t offset,
                                             Error *err) {
    return source->read_at(source, into, len, offset, err);
}

/* Files to be read one after another, wherever they are. Only one need be open at a time, unless it has
 * read_at. A file may be opened again after it is closed. */
typedef struct FileSet FileSet;

struct FileSet {
    Names names;            /* as people should see them: secrets are masked */
    uint64_t total_bytes;   /* 0 if not known */
    bool needs_exact_bytes; /* set by the format: a transfer must not touch line ends */
    Status (*open)(FileSet *self, size_t index, ByteSource **source, Error *err);
    /* Opens the file called `name`, in any case, in the directory of file `index`, or sets *source to NULL if
     * there is none. The name outlives the source. May be NULL. */
    Status (*open_sibling)(FileSet *self, size_t index, const char *name, ByteSource **source, Error *err);
};

/* What has been peeked at, but not yet read. */
static inline Str source_ahead(const ByteSource *source) {
    return str_skip(buffer_text(&source->peeked), source->peeked.len - source->ahead_bytes);
}
