#include "store/model/view.h"

#include "expr/function.h"
#include "ops/compute.h"
#include "ops/concat.h"
#include "ops/lookup.h"
#include "ops/project.h"
#include "ops/squash.h"
#include "store/model/cells.h"
#include "value/text.h"

/* Keeps Dimensions before Summaries before Info Fields. The first to bring a field describes it. */
static Status merge_field(ModelView *view, ModelField field, const char *source, Error *err) {
    ModelFields *fields = &view->fields;
    size_t at = model_fields_find(fields, field.name);
    if (at != NOT_FOUND)
        return fields->items[at].is_date == field.is_date
                   ? OK
                   : fail(err, "field \"%s\" is %s date in %s, but not elsewhere", field.name,
                          field.is_date ? "a" : "no", source);
    LIST_PUSH(&view->task->arena, *fields, field);
    for (at = fields->count - 1; at && fields->items[at - 1].role > field.role; at--)
        fields->items[at] = fields->items[at - 1];
    fields->items[at] = field;
    return OK;
}

static const char *aliased(const char *name, Names aliases, Arena *arena) {
    for (size_t i = 0; name && i < aliases.count; i++) {
        Str rest = str_of(aliases.items[i]), old = str_trim_white(str_take_until(&rest, '='));
        if (text_compare_folded(old, str_of(name)) == 0)
            return str_trim_white(rest).len ? arena_copy(arena, str_trim_white(rest)).ptr : NULL;
    }
    return name;
}

static bool shares_a_dimension(const ModelView *view, const ModelFields *fields) {
    for (size_t i = 0; i < fields->count; i++) {
        size_t at = model_fields_find(&view->fields, fields->items[i].name);
        if (fields->items[i].role == ROLE_DIMENSION && at != NOT_FOUND &&
            view->fields.items[at].role == ROLE_DIMENSION)
            return true;
    }
    return false;
}

Status model_view_add(ModelView *view, const Model *model, Names aliases, Error *err) {
    Arena *arena = &view->task->arena;
    const char *source = model->table->name;
    const ModelFields *stored = &model->fields[view->level];
    if (!stored->count)
        return fail(err, "%s has no detail data; its builder needs detail = \"true\"", source);
    ViewPart part = {model};
    for (size_t i = 0; i < stored->count; i++) {
        ModelField field = stored->items[i];
        field.name = aliased(field.name, aliases, arena);
        field.owner = aliased(field.owner, aliases, arena);
        field.sort_by = aliased(field.sort_by, aliases, arena);
        if (model_fields_find(&part.fields, field.name) != NOT_FOUND)
            return fail(err, "the aliases give two fields of %s the name \"%s\"", source, field.name);
        if (view->is_multilevel && field.role == ROLE_SUMMARY &&
            model_fields_find(&view->fields, field.name) != NOT_FOUND)
            field.name = NULL;
        LIST_PUSH(arena, part.fields, field);
    }
    if (view->is_multilevel && view->parts.count && !shares_a_dimension(view, &part.fields))
        return fail(err,
                    "%s has no Dimension in common with the Models before it, which a multilevel merge needs",
                    source);
    for (size_t i = 0; i < part.fields.count; i++)
        if (part.fields.items[i].name) TRY(merge_field(view, part.fields.items[i], source, err));
    LIST_PUSH(arena, view->parts, part);
    return OK;
}

static Status add_supplement(ModelView *view, Supplement supplement, const char *source, Error *err) {
    for (size_t i = 0; i < supplement.infos.count; i++) {
        supplement.infos.items[i].owner = supplement.dimension;
        TRY(merge_field(view, supplement.infos.items[i], source, err));
    }
    if (supplement.infos.count) LIST_PUSH(&view->task->arena, view->supplements, supplement);
    return OK;
}

