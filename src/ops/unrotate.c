/* Three flows in a row. The first gives each row the number of its label. A squash then gathers each group's
 * cells in a CellRow, which brings its hashing, merging and spilling. The last spreads those over columns.
 *
 * To total duplicates, one more squash comes before the gathering, by dimensions and label, and leaves one
 * row for each cell. */
#include "ops/unrotate.h"

#include "ops/cell_row.h"
#include "ops/key_table.h"
#include "ops/keys.h"
#include "ops/squash.h"
#include "value/text.h"

#define NO_LABEL (-1) /* of a row that is not listed, and has no value to lose */

/* Where the gathering finds its columns. */
typedef struct {
    Indexes dimensions, others, values;
    size_t label_number;
} Layout;

typedef struct {
    Flow flow;
    const UnrotatePlan *plan;
    KeyTable labels; /* the payload is the label's number */
    size_t place;
} Numbering;

typedef struct {
    AggregateClass class;
    Layout layout;
    size_t slot_count; /* the other columns, then the new ones */
} Gathering;

typedef struct {
    Flow flow;
    UnrotatePlan plan;
} Spreading;

static Status number_labels(Flow *self, Batch *batch, Error *err) {
    const Numbering *numbering = (Numbering *)self;
    const UnrotatePlan *plan = numbering->plan;
    Arena *arena = batch_arena(batch);
    size_t column = plan->label_column;
    char **found = ARENA_ARRAY(arena, char *, batch->row_count);
    Number *numbers = ARENA_ARRAY(arena, Number, batch->row_count);
    key_table_find(&numbering->labels, keys_of(batch, &(Indexes){&column, 1, 1}, plan->folds_case),
                   batch->row_count, found, arena);
    for (size_t row = 0; row < batch->row_count; row++) {
        numbers[row] = number_exact(found[row] ? (int64_t)load64(found[row]) : NO_LABEL, 0);
        for (size_t i = 0; !found[row] && i < plan->values.count; i++) {
            Str value = batch_text(batch, plan->values.items[i])[row];
            if (!value.len) continue;
            (void)fail_at_row(
                err, row,
                "there is no column for \"%.*s\" in \"%s\", so its value \"%.*s\" would be lost; list "
                "it in horiz_values, or filter its rows out",
                STR_SHOWN(batch_text(batch, column)[row]), flow_field(self->input, column)->name,
                STR_SHOWN(value));
            return flow_fail_at_earliest_row(self, batch, number_labels, err);
        }
    }
    Batch out = flow_pass_batch(self, self->input, batch);
    out.columns[numbering->place] = column_of(COLUMN_NUMBERS, numbers);
    return flow_emit(self, &out, err);
}

static Status add_numbering(const UnrotatePlan *plan, const char *name, Flow **flow, Layout *layout,
                            Error *err) {
    static const FlowClass class = {.take = number_labels};
    Task *task = (*flow)->task;
    Numbering *numbering = FLOW_NEW(Numbering, task, &class, name, *flow);
    numbering->plan = plan;
    key_table_init(&numbering->labels, sizeof(uint64_t));
    task_defer(task, key_table_clear, &numbering->labels);
    for (size_t i = 0; i < plan->label_count; i++) {
        Str label =
            plan->folds_case ? text_to_case(plan->labels[i], CASE_LOWER, &task->arena) : plan->labels[i];
        char *number;
        uint32_t added;
        if (!key_table_add(&numbering->labels, &label, 1, &number, &added, &task->arena))
            return fail(err, "the horizontal value \"%.*s\" is listed twice", STR_SHOWN(plan->labels[i]));
        store64(number, i);
    }
    flow_need(*flow, plan->label_column);
    flow_pass_all(&numbering->flow, *flow);
    *flow = &numbering->flow;
    numbering->place = flow_add_column(*flow, "label number", MARK_POINT);
    *layout = (Layout){plan->dimensions, plan->others, plan->values, numbering->place};
    return OK;
}

/* Makes the columns dimensions of the squash, and returns their places in its flow. */
static Indexes add_dimensions(SquashPlan *squash, Indexes columns, Arena *arena) {
    Indexes places = {0};
    for (size_t i = 0; i < columns.count; i++) {
        LIST_PUSH(arena, places, squash->dimensions.count);
        LIST_PUSH(arena, squash->dimensions, columns.items[i]);
    }
    return places;
}

static Flow *add_totalling(Flow *input, bool folds_case, Layout *layout) {
    Arena *arena = &input->task->arena;
    SquashPlan squash = {.folds_case = folds_case};
    Layout after = {.dimensions = add_dimensions(&squash, layout->dimensions, arena)};
    after.others = add_dimensions(&squash, layout->others, arena);
    after.label_number = squash.dimensions.count;
    LIST_PUSH(arena, squash.dimensions, layout->label_number);
    for (size_t i = 0; i < layout->values.count; i++) {
        LIST_PUSH(arena, after.values, squash.dimensions.count + i);
        LIST_PUSH(arena, squash.aggregates,
                  (Aggregate){&aggregate_sum, arena_printf(arena, "total of value %zu", i),
                              layout->values.items[i]});
    }
    *layout = after;
    return squash_new(input, input->name, &squash);
}

