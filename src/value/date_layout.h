/* The quick way through a date format whose parts are all digits at fixed places, such as "DD.MM.YYYY": one
 * vector comparison checks the text, and writing fills in a template. date_format.c's loop over the tokens
 * defines the right answer, and serves every other format. */
#pragma once

#include "value/date.h"

#define LAYOUT_BYTES 32

/* The pairs of digits that a layout can hold. */
enum { PAIR_CENTURY, PAIR_YEAR, PAIR_MONTH, PAIR_DAY, PAIR_HOUR, PAIR_MINUTE, PAIR_SECOND, PAIR_COUNT };

typedef struct {
    size_t len; /* 0 if the format has no fixed layout */
    char template[LAYOUT_BYTES];
    uint32_t digit_bits;
    uint8_t places[PAIR_COUNT]; /* LAYOUT_BYTES for one that is missing, which lands in the padding */
} DateLayout;

static ALWAYS_INLINE bool date_layout_fits(const DateLayout *layout, Str padded) {
    uint32_t wrong = 0;
    for (size_t at = 0; at < LAYOUT_BYTES; at += 16) {
        Bytes16 bytes = load16(padded.ptr + at);
        uint32_t are_digits = top_bits16((bytes >= '0') & (bytes <= '9')) << at;
        uint32_t are_same = top_bits16(bytes == load16(layout->template + at)) << at;
        wrong |= ~(are_digits & layout->digit_bits) & ~are_same & 0xFFFFU << at;
    }
    return padded.len == layout->len && padded.len && !(wrong & low_bits(padded.len));
}

static ALWAYS_INLINE int32_t date_layout_get(const DateLayout *layout, const char *text, int pair,
                                             int32_t missing) {
    const char *at = text + layout->places[pair];
    return layout->places[pair] == LAYOUT_BYTES ? missing : (at[0] - '0') * 10 + at[1] - '0';
}

/* Writes four pairs, or the three of a time, from the lanes of a word. */
static ALWAYS_INLINE void date_layout_put(const DateLayout *layout, char *text, int first, uint64_t lanes) {
    uint64_t digits = digit_pairs(lanes);
#pragma GCC unroll 4
    for (int pair = first; pair < MIN(first + 4, PAIR_COUNT); pair++, digits >>= 16)
        memcpy(text + layout->places[pair], &(uint16_t){(uint16_t)digits}, 2);
}
