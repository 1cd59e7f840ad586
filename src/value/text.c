#include "value/text.h"

#include <utf8proc.h>

int32_t text_take_char(Str *text) {
    int32_t character = (unsigned char)text->ptr[0];
    utf8proc_ssize_t len = 1;
    if (character >= 0x80)
        len = utf8proc_iterate((const uint8_t *)text->ptr, (utf8proc_ssize_t)text->len, &character);
    if (len < 0) character = TEXT_RAW_BYTE + (unsigned char)text->ptr[0];
    *text = str_skip(*text, (size_t)MAX(len, 1));
    return character;
}

char *text_put_char(char *to, int32_t character) {
    if (character >= 0x80 && character < TEXT_RAW_BYTE)
        return to + utf8proc_encode_char(character, (uint8_t *)to);
    *to = (char)(character & 0xFF);
    return to + 1;
}

static bool starts_char(char byte) {
    return (byte & 0xC0) != 0x80;
}

static ALWAYS_INLINE bool are_64_ascii(const char *at) {
    return !top_bits16(load16(at) | load16(at + 16) | load16(at + 32) | load16(at + 48));
}

static Str skip_ascii(Str text) {
    while (text.len >= 64 && are_64_ascii(text.ptr)) text = str_skip(text, 64);
    for (; text.len >= 16; text = str_skip(text, 16)) {
        uint32_t high = top_bits16(load16(text.ptr));
        if (high) return str_skip(text, (size_t)__builtin_ctz(high));
    }
    while (text.len && !(text.ptr[0] & 0x80)) text = str_skip(text, 1);
    return text;
}

/* Marks each of 16 bytes that cannot follow the three before it in UTF-8. */
static ALWAYS_INLINE Bytes16 mark_misplaced(const char *at) {
    typedef uint8_t Unsigned16 __attribute__((vector_size(16)));
    const Bytes16 bytes = load16(at);
    const Unsigned16 values = (Unsigned16)bytes, before = (Unsigned16)load16(at - 1);
    const Bytes16 must_continue =
        (before >= 0xC0) | ((Unsigned16)load16(at - 2) >= 0xE0) | ((Unsigned16)load16(at - 3) >= 0xF0);
    /* As signed bytes, those that continue a character are the lowest. */
    const Bytes16 continues = bytes < (signed char)0xC0, is_below_a0 = bytes < (signed char)0xA0,
                  is_below_90 = bytes < (signed char)0x90;
    const Bytes16 is_overlong =
        ((values & 0xFE) == 0xC0) | ((before == 0xE0) & is_below_a0) | ((before == 0xF0) & is_below_90);
    const Bytes16 is_no_character =
        ((before == 0xED) & ~is_below_a0) | ((before == 0xF4) & ~is_below_90) | (values >= 0xF5);
    return (continues ^ must_continue) | is_overlong | is_no_character;
}

/* Passes whole blocks that are valid, and stops at the start of a character. Three valid bytes
 * come before. */
static Str skip_valid_blocks(Str text) {
    const char *at = text.ptr;
    for (; str_end(text) - at >= 64; at += 64)
        if (!(are_64_ascii(at) && !(at[-1] & 0x80)) &&
            top_bits16(mark_misplaced(at) | mark_misplaced(at + 16) | mark_misplaced(at + 32) |
                       mark_misplaced(at + 48)))
            break;
    while (at > text.ptr && !starts_char(*--at)) continue;
    return str_between(at, str_end(text));
}

/* For text of under 64 bytes. The zeros around its copy show up a character that is cut short. */
static bool is_short_and_valid(Str text) {
    char copy[16 + 64] = {0};
    memcpy(copy + 16, text.ptr, text.len);
    Bytes16 misplaced = {0};
    for (size_t at = 0; at <= text.len; at += 16) misplaced |= mark_misplaced(copy + 16 + at);
    return !top_bits16(misplaced);
}

size_t text_valid_length(Str text) {
    bool has_tried_blocks = false;
    for (Str rest = skip_ascii(text); rest.len;) {
        size_t valid = text.len - rest.len;
        if (rest.len < 64 && is_short_and_valid(rest)) break;
        if (valid >= 3 && rest.len >= 64 && !has_tried_blocks) {
            rest = skip_valid_blocks(rest);
            has_tried_blocks = true;
            continue;
        }
        if (text_take_char(&rest) >= TEXT_RAW_BYTE) return valid;
        if (rest.len && !(rest.ptr[0] & 0x80)) rest = skip_ascii(rest);
    }
    return text.len;
}

bool text_is_ascii(Str text) {
    return skip_ascii(text).len == 0;
}

size_t text_char_count(Str text) {
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++) count += starts_char(text.ptr[i]);
    return count;
}

size_t text_char_offset(Str text, size_t char_index) {
    for (size_t i = 0; i < text.len; i++)
        if (starts_char(text.ptr[i]) && char_index-- == 0) return i;
    return text.len;
}

