/* Text that follows its length. That is one byte, or LONG_LENGTH and then four. */
#pragma once

#include "base/bytes.h"

#define LONG_LENGTH 255
#define MOST_LENGTH_BYTES (1 + sizeof(uint32_t))

static inline size_t counted_bytes(size_t len) {
    return len + (len < LONG_LENGTH ? 1 : MOST_LENGTH_BYTES);
}

/* Returns where the text goes. */
static ALWAYS_INLINE char *counted_put_length(char *to, size_t len) {
    *to = (char)MIN(len, LONG_LENGTH);
    if (LIKELY(len < LONG_LENGTH)) return to + 1;
    store32(to + 1, (uint32_t)len);
    return to + MOST_LENGTH_BYTES;
}

static inline Str counted_text_at(const char *at) {
    return (uint8_t)*at < LONG_LENGTH ? (Str){at + 1, (uint8_t)*at}
                                      : (Str){at + MOST_LENGTH_BYTES, load32(at + 1)};
}
