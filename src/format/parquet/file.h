/* A Parquet file's footer, read and checked. The bytes of its pages are for format/parquet/scanner.h. */
#pragma once

#include "format/parquet/metadata.h"
#include "io/source.h"

/* A file, or the stretch of one that holds an embedded Parquet file. */
typedef struct {
    const char *path, *name;
    uint64_t start, size_bytes; /* a size of 0 means the whole file */
} ParquetLocation;

/* One of the schema's top-level fields. */
typedef struct {
    const SchemaElement *element;
    size_t chunk; /* its place among a row group's chunks */
    bool is_nested;
} ParquetColumn;

typedef struct ParquetFile {
    ParquetLocation location;
    Str footer;
    FileMetaData metadata;
    LIST(ParquetColumn) columns;
    bool is_sealed; /* we wrote it, and no other program has rewritten it */
} ParquetFile;

/* On success every row group has a chunk for each column, and those that are not nested fit their schema, lie
 * within the file and have the group's count of rows. The file is closed again. */
MUST_USE Status parquet_file_read(ParquetLocation location, Arena *arena, ParquetFile *file, Error *err);
/* Opens it again, and fails if it has changed since. Close *source in any case. */
MUST_USE Status parquet_file_reopen(const ParquetFile *file, Arena *scratch, ByteSource **source, Error *err);
/* Gives padded bytes. The offset counts from the start of the location. Safe from many threads. */
MUST_USE Status parquet_file_fetch(const ParquetFile *file, ByteSource *source, uint64_t offset, uint64_t len,
                                   Arena *arena, Str *bytes, Error *err);

static inline const ColumnChunk *parquet_chunk(const ParquetFile *file, size_t row_group, size_t column) {
    return &file->metadata.row_groups.items[row_group].columns.items[file->columns.items[column].chunk];
}

/* Where a chunk's first page is. Some writers give 0 for a dictionary that is not there. */
static inline int64_t parquet_chunk_start(const ColumnMetaData *chunk) {
    int64_t dictionary = chunk->dictionary_page_offset.value;
    return dictionary > 0 && dictionary < chunk->data_page_offset ? dictionary : chunk->data_page_offset;
}
