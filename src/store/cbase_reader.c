#include "format/parquet/scanner.h"
#include "store/cbase.h"
#include "store/cbase_keys.h"
#include "store/parquet_values.h"
#include "value/text.h"

#include <stdlib.h>

static bool take_key(Str *key, const char *prefix) {
    if (!str_starts_with(*key, str_of(prefix))) return false;
    *key = str_skip(*key, strlen(prefix));
    return true;
}

static Status read_column_key(Cbase *cbase, Str key, const char *value, uint64_t *unknown_counts,
                              Error *err) {
    const size_t column = strtoul(str_take_until(&key, '.').ptr, NULL, 10);
    if (column >= cbase->column_count) return fail(err, "it describes a column that it lacks");
    ColumnType *type = &cbase->types[column];
    if (str_equal(key, STR(KEY_TYPE))) return column_type_read(str_of(value), type, err);
    if (str_equal(key, STR(KEY_UNKNOWNS))) unknown_counts[column] = strtoull(value, NULL, 10);
    if (take_key(&key, KEY_PROPERTY))
        LIST_PUSH(&cbase->task->arena, type->properties, (Property){key.ptr, value});
    return OK;
}

/* Another program that rewrites the file may keep our keys and change what they describe, so they count only
 * under a seal. */
static Status read_keys(Cbase *cbase, uint64_t *unknown_counts, Error *err) {
    Arena *arena = &cbase->task->arena;
    const FileMetaData *metadata = &cbase->file->metadata;
    for (size_t i = 0; cbase->file->is_sealed && i < metadata->key_value_metadata.count; i++) {
        const KeyValue *entry = &metadata->key_value_metadata.items[i];
        Str key = arena_copy(arena, entry->key);
        const char *value = entry->value.len ? arena_copy(arena, entry->value).ptr : "";
        if (str_equal(key, STR(KEY_FORMAT)) && strcmp(value, CBASE_FORMAT_VERSION) != 0)
            return fail(err, "it is in format %s, which needs a later version of Penstock", value);
        if (take_key(&key, KEY_TABLE))
            LIST_PUSH(arena, cbase->properties, (Property){key.ptr, value});
        else if (take_key(&key, KEY_COLUMN))
            TRY(read_column_key(cbase, key, value, unknown_counts, err));
    }
    return OK;
}

/* UINT64_MAX if the file does not say. */
static uint64_t count_nulls(const ParquetFile *file, size_t row_group, size_t column) {
    if (file->columns.items[column].is_nested) return UINT64_MAX;
    if (file->columns.items[column].element->repetition_type.value == REPETITION_REQUIRED) return 0;
    const Statistics *statistics = parquet_chunk(file, row_group, column)->meta_data->statistics;
    return statistics && statistics->null_count.is_set ? (uint64_t)statistics->null_count.value : UINT64_MAX;
}

static void note_missing_values(Cbase *cbase, size_t column, uint64_t unknown_count) {
    const ParquetFile *file = cbase->file;
    const DataType type = cbase->types[column].type;
    Uint128 null_count = 0;
    for (size_t i = 0; i < file->metadata.row_groups.count; i++) null_count += count_nulls(file, i, column);
    /* Another writer's empty strings are nulls to us. */
    cbase->has_nulls[column] = null_count > unknown_count || (type == DATA_STRING && !file->is_sealed);
    cbase->has_unknowns[column] = unknown_count || type == DATA_DOUBLE;
}

