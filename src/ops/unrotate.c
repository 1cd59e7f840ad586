/* Three flows in a row. The first gives each row the number of its label. A squash then gathers each group's
 * cells, which brings its hashing, merging and spilling: one CellRow for the other columns, and one for each
 * value column. The last flow spreads those over columns. */
#include "ops/unrotate.h"

#include "ops/cell_totals.h"
#include "ops/copies.h"
#include "ops/key_table.h"
#include "ops/keys.h"
#include "ops/squash.h"
#include "value/text.h"

#define NO_LABEL (-1) /* of a row that is not listed, and has no value to lose */

typedef struct {
    Flow flow;
    const UnrotatePlan *plan;
    KeyTable labels; /* the payload is the label's number */
    size_t place;
} Numbering;

typedef struct {
    AggregateClass class;
    const Numbering *numbering;
} Gathering;

typedef struct {
    Flow flow;
    const UnrotatePlan *plan;
} Spreading;

typedef struct {
    Copies copies;
    size_t place;
    const Number *numbers;
} Numbered;

static void fill_numbers(const Copies *self, Batch *out, const uint32_t *rows, const uint64_t *ordinals) {
    const Numbered *numbered = (const Numbered *)self;
    (void)ordinals;
    out->columns[numbered->place] =
        (Column){.form = COLUMN_NUMBERS, .data = numbered->numbers, .picks = rows};
}

static Status number_labels(Flow *self, Batch *batch, Error *err) {
    const Numbering *numbering = (Numbering *)self;
    const UnrotatePlan *plan = numbering->plan;
    Arena *arena = batch_arena(batch);
    size_t column = plan->label_column;
    char **found = ARENA_ARRAY(arena, char *, batch->row_count);
    Number *numbers = ARENA_ARRAY(arena, Number, batch->row_count);
    key_table_find(&numbering->labels, keys_of(batch, &(Indexes){&column, 1, 1}, plan->folds_case),
                   batch->row_count, found);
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
    /* Each row may start a group, so with very many columns the rows go on a few at a time. */
    Numbered numbered = {
        {.count = 1, .added_bytes = plan->new_names.count * sizeof(uint64_t), .fill = fill_numbers},
        numbering->place,
        numbers};
    if (batch->row_count * numbered.copies.added_bytes > MOST_BATCH_BYTES)
        return copies_emit(self, batch, &numbered.copies, err);
    Batch out = flow_pass_batch(self, self->input, batch);
    out.columns[numbering->place] = column_of(COLUMN_NUMBERS, numbers);
    return flow_emit(self, &out, err);
}

static Status numbering_new(Flow *input, const char *name, const UnrotatePlan *plan, Numbering **made,
                            Error *err) {
    static const FlowClass class = {.take = number_labels};
    Task *task = input->task;
    Numbering *numbering = *made = FLOW_NEW(Numbering, task, &class, name, input);
    numbering->plan = plan;
    key_table_init(&numbering->labels, sizeof(uint64_t));
    task_defer(task, key_table_clear, &numbering->labels);
    for (size_t i = 0; i < plan->label_count; i++) {
        Str label =
            plan->folds_case ? text_to_case(plan->labels[i], CASE_LOWER, &task->arena) : plan->labels[i];
        char *number;
        uint32_t added;
        if (!key_table_add(&numbering->labels, &label, 1, &number, &added))
            return fail(err, "the horizontal value \"%.*s\" is listed twice", STR_SHOWN(plan->labels[i]));
        store64(number, i);
    }
    flow_need(input, plan->label_column);
    flow_pass_all(&numbering->flow, input);
    numbering->place = flow_add_column(&numbering->flow, "label number", MARK_POINT);
    return OK;
}

static const Numbering *numbering_of(const Aggregate *aggregate) {
    return ((const Gathering *)aggregate->class)->numbering;
}

/* The label of each row. Readies each row's CellRow, and fetches the slot that the label leads to. */
static const Number *start_gathering(const Aggregate *self, const GroupedRows *rows) {
    const Numbering *numbering = numbering_of(self);
    Column *column = &rows->batch->columns[numbering->place];
    column_flatten(column, rows->batch->row_count, batch_arena(rows->batch));
    const Number *labels = column->data;
    const uint32_t slot_count = (uint32_t)numbering->plan->label_count;
    for (size_t row = 0; row < rows->batch->row_count; row++) {
        CellRow *cells = aggregate_state(self, rows->groups[row]);
        cells->slot_count = slot_count;
        __builtin_prefetch(cells->slots + labels[row].units);
    }
    return labels;
}

