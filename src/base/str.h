/* Borrowed text, and the padding rule that lets hot loops handle it in whole words.
 *
 * Text in a batch is *padded*: PADDING bytes after its end may be read, whatever they hold. Arenas and
 * buffers pad all that they hand out, and any part of padded text is padded. A C string literal is not: copy
 * it to an arena before it becomes a cell. */
#pragma once

#include "base/compiler.h"

#include <string.h>

#define PADDING 64

typedef struct {
    const char *ptr; /* never NULL; no terminator */
    size_t len;
} Str;

extern const char str_padding[2 * PADDING];

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
#define STR_BLANK ((Str){str_padding, 0})
/* For "%.*s" in a message. Cuts long text, so that one cell cannot crowd out the rest. */
#define STR_SHOWN(s) (int)str_shown_length(s), (s).ptr

static inline Str str_of(const char *text) {
    return (Str){text, strlen(text)};
}

static inline Str str_between(const char *start, const char *end) {
    return (Str){start, (size_t)(end - start)};
}

static inline const char *str_end(Str s) {
    return s.ptr + s.len;
}

static inline Str str_skip(Str s, size_t bytes) {
    return (Str){s.ptr + bytes, s.len - bytes};
}

static inline bool str_equal(Str a, Str b) {
    return a.len == b.len && memcmp(a.ptr, b.ptr, a.len) == 0;
}

static inline bool str_starts_with(Str s, Str prefix) {
    return s.len >= prefix.len && memcmp(s.ptr, prefix.ptr, prefix.len) == 0;
}

static inline bool str_ends_with(Str s, Str suffix) {
    return s.len >= suffix.len && memcmp(str_end(s) - suffix.len, suffix.ptr, suffix.len) == 0;
}

static inline bool str_contains(Str s, Str part) {
    return memmem(s.ptr, s.len, part.ptr, part.len) != NULL;
}

/* Byte order, which for UTF-8 is code point order. A prefix comes first. */
static inline int str_compare(Str a, Str b) {
    int order = memcmp(a.ptr, b.ptr, MIN(a.len, b.len));
    return order ? ORDER(order, 0) : ORDER(a.len, b.len);
}

static inline Str str_trim_spaces(Str s) {
    while (s.len && s.ptr[0] == ' ') s = str_skip(s, 1);
    while (s.len && s.ptr[s.len - 1] == ' ') s.len--;
    return s;
}

/* These ignore the locale, unlike <ctype.h>. */
static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_word_char(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static inline bool is_white(char c) {
    return c == ' ' || c == '\t' || is_line_end(c);
}

static inline bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

Str str_trim_white(Str s);
/* Whether s is the ASCII keyword, in any case. */
bool str_is_keyword(Str s, const char *keyword);
/* Whether s is one of the keywords in a list such as "sum|total", in any case. The list may be NULL. */
bool str_in_keywords(Str s, const char *keywords);
/* Takes the text before the next separator off `rest`, and the separator with it. */
Str str_take_until(Str *rest, char separator);
/* Takes one line off `rest`. LF, CRLF and CR all end a line. */
Str str_take_line(Str *rest);
/* Reads true/false, yes/no, on/off or 1/0, in any case. */
bool str_to_boolean(Str s, bool *value);
size_t str_shown_length(Str s);
