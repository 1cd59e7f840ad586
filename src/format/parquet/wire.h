/* Variable-length integers, and a reader that cannot run off the end of its bytes. */
#pragma once

#include "base/buffer.h"

/* Once it has been asked for more than it has, it is broken and gives only zeros, so that callers need to
 * check only once, at the end. */
typedef struct {
    Str rest;
    bool is_broken;
} Wire;

static inline void wire_break(Wire *wire) {
    *wire = (Wire){STR_BLANK, true};
}

static inline Str wire_take(Wire *wire, uint64_t len) {
    if (UNLIKELY(len > wire->rest.len)) {
        wire_break(wire);
        return STR_BLANK;
    }
    Str taken = {wire->rest.ptr, len};
    wire->rest = str_skip(wire->rest, len);
    return taken;
}

/* Of up to eight bytes, least significant first. */
static inline uint64_t wire_fixed(Wire *wire, size_t len) {
    uint64_t value = 0;
    Str bytes = wire_take(wire, len);
    if (bytes.len == len) memcpy(&value, bytes.ptr, len);
    return value;
}

static inline uint64_t wire_unsigned(Wire *wire) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint64_t byte = wire_fixed(wire, 1);
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80) return value;
    }
    wire_break(wire);
    return 0;
}

static inline int64_t wire_signed(Wire *wire) {
    uint64_t zigzag = wire_unsigned(wire);
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

static inline void wire_add_fixed(Buffer *out, uint64_t value, size_t len) {
    buffer_add(out, (Str){(const char *)&value, len});
}

static inline void wire_add_unsigned(Buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) buffer_add_char(out, (char)(value | 0x80));
    buffer_add_char(out, (char)value);
}

static inline void wire_add_signed(Buffer *out, int64_t value) {
    wire_add_unsigned(out, (uint64_t)value << 1 ^ -(uint64_t)(value < 0));
}
