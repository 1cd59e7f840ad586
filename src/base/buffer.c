#include "base/buffer.h"

#include "base/memory.h"

#include <stdio.h>

void buffer_grow(Buffer *buffer, size_t bytes) {
    size_t needed = buffer->len + bytes + 1;
    Buffer grown = {.len = buffer->len, .capacity = MAX(needed + needed / 8, MAX(2 * buffer->capacity, 128))};
    grown.data = memory_alloc(grown.capacity + PADDING);
    if (buffer->len) memcpy(grown.data, buffer->data, buffer->len);
    buffer_free(buffer);
    *buffer = grown;
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    size_t len = (size_t)vsnprintf(NULL, 0, format, args);
    vsnprintf(buffer_reserve(buffer, len + 1), len + 1, format, again);
    buffer->len += len;
    va_end(again);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list args;
    va_start(args, format);
    buffer_vprintf(buffer, format, args);
    va_end(args);
}

void buffer_drop_front(Buffer *buffer, size_t bytes) {
    buffer->len -= bytes;
    if (bytes) memmove(buffer->data, buffer->data + bytes, buffer->len);
}

void buffer_free(Buffer *buffer) {
    memory_free(buffer->data, buffer->capacity + PADDING);
    *buffer = (Buffer){0};
}
