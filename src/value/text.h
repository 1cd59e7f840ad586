/* Text as characters: UTF-8, letter case and wildcard patterns. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

/* A byte that is not part of valid UTF-8 reads as TEXT_RAW_BYTE plus its value, and is written back as it
 * was. */
#define TEXT_RAW_BYTE 0x110000

/* Takes the first character off text that is not empty. */
int32_t text_take_char(Str *text);
/* Writes one to four bytes, and returns their end. */
char *text_put_char(char *to, int32_t character);

/* How many bytes at the start are valid UTF-8. */
size_t text_valid_length(Str text);
bool text_is_ascii(Str text);
/* These two take valid UTF-8. An index past the end gives the length in bytes. */
size_t text_char_count(Str text);
size_t text_char_offset(Str text, size_t char_index);

typedef enum { CASE_LOWER, CASE_UPPER } LetterCase;

int32_t text_char_to_case(int32_t character, LetterCase wanted);
bool text_char_is_alphanumeric(int32_t character);
/* The cells that it takes on a terminal. */
size_t text_char_width(int32_t character);
Str text_to_case_slowly(Str text, LetterCase wanted, Arena *arena);
/* For text_to_case, which has mapped the ASCII letters into the room last reserved in the arena. */
Str text_finish_case(Str text, LetterCase wanted, Arena *arena);

static ALWAYS_INLINE Bytes16 ascii_to_case(Bytes16 bytes, LetterCase wanted) {
    /* The sum puts the letters that must change at the bottom of the signed range. */
    typedef unsigned char Unsigned16 __attribute__((vector_size(16)));
    const Bytes16 moved =
        (Bytes16)((Unsigned16)bytes + (unsigned char)(0x80 - (wanted == CASE_UPPER ? 'a' : 'A')));
    return bytes ^ ((moved < -0x80 + 26) & 0x20);
}

/* Maps padded text one character at a time. Folding for a comparison is mapping to CASE_LOWER. */
static ALWAYS_INLINE Str text_to_case(Str text, LetterCase wanted, Arena *arena) {
    char *to = arena_reserve(arena, text.len);
    size_t done = 0;
    do {
        Bytes16 low = load16(text.ptr + done), high = load16(text.ptr + done + 16);
        store16(to + done, ascii_to_case(low, wanted));
        store16(to + done + 16, ascii_to_case(high, wanted));
        done += 32;
    } while (done < text.len);
    return LIKELY(is_ascii_padded(text)) ? arena_claim(arena, text.len)
                                         : text_finish_case(text, wanted, arena);
}

/* The same for many texts, if all are ASCII and none is over 32 bytes. */
bool texts_to_case_quickly(const Str *texts, size_t count, LetterCase wanted, Str *mapped, Arena *arena);

int text_compare_folded(Str a, Str b);

static inline bool names_equal(const char *a, const char *b) {
    return text_compare_folded(str_of(a), str_of(b)) == 0;
}

/* Whether text fits a pattern in which ? is one character and * any run. Ignores case. */
bool text_matches_wildcards(Str text, Str pattern);