static void gather_values(const Aggregate *self, const GroupedRows *rows) {
    const Number *labels = start_gathering(self, rows);
    const Str *values = batch_text(rows->batch, self->column);
    for (size_t row = 0; row < rows->batch->row_count; row++)
        if (labels[row].units != NO_LABEL)
            cell_row_give(aggregate_state(self, rows->groups[row]), (size_t)labels[row].units, values[row],
                          rows->arena);
}

static void gather_totals(const Aggregate *self, const GroupedRows *rows) {
    const Number *labels = start_gathering(self, rows), *values = rows->amounts->numbers;
    for (size_t row = 0; row < rows->batch->row_count; row++) {
        if (labels[row].units == NO_LABEL) continue;
        CellRow *cells = aggregate_state(self, rows->groups[row]);
        const Number value = number_is_blank(values[row]) ? number_exact(0, 0) : values[row];
        if (LIKELY(number_is_exact(value)))
            cell_total_add(cells, (size_t)labels[row].units, value, rows->arena);
        else
            cell_total_add_wide(cells, (size_t)labels[row].units, amounts_wide(rows->amounts, row),
                                rows->arena);
    }
}

static void gather_others(const Aggregate *self, const GroupedRows *rows) {
    const Indexes *others = &numbering_of(self)->plan->others;
    for (size_t i = 0; i < others->count; i++) {
        const Str *values = batch_text(rows->batch, others->items[i]);
        for (size_t row = 0; row < rows->batch->row_count; row++) {
            CellRow *cells = aggregate_state(self, rows->groups[row]);
            cells->slot_count = (uint32_t)others->count;
            cell_row_give(cells, i, values[row], rows->arena);
        }
    }
}

/* Each cell points at a CellRow. Only the spreading sees such a column. */
static Column point_at_rows(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    Str *rows = ARENA_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++) rows[i] = (Str){aggregate_state(self, groups[i]), 0};
    return column_of(COLUMN_TEXT, rows);
}

static void add_gathering(SquashPlan *squash, const Numbering *numbering, AggregateClass class,
                          size_t slot_count, size_t column) {
    Arena *arena = &numbering->flow.task->arena;
    Gathering *gathering = ARENA_NEW(arena, Gathering);
    class.state_bytes = sizeof(CellRow) + slot_count * sizeof(uint64_t);
    class.finish = point_at_rows;
    class.held_texts = cell_row_held_texts;
    *gathering = (Gathering){class, numbering};
    const char *name = arena_printf(arena, "gathered cells %zu", squash->aggregates.count);
    LIST_PUSH(arena, squash->aggregates, (Aggregate){&gathering->class, name, column});
}

/* Its columns are the dimensions, a CellRow for each value column, and then any for the other columns. */
static Flow *gathered_new(Numbering *numbering) {
    static const AggregateClass values = {.update = gather_values, .merge = cell_row_merge},
                                totals = {.reads_numbers = true,
                                          .update = gather_totals,
                                          .merge = cell_totals_merge},
                                others = {.update = gather_others, .merge = cell_row_merge};
    const UnrotatePlan *plan = numbering->plan;
    SquashPlan squash = {.dimensions = plan->dimensions, .folds_case = plan->folds_case};
    for (size_t i = 0; i < plan->values.count; i++)
        add_gathering(&squash, numbering, plan->totals ? totals : values, plan->label_count,
                      plan->values.items[i]);
    if (plan->others.count) add_gathering(&squash, numbering, others, plan->others.count, NOT_FOUND);
    for (size_t i = 0; i < plan->others.count; i++) flow_need(&numbering->flow, plan->others.items[i]);
    flow_need(&numbering->flow, numbering->place);
    Flow *gathered = squash_new(&numbering->flow, numbering->flow.name, &squash);
    flow_need_all(gathered);
    return gathered;
}

