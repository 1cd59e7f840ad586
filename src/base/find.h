/* Searching padded text, where what is sought is usually too near to be worth a call to memchr. */
#pragma once

#include "base/bytes.h"

/* The first a, b or c from `at` on, or else `end`. */
static ALWAYS_INLINE const char *find_any_padded(const char *at, const char *end, signed char a,
                                                 signed char b, signed char c) {
    for (; at < end; at += 16) {
        Bytes16 bytes = load16(at);
        uint32_t found = top_bits16((bytes == a) | (bytes == b) | (bytes == c));
        if (found) return MIN(at + __builtin_ctz(found), end);
    }
    return end;
}
