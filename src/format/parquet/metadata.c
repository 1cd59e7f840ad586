#include "format/parquet/metadata.h"

#include "base/bytes.h"

#include <isa-l/crc.h>

/* Far from the ids that the format will reach. */
enum { MARKS_ID = 7700, SEAL_ID };

/* These take the structure from the macro Self. */
#define FIELD(id, name, type, flags, shape) \
    { id, offsetof(Self, name), THRIFT_##type, flags, shape }
#define REQUIRED(id, name, type) FIELD(id, name, type, THRIFT_REQUIRED, NULL)
#define OPTIONAL(id, name, type) FIELD(id, name, type, THRIFT_OPTIONAL, NULL)
#define PART(id, name, shape) FIELD(id, name, STRUCT, THRIFT_OPTIONAL, &(shape))
#define REQUIRED_LIST (THRIFT_REQUIRED | THRIFT_REPEATED)
#define SHAPE(...) \
    { sizeof(Self), (const ThriftField[]){__VA_ARGS__}, COUNT_OF(((const ThriftField[]){__VA_ARGS__})) }

static const ThriftShape tag = {sizeof(Tag)};

#define Self TimeUnit
static const ThriftShape time_unit = SHAPE(PART(1, millis, tag), PART(2, micros, tag), PART(3, nanos, tag));
#undef Self

#define Self TimeType
static const ThriftShape time_type =
    SHAPE(REQUIRED(1, is_adjusted_to_utc, BOOL), FIELD(2, unit, STRUCT, THRIFT_REQUIRED, &time_unit));
#undef Self

#define Self DecimalType
static const ThriftShape decimal_type = SHAPE(REQUIRED(1, scale, I32), REQUIRED(2, precision, I32));
#undef Self

#define Self IntType
static const ThriftShape int_type = SHAPE(REQUIRED(1, bit_width, I8), REQUIRED(2, is_signed, BOOL));
#undef Self

#define Self LogicalType
static const ThriftShape logical_type =
    SHAPE(PART(1, string, tag), PART(4, enumeration, tag), PART(5, decimal, decimal_type), PART(6, date, tag),
          PART(7, time, time_type), PART(8, timestamp, time_type), PART(10, integer, int_type),
          PART(12, json, tag), PART(14, uuid, tag), PART(15, float16, tag));
#undef Self

#define Self SchemaElement
static const ThriftShape schema_element =
    SHAPE(OPTIONAL(1, type, I32), OPTIONAL(2, type_length, I32), OPTIONAL(3, repetition_type, I32),
          REQUIRED(4, name, BYTES), OPTIONAL(5, num_children, I32), OPTIONAL(6, converted_type, I32),
          OPTIONAL(7, scale, I32), OPTIONAL(8, precision, I32), PART(10, logical_type, logical_type));
#undef Self

#define Self Statistics
static const ThriftShape statistics =
    SHAPE(OPTIONAL(3, null_count, I64), OPTIONAL(5, max_value, BYTES), OPTIONAL(6, min_value, BYTES));
#undef Self

#define Self ColumnMetaData
static const ThriftShape column_metadata =
    SHAPE(REQUIRED(1, type, I32), FIELD(2, encodings, I32, REQUIRED_LIST, NULL),
          FIELD(3, path_in_schema, BYTES, REQUIRED_LIST, NULL), REQUIRED(4, codec, I32),
          REQUIRED(5, num_values, I64), REQUIRED(6, total_uncompressed_size, I64),
          REQUIRED(7, total_compressed_size, I64), REQUIRED(9, data_page_offset, I64),
          OPTIONAL(11, dictionary_page_offset, I64), PART(12, statistics, statistics));
#undef Self

#define Self ColumnChunk
static const ThriftShape column_chunk =
    SHAPE(OPTIONAL(1, file_path, BYTES), REQUIRED(2, file_offset, I64), PART(3, meta_data, column_metadata),
          OPTIONAL(4, offset_index_offset, I64), OPTIONAL(5, offset_index_length, I32));
#undef Self

#define Self RowGroup
static const ThriftShape row_group = SHAPE(FIELD(1, columns, STRUCT, REQUIRED_LIST, &column_chunk),
                                           REQUIRED(2, total_byte_size, I64), REQUIRED(3, num_rows, I64));
#undef Self

#define Self KeyValue
static const ThriftShape key_value = SHAPE(REQUIRED(1, key, BYTES), OPTIONAL(2, value, BYTES));
#undef Self

#define Self ColumnOrder
static const ThriftShape column_order = SHAPE(PART(1, type_order, tag));
#undef Self

#define Self FileMetaData
const ThriftShape file_metadata_shape =
    SHAPE(REQUIRED(1, version, I32), FIELD(2, schema, STRUCT, REQUIRED_LIST, &schema_element),
          REQUIRED(3, num_rows, I64), FIELD(4, row_groups, STRUCT, REQUIRED_LIST, &row_group),
          FIELD(5, key_value_metadata, STRUCT, THRIFT_REPEATED, &key_value), OPTIONAL(6, created_by, BYTES),
          FIELD(7, column_orders, STRUCT, THRIFT_REPEATED, &column_order), PART(8, encryption_algorithm, tag),
          OPTIONAL(SEAL_ID, seal, BYTES));
#undef Self

#define Self DataPageHeader
static const ThriftShape data_page_header =
    SHAPE(REQUIRED(1, num_values, I32), REQUIRED(2, encoding, I32),
          REQUIRED(3, definition_level_encoding, I32), REQUIRED(4, repetition_level_encoding, I32));
#undef Self

#define Self DictionaryPageHeader
static const ThriftShape dictionary_page_header =
    SHAPE(REQUIRED(1, num_values, I32), REQUIRED(2, encoding, I32));
#undef Self

#define Self DataPageHeaderV2
static const ThriftShape data_page_header_v2 = SHAPE(
    REQUIRED(1, num_values, I32), REQUIRED(4, encoding, I32), REQUIRED(5, definition_levels_byte_length, I32),
    REQUIRED(6, repetition_levels_byte_length, I32), OPTIONAL(7, is_compressed, BOOL));
#undef Self

#define Self PageHeader
const ThriftShape page_header_shape = SHAPE(REQUIRED(1, type, I32), REQUIRED(2, uncompressed_page_size, I32),
                                            REQUIRED(3, compressed_page_size, I32), OPTIONAL(4, crc, I32),
                                            PART(5, data_page_header, data_page_header),
                                            PART(7, dictionary_page_header, dictionary_page_header),
                                            PART(8, data_page_header_v2, data_page_header_v2),
                                            OPTIONAL(MARKS_ID, marks, BYTES), OPTIONAL(SEAL_ID, seal, BYTES));
#undef Self

#define Self PageLocation
static const ThriftShape page_location = SHAPE(
    REQUIRED(1, offset, I64), REQUIRED(2, compressed_page_size, I32), REQUIRED(3, first_row_index, I64));
#undef Self

#define Self OffsetIndex
const ThriftShape offset_index_shape = SHAPE(FIELD(1, page_locations, STRUCT, REQUIRED_LIST, &page_location));
#undef Self

#define SEAL_BYTES 8
/* The seal, and the byte that ends the structure. */
#define SEAL_TAIL_BYTES (SEAL_BYTES + 1)

uint32_t parquet_crc(uint32_t crc, Str bytes) {
    return crc32_gzip_refl(crc, (const unsigned char *)bytes.ptr, bytes.len);
}

/* Eight hexadecimal digits, as they lie in memory. */
static uint64_t seal_of(Str bytes, PagePlace place) {
    uint32_t crc = parquet_crc(parquet_crc(0, (Str){(const char *)&place, sizeof place}),
                               (Str){bytes.ptr, bytes.len - SEAL_TAIL_BYTES});
    uint64_t digits = 0;
    for (int i = 0; i < SEAL_BYTES; i++, crc >>= 4)
        digits = digits << 8 | (uint8_t) "0123456789abcdef"[crc & 15];
    return digits;
}

void seal_write(Buffer *out, const ThriftShape *shape, const void *structure, PagePlace place) {
    size_t start = out->len;
    thrift_write(out, shape, structure);
    store64(out->data + out->len - SEAL_TAIL_BYTES, seal_of(str_skip(buffer_text(out), start), place));
}

bool seal_is_intact(Str bytes, Str seal, PagePlace place) {
    return seal.len == SEAL_BYTES && seal.ptr + SEAL_TAIL_BYTES == str_end(bytes) && !str_end(bytes)[-1] &&
           load64(seal.ptr) == seal_of(bytes, place);
}
