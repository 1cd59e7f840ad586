#include "store/model/metadata.h"

#include "store/model/distinct.h"

#include <inttypes.h>

enum {
    FILENAME,
    FIELD_NAME,
    FIELD_TYPE,
    NUMBER_VALUES,
    INFO_DIMENSION,
    DATA_TYPE,
    FORMAT,
    DATE_TYPE,
    FIELD_NUMBER,
    SUMMARY_TYPES,
    COUNT_PREBUILT,
    MODEL_STATUS,
    BUILD_TIME,
    FOOTER,
    COMMENTS,
    DESCRIPTION,
    BLOCK_FACTOR,
    MODEL_SIZE,
    DETAIL_MODEL,
    ELAPSED_TIME,
    NULLABLE,
    COLUMN_COUNT
};

static const char *const column_names[COLUMN_COUNT] = {"Filename",
                                                       "Field Name",
                                                       "Field Type",
                                                       "Number Values",
                                                       "Info Dimension",
                                                       "Data Type",
                                                       "Format",
                                                       "Date Type",
                                                       "Field Number",
                                                       "Summary Types",
                                                       "Dimension Count Prebuilt",
                                                       "Model Status",
                                                       "Build Time",
                                                       "Model Footer",
                                                       "Model Comments",
                                                       "Build Description",
                                                       "Block Factor",
                                                       "Model Size",
                                                       "Detail Model",
                                                       "Elapsed Build Time",
                                                       "Nullable"};

typedef struct {
    const char *cells[COLUMN_COUNT]; /* NULL is blank */
} Row;

static void add_row(Table *table, const Row *row, Arena *arena) {
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        LIST_PUSH(arena, table->cells, row->cells[i] ? arena_copy(arena, str_of(row->cells[i])) : STR_BLANK);
    table->row_count++;
}

static Flow *flow_of(Task *task, const char *name, Table table) {
    table.column_count = COLUMN_COUNT;
    Flow *flow = table_flow_new(task, name, table);
    for (size_t i = 0; i < COLUMN_COUNT; i++) flow_add_column(flow, column_names[i], MARK_POINT);
    return flow;
}

Flow *model_metadata_of_failure(Task *task, const char *name, const char *status) {
    Table table = {0};
    add_row(&table, &(Row){{[FIELD_NUMBER] = "1", [MODEL_STATUS] = status}}, &task->arena);
    return flow_of(task, name, table);
}

static const char *truth(bool holds) {
    return holds ? "true" : "false";
}

static Row facts_of(const ModelView *view, const char *filename) {
    Arena *arena = &view->task->arena;
    const Model *first = view->parts.items[0].model;
    const char *stored_time = properties_get(&first->table->properties, CBASE_BUILD_TIME);
    char *time = (char *)arena_copy(arena, str_of(stored_time ? stored_time : "")).ptr;
    for (char *at = time; (at = strchr(at, '-'));) *at = '/';
    uint64_t size_bytes = 0;
    bool are_detailed = true;
    for (size_t i = 0; i < view->parts.count; i++) {
        size_bytes += view->parts.items[i].model->table->size_bytes;
        are_detailed &= model_has_detail(view->parts.items[i].model);
    }
    Row row = {{[FILENAME] = filename,
                [MODEL_STATUS] = "Built",
                [BUILD_TIME] = time,
                [FOOTER] = first->footer,
                [COMMENTS] = first->comments,
                [MODEL_SIZE] = arena_printf(arena, "%" PRIu64, size_bytes),
                [DETAIL_MODEL] = truth(are_detailed)}};
    if (!filename || view->parts.count > 1) return row;
    const uint64_t seconds = first->elapsed_seconds;
    row.cells[DESCRIPTION] = first->description;
    row.cells[BLOCK_FACTOR] = arena_printf(arena, "%" PRIu64, first->block_factor);
    row.cells[ELAPSED_TIME] = arena_printf(arena, "%" PRIu64 ":%02" PRIu64 ":%02" PRIu64, seconds / 3600,
                                           seconds / 60 % 60, seconds % 60);
    return row;
}

Status model_metadata(const ModelView *view, const char *filename, Flow **flow, Error *err) {
    static const char *const roles[] = {
        [ROLE_DIMENSION] = "Dimension", [ROLE_SUMMARY] = "Summary", [ROLE_INFO] = "Info"};
    Arena *arena = &view->task->arena;
    const Row facts = facts_of(view, filename);
    Table table = {0};
    for (size_t i = 0; i < view->fields.count; i++) {
        const ModelField *field = &view->fields.items[i];
        Row row = facts;
        row.cells[FIELD_NAME] = field->name;
        row.cells[FIELD_TYPE] = roles[field->role];
        row.cells[INFO_DIMENSION] = field->owner;
        row.cells[DATA_TYPE] = field->data_type;
        row.cells[FIELD_NUMBER] = arena_printf(arena, "%zu", i + 1);
        row.cells[SUMMARY_TYPES] = field->sum_types;
        row.cells[NULLABLE] = truth(field->is_nullable);
        if (field->is_date)
            row.cells[FORMAT] = field->format ? field->format : "YYYY/MM/DD", row.cells[DATE_TYPE] = "date";
        if (field->role == ROLE_DIMENSION) row.cells[COUNT_PREBUILT] = truth(field->has_dimcount);
        if (strcmp(field->data_type, "String") == 0) {
            uint64_t count;
            TRY(model_view_count_values(view, field, &count, err));
            row.cells[NUMBER_VALUES] = arena_printf(arena, "%" PRIu64, count);
        }
        add_row(&table, &row, arena);
    }
    *flow = flow_of(view->task, view->name, table);
    return OK;
}