/* The column for a slot of one of a group's CellRows. */
static size_t place_of(const UnrotatePlan *plan, size_t gathering, size_t slot) {
    return plan->dimensions.count + (gathering == plan->values.count
                                         ? slot
                                         : plan->others.count + slot * plan->values.count + gathering);
}

static COLD void explain_dispute(const Spreading *spreading, const Batch *batch, size_t row, size_t gathering,
                                 const CellRow *cells, Error *err) {
    const UnrotatePlan *plan = spreading->plan;
    const size_t slot = cells->disputed - 1;
    error_set(err, "column \"%s\" would get both \"%.*s\" and \"%.*s\"",
              flow_field(&spreading->flow, place_of(plan, gathering, slot))->name,
              STR_SHOWN(cell_row_text(cells, &cells->slots[slot])),
              STR_SHOWN(cell_row_text(cells, &cells->rival)));
    for (size_t i = 0; i < plan->dimensions.count; i++)
        error_append(err, "%s\"%.*s\"", i ? ", " : " in the group ", STR_SHOWN(batch_text(batch, i)[row]));
    error_append(err,
                 gathering == plan->values.count
                     ? "; a column that varies belongs in dimensions"
                     : "; add the dimension that tells them apart, or duplicates = \"total\" to add them up");
    err->row = row;
}

static Status spread_cells(Flow *self, Batch *batch, Error *err) {
    const UnrotatePlan *plan = ((Spreading *)self)->plan;
    const size_t count = batch->row_count;
    Arena *arena = batch_arena(batch);
    Batch out = flow_pass_batch(self, self->input, batch);
    const CellRow **rows = ARENA_ARRAY(arena, const CellRow *, count);
    for (size_t gathering = 0; gathering < plan->values.count + (plan->others.count > 0); gathering++) {
        const Str *pointers = batch_text(batch, plan->dimensions.count + gathering);
        for (size_t row = 0; row < count; row++) {
            rows[row] = (const void *)pointers[row].ptr;
            if (LIKELY(!rows[row]->disputed)) continue;
            explain_dispute((Spreading *)self, batch, row, gathering, rows[row], err);
            return flow_fail_at_earliest_row(self, batch, spread_cells, err);
        }
        const bool is_others = gathering == plan->values.count;
        for (size_t slot = 0; slot < (is_others ? plan->others.count : plan->label_count); slot++) {
            const size_t place = place_of(plan, gathering, slot);
            if (!flow_field(self, place)->is_needed) continue;
            out.columns[place] = plan->totals && !is_others ? cell_totals_column(rows, count, slot, arena)
                                                            : cell_row_column(rows, count, slot, arena);
        }
    }
    return flow_emit(self, &out, err);
}

/* A column of cells follows its source's notation; without a source it is computed. */
static void add_column(Flow *flow, const char *name, const Field *source) {
    flow_warn_of_clash(flow, name);
    size_t place = flow_add_column(flow, name, MARK_POINT);
    if (source) flow_field(flow, place)->notation = source->notation;
}

Status unrotate_new(Flow *input, const char *name, const UnrotatePlan *plan, Flow **flow, Error *err) {
    static const FlowClass class = {.take = spread_cells};
    UnrotatePlan *kept = ARENA_NEW(&input->task->arena, UnrotatePlan);
    *kept = *plan;
    Numbering *numbering;
    TRY(numbering_new(input, name, kept, &numbering, err));
    Flow *gathered = gathered_new(numbering);

    Spreading *spreading = FLOW_NEW(Spreading, input->task, &class, name, gathered);
    spreading->plan = kept;
    *flow = &spreading->flow;
    (*flow)->schema.hint = "Only its dimensions, other_columns and new columns come out of an unrotate.";
    for (size_t i = 0; i < plan->dimensions.count; i++) flow_pass_column(*flow, gathered, i, NULL);
    for (size_t i = 0; i < plan->others.count; i++) {
        const Field *other = flow_field(input, plan->others.items[i]);
        add_column(*flow, other->name, other);
    }
    for (size_t i = 0; i < plan->new_names.count; i++)
        add_column(*flow, plan->new_names.items[i],
                   plan->totals ? NULL : flow_field(input, plan->values.items[i % plan->values.count]));
    return OK;
}