Status model_view_add_lookup_model(ModelView *view, const Model *model, Error *err) {
    const ModelFields *fields = &model->fields[LEVEL_CORE];
    if (!model->is_lookup)
        return fail(err, "%s is not a Lookup Model; its builder needs lookup = \"true\"", model->table->name);
    for (size_t i = 0; i < fields->count && fields->items[i].role == ROLE_DIMENSION; i++) {
        const ModelField *dimension = &fields->items[i];
        const size_t at = model_fields_find(&view->fields, dimension->name);
        if (at == NOT_FOUND || view->fields.items[at].role != ROLE_DIMENSION) continue;
        Supplement supplement = {view->fields.items[at].name, .model = model, .column = dimension->column};
        TRY(merge_field(view, *dimension, model->table->name, err));
        for (size_t k = i; k < fields->count; k++)
            if (fields->items[k].owner && names_equal(fields->items[k].owner, dimension->name))
                LIST_PUSH(&view->task->arena, supplement.infos, fields->items[k]);
        TRY(add_supplement(view, supplement, model->table->name, err));
    }
    return OK;
}

Status model_view_add_lookup_rows(ModelView *view, const char *name, Flow *rows, Error *err) {
    Arena *arena = &view->task->arena;
    const ModelField *dimension;
    TRY(model_view_find(view, name, &dimension, err));
    if (dimension->role != ROLE_DIMENSION) return fail(err, "\"%s\" is not a Dimension", name);
    if (!schema_count(&rows->schema)) return OK;
    Supplement supplement = {dimension->name};
    SquashPlan plan = {.disagreement_advice = "a lookup file may give each value only one"};
    Converter *converters = model_converters_new(rows);
    if (dimension->is_date) TRY(model_convert_dates(&converters[0], dimension->format, view->task, err));
    LIST_PUSH(arena, plan.dimensions, 0);
    for (size_t i = 1; i < schema_count(&rows->schema); i++) {
        LIST_PUSH(arena, plan.aggregates, (Aggregate){&aggregate_constant, flow_field(rows, i)->name, i});
        LIST_PUSH(arena, supplement.infos,
                  (ModelField){flow_field(rows, i)->name, ROLE_INFO, .data_type = "String"});
    }
    Flow *distinct = squash_new(conversion_new(rows->name, rows, converters), rows->name, &plan);
    flow_need_all(distinct);
    TRY(table_read(distinct, flow_needed_columns(distinct), SIZE_MAX, &supplement.table, err));
    return add_supplement(view, supplement, rows->name, err);
}

Status model_view_find(const ModelView *view, const char *name, const ModelField **field, Error *err) {
    const size_t at = model_fields_find(&view->fields, name);
    if (at != NOT_FOUND) {
        *field = &view->fields.items[at];
        return (*field)->role != ROLE_SUMMARY
                   ? OK
                   : fail(err, "\"%s\" is a Summary, where a Dimension or an Info Field is needed", name);
    }
    Schema names = {.hint = view->level == LEVEL_CORE ? "Detail fields need detail = \"true\"." : NULL};
    for (size_t i = 0; i < view->fields.count; i++)
        schema_add(&names, (Field){.name = view->fields.items[i].name}, &view->task->arena);
    schema_explain_missing(&names, str_of(name), view->name, err);
    return FAILED;
}

Flow *model_view_scan(const ModelView *view, const ViewPart *part, CbaseScan scan) {
    const Model *model = part->model;
    const bool derives_core = view->level == LEVEL_CORE && model_has_detail(model);
    Flow *rows = cbase_scan(model->table, view->name, scan).flow;
    ModelFields named = {0};
    rows->verb = NULL;
    for (size_t i = 0; i < part->fields.count; i++) {
        ModelField field = part->fields.items[i];
        /* A Summary's text means what it did when it was built. */
        if (field.role == ROLE_SUMMARY && (derives_core || field.mark != MARK_UNSTATED))
            flow_field(rows, field.column)->notation->mark = field.mark;
        if (derives_core) field.column = i;
        if (field.name) LIST_PUSH(&view->task->arena, named, field);
    }
    return model_select(derives_core ? model_core_rows(model, rows, true) : rows, &named);
}

Flow *model_view_select(Flow *flow, const ModelFields *fields) {
    ModelFields found = {0};
    for (size_t i = 0; i < fields->count; i++) {
        ModelField field = fields->items[i];
        field.column = schema_find(&flow->schema, str_of(field.name));
        if (field.column != NOT_FOUND) LIST_PUSH(&flow->task->arena, found, field);
    }
    return model_select(flow, &found);
}

