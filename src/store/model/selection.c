#include "store/model/selection.h"

#include "expr/function.h"
#include "ops/filter.h"
#include "ops/lookup.h"
#include "ops/squash.h"
#include "ops/value_set.h"
#include "store/model/cells.h"
#include "store/model/pages.h"
#include "value/date.h"

static Status convert_day_numbers(const Converter *self, Column *column, size_t count, Arena *arena,
                                  Error *err) {
    const Str *cells = column_text(column, count, arena);
    Number *days = ARENA_ARRAY(arena, Number, count);
    *column = column_of(COLUMN_NUMBERS, days);
    for (size_t row = 0; row < count; row++) {
        days[row] = NUMBER_BLANK;
        if (cells[row].len && !(number_read_short(cells[row], &days[row]) && !days[row].scale &&
                                date_is_in_range(days[row].units)))
            return fail_at_row(err, row,
                               "\"%.*s\" is not a day number, which the date field \"%s\" takes unless "
                               "format_dates = \"true\"",
                               STR_SHOWN(cells[row]), self->field->name);
    }
    return OK;
}

Status model_selection_read(const ModelField *const *fields, bool are_formatted, Flow *rows, Table *distinct,
                            Error *err) {
    Converter *converters = model_converters_new(rows);
    SquashPlan plan = {0};
    for (size_t i = 0; i < schema_count(&rows->schema); i++) {
        LIST_PUSH(&rows->task->arena, plan.dimensions, i);
        if (fields[i]->is_date && are_formatted)
            TRY(model_convert_dates(&converters[i], fields[i]->format, rows->task, err));
        else if (fields[i]->is_date)
            converters[i].convert = convert_day_numbers;
    }
    return table_read(squash_new(conversion_new(rows->name, rows, converters), rows->name, &plan),
                      plan.dimensions, SIZE_MAX, distinct, err);
}

static Status test_column(Program *program, size_t column, const Condition *condition, Expr **test,
                          Error *err) {
    return value_set_test(program, expr_column(program, column), condition->values.items,
                          condition->values.count, true, test, err);
}

/* Clears is_wanted for the pages on which none of the condition's values occurs. */
static Status narrow_pages(const ModelView *view, const Condition *condition, bool *is_wanted,
                           size_t page_count, Error *err) {
    Arena *arena = &view->task->arena;
    const ViewPart *part = &view->parts.items[0];
    Cbase *values;
    TRY(model_open_values(part->model,
                          part->fields.items[model_fields_find(&part->fields, condition->field->name)].column,
                          &values, err));
    Flow *rows = cbase_scan(values, view->name, (CbaseScan){0}).flow;
    CbaseBound bound = {.least = STR_BLANK,
                        .greatest = STR_BLANK,
                        .values = {condition->values.items, condition->values.count}};
    for (size_t i = 0; i < condition->values.count; i++)
        bound.accepts_null |= !condition->values.items[i].len;
    rows->verb = NULL;
    cbase_scan_narrow(rows, bound);

    Program *program = program_new(rows, view->name);
    Expr *test;
    Table lists;
    size_t pages_column = values->column_count - 1;
    TRY(test_column(program, 0, condition, &test, err));
    TRY(table_read(filter_new(program, test), (Indexes){&pages_column, 1, 1}, condition->values.count, &lists,
                   err));
    bool *is_listed = ARENA_ZEROED(arena, bool, page_count);
    for (size_t i = 0; i < lists.row_count; i++) pages_mark(table_cell(&lists, i, 0), is_listed, page_count);
    for (size_t page = 0; page < page_count; page++) is_wanted[page] &= is_listed[page];
    return OK;
}

static Status choose_ranges(const Selection *selection, CbaseScan *scan, Error *err) {
    const ModelView *view = selection->view;
    Arena *arena = &view->task->arena;
    const size_t page_count =
        (view->parts.items[0].model->table->row_count + MODEL_PAGE_ROWS - 1) / MODEL_PAGE_ROWS;
    bool *is_wanted = memset(ARENA_ARRAY(arena, bool, page_count), true, page_count);
    for (size_t i = 0; i < selection->conditions.count; i++)
        TRY(narrow_pages(view, &selection->conditions.items[i], is_wanted, page_count, err));
    for (size_t page = 0; page < page_count; page++) {
        if (!is_wanted[page]) continue;
        if (!page || !is_wanted[page - 1])
            LIST_PUSH(arena, scan->ranges, (RowRange){page * MODEL_PAGE_ROWS, 0});
        scan->ranges.items[scan->ranges.count - 1].count += MODEL_PAGE_ROWS;
    }
    if (!scan->ranges.count) LIST_PUSH(arena, scan->ranges, (RowRange){0, 0}); /* no ranges would mean all */
    return OK;
}

static Flow *keep_tuples(const Selection *selection, Flow *rows, Indexes columns) {
    Flow *tuples = table_flow_new(rows->task, rows->name, *selection->tuples);
    LookupPlan plan = {{rows, tuples, columns}, .on_miss = MISS_DROP, .is_quiet = true};
    for (size_t i = 0; i < columns.count; i++)
        LIST_PUSH(&rows->task->arena, plan.matching.right_keys,
                  flow_add_cell_column(tuples, flow_field(rows, columns.items[i])->name));
    return lookup_new(rows->name, &plan);
}

Status model_selection_open(const void *context, Flow **rows, Error *err) {
    const Selection *selection = context;
    const ModelView *view = selection->view;
    CbaseScan scan = {0};
    Indexes columns = {0};
    TRY(choose_ranges(selection, &scan, err));
    *rows = model_view_scan(view, &view->parts.items[0], scan);
    for (size_t i = 0; i < selection->conditions.count; i++) {
        const Condition *condition = &selection->conditions.items[i];
        Program *program = program_new(*rows, view->name);
        Expr *test;
        LIST_PUSH(&view->task->arena, columns, schema_find(&(*rows)->schema, str_of(condition->field->name)));
        TRY(test_column(program, columns.items[i], condition, &test, err));
        *rows = filter_new(program, test);
    }
    if (selection->tuples && columns.count > 1) *rows = keep_tuples(selection, *rows, columns);
    return OK;
}