static void gather_cells(const Aggregate *self, const GroupedRows *rows) {
    const Gathering *gathering = (const Gathering *)self->class;
    const Layout *layout = &gathering->layout;
    const size_t count = rows->batch->row_count;
    const Number *labels = rows->amounts->numbers;
    for (size_t i = 0; i < layout->values.count; i++) {
        const Str *cells = batch_text(rows->batch, layout->values.items[i]);
        for (size_t row = 0; row < count; row++) {
            CellRow *gathered = aggregate_state(self, rows->groups[row]);
            gathered->slot_count = (uint32_t)gathering->slot_count;
            if (labels[row].units != NO_LABEL)
                cell_row_give(gathered,
                              layout->others.count + (size_t)labels[row].units * layout->values.count + i,
                              cells[row], rows->arena);
        }
    }
    for (size_t i = 0; i < layout->others.count; i++) {
        const Str *cells = batch_text(rows->batch, layout->others.items[i]);
        for (size_t row = 0; row < count; row++)
            cell_row_give(aggregate_state(self, rows->groups[row]), i, cells[row], rows->arena);
    }
}

/* Each cell points at a CellRow. Only the spreading sees this column. */
static Column point_at_rows(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    Str *rows = ARENA_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++) rows[i] = (Str){aggregate_state(self, groups[i]), 0};
    return column_of(COLUMN_TEXT, rows);
}

static Flow *add_gathering(Flow *input, const UnrotatePlan *plan, Layout layout) {
    Arena *arena = &input->task->arena;
    const size_t slot_count = layout.others.count + plan->new_names.count;
    Gathering *gathering = ARENA_NEW(arena, Gathering);
    *gathering = (Gathering){{.state_bytes = sizeof(CellRow) + slot_count * sizeof(uint64_t),
                              .reads_numbers = true,
                              .update = gather_cells,
                              .merge = cell_row_merge,
                              .finish = point_at_rows,
                              .held_texts = cell_row_held_texts},
                             layout,
                             slot_count};
    for (size_t i = 0; i < layout.others.count; i++) flow_need(input, layout.others.items[i]);
    for (size_t i = 0; i < layout.values.count; i++) flow_need(input, layout.values.items[i]);
    SquashPlan squash = {.dimensions = layout.dimensions, .folds_case = plan->folds_case};
    LIST_PUSH(arena, squash.aggregates,
              (Aggregate){&gathering->class, "gathered cells", layout.label_number});
    Flow *gathered = squash_new(input, input->name, &squash);
    flow_need_all(gathered);
    return gathered;
}

static COLD void explain_dispute(const Spreading *spreading, const Batch *batch, size_t row,
                                 const CellRow *cells, Error *err) {
    const size_t slot = cells->disputed - 1, dimension_count = spreading->plan.dimensions.count;
    error_set(err, "column \"%s\" would get both \"%.*s\" and \"%.*s\"",
              flow_field(&spreading->flow, dimension_count + slot)->name,
              STR_SHOWN(cell_row_text(cells, &cells->slots[slot])),
              STR_SHOWN(cell_row_text(cells, &cells->rival)));
    for (size_t i = 0; i < dimension_count; i++)
        error_append(err, "%s\"%.*s\"", i ? ", " : " in the group ", STR_SHOWN(batch_text(batch, i)[row]));
    error_append(err,
                 slot < spreading->plan.others.count
                     ? "; a column that varies belongs in dimensions"
                     : "; add the dimension that tells them apart, or duplicates = \"total\" to add them up");
    err->row = row;
}

static Status spread_cells(Flow *self, Batch *batch, Error *err) {
    const Spreading *spreading = (Spreading *)self;
    const size_t first = spreading->plan.dimensions.count, count = batch->row_count;
    const Str *rows = batch_text(batch, first);
    for (size_t row = 0; row < count; row++) {
        const CellRow *cells = (const void *)rows[row].ptr;
        if (LIKELY(!cells->disputed)) continue;
        explain_dispute(spreading, batch, row, cells, err);
        return flow_fail_at_earliest_row(self, batch, spread_cells, err);
    }
    Batch out = flow_pass_batch(self, self->input, batch);
    for (size_t place = first; place < out.column_count; place++) {
        if (!flow_field(self, place)->is_needed) continue;
        Str *texts = ARENA_ARRAY(batch_arena(batch), Str, count);
        for (size_t row = 0; row < count; row++) {
            const CellRow *cells = (const void *)rows[row].ptr;
            texts[row] = cell_row_text(cells, &cells->slots[place - first]);
        }
        out.columns[place] = column_of(COLUMN_TEXT, texts);
    }
    return flow_emit(self, &out, err);
}

static void add_column_like(Flow *flow, const char *name, const Field *source) {
    flow_warn_of_clash(flow, name);
    size_t place = flow_add_cell_column(flow, name);
    flow_field(flow, place)->notation = source->notation;
}

Status unrotate_new(Flow *input, const char *name, const UnrotatePlan *plan, Flow **flow, Error *err) {
    static const FlowClass class = {.take = spread_cells};
    UnrotatePlan *kept = ARENA_NEW(&input->task->arena, UnrotatePlan);
    *kept = *plan;
    Layout layout;
    TRY(add_numbering(kept, name, &input, &layout, err));
    if (plan->totals) input = add_totalling(input, plan->folds_case, &layout);
    Flow *gathered = add_gathering(input, plan, layout);

    Spreading *spreading = FLOW_NEW(Spreading, input->task, &class, name, gathered);
    spreading->plan = *plan;
    *flow = &spreading->flow;
    (*flow)->schema.hint = "Only its dimensions, other_columns and new columns come out of an unrotate.";
    for (size_t i = 0; i < layout.dimensions.count; i++) flow_pass_column(*flow, gathered, i, NULL);
    for (size_t i = 0; i < layout.others.count; i++) {
        const Field *other = flow_field(input, layout.others.items[i]);
        add_column_like(*flow, other->name, other);
    }
    for (size_t i = 0; i < plan->new_names.count; i++)
        add_column_like(*flow, plan->new_names.items[i],
                        flow_field(input, layout.values.items[i % layout.values.count]));
    return OK;
}
