/* Turns one column of a row group into the bytes of a chunk. The same values always give the same bytes.
 *
 * Integers are stored as deltas, and strings either as codes into a dictionary or as their lengths followed
 * by their bytes. These cost little to write and to read, and leave a compressor little to do. */
#pragma once

#include "format/parquet/codec.h"
#include "format/parquet/metadata.h"

typedef enum { ROW_PRESENT, ROW_NULL, ROW_MARKED_NULL } RowState;

/* The arrays of values have no entries for nulls. */
typedef struct {
    PhysicalType type;
    size_t row_count, value_count;
    const uint8_t *states; /* a RowState for each row; not read if all are present */
    const int64_t *words;  /* booleans, integers, or the bits of doubles */
    /* Strings lie side by side in padded `text`, or are codes into `dictionary`. */
    const uint32_t *lengths;
    const char *text;
    const uint32_t *codes;
    const Str *dictionary;
    size_t dictionary_size;
} ChunkValues;

static inline int64_t word_of_double(double real) {
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

typedef enum {
    COMPRESS_IF_WORTHWHILE, /* quickly, and only a chunk that its first pages show would shrink by half */
    COMPRESS_ALWAYS,
} Compression;

typedef struct {
    size_t page_rows;
    Compression compression;
} PageLayout;

/* Offsets count from the start of `bytes`. */
typedef struct {
    Str bytes;
    ColumnMetaData metadata;
    OffsetIndex index;
} EncodedChunk;

/* A zeroed one is ready. One thread at a time. */
typedef struct {
    Buffer page, packed;
    Codecs codecs;
} ChunkEncoder;

/* Adds the chunk's bytes to `out`. The rest of the result is in the arena. */
EncodedChunk chunk_encode(ChunkEncoder *encoder, const ChunkValues *values, PageLayout layout,
                          size_t row_group, size_t column, Buffer *out, Arena *arena);
void chunk_encoder_free(ChunkEncoder *encoder);
