/* The one reader of numbers, for calcs, totals, sorts and builds.
 *
 * It takes every spelling that has a single meaning ("$1,234.50", "1.234,50", "(12.00)", "15%") and refuses
 * the rest ("1,200", "12 kg"). A column's Notation says which decimal mark its cells use, if the task states
 * one, and remembers which have turned up, because a column that uses both cannot be trusted. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "value/wide.h"

#include <stdatomic.h>

typedef enum {
    MARK_UNSTATED,
    MARK_POINT,
    MARK_COMMA,
    MARK_COMMA_OR_COMPUTED, /* cells with a decimal comma, among computed numbers, which have a point */
} DecimalMark;

typedef struct {
    DecimalMark mark;
    atomic_bool has_point, has_comma;
} Notation;

/* The mark of a column that holds values of both. */
DecimalMark decimal_mark_join(DecimalMark a, DecimalMark b);

typedef enum {
    READ_NUMBER,
    READ_BLANK,
    READ_NO_NUMBER,
    READ_AMBIGUOUS,
    READ_OTHER_MARK,
    READ_BOTH_MARKS
} Reading;

/* Only a sign, digits, a point and an exponent, with spaces around them: text that "looks numeric". */
bool number_read_plain(Str text, Wide *value);
/* Any spelling. A NULL notation states no mark and remembers nothing. */
Reading number_read_wide(Str text, Notation *notation, Wide *value);
/* Explains a Reading that is not READ_NUMBER. `column` may be NULL. */
COLD void number_read_explain(Reading reading, Str text, const char *column, Error *err);

/* Reads the first `len` bytes of a word as digits with at most one decimal mark. Returns 0 if that is what
 * they are, and there are one to eight.  It has no branch. */
static ALWAYS_INLINE uint64_t number_read_word(uint64_t word, uint64_t len, char mark, uint64_t *units,
                                               uint64_t *scale) {
    const uint64_t ones = 0x0101010101010101U;
    /* Right-aligned, so that zeros lead. Digits become 0 to 9. */
    word = (word ^ ones * '0') << ((64 - 8 * len) & 63);
    uint64_t points = word ^ ones * (uint8_t)(mark ^ '0');
    points = (points - ones) & ~points & ones * 0x80;
    const uint64_t point = (points & -points) >> 7, has_point = -point >> 63;
    const uint64_t before = point - has_point, through = (point << 8) - has_point;
    word = (word & ~through) | (word & before) << 8;
    const uint64_t faults =
        (((word + ones * 0x76) | word) & ones * 0x80) | ((len - 1) | (len - 1 - has_point)) >> 3;
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FFU;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFFU;
    *units = (word & 0xFFFF) * 10000 + (word >> 32);
    *scale = (-(point << 8) & ones) * ones >> 56;
    return faults;
}

/* Reads padded text of an optional '-' and up to eight digits and decimal marks. */
static ALWAYS_INLINE bool number_read_short_by(Str text, char mark, Number *value) {
    const bool negative = text.ptr[0] == '-';
    uint64_t units, scale;
    if (UNLIKELY(number_read_word(load64(text.ptr + negative), text.len - negative, mark, &units, &scale)))
        return false;
    *value = number_exact(negative ? -(int64_t)units : (int64_t)units, (int64_t)scale);
    return true;
}

static ALWAYS_INLINE bool number_read_short(Str text, Number *value) {
    return number_read_short_by(text, '.', value);
}

/* Whether a decimal point needs no further thought in this column. */
static inline bool notation_accepts_point(Notation *notation) {
    return !notation || notation->mark == MARK_POINT ||
           atomic_load_explicit(&notation->has_point, memory_order_relaxed);
}

Reading number_read_slowly(Str text, Notation *notation, Number *value);

/* Any spelling in padded text; more than 18 digits give a double. The value is blank unless READ_NUMBER. */
static ALWAYS_INLINE Reading number_read(Str text, Notation *notation, Number *value) {
    if (LIKELY(number_read_short(text, value) && (notation_accepts_point(notation) | (value->scale == 0))))
        return READ_NUMBER;
    Number slow; /* so that the caller's value can stay in registers */
    Reading reading = number_read_slowly(text, notation, &slow);
    *value = slow;
    return reading;
}

/* number_read for each of many cells, several at a time. Returns the index of the first that is neither a
 * number nor blank, with the reason, or else `count`. */
size_t number_read_all(const Str *cells, size_t count, Notation *notation, Number *numbers, Reading *reason);
