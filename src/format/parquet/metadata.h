/* The parts of Parquet's parquet.thrift that we read or write, under its own field names, and our seals.
 *
 * Parquet's checksums cover only the bodies of pages. A seal is one more field, which other readers skip, at
 * the end of the footer and of each page header: a CRC-32 of all the bytes before it. Our fields hold only
 * ASCII, because the Thrift library of several readers checks that the bytes which it skips are UTF-8. */
#pragma once

#include "format/parquet/thrift.h"

#define PARQUET_MAGIC STR("PAR1")
/* How created_by starts in a file of ours, which must then have seals. */
#define PARQUET_CREATOR "Penstock"

typedef enum {
    PHYSICAL_BOOLEAN,
    PHYSICAL_INT32,
    PHYSICAL_INT64,
    PHYSICAL_INT96,
    PHYSICAL_FLOAT,
    PHYSICAL_DOUBLE,
    PHYSICAL_BYTES,
    PHYSICAL_FIXED_BYTES,
} PhysicalType;

enum { REPETITION_REQUIRED, REPETITION_OPTIONAL };
enum { PAGE_DATA, PAGE_INDEX, PAGE_DICTIONARY, PAGE_DATA_V2 };
enum {
    CODEC_NONE,
    CODEC_SNAPPY,
    CODEC_GZIP,
    CODEC_LZO,
    CODEC_BROTLI,
    CODEC_HADOOP_LZ4,
    CODEC_ZSTD,
    CODEC_LZ4
};

enum {
    CODING_PLAIN,
    CODING_PLAIN_DICTIONARY = 2,
    CODING_RUNS,
    CODING_DELTAS = 5,
    CODING_DELTA_LENGTHS,
    CODING_DELTA_PREFIXES,
    CODING_DICTIONARY,
    CODING_SPLIT_STREAMS,
};

enum {
    CONVERTED_UTF8,
    CONVERTED_ENUM = 4,
    CONVERTED_DECIMAL,
    CONVERTED_DATE,
    CONVERTED_TIME_MILLIS,
    CONVERTED_TIME_MICROS,
    CONVERTED_TIMESTAMP_MILLIS,
    CONVERTED_TIMESTAMP_MICROS,
    CONVERTED_UINT_8,
    CONVERTED_UINT_64 = 14,
    CONVERTED_JSON = 19,
    CONVERTED_INTERVAL = 21,
};

/* A member of a union that says all by being there. */
typedef struct {
    char nothing;
} Tag;

typedef struct {
    Tag *millis, *micros, *nanos;
} TimeUnit;

typedef struct {
    int64_t is_adjusted_to_utc;
    TimeUnit *unit;
} TimeType;

typedef struct {
    int64_t scale, precision;
} DecimalType;

typedef struct {
    int64_t bit_width, is_signed;
} IntType;

typedef struct {
    Tag *string, *enumeration, *date, *json, *uuid, *float16;
    DecimalType *decimal;
    TimeType *time, *timestamp;
    IntType *integer;
} LogicalType;

typedef struct {
    Maybe type, type_length, repetition_type, num_children, converted_type, scale, precision;
    Str name;
    LogicalType *logical_type;
} SchemaElement;

typedef struct {
    Maybe null_count;
    Str max_value, min_value;
} Statistics;

typedef struct {
    int64_t type, codec, num_values, total_uncompressed_size, total_compressed_size, data_page_offset;
    LIST(int64_t) encodings;
    LIST(Str) path_in_schema;
    Maybe dictionary_page_offset;
    Statistics *statistics;
} ColumnMetaData;

typedef struct {
    Str file_path;
    int64_t file_offset;
    ColumnMetaData *meta_data;
    Maybe offset_index_offset, offset_index_length;
} ColumnChunk;

typedef struct {
    LIST(ColumnChunk) columns;
    int64_t total_byte_size, num_rows;
} RowGroup;

typedef struct {
    Str key, value;
} KeyValue;

typedef struct {
    Tag *type_order;
} ColumnOrder;

typedef struct {
    int64_t version, num_rows;
    LIST(SchemaElement) schema;
    LIST(RowGroup) row_groups;
    LIST(KeyValue) key_value_metadata;
    LIST(ColumnOrder) column_orders;
    Str created_by;
    Tag *encryption_algorithm;
    Str seal;
} FileMetaData;

typedef struct {
    int64_t num_values, encoding, definition_level_encoding, repetition_level_encoding;
} DataPageHeader;

typedef struct {
    int64_t num_values, encoding;
} DictionaryPageHeader;

typedef struct {
    int64_t num_values, encoding, definition_levels_byte_length, repetition_levels_byte_length;
    Maybe is_compressed;
} DataPageHeaderV2;

typedef struct {
    int64_t type, uncompressed_page_size, compressed_page_size;
    Maybe crc;
    DataPageHeader *data_page_header;
    DictionaryPageHeader *dictionary_page_header;
    DataPageHeaderV2 *data_page_header_v2;
    Str marks; /* ours: a bit for each row, set where its null is a special one */
    Str seal;
} PageHeader;

typedef struct {
    int64_t offset, compressed_page_size, first_row_index;
} PageLocation;

typedef struct {
    LIST(PageLocation) page_locations;
} OffsetIndex;

extern const ThriftShape file_metadata_shape, page_header_shape, offset_index_shape;

/* Where a page belongs. Its seal covers this too, so a page read from the wrong place does not pass. */
typedef struct {
    uint64_t row_group, column, first_row;
} PagePlace;

#define FOOTER_PLACE ((PagePlace){0})
#define BLANK_SEAL STR("00000000")
#define MARKS_PER_BYTE 7

uint32_t parquet_crc(uint32_t crc, Str bytes);
/* Writes a structure whose seal is BLANK_SEAL, and fills that in. */
void seal_write(Buffer *out, const ThriftShape *shape, const void *structure, PagePlace place);
/* `bytes` are those of the whole structure, into which `seal` points unless it is absent. */
bool seal_is_intact(Str bytes, Str seal, PagePlace place);