int32_t text_char_to_case(int32_t character, LetterCase wanted) {
    enum { SHARP_S = 0xDF }; /* Unicode gives it no one-to-one capital, though utf8proc does */
    if (character < 0x80)
        return !is_letter((char)character) ? character
               : wanted == CASE_LOWER      ? character | 0x20
                                           : character & ~0x20;
    if (character >= TEXT_RAW_BYTE || character == SHARP_S) return character;
    return wanted == CASE_LOWER ? utf8proc_tolower(character) : utf8proc_toupper(character);
}

bool text_char_is_alphanumeric(int32_t character) {
    utf8proc_category_t category = utf8proc_category(character);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND;
}

size_t text_char_width(int32_t character) {
    return (size_t)utf8proc_charwidth(character);
}

Str text_to_case_slowly(Str text, LetterCase wanted, Arena *arena) {
    char *start = arena_reserve(arena, 2 * text.len), *to = start; /* two bytes can map to three */
    while (text.len) to = text_put_char(to, text_char_to_case(text_take_char(&text), wanted));
    return arena_claim(arena, (size_t)(to - start));
}

/* Maps texts for as long as they are within `step` bytes, and returns their count. */
static ALWAYS_INLINE size_t map_short_texts(const Str *texts, size_t count, size_t step, LetterCase wanted,
                                            char *to, Str *mapped, Bytes16 *high) {
    size_t row = 0;
    for (; row < count && LIKELY(texts[row].len <= step); row++, to += step) {
        const Str text = texts[row];
#pragma GCC unroll 2
        for (size_t at = 0; at < step; at += 16) {
            const Bytes16 bytes = load16(text.ptr + at);
            *high |= bytes & load16(window_of(text.len) + at);
            store16(to + at, ascii_to_case(bytes, wanted));
        }
        mapped[row] = (Str){to, text.len};
    }
    return row;
}

bool texts_to_case_quickly(const Str *texts, size_t count, LetterCase wanted, Str *mapped, Arena *arena) {
    if (count && !is_ascii_padded(texts[0])) return false;
    Bytes16 high = {0};
    char *to = arena_reserve(arena, 32 * count);
    const size_t narrow = map_short_texts(texts, count, 16, wanted, to, mapped, &high);
    const size_t wide =
        map_short_texts(texts + narrow, count - narrow, 32, wanted, to + 16 * narrow, mapped + narrow, &high);
    if (narrow + wide < count || top_bits16(high)) return false;
    arena_claim(arena, 16 * narrow + 32 * wide);
    return true;
}

/* Marks the first bytes of characters that may have a case. From U+0800 to U+0FFF (the scripts of India),
 * U+3000 to U+9FFF (Chinese, Japanese) and U+B000 to U+DFFF (Korean), none has. */
static ALWAYS_INLINE Bytes16 mark_cased_leaders(Bytes16 bytes) {
    const Bytes16 is_caseless =
        (bytes == (signed char)0xE0) |
        ((bytes >= (signed char)0xE3) & (bytes <= (signed char)0xED) & (bytes != (signed char)0xEA));
    return bytes & (bytes >= (signed char)0xC2) & ~is_caseless;
}

/* Characters of two bytes, which mostly map to two bytes, are patched in place. */
Str text_finish_case(Str text, LetterCase wanted, Arena *arena) {
    for (size_t done = 0; done < text.len; done += 16) {
        uint32_t leaders =
            top_bits16(mark_cased_leaders(load16(text.ptr + done))) & low_bits(text.len - done);
        for (; leaders; leaders &= leaders - 1) {
            size_t at = done + (size_t)__builtin_ctz(leaders);
            if (text.ptr[at] & 0x20 || at + 1 == text.len || starts_char(text.ptr[at + 1]))
                return text_to_case_slowly(text, wanted, arena);
            int32_t mapped =
                text_char_to_case((text.ptr[at] & 0x1F) << 6 | (text.ptr[at + 1] & 0x3F), wanted);
            if (mapped < 0x80 || mapped >= 0x800) return text_to_case_slowly(text, wanted, arena);
            arena->next[at] = (char)(0xC0 | mapped >> 6);
            arena->next[at + 1] = (char)(0x80 | (mapped & 0x3F));
        }
    }
    return arena_claim(arena, text.len);
}

static int32_t take_folded(Str *text) {
    return text_char_to_case(text_take_char(text), CASE_LOWER);
}

int text_compare_folded(Str a, Str b) {
    while (a.len && b.len) {
        int32_t left = take_folded(&a), right = take_folded(&b);
        if (left != right) return ORDER(left, right);
    }
    return ORDER(a.len, b.len);
}

bool text_matches_wildcards(Str text, Str pattern) {
    Str after_star = {NULL, 0}, retry = text;
    while (text.len) {
        int32_t wanted = pattern.len ? take_folded(&pattern) : -1;
        if (wanted == '*') {
            after_star = pattern;
            retry = text;
        } else if (take_folded(&text) != wanted && wanted != '?') {
            if (!after_star.ptr) return false;
            text_take_char(&retry);
            text = retry;
            pattern = after_star;
        }
    }
    while (pattern.len && pattern.ptr[0] == '*') pattern = str_skip(pattern, 1);
    return pattern.len == 0;
}
