/* The rows are read once. Taps show them, as they pass, to the operators that measure the Summaries and that
 * list each column's values; those lists are written into the file between the chunks of the main table.
 *
 *   plain:   rows -> values -> core rows -> measure -> sort -> main table
 *   detail:  rows -> sort -> (core rows -> measure) -> values, with their pages -> main table */
#include "store/model/build.h"

#include "base/machine.h"
#include "format/parquet/writer.h"
#include "ops/lookup.h"
#include "ops/project.h"
#include "ops/spool.h"
#include "ops/squash.h"
#include "ops/tap.h"
#include "ops/thin.h"
#include "store/model/cells.h"
#include "store/model/data_types.h"
#include "store/model/journal.h"
#include "store/model/pages.h"

typedef struct {
    Flow flow;
    ModelBuild plan;
    size_t width; /* of the main table */
    ColumnType *types;
    Measurement *measurement;
    Flow *sorted, *stored;
    ParquetWriter file;
} Build;

static Status converters_for(const Model *model, Flow *input, bool reads_summaries, Converter **converters,
                             Error *err) {
    *converters = model_converters_new(input);
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        FOR_EACH (field, model->fields[level]) {
            Converter *converter = &(*converters)[field->column];
            if (reads_summaries && level == LEVEL_CORE && field->role == ROLE_SUMMARY)
                model_convert_summary(converter, field);
            if (!field->is_date || model_convert_dates(converter, field->format, input->task, err) == OK)
                continue;
            error_prepend(err, "field \"%s\": ", field->name);
            return FAILED;
        }
    }
    return OK;
}

Status model_build_trial_new(const ModelBuild *build, Flow *input, void **context, Error *err) {
    return converters_for(&build->model, input, true, (Converter **)context, err);
}

Status model_build_try(void *context, Batch *batch, Error *err) {
    const Converter *converters = context;
    for (size_t i = 0; i < batch->column_count; i++) {
        Column copy = batch->columns[i];
        if (converters[i].convert)
            TRY(converters[i].convert(&converters[i], &copy, batch->row_count, batch_arena(batch), err));
    }
    return OK;
}

static bool is_info_of(const ModelField *field, const ModelField *dimension) {
    return field->role == ROLE_INFO && field->owner && strcmp(field->owner, dimension->name) == 0;
}

/* Adds a column for each core Info Field with its Dimension value's first or last, and makes the field mean
 * that. */
static Flow *resolve_infos(Model *model, Flow *rows, InfoConflict conflict) {
    Arena *arena = &rows->task->arena;
    const ModelFields core = model->fields[LEVEL_CORE];
    LIST(SquashPlan) plans = {0};
    size_t width = schema_count(&rows->schema);
    for (size_t i = 0; i < core.count && core.items[i].role == ROLE_DIMENSION; i++) {
        SquashPlan plan = {0};
        LIST_PUSH(arena, plan.dimensions, core.items[i].column);
        FOR_EACH (info, core) {
            if (!is_info_of(info, &core.items[i])) continue;
            LIST_PUSH(arena, plan.aggregates,
                      (Aggregate){conflict == CONFLICT_FIRST ? &aggregate_first : &aggregate_last,
                                  arena_printf(arena, "%s (core)", info->name), info->column});
            info->column = width++;
        }
        if (plan.aggregates.count) LIST_PUSH(arena, plans, plan);
    }
    if (!plans.count) return rows;
    Spool *spool = spool_new(rows, plans.count + 1);
    rows = spool_new_reader(spool);
    for (size_t i = 0; i < plans.count; i++) {
        LookupPlan lookup = {{rows, squash_new(spool_new_reader(spool), rows->name, &plans.items[i]),
                              plans.items[i].dimensions}};
        LIST_PUSH(arena, lookup.matching.right_keys, 0);
        rows = lookup_new(rows->name, &lookup);
    }
    return rows;
}

/* Keeps the columns that some field uses, detail ones first, and points the fields at them. */
static Flow *lay_out_main_table(Build *build, Flow *rows) {
    Arena *arena = &rows->task->arena;
    Flow *table = project_new(rows, rows->name);
    size_t *places = ARENA_ZEROED(arena, size_t, schema_count(&rows->schema)); /* from 1 */
    table->schema.is_open = false;
    build->types = ARENA_ZEROED(arena, ColumnType, schema_count(&rows->schema));
    for (size_t level = LEVEL_COUNT; level-- > 0;) {
        FOR_EACH (field, build->plan.model.fields[level]) {
            const char *name =
                schema_find(&table->schema, str_of(field->name)) == NOT_FOUND ? field->name : NULL;
            if (!places[field->column])
                places[field->column] = flow_pass_column(table, rows, field->column, name) + 1;
            field->mark = flow_field(rows, field->column)->notation->mark;
            field->column = places[field->column] - 1;
            build->types[field->column].type = field->is_date ? DATA_DATE : DATA_STRING;
        }
    }
    build->width = schema_count(&table->schema);
    build->plan.model.values = ARENA_ZEROED(arena, ValueTable, build->width);
    return table;
}

