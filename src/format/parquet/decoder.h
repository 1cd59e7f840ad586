/* Turns the bytes of one page into values. Nothing that a page holds can make it read or write out
 * of bounds. */
#pragma once

#include "format/parquet/codec.h"
#include "format/parquet/metadata.h"

/* Values as stored, without the nulls. Booleans, integers and the bits of floats are words, an INT32 with its
 * sign extended. The other types are padded bytes. */
typedef struct {
    size_t count;
    int64_t *words;
    Str *bytes; /* with room for one more */
} PageValues;

/* What a page's header says, in either version. */
typedef struct {
    int64_t type, coding, level_coding;
    size_t row_count, stored_bytes, full_bytes;
    size_t skipped_bytes, level_bytes; /* in version 2, the levels that come before the compressed part */
    bool is_compressed;
    Maybe crc;
} PageFacts;

typedef struct {
    uint32_t *is_present; /* for each row; NULL if all are */
    uint32_t *codes;      /* with a dictionary, one for each value; they are not yet checked against it */
    PageValues values;    /* only the count, if there are codes */
} DecodedPage;

MUST_USE Status page_facts_of(const PageHeader *header, PageFacts *facts, Error *err);
/* `body` is padded, and the result may point into it. */
MUST_USE Status page_decode(const SchemaElement *column, int64_t codec, const PageFacts *facts, Str body,
                            Codecs *codecs, Arena *arena, DecodedPage *page, Error *err);
/* One of a chunk's statistics. False if the bytes are no value of the column's type. */
bool statistic_decode(const SchemaElement *column, Str bytes, Arena *arena, PageValues *value);
