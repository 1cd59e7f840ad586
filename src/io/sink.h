/* Where bytes go: a staged file, a pipe, or an encoder in front of another sink. An implementation embeds a
 * ByteSink as its first member. One thread at a time. Whoever opened a sink says how it is freed. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef struct ByteSink ByteSink;

struct ByteSink {
    /* Writes all of it. Returns ENOUGH if the reader of a pipe has gone. */
    Status (*write)(ByteSink *self, Str bytes, Error *err);
    /* Writes out what is held back, here and in the sinks behind. May be NULL. */
    Status (*finish)(ByteSink *self, Error *err);
    const char *name; /* for messages */
};

static inline MUST_USE Status sink_write(ByteSink *sink, Str bytes, Error *err) {
    return bytes.len ? sink->write(sink, bytes, err) : OK;
}

static inline MUST_USE Status sink_finish(ByteSink *sink, Error *err) {
    return sink->finish ? sink->finish(sink, err) : OK;
}

/* Collects what is written. Its owner frees `bytes`. */
typedef struct {
    ByteSink sink;
    Buffer bytes;
} BufferSink;

BufferSink buffer_sink(const char *name);
