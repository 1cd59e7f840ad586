/* A growing run of bytes that its owner frees. A zeroed Buffer is empty. The contents are padded. */
#pragma once

#include "base/str.h"

#include <stdarg.h>

typedef struct {
    char *data;
    size_t len, capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t bytes);

/* The end of the contents, with room for `bytes` after it and PADDING more to overwrite. */
static inline char *buffer_reserve(Buffer *buffer, size_t bytes) {
    if (UNLIKELY(buffer->capacity - buffer->len <= bytes)) buffer_grow(buffer, bytes);
    ASSUME(buffer->data);
    return buffer->data + buffer->len;
}

static inline void buffer_add(Buffer *buffer, Str bytes) {
    memcpy(buffer_reserve(buffer, bytes.len), bytes.ptr, bytes.len);
    buffer->len += bytes.len;
}

static inline void buffer_add_char(Buffer *buffer, char c) {
    *buffer_reserve(buffer, 1) = c;
    buffer->len++;
}

/* Valid until the buffer next grows. */
static inline Str buffer_text(const Buffer *buffer) {
    return buffer->data ? (Str){buffer->data, buffer->len} : STR_BLANK;
}

void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(Buffer *buffer, const char *format, va_list args);
void buffer_drop_front(Buffer *buffer, size_t bytes);
void buffer_free(Buffer *buffer);
