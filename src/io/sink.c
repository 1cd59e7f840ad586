#include "io/sink.h"

static Status write_to_buffer(ByteSink *self, Str bytes, Error *err) {
    (void)err;
    buffer_add(&((BufferSink *)self)->bytes, bytes);
    return OK;
}

BufferSink buffer_sink(const char *name) {
    return (BufferSink){.sink = {.write = write_to_buffer, .name = name}};
}