static Status describe_columns(Cbase *cbase, Error *err) {
    Arena *arena = &cbase->task->arena;
    const size_t count = cbase->column_count = cbase->file->columns.count;
    if (count > MOST_COLUMNS) return fail(err, "it has %zu columns; the limit is 65,535", count);
    cbase->column_names = ARENA_ARRAY(arena, const char *, count);
    cbase->types = ARENA_ZEROED(arena, ColumnType, count);
    cbase->stored = ARENA_ZEROED(arena, Stored, count);
    cbase->has_nulls = ARENA_ARRAY(arena, bool, count);
    cbase->has_unknowns = ARENA_ARRAY(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        const ParquetColumn *column = &cbase->file->columns.items[i];
        const Str name = arena_copy(arena, column->element->name);
        if (text_valid_length(str_of(name.ptr)) != name.len)
            return fail(err, "the name of column %zu is not text", i + 1);
        cbase->column_names[i] = name.ptr;
        if (!column->is_nested) cbase->stored[i] = stored_describe(column->element, &cbase->types[i]);
        cbase->stored[i].is_trusted = cbase->file->is_sealed;
    }
    uint64_t *unknown_counts = ARENA_ZEROED(arena, uint64_t, count);
    TRY(read_keys(cbase, unknown_counts, err));
    for (size_t i = 0; i < count; i++) note_missing_values(cbase, i, unknown_counts[i]);
    return OK;
}

static Status open_location(Task *task, ParquetLocation location, Cbase **opened, Error *err) {
    Cbase *cbase = *opened = ARENA_NEW(&task->arena, Cbase);
    *cbase = (Cbase){.task = task, .name = location.name, .file = ARENA_NEW(&task->arena, ParquetFile)};
    TRY(parquet_file_read(location, &task->arena, cbase->file, err));
    cbase->size_bytes = cbase->file->location.size_bytes;
    cbase->row_count = (uint64_t)cbase->file->metadata.num_rows;
    if (describe_columns(cbase, err) == OK) return OK;
    error_prepend(err, "cannot read %s: ", location.name);
    return FAILED;
}

Status cbase_open(Task *task, const char *path, const char *name, Cbase **cbase, Error *err) {
    return open_location(task, (ParquetLocation){path, name}, cbase, err);
}

Status cbase_open_embedded(const Cbase *outer, uint64_t offset, uint64_t size_bytes, Cbase **cbase,
                           Error *err) {
    ParquetLocation location = outer->file->location;
    if (!offset || !size_bytes || offset > location.size_bytes || size_bytes > location.size_bytes - offset)
        return fail(err, "%s is damaged: one of its tables lies outside it", outer->name);
    location.start += offset;
    location.size_bytes = size_bytes;
    return open_location(outer->task, location, cbase, err);
}

typedef struct {
    Flow flow;
    const Cbase *cbase;
    CbaseScan scan;
} Scan;

/* A statistic as a cell, if it is there and orders as cells do. */
static bool read_statistic(const Cbase *cbase, size_t column, Str bytes, Arena *arena, Str *cell) {
    const SchemaElement *element = cbase->file->columns.items[column].element;
    const Stored *stored = &cbase->stored[column];
    PageValues value;
    Column item;
    if (element->type.value == PHYSICAL_INT96 || !statistic_decode(element, bytes, arena, &value) ||
        stored_present(stored, value, arena, &item, ARENA_ARRAY(arena, Error, 1)) != OK)
        return false;
    *cell = column_cell(&item, 0, arena);
    return true;
}

/* False also if that cannot be told. */
static bool is_below(DataType type, Str a, Str b) {
    Wide left, right;
    if (type == DATA_STRING) return str_compare(a, b) < 0;
    return number_read_plain(a, &left) && number_read_plain(b, &right) && wide_compare(left, right) < 0;
}

static bool may_meet(const Cbase *cbase, size_t row_group, const CbaseBound *bound, Arena *arena) {
    const ParquetFile *file = cbase->file;
    const size_t column = bound->column;
    if (cbase->stored[column].kind == STORED_UNSUPPORTED) return true;
    const ColumnMetaData *chunk = parquet_chunk(file, row_group, column)->meta_data;
    const uint64_t null_count = count_nulls(file, row_group, column);
    if (null_count && bound->accepts_null) return true;
    if (null_count == (uint64_t)chunk->num_values) return false;

    const DataType type = cbase->types[column].type;
    Str least, greatest;
    if (!chunk->statistics || !read_statistic(cbase, column, chunk->statistics->min_value, arena, &least) ||
        !read_statistic(cbase, column, chunk->statistics->max_value, arena, &greatest))
        return true;
    /* An empty string is a null to us, and a nan or an inf an unknown. */
    if (bound->accepts_null && (!least.len || type == DATA_DOUBLE)) return true;
    if (bound->least.len && is_below(type, greatest, bound->least)) return false;
    if (bound->greatest.len && is_below(type, bound->greatest, least)) return false;
    for (size_t i = 0; i < bound->values.count; i++)
        if (!is_below(type, bound->values.items[i], least) &&
            !is_below(type, greatest, bound->values.items[i]))
            return true;
    return !bound->values.count;
}

