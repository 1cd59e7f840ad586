#include "format/parquet/file.h"

#include "base/bytes.h"
#include "io/file_source.h"
#include "io/staged_file.h"

/* The footer's length, then the magic. */
#define TAIL_BYTES 8

Status parquet_file_fetch(const ParquetFile *file, ByteSource *source, uint64_t offset, uint64_t len,
                          Arena *arena, Str *bytes, Error *err) {
    const ParquetLocation *location = &file->location;
    if (offset > location->size_bytes || len > location->size_bytes - offset)
        return fail(err, "%s is damaged: it refers to bytes past its end", location->name);
    char *into = arena_alloc(arena, len);
    *bytes = (Str){into, len};
    return source_read_at(source, into, len, location->start + offset, err);
}

static Status fail_damaged(const ParquetFile *file, const char *what, Error *err) {
    return fail(err, "%s is damaged: %s", file->location.name, what);
}

static Status find_footer(ParquetFile *file, ByteSource *source, Arena *arena, Error *err) {
    const char *name = file->location.name;
    const uint64_t size = file->location.size_bytes, frame_bytes = PARQUET_MAGIC.len + TAIL_BYTES;
    Str head, tail = STR_BLANK;
    if (!size) return fail(err, "%s is empty", name);
    TRY(parquet_file_fetch(file, source, 0, MIN(size, PARQUET_MAGIC.len), arena, &head, err));
    if (size >= frame_bytes)
        TRY(parquet_file_fetch(file, source, size - TAIL_BYTES, TAIL_BYTES, arena, &tail, err));
    const bool starts_well = str_equal(head, PARQUET_MAGIC), ends_well = str_ends_with(tail, PARQUET_MAGIC);
    if (str_ends_with(tail, STR("PARE"))) return fail(err, "%s is encrypted, which is not supported", name);
    if (!starts_well && !ends_well)
        return fail(
            err,
            "%s is not a Parquet file. If Dimensional Insight's software built it, its layout is "
            "unpublished: write its rows to a text file with that software, and build it again from the text",
            name);
    if (!ends_well) return fail_damaged(file, "its end is missing, as after an interrupted copy", err);
    if (!starts_well) return fail_damaged(file, "its first bytes are wrong", err);
    const uint32_t len = load32(tail.ptr);
    if (len > size - frame_bytes) return fail_damaged(file, "its footer is longer than the file", err);
    return parquet_file_fetch(file, source, size - TAIL_BYTES - len, len, arena, &file->footer, err);
}

static Status open_footer(ParquetFile *file, ByteSource **source, Arena *arena, Error *err) {
    ParquetLocation *location = &file->location;
    if (location->path && !path_is_special(location->path))
        TRY(file_source_open(location->path, location->name, source, err));
    if (!*source || !(*source)->read_at)
        return fail(err, "%s is not a regular file, and Parquet is read from its end", location->name);
    if (!location->size_bytes) location->size_bytes = (*source)->size_bytes;
    return find_footer(file, *source, arena, err);
}

/* The schema is a tree, written depth first. Only its leaves have chunks. */
static bool list_columns(ParquetFile *file, size_t *chunk_count, Arena *arena) {
    const SchemaElement *at = file->metadata.schema.items, *end = at + file->metadata.schema.count;
    if (at == end) return false;
    for (int64_t left = at++->num_children.value; left > 0; left--) {
        ParquetColumn column = {at, *chunk_count};
        for (int64_t unseen = 1; unseen > 0; unseen--, at++) {
            if (at == end || at->num_children.value < 0 || at->num_children.value > end - at) return false;
            unseen += at->num_children.value;
            *chunk_count += at->type.is_set && !at->num_children.value;
        }
        const SchemaElement *element = column.element;
        column.is_nested = !element->type.is_set || element->num_children.value ||
                           (uint64_t)element->repetition_type.value > REPETITION_OPTIONAL;
        if ((uint64_t)element->type.value > PHYSICAL_FIXED_BYTES) return false;
        if (element->type.value == PHYSICAL_FIXED_BYTES &&
            (uint64_t)element->type_length.value - 1 >= INT32_MAX)
            return false;
        LIST_PUSH(arena, file->columns, column);
    }
    return at == end;
}

static bool chunk_fits(const ParquetFile *file, const ColumnMetaData *chunk, const SchemaElement *element,
                       int64_t row_count) {
    if (!chunk || chunk->type != element->type.value || chunk->num_values != row_count) return false;
    const uint64_t start = (uint64_t)parquet_chunk_start(chunk), size = file->location.size_bytes;
    return start <= size && (uint64_t)chunk->total_compressed_size <= size - start;
}

static Status check_row_groups(const ParquetFile *file, size_t chunk_count, Error *err) {
    int64_t rows_left = file->metadata.num_rows;
    for (size_t i = 0; i < file->metadata.row_groups.count; i++) {
        const RowGroup *group = &file->metadata.row_groups.items[i];
        if (group->num_rows < 0 || group->num_rows > rows_left || group->columns.count != chunk_count)
            return fail_damaged(file, "a row group does not fit the table", err);
        rows_left -= group->num_rows;
        for (size_t column = 0; column < file->columns.count; column++) {
            if (file->columns.items[column].is_nested) continue;
            const ColumnChunk *chunk = parquet_chunk(file, i, column);
            if (chunk->file_path.len)
                return fail(err, "%s keeps its rows in other files; name those", file->location.name);
            if (!chunk_fits(file, chunk->meta_data, file->columns.items[column].element, group->num_rows))
                return fail_damaged(file, "a column does not fit its row group", err);
        }
    }
    return rows_left ? fail_damaged(file, "its row groups do not add up to its count of rows", err) : OK;
}

Status parquet_file_read(ParquetLocation location, Arena *arena, ParquetFile *file, Error *err) {
    *file = (ParquetFile){.location = location};
    ByteSource *source = NULL;
    Status status = open_footer(file, &source, arena, err);
    source_close(source);
    TRY(status);

    FileMetaData *metadata = &file->metadata;
    Wire wire = {file->footer};
    thrift_read(&wire, &file_metadata_shape, metadata, arena);
    if (wire.is_broken) return fail_damaged(file, "its footer cannot be read", err);
    if (metadata->encryption_algorithm)
        return fail(err, "%s is encrypted, which is not supported", location.name);
    file->is_sealed = metadata->seal.ptr || str_starts_with(metadata->created_by, STR(PARQUET_CREATOR));
    if (wire.rest.len || (file->is_sealed && !seal_is_intact(file->footer, metadata->seal, FOOTER_PLACE)))
        return fail_damaged(file, "its footer is not as it was written", err);
    size_t chunk_count = 0;
    if (!list_columns(file, &chunk_count, arena)) return fail_damaged(file, "its schema makes no sense", err);
    return check_row_groups(file, chunk_count, err);
}

Status parquet_file_reopen(const ParquetFile *file, Arena *scratch, ByteSource **source, Error *err) {
    ParquetFile now = {.location = file->location};
    if (!now.location.start) now.location.size_bytes = 0;
    *source = NULL;
    TRY(open_footer(&now, source, scratch, err));
    if (now.location.size_bytes == file->location.size_bytes && str_equal(now.footer, file->footer))
        return OK;
    return fail(err, "%s changed while the task was running", file->location.name);
}