static Status store(Flow *output, Flow *rows, ColumnType *types, size_t page_rows, ParquetWriter *file,
                    Error *err) {
    return cbase_store(output, (TypedFlow){rows, types}, flow_needed_columns(rows),
                       (CbaseTarget){.page_rows = page_rows}, file, err);
}

typedef struct {
    Build *build;
    size_t column;
    Flow *sorted, *values;
    LIST(ColumnType) types;
} ValueList;

static Status store_values(void *context, Error *err) {
    const ValueList *list = context;
    Build *build = list->build;
    Task *task = build->flow.task;
    ParquetWriter embedded;
    /* Its bytes must lie together, so nothing is written until the rows, and the main table's chunks, have
     * passed. */
    TRY(sort_consume(list->sorted, err));
    const uint64_t offset = build->file.size_bytes;
    TRY(parquet_writer_open(&embedded, &build->file.sink, list->types.count, task_new_arena(task),
                            task_new_buffer(task), err));
    TRY(store(project_new(list->values, build->flow.name), list->values, list->types.items, 0, &embedded,
              err));
    build->plan.model.values[list->column] =
        (ValueTable){offset, build->file.size_bytes - offset, list->values->row_count};
    return OK;
}

static void add_infos(ValueList *list, const ModelField *dimension, Flow *rows, SquashPlan *plan) {
    const Build *build = list->build;
    Arena *arena = &rows->task->arena;
    bool *is_added = ARENA_ZEROED(arena, bool, build->width);
    for (size_t level = 0; level < LEVEL_COUNT; level++) {
        FOR_EACH (info, build->plan.model.fields[level]) {
            if (!is_info_of(info, dimension) || is_added[info->column]) continue;
            is_added[info->column] = true;
            LIST_PUSH(arena, plan->aggregates,
                      (Aggregate){level == LEVEL_CORE ? &aggregate_constant : &aggregate_first,
                                  flow_field(rows, info->column)->name, info->column});
            LIST_PUSH(arena, list->types, build->types[info->column]);
        }
    }
}

static Flow *tap_values(Build *build, const ModelField *field, Flow *rows) {
    Arena *arena = &rows->task->arena;
    ValueList *list = ARENA_NEW(arena, ValueList);
    *list = (ValueList){build, field->column};
    SquashPlan plan = {
        .disagreement_advice =
            "an Info Field has one value for each value of its Dimension, unless info_conflict chooses"};
    LIST_PUSH(arena, plan.dimensions, field->column);
    LIST_PUSH(arena, list->types, build->types[field->column]);
    if (field->role == ROLE_DIMENSION) add_infos(list, field, rows, &plan);
    if (field->role == ROLE_DIMENSION && model_has_detail(&build->plan.model)) {
        LIST_PUSH(arena, plan.aggregates, (Aggregate){&aggregate_pages, MODEL_PAGES_COLUMN, NOT_FOUND});
        LIST_PUSH(arena, list->types, (ColumnType){DATA_STRING});
    }
    Flow *side;
    rows = tap_new(rows, store_values, list, &side);
    const char *name = build->flow.name;
    SortKeys keys = {0};
    LIST_PUSH(arena, keys, model_sort_key(field, plan.aggregates.count ? 0 : field->column));
    /* A field with nothing to gather may well differ on every row, which a hash table is slow to find out. */
    list->sorted =
        sort_new(plan.aggregates.count ? squash_new(side, name, &plan) : thin_new(side, name, field->column),
                 name, keys, NULL);
    list->values = plan.aggregates.count ? list->sorted : squash_adjacent_new(list->sorted, name, &plan);
    flow_need_all(list->values);
    return rows;
}

static Flow *tap_all_values(Build *build, Flow *rows) {
    bool *is_listed = ARENA_ZEROED(&rows->task->arena, bool, build->width);
    for (size_t level = LEVEL_COUNT; level-- > 0;) {
        FOR_EACH (field, build->plan.model.fields[level]) {
            if (is_listed[field->column] || (level == LEVEL_CORE && field->role == ROLE_SUMMARY)) continue;
            is_listed[field->column] = true;
            rows = tap_values(build, field, rows);
        }
    }
    return rows;
}

static Status measure(void *build, Error *err) {
    return model_measure(((Build *)build)->measurement, err);
}