static void choose_spans(const Scan *self, ParquetScan *chosen) {
    const FileMetaData *metadata = &self->cbase->file->metadata;
    const RowRange all = {0, self->cbase->row_count};
    const RowRange *range = self->scan.ranges.count ? self->scan.ranges.items : &all,
                   *last_range = range + MAX(self->scan.ranges.count, 1) - 1;
    Arena scratch = {0};
    uint64_t start = 0;
    for (size_t group = 0; group < metadata->row_groups.count; group++) {
        const uint64_t end = start + (uint64_t)metadata->row_groups.items[group].num_rows;
        bool is_wanted = true;
        for (size_t i = 0; i < self->scan.bounds.count && is_wanted; i++)
            is_wanted = may_meet(self->cbase, group, &self->scan.bounds.items[i], &scratch);
        for (; range <= last_range && range->first < end; range++) {
            const uint64_t range_end = range->first + MIN(range->count, UINT64_MAX - range->first);
            const uint64_t from = MAX(range->first, start), to = MIN(range_end, end);
            if (is_wanted && from < to)
                LIST_PUSH(&self->flow.task->arena, chosen->spans, (RowSpan){group, from - start, to - start});
            if (range_end > end) break;
        }
        start = end;
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}

static Status present(const void *cbase, size_t column, PageValues values, Arena *arena, Column *items,
                      Error *err) {
    return stored_present(&((const Cbase *)cbase)->stored[column], values, arena, items, err);
}

static Status run(Flow *self, Error *err) {
    const Cbase *cbase = ((Scan *)self)->cbase;
    for (size_t i = 0; i < cbase->column_count; i++)
        if (flow_field(self, i)->is_needed && cbase->stored[i].kind == STORED_UNSUPPORTED)
            return fail(err,
                        "%s: column \"%s\" %s, which is not supported; leave it out with keep_columns or "
                        "remove_columns",
                        cbase->name, cbase->column_names[i],
                        cbase->file->columns.items[i].is_nested ? "is nested"
                                                                : "has a type such as INTERVAL or FLOAT16");
    ParquetScan scan = {
        .file = cbase->file, .present = present, .context = cbase, .marked_cell = CELL_UNKNOWN};
    choose_spans((Scan *)self, &scan);
    return parquet_scan(self, &scan, err);
}

TypedFlow cbase_scan(const Cbase *cbase, const char *name, CbaseScan scan) {
    static const FlowClass class = {.run = run};
    Scan *self = FLOW_NEW(Scan, cbase->task, &class, name, NULL);
    self->cbase = cbase;
    self->scan = scan;
    self->scan.bounds.capacity = scan.bounds.count; /* so that narrowing leaves the caller's list alone */
    self->flow.verb = "read";
    ColumnType *types = ARENA_ARRAY(&cbase->task->arena, ColumnType, cbase->column_count);
    for (size_t i = 0; i < cbase->column_count; i++) {
        types[i] = cbase->types[i];
        flow_add_column(&self->flow, cbase->column_names[i],
                        types[i].type == DATA_STRING ? cbase->task->decimal_mark : MARK_POINT);
    }
    return (TypedFlow){&self->flow, types};
}

void cbase_scan_narrow(Flow *scan, CbaseBound bound) {
    LIST_PUSH(&scan->task->arena, ((Scan *)scan)->scan.bounds, bound);
}
