#include "store/model/model.h"

#include "format/parquet/writer.h"
#include "io/file_source.h"
#include "store/cbase_keys.h"
#include "value/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define MODEL_FORMAT_VERSION 1

_Static_assert(ROLE_SUMMARY == 1 && ROLE_INFO == 2 && MARK_POINT == 1 && MARK_COMMA == 2 &&
                   MARK_COMMA_OR_COMPUTED == 3,
               "stored Models hold these numbers");

/* Keys are written and read by the same code, so that the two cannot drift apart. */
typedef struct {
    Arena *arena;
    const char *prefix;
    ParquetWriter *file; /* NULL when reading */
    const Properties *properties;
    NameMap by_name;
} Keys;

static void text_key(Keys *keys, const char *name, const char **text) {
    const char *key = arena_printf(keys->arena, "%s%s", keys->prefix, name);
    if (keys->file) {
        if (*text)
            parquet_writer_add_key_value(keys->file, arena_printf(keys->arena, KEY_TABLE "%s", key), *text);
        return;
    }
    const size_t index = name_map_find(&keys->by_name, str_of(key));
    *text =
        index == NOT_FOUND ? NULL : arena_copy(keys->arena, str_of(keys->properties->items[index].value)).ptr;
}

/* Zero is left out. */
static uint64_t number_key(Keys *keys, const char *name, uint64_t number) {
    const char *text = number ? arena_printf(keys->arena, "%" PRIu64, number) : NULL;
    text_key(keys, name, &text);
    return text ? strtoull(text, NULL, 10) : 0;
}

static void field_keys(Keys *keys, ModelField *field) {
    text_key(keys, "name", &field->name);
    field->role = (ColumnRole)number_key(keys, "role", field->role);
    field->column = number_key(keys, "column", field->column);
    text_key(keys, "owner", &field->owner);
    text_key(keys, "data-type", &field->data_type);
    text_key(keys, "format", &field->format);
    text_key(keys, "sum-types", &field->sum_types);
    text_key(keys, "sort-by", &field->sort_by);
    field->is_date = number_key(keys, "date", field->is_date);
    field->is_nullable = number_key(keys, "nullable", field->is_nullable);
    field->has_dimcount = number_key(keys, "dimcount", field->has_dimcount);
    field->mark = (DecimalMark)number_key(keys, "decimal-mark", field->mark);
}

static void model_keys(Keys *keys, Model *model, size_t column_count) {
    static const char *const levels[LEVEL_COUNT] = {"core", "detail"};
    keys->prefix = "model.";
    model->is_squashed = number_key(keys, "squashed", model->is_squashed);
    model->is_lookup = number_key(keys, "lookup", model->is_lookup);
    text_key(keys, "footer", &model->footer);
    text_key(keys, "comments", &model->comments);
    text_key(keys, "description", &model->description);
    model->block_factor = number_key(keys, "block-factor", model->block_factor);
    model->elapsed_seconds = number_key(keys, "elapsed-seconds", model->elapsed_seconds);
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        ModelFields *fields = &model->fields[level];
        keys->prefix = arena_printf(keys->arena, "model.%s.", levels[level]);
        const uint64_t count = number_key(keys, "count", fields->count);
        for (size_t i = 0; i < MIN(count, column_count); i++) {
            if (i == fields->count) LIST_PUSH(keys->arena, *fields, (ModelField){0});
            keys->prefix = arena_printf(keys->arena, "model.%s.%zu.", levels[level], i);
            field_keys(keys, &fields->items[i]);
        }
    }
    for (size_t i = 0; i < column_count; i++) {
        ValueTable *values = &model->values[i];
        keys->prefix = arena_printf(keys->arena, "model.values.%zu.", i);
        values->offset = number_key(keys, "offset", values->offset);
        values->size_bytes = number_key(keys, "bytes", values->size_bytes);
        values->row_count = number_key(keys, "rows", values->row_count);
    }
}

void model_describe(const Model *model, ParquetWriter *file) {
    Keys keys = {.arena = file->arena, .prefix = "model.", .file = file};
    Model copy = *model;
    number_key(&keys, "format", MODEL_FORMAT_VERSION);
    model_keys(&keys, &copy, file->column_count);
}

static bool is_sound(const Model *model) {
    bool holds = model->fields[LEVEL_CORE].count > 0;
    for (size_t level = 0; level < LEVEL_COUNT; level++)
        for (size_t i = 0; i < model->fields[level].count; i++) {
            const ModelField *field = &model->fields[level].items[i];
            holds &= field->name && field->data_type && field->role <= ROLE_INFO &&
                     field->column < model->table->column_count && field->mark <= MARK_COMMA_OR_COMPUTED;
        }
    return holds;
}

/* Tells a file that cannot be read, or one of ours that was cut short, from any other. */
static const char *status_of(const char *path, const char *name) {
    ByteSource *source = NULL;
    Str start;
    Error ignored;
    const char *status = "Cannot open file";
    if (file_source_open(path, name, &source, &ignored) == OK &&
        source_peek(source, 4, &start, &ignored) == OK)
        status = str_starts_with(STR("PAR1"), (Str){start.ptr, MIN(start.len, 4)}) ? "Model was not finished"
                                                                                   : NULL;
    source_close(source);
    return status;
}

Status model_open(Task *task, const char *path, const char *name, Model **opened, const char **status,
                  Error *err) {
    static const char unsupported[] = "Unsupported Model format";
    Model *model = *opened = ARENA_NEW(&task->arena, Model);
    Keys keys = {.arena = &task->arena, .prefix = "model."};
    if (cbase_open(task, path, name, &model->table, err) == OK) {
        keys.properties = &model->table->properties;
        for (size_t i = 0; i < keys.properties->count; i++)
            name_map_add(&keys.by_name, str_of(keys.properties->items[i].name), i, keys.arena);
    } else if ((*status = status_of(path, name))) {
        return FAILED;
    }
    *status = unsupported;
    const uint64_t version = keys.properties ? number_key(&keys, "format", 0) : 0;
    if (!version)
        return fail(err,
                    "%s is not a Model that Penstock built. The vendor's layout is not published: export its "
                    "rows as text with the vendor's "
                    "product, and build it again with a builder output",
                    name);
    if (version > MODEL_FORMAT_VERSION)
        return fail(err, "%s is in Model format %" PRIu64 ", which needs a later version of Penstock", name,
                    version);
    model->values = ARENA_ZEROED(&task->arena, ValueTable, model->table->column_count);
    model_keys(&keys, model, model->table->column_count);
    return is_sound(model) ? OK : fail(err, "%s is damaged: its list of fields is not whole", name);
}

Status model_open_values(const Model *model, size_t column, Cbase **values, Error *err) {
    TRY(cbase_open_embedded(model->table, model->values[column].offset, model->values[column].size_bytes,
                            values, err));
    return (*values)->column_count
               ? OK
               : fail(err, "%s is damaged: a table of values has no column", model->table->name);
}

Status model_find_info(const Model *model, const Cbase *values, const ModelField *info, size_t *column,
                       Error *err) {
    for (*column = 1; *column < values->column_count; ++*column)
        if (strcmp(values->column_names[*column], model->table->column_names[info->column]) == 0) return OK;
    return fail(err, "%s is damaged: it lacks the values of \"%s\"", model->table->name, info->name);
}

size_t model_fields_find(const ModelFields *fields, const char *name) {
    for (size_t i = 0; name && i < fields->count; i++)
        if (fields->items[i].name && names_equal(fields->items[i].name, name)) return i;
    return NOT_FOUND;
}
