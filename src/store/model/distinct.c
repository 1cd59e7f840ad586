#include "store/model/distinct.h"

#include "ops/concat.h"
#include "ops/lookup.h"
#include "ops/project.h"
#include "ops/squash.h"
#include "store/model/cells.h"
#include "value/text.h"

static bool belongs_to(const ModelField *info, const ModelField *dimension) {
    return dimension->role == ROLE_DIMENSION && info->name && info->owner &&
           names_equal(info->owner, dimension->name);
}

/* One row for each value of the first column, with the other columns of its first row. */
static Flow *first_of_each(Flow *rows) {
    Arena *arena = &rows->task->arena;
    SquashPlan plan = {0};
    LIST_PUSH(arena, plan.dimensions, 0);
    for (size_t i = 1; i < schema_count(&rows->schema); i++)
        LIST_PUSH(arena, plan.aggregates, (Aggregate){&aggregate_first, flow_field(rows, i)->name, i});
    return squash_new(rows, rows->name, &plan);
}

/* One Model's values of the field, and all its Info Fields or only the one named. NULL if it lacks either. */
static Status scan_values(const ModelView *view, const ViewPart *part, const ModelField *field,
                          const char *only_info, Flow **flow, Error *err) {
    const size_t at = model_fields_find(&part->fields, field->name);
    *flow = NULL;
    if (at == NOT_FOUND || !part->model->values[part->fields.items[at].column].size_bytes) return OK;
    Cbase *values;
    TRY(model_open_values(part->model, part->fields.items[at].column, &values, err));
    Flow *rows = cbase_scan(values, view->name, (CbaseScan){0}).flow,
         *selected = project_new(rows, view->name);
    rows->verb = NULL;
    flow_pass_column(selected, rows, 0, field->name);
    for (size_t i = 0, column; i < part->fields.count; i++) {
        const ModelField *info = &part->fields.items[i];
        if (!belongs_to(info, &part->fields.items[at]) || (only_info && !names_equal(info->name, only_info)))
            continue;
        TRY(model_find_info(part->model, values, info, &column, err));
        flow_pass_column(selected, rows, column, info->name);
    }
    if (!only_info || !only_info[0] || schema_count(&selected->schema) > 1) *flow = selected;
    return OK;
}

/* The same for all the Models; "" names no Info Field. */
static Status unite_values(const ModelView *view, const ModelField *field, const char *only_info, Flow **flow,
                           Error *err) {
    LIST(Flow *) scans = {0};
    for (size_t i = 0; i < view->parts.count; i++) {
        TRY(scan_values(view, &view->parts.items[i], field, only_info, flow, err));
        if (*flow) LIST_PUSH(&view->task->arena, scans, *flow);
    }
    *flow = !scans.count       ? NULL
            : scans.count == 1 ? scans.items[0]
                               : first_of_each(concat_new(view->task, view->name, scans.items, scans.count));
    return OK;
}

/* An Info Field comes from the first Model that has both it and the value, so in a merge each is looked up
 * alone. */
static Status stored_values(const ModelView *view, const ModelField *field, Flow **flow, Error *err) {
    TRY(unite_values(view, field, view->parts.count == 1 ? NULL : "", flow, err));
    if (!*flow) return fail(err, "no Model holds the values of \"%s\"", field->name);
    for (size_t i = 0; i < view->fields.count && view->parts.count > 1; i++) {
        LookupPlan plan = {{*flow}, .is_quiet = true};
        if (belongs_to(&view->fields.items[i], field))
            TRY(unite_values(view, field, view->fields.items[i].name, &plan.matching.right, err));
        if (!plan.matching.right) continue;
        LIST_PUSH(&view->task->arena, plan.matching.left_keys, 0);
        plan.matching.right_keys = plan.matching.left_keys;
        *flow = lookup_new(view->name, &plan);
    }
    return OK;
}

static Status unordered_values(const ModelView *view, const ModelField *field, const FilteredRows *filter,
                               Flow **flow, Error *err) {
    ModelFields wanted = {0};
    LIST_PUSH(&view->task->arena, wanted, *field);
    for (size_t i = 0; i < view->fields.count; i++)
        if (belongs_to(&view->fields.items[i], field))
            LIST_PUSH(&view->task->arena, wanted, view->fields.items[i]);
    const ModelField *source = field;
    if (model_view_is_supplied(view, field->name) && field->owner)
        TRY(model_view_find(view, field->owner, &source, err));
    TRY(filter ? filter->open(filter->context, flow, err) : stored_values(view, source, flow, err));
    TRY(model_view_supplement(view, flow, err));
    if (schema_find(&(*flow)->schema, str_of(field->name)) == NOT_FOUND)
        return fail(err, "no Model holds the values of \"%s\"", field->name);
    *flow = model_view_select(*flow, &wanted);
    if (filter || source != field) *flow = first_of_each(*flow);
    return OK;
}

typedef struct {
    Flow flow;
    size_t column;
    atomic_bool has_text;
} NumberTest;

static Status test_numbers(Flow *self, Batch *batch, Error *err) {
    NumberTest *test = (NumberTest *)self;
    Amounts ignored;
    if (amounts_read(batch, self->input, test->column, &ignored, err) == OK) return OK;
    test->has_text = true;
    return ENOUGH;
}

static Status choose_sort_key(const ModelView *view, const ModelField *field, const FilteredRows *filter,
                              size_t column, SortKey *key, Error *err) {
    static const FlowClass class = {.take = test_numbers};
    const ModelField *info;
    Flow *values;
    TRY(model_view_find(view, field->sort_by, &info, err));
    *key = model_sort_key(info, column);
    if (info->is_date) return OK;
    TRY(unordered_values(view, field, filter, &values, err));
    NumberTest *test = FLOW_NEW(NumberTest, view->task, &class, view->name, values);
    test->column = column;
    flow_need(values, column);
    if (flow_run(&test->flow, err) == FAILED) return FAILED;
    if (!test->has_text) key->encode = sort_key_number;
    return OK;
}

Status model_view_values(const ModelView *view, const ModelField *field, const FilteredRows *filter,
                         Flow **values, Error *err) {
    Arena *arena = &view->task->arena;
    SortKeys keys = {0};
    TRY(unordered_values(view, field, filter, values, err));
    const size_t sort_column =
        field->sort_by ? schema_find(&(*values)->schema, str_of(field->sort_by)) : NOT_FOUND;
    if (sort_column != NOT_FOUND) {
        SortKey key;
        TRY(choose_sort_key(view, field, filter, sort_column, &key, err));
        LIST_PUSH(arena, keys, key);
    }
    const bool is_as_stored =
        !keys.count && !filter && view->parts.count == 1 && !model_view_is_supplied(view, field->name);
    LIST_PUSH(arena, keys, model_sort_key(field, 0));
    if (!is_as_stored) *values = sort_new(*values, view->name, keys, NULL);
    return OK;
}

Status model_view_count_values(const ModelView *view, const ModelField *field, uint64_t *count, Error *err) {
    const ViewPart *only = &view->parts.items[0];
    if (view->parts.count == 1 && !model_view_is_supplied(view, field->name)) {
        *count = only->model->values[only->fields.items[model_fields_find(&only->fields, field->name)].column]
                     .row_count;
        return OK;
    }
    Flow *values;
    Table table;
    TRY(unordered_values(view, field, NULL, &values, err));
    TRY(table_read(values, (Indexes){0}, SIZE_MAX, &table, err));
    *count = table.row_count;
    return OK;
}
