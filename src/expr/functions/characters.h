/* Counting, slicing and searching padded UTF-8, 32 bytes at a time. Most cells fit one step, so the work
 * takes no branch that depends on their length, and an accented letter costs little more than a plain one. */
#pragma once

#include "expr/function.h"

/* Bit i says whether `test` holds for `bytes`, the byte at at[i]. */
#define BITS_WHERE(at, test)              \
    __extension__({                       \
        Bytes16 bytes = load16(at);       \
        uint32_t low_ = top_bits16(test); \
        bytes = load16((at) + 16);        \
        low_ | top_bits16(test) << 16;    \
    })

static ALWAYS_INLINE uint32_t bits_equal(const char *at, char wanted) {
    return BITS_WHERE(at, bytes == (signed char)wanted);
}

/* The bytes that continue a character, among the 32 from `offset` on. */
static ALWAYS_INLINE uint32_t followers_at(Str text, size_t offset) {
    return BITS_WHERE(text.ptr + offset, bytes < (signed char)0xC0) & low_bits(text.len - offset);
}

/* Whether the text is valid, with no character of more than two bytes, as in most of Europe's languages. */
static inline bool has_only_short_characters(Str text) {
    uint64_t carried = 0;
    for (size_t at = 0; at < text.len; at += 32) {
        uint32_t within = low_bits(text.len - at), followers = followers_at(text, at);
        uint32_t leaders =
            BITS_WHERE(text.ptr + at, (bytes >= (signed char)0xC2) & (bytes < (signed char)0xE0)) & within;
        uint64_t expected = (uint64_t)leaders << 1 | carried;
        if ((uint32_t)expected != followers ||
            (BITS_WHERE(text.ptr + at, bytes) & within) != (leaders | followers))
            return false;
        carried = expected >> 32;
    }
    return !carried;
}

/* Text that is known to be UTF-8. */
typedef struct {
    Str text;
    bool is_ascii;
} Chars;

static ALWAYS_INLINE MUST_USE Status chars_of(Call *call, Str text, Chars *chars) {
    *chars = (Chars){text, is_ascii_padded(text)};
    return LIKELY(chars->is_ascii) || has_only_short_characters(text) ? OK : call_check_utf8(call, text);
}

static ALWAYS_INLINE int64_t chars_count(Chars chars) {
    size_t count = chars.text.len;
    for (size_t at = 0; !chars.is_ascii && at < chars.text.len; at += 32)
        count -= (size_t)__builtin_popcount(followers_at(chars.text, at));
    return (int64_t)count;
}

/* The offset in bytes of a character, kept within the text. */
static ALWAYS_INLINE size_t chars_offset(Chars chars, int64_t index) {
    size_t offset = (size_t)MAX(index, 0);
    for (size_t at = 0; !chars.is_ascii && offset && at <= offset && offset < chars.text.len; at += 32)
        for (uint32_t rest = followers_at(chars.text, at); rest && at + (size_t)__builtin_ctz(rest) <= offset;
             rest &= rest - 1)
            offset++;
    return MIN(offset, chars.text.len);
}

static ALWAYS_INLINE Str chars_slice(Chars chars, int64_t first, int64_t count) {
    chars.text = str_skip(chars.text, chars_offset(chars, first));
    return (Str){chars.text.ptr, chars_offset(chars, count)};
}

/* These two take valid text that is not empty. */
static ALWAYS_INLINE Str first_char(Str text) {
    unsigned char lead = (unsigned char)text.ptr[0];
    return (Str){text.ptr, (size_t)1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)};
}

static ALWAYS_INLINE Str last_char(Str text) {
    size_t start = text.len - 1;
    while (start && (text.ptr[start] & 0xC0) == 0x80) start--;
    return str_skip(text, start);
}

/* Where the part first occurs, or NULL. */
static ALWAYS_INLINE const char *find_padded(Str text, Str part) {
    if (UNLIKELY(!part.len)) return text.ptr;
    size_t places = text.len < part.len ? 0 : text.len - part.len + 1;
    uint32_t hits = bits_equal(text.ptr, part.ptr[0]) & low_bits(places) &
                    bits_equal(text.ptr + MIN(part.len - 1, text.len), part.ptr[part.len - 1]);
    for (; hits; hits &= hits - 1) {
        const char *at = text.ptr + __builtin_ctz(hits);
        if (part.len <= 2 || equal_padded((Str){at, part.len}, part)) return at;
    }
    return UNLIKELY(places > 32) ? memmem(text.ptr + 32, text.len - 32, part.ptr, part.len) : NULL;
}

/* A default argument, padded. */
static inline Chars chars_of_space(void) {
    static const char space[1 + PADDING] = " ";
    return (Chars){{space, 1}, true};
}
