/* Hexadecimal digits. */
#pragma once

#include "base/arena.h"

/* -1 if c is no such digit. */
static inline int hex_digit_value(char c) {
    return is_digit(c) ? c - '0' : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

typedef enum { HEX_UPPER, HEX_LOWER } HexCase;

/* Writes two digits for each byte, and returns their end. */
static inline char *hex_put(char *to, Str bytes, HexCase letters) {
    const char *digits = letters == HEX_UPPER ? "0123456789ABCDEF" : "0123456789abcdef";
    for (size_t i = 0; i < bytes.len; i++) {
        *to++ = digits[(uint8_t)bytes.ptr[i] >> 4];
        *to++ = digits[bytes.ptr[i] & 15];
    }
    return to;
}

static inline Str hex_print(Str bytes, HexCase letters, Arena *arena) {
    hex_put(arena_reserve(arena, 2 * bytes.len), bytes, letters);
    return arena_claim(arena, 2 * bytes.len);
}
