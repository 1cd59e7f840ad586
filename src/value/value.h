/* One value inside a formula. Between objects there is only text; within one, the kind decides how a value
 * compares. */
#pragma once

#include "base/str.h"
#include "value/number.h"

typedef enum {
    VALUE_TEXT,    /* a cell, a string literal or a text function's result; may be read as a number */
    VALUE_STRING,  /* text that is never compared as a number */
    VALUE_NUMBER,  /* a numeric literal or a computed number; blank after a division by zero */
    VALUE_PRINTED, /* text that is still held as the number that prints it, which spares printing
                    * and reading */
} ValueKind;

typedef struct {
    union {
        Str text;      /* VALUE_TEXT and VALUE_STRING; padded */
        Number number; /* VALUE_NUMBER and VALUE_PRINTED */
    };
    uint64_t kind; /* a ValueKind; as a whole word, it leaves no padding to slow a copy */
} Value;

static inline bool value_holds_number(const Value *value) {
    return value->kind >= VALUE_NUMBER;
}

static inline bool value_is_blank(const Value *value) {
    return value_holds_number(value) ? number_is_blank(value->number) : value->text.len == 0;
}

static inline Value value_of_text(Str text) {
    return (Value){.text = text, .kind = VALUE_TEXT};
}

static inline Value value_of_number(Number number) {
    return (Value){.number = number, .kind = VALUE_NUMBER};
}

static inline Value value_of_whole(int64_t whole) {
    return value_of_number(number_exact(whole, 0));
}
