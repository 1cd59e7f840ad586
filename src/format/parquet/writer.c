#include "format/parquet/writer.h"

static Status write_counted(ByteSink *self, Str bytes, Error *err) {
    ParquetWriter *writer = (ParquetWriter *)self;
    writer->size_bytes += bytes.len;
    return sink_write(writer->target, bytes, err);
}

Status parquet_writer_open(ParquetWriter *writer, ByteSink *target, size_t column_count, Arena *arena,
                           Buffer *scratch, Error *err) {
    *writer = (ParquetWriter){.sink = {.write = write_counted, .name = target->name},
                              .target = target,
                              .column_count = column_count,
                              .metadata = {.version = 2,
                                           .created_by = STR(PARQUET_CREATOR " version " PENSTOCK_VERSION),
                                           .seal = BLANK_SEAL},
                              .indexes = scratch,
                              .arena = arena};
    return sink_write(&writer->sink, PARQUET_MAGIC, err);
}

static ColumnMetaData *keep_metadata(const ColumnMetaData *from, int64_t start, Arena *arena) {
    ColumnMetaData *kept = ARENA_NEW(arena, ColumnMetaData);
    *kept = *from;
    kept->data_page_offset += start;
    kept->dictionary_page_offset.value += start;
    memset(&kept->encodings, 0, sizeof kept->encodings);
    for (size_t i = 0; i < from->encodings.count; i++)
        LIST_PUSH(arena, kept->encodings, from->encodings.items[i]);
    Statistics *statistics = kept->statistics = ARENA_NEW(arena, Statistics);
    *statistics = *from->statistics;
    if (statistics->min_value.ptr) {
        statistics->min_value = arena_copy(arena, statistics->min_value);
        statistics->max_value = arena_copy(arena, statistics->max_value);
    }
    return kept;
}

Status parquet_writer_add_chunk(ParquetWriter *writer, size_t row_group, size_t column,
                                const EncodedChunk *chunk, Error *err) {
    const size_t width = writer->column_count, index_start = writer->indexes->len;
    const int64_t start = (int64_t)writer->size_bytes;
    while (writer->metadata.row_groups.count <= row_group)
        LIST_PUSH(writer->arena, writer->metadata.row_groups,
                  (RowGroup){.columns = {ARENA_ZEROED(writer->arena, ColumnChunk, width), width, width}});
    RowGroup *group = &writer->metadata.row_groups.items[row_group];
    group->num_rows = chunk->metadata.num_values;
    group->total_byte_size += chunk->metadata.total_uncompressed_size;

    const ArenaMark mark = arena_mark(writer->arena);
    OffsetIndex index = {0};
    FOR_EACH (page, chunk->index.page_locations)
        LIST_PUSH(writer->arena, index.page_locations,
                  (PageLocation){start + page->offset, page->compressed_page_size, page->first_row_index});
    thrift_write(writer->indexes, &offset_index_shape, &index);
    arena_release(writer->arena, mark);
    group->columns.items[column] =
        (ColumnChunk){.meta_data = keep_metadata(&chunk->metadata, start, writer->arena),
                      .offset_index_offset = just((int64_t)index_start),
                      .offset_index_length = just((int64_t)(writer->indexes->len - index_start))};
    return sink_write(&writer->sink, chunk->bytes, err);
}

void parquet_writer_drop_chunks(ParquetWriter *writer, uint64_t size_bytes) {
    writer->size_bytes = size_bytes;
    writer->metadata.row_groups.count = writer->indexes->len = 0;
}

void parquet_writer_add_key_value(ParquetWriter *writer, const char *key, const char *value) {
    LIST_PUSH(writer->arena, writer->metadata.key_value_metadata, (KeyValue){str_of(key), str_of(value)});
}

Status parquet_writer_finish(ParquetWriter *writer, const SchemaElement *columns, Error *err) {
    static Tag by_type;
    FileMetaData *metadata = &writer->metadata;
    Arena *arena = writer->arena;
    LIST_PUSH(arena, metadata->schema,
              (SchemaElement){.name = STR("schema"), .num_children = just((int64_t)writer->column_count)});
    for (size_t i = 0; i < writer->column_count; i++) {
        LIST_PUSH(arena, metadata->schema, columns[i]);
        LIST_PUSH(arena, metadata->column_orders, (ColumnOrder){&by_type});
    }
    for (size_t at = 0; at < metadata->row_groups.count; at++) {
        const RowGroup *group = &metadata->row_groups.items[at];
        metadata->num_rows += group->num_rows;
        for (size_t i = 0; i < writer->column_count; i++) {
            group->columns.items[i].offset_index_offset.value += (int64_t)writer->size_bytes;
            LIST_PUSH(arena, group->columns.items[i].meta_data->path_in_schema, columns[i].name);
        }
    }
    Buffer *tail = writer->indexes;
    const size_t footer_start = tail->len;
    seal_write(tail, &file_metadata_shape, metadata, FOOTER_PLACE);
    if (tail->len - footer_start > INT32_MAX)
        return fail(err, "cannot write %s: its footer would pass Parquet's limit of 2 GiB",
                    writer->sink.name);
    wire_add_fixed(tail, tail->len - footer_start, sizeof(uint32_t));
    buffer_add(tail, PARQUET_MAGIC);
    return sink_write(&writer->sink, buffer_text(tail), err);
}