static Flow *sort_rows(Build *build, Flow *rows) {
    const Model *model = &build->plan.model;
    SortKeys keys = {0};
    FOR_EACH (field, model->fields[model_has_detail(model) ? LEVEL_DETAIL : LEVEL_CORE])
        if (field->role == ROLE_DIMENSION)
            LIST_PUSH(&rows->task->arena, keys, model_sort_key(field, field->column));
    return build->sorted = sort_new(rows, build->flow.name, keys, NULL);
}

static Flow *tap_measurement(Build *build, Flow *rows) {
    Model *model = &build->plan.model;
    Flow *side;
    rows = tap_new(rows, measure, build, &side);
    build->measurement =
        model_measurement_new(model, model_has_detail(model) ? model_core_rows(model, side, true) : side);
    return rows;
}

/* A Detail Build stores its Summaries as they are spelt, and totals them after the sort. They are read here
 * too, where a bad one can be given its row in the input. */
typedef struct {
    Flow flow;
    Converter *converters;
} Checking;

static Status check_summaries(Flow *self, Batch *batch, Error *err) {
    if (model_build_try(((Checking *)self)->converters, batch, err) != OK)
        return flow_fail_at_earliest_row(self, batch, check_summaries, err);
    return flow_emit(self, batch, err);
}

static Flow *checking_new(const Model *model, Flow *rows) {
    static const FlowClass class = {.take = check_summaries};
    Checking *checking = FLOW_NEW(Checking, rows->task, &class, rows->name, rows);
    checking->converters = model_converters_new(rows);
    flow_pass_all(&checking->flow, rows);
    FOR_EACH (field, model->fields[LEVEL_CORE])
        if (field->role == ROLE_SUMMARY) model_convert_summary(&checking->converters[field->column], field);
    return &checking->flow;
}

static Flow *plan_rows(Build *build, Flow *rows) {
    Model *model = &build->plan.model;
    if (model_has_detail(model))
        return tap_all_values(build, tap_measurement(build, sort_rows(build, checking_new(model, rows))));
    return sort_rows(build,
                     tap_measurement(build, model_core_rows(model, tap_all_values(build, rows), false)));
}

/* The last flow before the writer. When it ends, every tap has finished, and the footer is still to come. */
typedef struct {
    Flow flow;
    Build *build;
} Describing;

static Status pass_and_describe(Flow *self, Error *err) {
    Build *build = ((Describing *)self)->build;
    Model *model = &build->plan.model;
    TRY(flow_pull(self, self->input, flow_emit, err));
    model->block_factor = MIN(model->block_factor, build->measurement->row_count);
    model->elapsed_seconds = machine_clock_is_fixed() ? 0 : (uint64_t)task_seconds(self->task);
    model_describe(model, &build->file);
    return OK;
}

static Status write_model(Build *build, Error *err) {
    Task *task = build->flow.task;
    Model *model = &build->plan.model;
    StagedFile *staged;
    TRY(task_stage_file(task, build->plan.staging, &staged, err));
    TRY(parquet_writer_open(&build->file, &staged->sink, build->width, task_new_arena(task),
                            task_new_buffer(task), err));
    TRY(sort_consume(build->sorted, err));
    for (size_t i = 0; i < build->width && !model_has_detail(model); i++) {
        if (model->fields[LEVEL_CORE].items[i].role != ROLE_SUMMARY) continue;
        build->types[i] = build->measurement->types[i];
        model->fields[LEVEL_CORE].items[i].mark = MARK_POINT;
    }
    TRY(store(&build->flow, build->stored, build->types, MODEL_PAGE_ROWS, &build->file, err));
    return sink_finish(&staged->sink, err);
}

static Status run(Flow *self, Error *err) {
    Build *build = (Build *)self;
    Status status = write_model(build, err);
    if (build->plan.journal_path)
        model_journal_write(build->plan.journal_path,
                            &(Journal){self, build->plan.staging.name, &build->plan.model,
                                       self->input->row_count, status == OK ? NULL : err});
    return status;
}

Status model_build_new(const char *name, Flow *input, const ModelBuild *plan, Flow **output, Error *err) {
    static const FlowClass class = {.run = run}, describing_class = {.run = pass_and_describe};
    Build *build = FLOW_NEW(Build, input->task, &class, name, input);
    Converter *dates;
    *output = &build->flow;
    build->flow.verb = "written";
    build->plan = *plan;
    TRY(converters_for(&plan->model, input, false, &dates, err));
    Flow *rows = conversion_new(name, input, dates);
    if (plan->info_conflict != CONFLICT_FAIL)
        rows = resolve_infos(&build->plan.model, rows, plan->info_conflict);
    rows = plan_rows(build, lay_out_main_table(build, rows));
    Describing *describing = FLOW_NEW(Describing, input->task, &describing_class, name, rows);
    describing->build = build;
    build->stored = &describing->flow;
    flow_pass_all(build->stored, rows);
    flow_need_all(build->stored);
    return OK;
}
