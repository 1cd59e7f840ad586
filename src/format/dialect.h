/* The one quoting rule, in plain C. This defines the right answer; the scanner is a faster way to it.
 *
 * A field that opens with a quote, and whose first lone quote is followed by the delimiter or the line's end,
 * is quoted: it may hold delimiters, line breaks and doubled quotes. Spaces around the quotes do not count.
 * Any other field ends at the next delimiter or line end, and loses only an opening quote and then a trailing
 * one. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

/* The delimiters that a reader tries when none is stated. A writer must not let it find the wrong one. */
#define DETECTED_DELIMITERS "\t,;|"

typedef struct {
    Str delimiter; /* one character */
    Str newline;   /* one character that ends a record, or empty for CR, LF and CRLF */
    bool ignores_quotes;
    bool keeps_spaces;
} Dialect;

typedef enum {
    RECORD_WHOLE,
    RECORD_NONE,    /* the text ends first, or before we can tell where the record does */
    RECORD_CUT_OFF, /* the file ends inside quotes */
} RecordState;

typedef struct {
    RecordState state;
    size_t start, end; /* of the record, less its line end */
    size_t next;       /* where the following record starts */
    size_t field_count;
    bool has_stray_quote;
} Record;

typedef LIST(uint32_t) Offsets;

/* Finds the record at offset `from` of padded text. `at_end` says that no text follows. If `ends` is not
 * NULL, it is given the offset before the record's start, then the offset of each field's end, as a FieldRows
 * has them. */
Record dialect_split_record(const Dialect *dialect, Str text, size_t from, bool at_end, Offsets *ends,
                            Arena *arena);
/* Turns raw fields of padded text into their values, in the form that FieldRows.clean takes. */
void dialect_clean_fields(const void *dialect, Str *cells, size_t count, Arena *arena);
/* The value of field `index`, where ends[0] is the offset before the record's start. */
Str dialect_field(const Dialect *dialect, const char *text, const uint32_t *ends, size_t index, Arena *arena);

/* Marks the bytes among the first 32 of padded text that are not spaces. */
static ALWAYS_INLINE uint32_t mark_non_spaces(Str text) {
    return ~(top_bits16(load16(text.ptr) == ' ') | top_bits16(load16(text.ptr + 16) == ' ') << 16) &
           low_bits(text.len);
}

/* As str_trim_spaces, for padded text. Up to 32 bytes take no branch on how many spaces there are. */
static ALWAYS_INLINE Str trim_padded(Str text) {
    if (UNLIKELY(text.len > 32)) {
        while (text.len > 32 && !mark_non_spaces(text)) text = str_skip(text, 32);
        while (text.len > 32 && !mark_non_spaces(str_skip(text, text.len - 32))) text.len -= 32;
    }
    const size_t last_block = text.len - MIN(text.len, 32);
    const uint32_t front = mark_non_spaces(text),
                   back = last_block ? mark_non_spaces(str_skip(text, last_block)) : front;
    if (!front) return (Str){text.ptr, 0};
    return str_between(text.ptr + __builtin_ctz(front), text.ptr + last_block + 32 - __builtin_clz(back));
}

/* Whether a raw field is surely its own value, with no quotes or spaces around it. */
static inline bool dialect_is_bare(Str raw) {
    return !raw.len || ((unsigned char)raw.ptr[0] > '"' && str_end(raw)[-1] != ' ');
}

/* Takes padded text. */
static ALWAYS_INLINE bool holds_quote(Str text) {
    for (; text.len > 32; text = str_skip(text, 32))
        if (top_bits16((load16(text.ptr) == '"') | (load16(text.ptr + 16) == '"'))) return true;
    return (top_bits16(load16(text.ptr) == '"') | top_bits16(load16(text.ptr + 16) == '"') << 16) &
           low_bits(text.len);
}

/* Nothing but spaces, or the Ctrl-Z with which DOS programs end a file. */
static inline bool dialect_is_empty_line(Str line) {
    return !str_trim_spaces(line).len || str_equal(line, STR("\x1A"));
}
