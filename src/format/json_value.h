/* Reads JSON values strictly, from padded text that a line end or a NUL follows, so no length is needed. Each
 * function takes the value's first byte, and returns the byte after it, or NULL if the text is not JSON. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

static inline const char *json_skip_white(const char *at) {
    while (*at == ' ' || *at == '\t') at++;
    return at;
}

/* Marks what cannot stand for itself in a string: quotes, backslashes and control characters. */
static ALWAYS_INLINE uint32_t json_mark_special(Bytes16 bytes) {
    return top_bits16((bytes == '"') | (bytes == '\\') | ((bytes & (signed char)0xE0) == 0));
}

static ALWAYS_INLINE const char *json_find_special(const char *at) {
    for (;; at += 32) {
        uint32_t special = json_mark_special(load16(at)) | json_mark_special(load16(at + 16)) << 16;
        if (LIKELY(special)) return at + __builtin_ctz(special);
    }
}

typedef const char *JsonReader(const char *at, Arena *arena, Str *text);
JsonReader json_read_escaped_string, json_read_other;

/* Keeps the caller's `text` in registers, where passing its address on would put it in memory. */
static ALWAYS_INLINE const char *json_read_slowly(JsonReader *read, const char *at, Arena *arena, Str *text) {
    Str found = STR_BLANK;
    at = read(at, arena, &found);
    *text = found;
    return at;
}

static ALWAYS_INLINE const char *json_read_string(const char *at, Arena *arena, Str *text) {
    const char *end = json_find_special(at + 1);
    if (UNLIKELY(*end != '"')) return json_read_slowly(json_read_escaped_string, at, arena, text);
    *text = str_between(at + 1, end);
    return end + 1;
}

/* Returns NULL unless there is a digit. */
static ALWAYS_INLINE const char *json_skip_digits(const char *at) {
    for (const char *start = at;; at += 16) {
        Bytes16 bytes = load16(at);
        uint32_t others = top_bits16((bytes < '0') | (bytes > '9'));
        if (UNLIKELY(!others)) continue;
        at += __builtin_ctz(others);
        return at == start ? NULL : at;
    }
}

static ALWAYS_INLINE const char *json_skip_number(const char *at) {
    const char *whole = at + (*at == '-');
    at = json_skip_digits(whole);
    if (UNLIKELY(!at || ((*whole == '0') & (at > whole + 1)))) return NULL;
    if (*at == '.') at = json_skip_digits(at + 1);
    return UNLIKELY(at && (*at | 0x20) == 'e') ? json_skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'))
                                               : at;
}

/* A string gives its text, null gives blank, and any other value its spelling. White space may come first. */
static ALWAYS_INLINE const char *json_read_value(const char *at, Arena *arena, Str *text) {
    if (*at == '"') return json_read_string(at, arena, text);
    if (!is_digit(*at) && *at != '-') return json_read_slowly(json_read_other, at, arena, text);
    const char *end = json_skip_number(at);
    *text = str_between(at, end ? end : at);
    return end;
}
