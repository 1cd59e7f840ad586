/* Puts a Parquet file together from encoded chunks, over any sink. It never seeks.
 *
 * Call open; add the chunks, in any order, and key-values; then finish. One thread at a time. Bytes written
 * to `sink` meanwhile lie between the chunks, where no Parquet reader looks. So a second writer that is
 * opened on it embeds a whole table, which ParquetLocation can address by this one's size_bytes before and
 * after. */
#pragma once

#include "format/parquet/encoder.h"
#include "io/sink.h"

typedef struct ParquetWriter {
    ByteSink sink;
    ByteSink *target;
    uint64_t size_bytes;
    size_t column_count;
    FileMetaData metadata;
    Buffer *indexes; /* the offset indexes, which go together before the footer */
    Arena *arena;
} ParquetWriter;

/* The arena and the buffer are the writer's until it has finished. */
MUST_USE Status parquet_writer_open(ParquetWriter *writer, ByteSink *target, size_t column_count,
                                    Arena *arena, Buffer *scratch, Error *err);
MUST_USE Status parquet_writer_add_chunk(ParquetWriter *writer, size_t row_group, size_t column,
                                         const EncodedChunk *chunk, Error *err);
/* Forgets every chunk, for a caller that has cut the file back to where the first began. */
void parquet_writer_drop_chunks(ParquetWriter *writer, uint64_t size_bytes);
/* Both texts must outlive the writer. */
void parquet_writer_add_key_value(ParquetWriter *writer, const char *key, const char *value);
/* Writes the footer. The types come last, so that they may depend on all the rows. */
MUST_USE Status parquet_writer_finish(ParquetWriter *writer, const SchemaElement *columns, Error *err);
