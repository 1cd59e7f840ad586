#include "base/machine.h"
#include "store/cbase.h"
#include "store/cbase_keys.h"
#include "store/run_chunk.h"
#include "store/table_writer.h"
#include "value/date.h"
#include "value/text.h"

#include <inttypes.h>

/* A cBase's page is one morsel. A file for exchange has longer ones, which compress better. */
#define CBASE_PAGE_ROWS 8192
#define EXCHANGE_PAGE_ROWS 32768

static void add_properties(ParquetWriter *file, const char *prefix, const Properties *properties) {
    for (size_t i = 0; i < properties->count; i++)
        parquet_writer_add_key_value(file,
                                     arena_printf(file->arena, "%s%s", prefix, properties->items[i].name),
                                     properties->items[i].value);
}

const char *cbase_time_text(int64_t timestamp, Arena *arena) {
    char *text = arena_zeroed(arena, 32);
    *timestamp_put(text, timestamp) = '\0';
    text[4] = text[7] = '-';
    return text;
}

static void add_keys(ParquetWriter *file, Properties properties, const TableColumn *columns) {
    Arena *arena = file->arena;
    const char *now = cbase_time_text(timestamp_of_local_clock(machine_start_time()), arena);
    parquet_writer_add_key_value(file, KEY_FORMAT, CBASE_FORMAT_VERSION);
    properties_set(&properties, CBASE_BUILD_TIME, now, arena);
    properties_set(&properties, CBASE_BUILD_VERSION, PENSTOCK_VERSION, arena);
    if (!properties_get(&properties, CBASE_EXTRACT_TIME))
        properties_set(&properties, CBASE_EXTRACT_TIME, now, arena);
    add_properties(file, KEY_TABLE, &properties);
    for (size_t i = 0; i < file->column_count; i++) {
        parquet_writer_add_key_value(file, arena_printf(arena, KEY_COLUMN "%zu." KEY_TYPE, i),
                                     column_type_name(&columns[i].type, arena));
        if (columns[i].unknown_count)
            parquet_writer_add_key_value(file, arena_printf(arena, KEY_COLUMN "%zu." KEY_UNKNOWNS, i),
                                         arena_printf(arena, "%" PRIu64, columns[i].unknown_count));
        add_properties(file, arena_printf(arena, KEY_COLUMN "%zu." KEY_PROPERTY, i),
                       &columns[i].type.properties);
    }
}

Status cbase_store(Flow *output, TypedFlow rows, Indexes columns, CbaseTarget target, ParquetWriter *file,
                   Error *err) {
    Arena *arena = &output->task->arena;
    TableWriting writing = {rows.flow,
                            ARENA_ARRAY(arena, TableColumn, columns.count),
                            file,
                            target.is_for_exchange ? (PageLayout){EXCHANGE_PAGE_ROWS, COMPRESS_ALWAYS}
                                                   : (PageLayout){CBASE_PAGE_ROWS, COMPRESS_IF_WORTHWHILE},
                            target.temp_directory,
                            target.staged};
    if (target.page_rows) writing.layout.page_rows = target.page_rows;
    for (size_t i = 0; i < columns.count; i++) {
        const size_t source = columns.items[i];
        writing.columns[i] = (TableColumn){source, flow_field(rows.flow, source)->name, rows.types[source]};
    }
    TRY(table_write(output, &writing, err));
    SchemaElement *schema = ARENA_ARRAY(arena, SchemaElement, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        schema[i] = column_schema(writing.columns[i].name, &writing.columns[i].type, arena);
    if (!target.is_for_exchange) add_keys(file, target.properties, writing.columns);
    return parquet_writer_finish(file, schema, err);
}

typedef struct {
    Flow flow;
    TypedFlow rows;
    Indexes columns;
    CbaseTarget target;
} Output;

static Status run(Flow *self, Error *err) {
    Output *output = (Output *)self;
    Task *task = self->task;
    StagedFile *staged;
    ParquetWriter file;
    TRY(task_stage_file(task, output->target.staging, &staged, err));
    output->target.staged = staged;
    TRY(parquet_writer_open(&file, &staged->sink, output->columns.count, task_new_arena(task),
                            task_new_buffer(task), err));
    TRY(cbase_store(self, (TypedFlow){self->input, output->rows.types}, output->columns, output->target,
                    &file, err));
    return sink_finish(&staged->sink, err);
}

static Status check_columns(TypedFlow rows, Indexes columns, Error *err) {
    NameMap seen = {0};
    for (size_t i = 0; i < columns.count; i++) {
        const Str name = str_of(flow_field(rows.flow, columns.items[i])->name);
        if (name_map_add(&seen, name, i, &rows.flow->task->arena) != i)
            return fail(err, "two columns are named \"%s\"; rename or remove one", name.ptr);
        if (text_valid_length(name) != name.len)
            return fail(err, "the name of column %zu is not UTF-8", i + 1);
        if (column_type_scale(&rows.types[columns.items[i]]) > NUMBER_DIGITS)
            return fail(err, "column \"%s\" has more than 18 decimals, which cannot be stored", name.ptr);
    }
    return OK;
}

Status cbase_write(const char *name, TypedFlow rows, Indexes columns, CbaseTarget target, Flow **flow,
                   Error *err) {
    static const FlowClass class = {.run = run};
    TRY(check_columns(rows, columns, err));
    for (size_t i = 0; i < columns.count; i++) flow_need(rows.flow, columns.items[i]);
    Output *output = FLOW_NEW(Output, rows.flow->task, &class, name, rows.flow);
    output->flow.verb = "written";
    output->rows = rows;
    output->columns = columns;
    output->target = target;
    *flow = &output->flow;
    return OK;
}
