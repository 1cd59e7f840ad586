/* A dictionary: the columns of a text file that does not name them itself. */
#pragma once

#include "base/bytes.h"
#include "io/encoding.h"

typedef struct {
    const char *name;
    size_t start, len; /* in a fixed layout: characters, or bytes if there is a record size; from 0 */
    bool keeps_spaces;
} DictionaryColumn;

typedef struct {
    LIST(DictionaryColumn) columns;
    bool is_fixed;
    size_t record_bytes; /* 0 if records are lines */
    Str delimiter;       /* empty if none is stated */
    Encoding encoding;   /* as stated */
} Dictionary;

/* The position after the last that a fixed layout uses. */
static inline size_t dictionary_width(const Dictionary *dictionary) {
    size_t width = 0;
    for (size_t i = 0; i < dictionary->columns.count; i++)
        width = MAX(width, dictionary->columns.items[i].start + dictionary->columns.items[i].len);
    return width;
}
