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

static Str skip_ascii(Str text) {
    for (; text.len >= 16; text = str_skip(text, 16)) {
        uint32_t high = top_bits16(load16(text.ptr));
        if (high) return str_skip(text, (size_t)__builtin_ctz(high));
    }
    while (text.len && !(text.ptr[0] & 0x80)) text = str_skip(text, 1);
    return text;
}

size_t text_valid_length(Str text) {
    for (Str rest = skip_ascii(text); rest.len;) {
        size_t valid = text.len - rest.len;
        if (text_take_char(&rest) >= TEXT_RAW_BYTE) return valid;
        if (rest.len && !(rest.ptr[0] & 0x80)) rest = skip_ascii(rest);
    }
    return text.len;
}

bool text_is_ascii(Str text) {
    return skip_ascii(text).len == 0;
}

static bool starts_char(char byte) {
    return (byte & 0xC0) != 0x80;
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