/* The Dimension, and then the infos under names that no field has. */
static Status open_supplement(const ModelView *view, const Supplement *supplement, size_t serial, Flow **flow,
                              Error *err) {
    Arena *arena = &view->task->arena;
    Cbase *values = NULL;
    if (supplement->model) TRY(model_open_values(supplement->model, supplement->column, &values, err));
    Flow *rows = values ? cbase_scan(values, view->name, (CbaseScan){0}).flow
                        : table_flow_new(view->task, view->name, supplement->table);
    rows->verb = NULL;
    for (size_t i = 0; i < supplement->table.column_count; i++) flow_add_cell_column(rows, "");
    *flow = project_new(rows, view->name);
    flow_pass_column(*flow, rows, 0, supplement->dimension);
    for (size_t i = 0; i < supplement->infos.count; i++) {
        size_t column = i + 1;
        if (values)
            TRY(model_find_info(supplement->model, values, &supplement->infos.items[i], &column, err));
        flow_pass_column(*flow, rows, column, arena_printf(arena, "\n%zu.%zu", serial, i));
    }
    return OK;
}

static Status apply_supplement(const ModelView *view, size_t serial, size_t key, Flow **flow, Error *err) {
    Arena *arena = &view->task->arena;
    const Supplement *supplement = &view->supplements.items[serial];
    const size_t width = schema_count(&(*flow)->schema);
    LookupPlan plan = {{*flow}, .is_quiet = true};
    TRY(open_supplement(view, supplement, serial, &plan.matching.right, err));
    LIST_PUSH(arena, plan.matching.left_keys, key);
    LIST_PUSH(arena, plan.matching.right_keys, 0);
    Program *program = program_new(lookup_new(view->name, &plan), view->name);
    Formula *formulas = ARENA_ARRAY(arena, Formula, supplement->infos.count);
    Indexes order = {0};
    for (size_t i = 0; i < supplement->infos.count; i++) {
        formulas[i] =
            (Formula){supplement->infos.items[i].name, expr_column(program, width + i), .replaces = true};
        const size_t existing = schema_find(&(*flow)->schema, str_of(formulas[i].name));
        if (existing != NOT_FOUND)
            TRY(expr_apply(program, "coalesce", expr_column(program, existing), formulas[i].expr,
                           &formulas[i].expr, err));
        LIST_PUSH(arena, order, i);
    }
    *flow = compute_new(program, formulas, order);
    return OK;
}

Status model_view_supplement(const ModelView *view, Flow **flow, Error *err) {
    for (size_t i = 0; i < view->supplements.count; i++) {
        const size_t key = schema_find(&(*flow)->schema, str_of(view->supplements.items[i].dimension));
        if (key != NOT_FOUND) TRY(apply_supplement(view, i, key, flow, err));
    }
    return OK;
}

bool model_view_is_supplied(const ModelView *view, const char *name) {
    for (size_t i = 0; i < view->supplements.count; i++)
        if (model_fields_find(&view->supplements.items[i].infos, name) != NOT_FOUND) return true;
    return false;
}

Status model_view_rows(const ModelView *view, Flow *filtered, Flow **rows, Error *err) {
    Flow **scans = ARENA_ARRAY(&view->task->arena, Flow *, view->parts.count);
    for (size_t i = 0; i < view->parts.count; i++)
        scans[i] = filtered ? filtered : model_view_scan(view, &view->parts.items[i], (CbaseScan){0});
    *rows = concat_new(view->task, view->name, scans, view->parts.count);
    TRY(model_view_supplement(view, rows, err));
    *rows = model_view_select(*rows, &view->fields);
    return OK;
}

Status model_view_render(const ModelView *view, Flow **flow, Error *err) {
    Arena *arena = &view->task->arena;
    ColumnType *types = ARENA_ZEROED(arena, ColumnType, schema_count(&(*flow)->schema));
    for (size_t i = 0; i < view->fields.count; i++) {
        const ModelField *field = &view->fields.items[i];
        const size_t column = schema_find(&(*flow)->schema, str_of(field->name));
        if (!field->is_date || column == NOT_FOUND) continue;
        types[column].type = DATA_DATE;
        if (field->format) properties_set(&types[column].properties, "format", field->format, arena);
    }
    return typed_render(view->name, (TypedFlow){*flow, types}, DOUBLES_IN_FULL, flow, err);
}
