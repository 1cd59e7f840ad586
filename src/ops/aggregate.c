#include "ops/aggregate.h"

#include "expr/evaluate.h"
#include "value/total.h"

#include <stdlib.h>

#define SAMPLED_ROWS 32

Status aggregates_read(const Aggregate *aggregates, size_t count, const Flow *input, const Batch *batch,
                       const Amounts **amounts, Error *err) {
    Amounts *read = ARENA_ZEROED(batch_arena(batch), Amounts, count);
    const Amounts **by_column = ARENA_ZEROED(batch_arena(batch), const Amounts *, batch->column_count);
    *amounts = read;
    for (size_t i = 0; i < count; i++) {
        const Aggregate *aggregate = &aggregates[i];
        if (aggregate->class->read) TRY(aggregate->class->read(aggregate, input, batch, &read[i], err));
        if (!aggregate->class->reads_numbers) continue;
        if (aggregate->class->takes_units && batch->columns[aggregate->column].form == COLUMN_UNITS) {
            Column *kept = ARENA_NEW(batch_arena(batch), Column);
            *kept = batch->columns[aggregate->column];
            read[i].units = kept;
            continue;
        }
        if (by_column[aggregate->column])
            read[i] = *by_column[aggregate->column];
        else
            TRY(amounts_read(batch, input, aggregate->column, &read[i], err));
        by_column[aggregate->column] = &read[i];
    }
    return OK;
}

static void update_count(const Aggregate *self, const GroupedRows *rows) {
    const size_t offset = self->offset, count = rows->batch->row_count;
    char *const *groups = rows->groups;
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++) ++*(int64_t *)(void *)(groups[row] + offset);
}

static void merge_count(void *state, void *later, Arena *arena) {
    (void)arena;
    *(int64_t *)state += *(int64_t *)later;
}

Column aggregate_finish_integer(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    Number *numbers = ARENA_ARRAY(arena, Number, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = number_exact(*(int64_t *)aggregate_state(self, groups[i]), 0);
    return column_of(COLUMN_NUMBERS, numbers);
}

const AggregateClass aggregate_count = {sizeof(int64_t), .update = update_count, .merge = merge_count,
                                        .finish = aggregate_finish_integer};

static void update_filled(const Aggregate *self, const GroupedRows *rows) {
    const Str *cells = batch_text(rows->batch, self->column);
    for (size_t row = 0; row < rows->batch->row_count; row++)
        *(int64_t *)aggregate_state(self, rows->groups[row]) += cells[row].len > 0;
}

const AggregateClass aggregate_filled = {sizeof(int64_t), .update = update_filled, .merge = merge_count,
                                         .finish = aggregate_finish_integer};

/* Gives a state's result in *value, or false if it has none. */
typedef bool WideResult(const void *state, Wide *value);

/* Results stay numbers, to be printed only if they are written, unless one has more than 18 digits. */
static ALWAYS_INLINE Column finish_wide(const Aggregate *self, char *const *groups, size_t count,
                                        WideResult *result, Arena *arena) {
    Number *numbers = ARENA_ARRAY(arena, Number, count);
    Wide value;
    size_t i = 0;
    for (; i < count; i++) {
        numbers[i] = result(aggregate_state(self, groups[i]), &value) ? wide_to_number(value) : NUMBER_BLANK;
        if (UNLIKELY(numbers[i].scale == SCALE_DOUBLE)) break;
    }
    if (i == count) return column_of(COLUMN_NUMBERS, numbers);
    Str *text = ARENA_ARRAY(arena, Str, count);
    for (i = 0; i < count; i++)
        text[i] = result(aggregate_state(self, groups[i]), &value) ? wide_print(value, arena) : STR_BLANK;
    return column_of(COLUMN_TEXT, text);
}

static __attribute__((noinline)) void add_slowly(Total *total, const Amounts *amounts, size_t row,
                                                 Arena *arena) {
    if (number_is_exact(amounts->numbers[row]))
        total_add(total, amounts->numbers[row], arena);
    else if (!number_is_blank(amounts->numbers[row]))
        total_add_wide(total, amounts_wide(amounts, row), arena);
}

/* With `are_alike` it is quicker if nearly all numbers have their totals' scales, and slower if not. */
static ALWAYS_INLINE void add_rows(const GroupedRows *rows, size_t offset, bool are_alike) {
    const Number *numbers = rows->amounts->numbers;
    char *const *groups = rows->groups;
#pragma GCC unroll 4
    for (size_t row = 0, count = rows->batch->row_count; row < count; row++) {
        Total *total = (void *)(groups[row] + offset);
        const Number number = number_at(numbers, row);
        const bool is_added = are_alike ? total_add_alike(total, number) : total_add_quickly(total, number);
        if (UNLIKELY(!is_added)) add_slowly(total, rows->amounts, row, rows->arena);
    }
}

static __attribute__((noinline)) void add_unlike(Total *total, Number number, Arena *arena) {
    total_add(total, number, arena);
}

static void add_units(const GroupedRows *rows, size_t offset) {
    const Column *column = rows->amounts->units;
    const int64_t *units = column->data, scale = column->scale;
    const uint32_t *picks = column->picks;
    char *const *groups = rows->groups;
#pragma GCC unroll 4
    for (size_t row = 0, count = rows->batch->row_count; row < count; row++) {
        Total *total = (void *)(groups[row] + offset);
        const Number number = number_exact(units[picks ? picks[row] : row], scale);
        if (UNLIKELY(!total_add_alike(total, number))) add_unlike(total, number, rows->arena);
    }
}

static void update_sum(const Aggregate *self, const GroupedRows *rows) {
    if (rows->amounts->units) {
        add_units(rows, self->offset);
        return;
    }
    const Number *numbers = rows->amounts->numbers;
    bool are_alike = true;
    for (size_t row = 0; row < MIN(rows->batch->row_count, SAMPLED_ROWS); row++)
        are_alike &= total_is_alike(aggregate_state(self, rows->groups[row]), numbers[row]);
    if (are_alike)
        add_rows(rows, self->offset, true);
    else
        add_rows(rows, self->offset, false);
}

static void merge_sum(void *state, void *later, Arena *arena) {
    total_merge(state, later, arena);
}

static bool sum_result(const void *state, Wide *value) {
    *value = total_value(state);
    return true;
}

static Column finish_sum(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    Number *numbers = ARENA_ARRAY(arena, Number, count);
    bool are_numbers = true;
    for (size_t i = 0; i < count; i++)
        are_numbers &= total_as_number(aggregate_state(self, groups[i]), &numbers[i]);
    return are_numbers ? column_of(COLUMN_NUMBERS, numbers)
                       : finish_wide(self, groups, count, sum_result, arena);
}

static size_t held_by_total(void *state, Str **texts) {
    Total *total = state;
    texts[0] = &total->outgrown;
    return total_has_outgrown(total);
}

const AggregateClass aggregate_sum = {
    sizeof(Total),      .reads_numbers = true, .takes_units = true,        .update = update_sum,
    .merge = merge_sum, .finish = finish_sum,  .held_texts = held_by_total};

/* An average leaves out `squares`. */
typedef struct {
    Total total;
    uint64_t count;
    Total squares;
} Moments;

static void update_average(const Aggregate *self, const GroupedRows *rows) {
    update_sum(self, rows);
    for (size_t row = 0; row < rows->batch->row_count; row++)
        ((Moments *)aggregate_state(self, rows->groups[row]))->count +=
            rows->amounts->units || !number_is_blank(rows->amounts->numbers[row]);
}

static void merge_average(void *state, void *later, Arena *arena) {
    merge_sum(state, later, arena);
    ((Moments *)state)->count += ((Moments *)later)->count;
}

static bool sum_or_blank_result(const void *state, Wide *value) {
    return sum_result(state, value) && ((const Moments *)state)->count;
}

static Column finish_sum_or_blank(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    return finish_wide(self, groups, count, sum_or_blank_result, arena);
}

const AggregateClass aggregate_sum_or_blank = {offsetof(Moments, squares), .reads_numbers = true,
                                               .takes_units = true,        .update = update_average,
                                               .merge = merge_average,     .finish = finish_sum_or_blank,
                                               .held_texts = held_by_total};

static void update_deviation(const Aggregate *self, const GroupedRows *rows) {
    update_average(self, rows);
    for (size_t row = 0; row < rows->batch->row_count; row++) {
        Total *squares = &((Moments *)aggregate_state(self, rows->groups[row]))->squares;
        const Number number = number_at(rows->amounts->numbers, row);
        if ((uint64_t)number.scale <= NUMBER_DIGITS && llabs(number.units) < powers_of_ten[NUMBER_DIGITS / 2])
            total_add(squares, number_exact(number.units * number.units, 2 * number.scale), rows->arena);
        else
            total_add_square(squares, amounts_wide(rows->amounts, row), rows->arena);
    }
}

static void merge_deviation(void *state, void *later, Arena *arena) {
    merge_average(state, later, arena);
    total_merge(&((Moments *)state)->squares, &((Moments *)later)->squares, arena);
}

static Column finish_moments(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    Number *numbers = ARENA_ARRAY(arena, Number, count);
    for (size_t i = 0; i < count; i++) {
        const Moments *moments = aggregate_state(self, groups[i]);
        if (!moments->count)
            numbers[i] = NUMBER_BLANK;
        else if (self->class == &aggregate_average)
            numbers[i] = total_mean(&moments->total, moments->count);
        else
            numbers[i] = moments->count == 1
                             ? number_exact(0, 0)
                             : total_deviation(&moments->total, &moments->squares, moments->count);
    }
    Column column = column_of(COLUMN_NUMBERS, numbers);
    column_settle(&column, count, arena);
    return column;
}

static size_t held_by_moments(void *state, Str **texts) {
    size_t count = held_by_total(state, texts);
    return count + held_by_total(&((Moments *)state)->squares, texts + count);
}

const AggregateClass aggregate_average = {offsetof(Moments, squares), .reads_numbers = true,
                                          .takes_units = true,        .update = update_average,
                                          .merge = merge_average,     .finish = finish_moments,
                                          .held_texts = held_by_total};
const AggregateClass aggregate_deviation = {
    sizeof(Moments),          .reads_numbers = true,    .update = update_deviation,
    .merge = merge_deviation, .finish = finish_moments, .held_texts = held_by_moments};

typedef struct {
    Int128 units;
    int32_t scale;
    int32_t direction; /* -1 for a minimum, 1 for a maximum; 0 while there is no value */
} Extreme;

static ALWAYS_INLINE void offer_extreme(Extreme *extreme, Wide value, int direction) {
    int order = value.scale == extreme->scale ? ORDER(value.units, extreme->units)
                                              : wide_compare(value, (Wide){extreme->units, extreme->scale});
    if (order == direction || !extreme->direction) *extreme = (Extreme){value.units, value.scale, direction};
}

static void update_extreme(const Aggregate *self, const GroupedRows *rows) {
    const int direction = self->class == &aggregate_max ? 1 : -1;
    for (size_t row = 0; row < rows->batch->row_count; row++) {
        Number number = rows->amounts->numbers[row];
        Extreme *extreme = aggregate_state(self, rows->groups[row]);
        const uint64_t shift = (uint64_t)(extreme->scale - number.scale);
        /* Most rows change nothing, and one product shows it. */
        if (LIKELY(number_is_exact(number) && shift <= NUMBER_DIGITS && extreme->direction)) {
            const Int128 units = (Int128)number.units * powers_of_ten[shift];
            if (LIKELY(direction > 0 ? units <= extreme->units : units >= extreme->units)) continue;
        }
        if (number_is_blank(number)) continue;
        Wide value = number_is_exact(number) ? (Wide){number.units, (int)number.scale}
                                             : amounts_wide(rows->amounts, row);
        /* The larger scale is kept where it fits, so that the test above serves the most rows. */
        Wide held = {extreme->units, extreme->scale};
        if (extreme->direction && value.scale > held.scale && wide_rescale(&held, value.scale))
            *extreme = (Extreme){held.units, held.scale, direction};
        offer_extreme(extreme, value, direction);
    }
}

static bool extreme_result(const void *state, Wide *value) {
    const Extreme *extreme = state;
    *value = (Wide){extreme->units, extreme->scale};
    return extreme->direction != 0;
}

static void merge_extreme(void *state, void *later, Arena *arena) {
    Wide value;
    (void)arena;
    if (extreme_result(later, &value)) offer_extreme(state, value, ((Extreme *)later)->direction);
}

static Column finish_extreme(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    return finish_wide(self, groups, count, extreme_result, arena);
}

const AggregateClass aggregate_min = {sizeof(Extreme), .reads_numbers = true, .update = update_extreme,
                                      .merge = merge_extreme, .finish = finish_extreme};
const AggregateClass aggregate_max = {sizeof(Extreme), .reads_numbers = true, .update = update_extreme,
                                      .merge = merge_extreme, .finish = finish_extreme};

/* aggregate_first has only `first`. A text's ptr is NULL until there is one. */
typedef struct {
    Str first;
    Str other; /* the earliest that differs from it */
    uint64_t first_position, other_position;
} Carried;

static void update_carried(const Aggregate *self, const GroupedRows *rows) {
    const Str *cells = batch_text(rows->batch, self->column);
    const bool checks = self->class == &aggregate_constant;
    for (size_t row = 0; row < rows->batch->row_count; row++) {
        Carried *carried = aggregate_state(self, rows->groups[row]);
        if (!carried->first.ptr) {
            carried->first = arena_copy(rows->arena, cells[row]);
            if (checks) carried->first_position = rows->first_position + row;
        } else if (checks && !carried->other.ptr && !equal_padded(carried->first, cells[row])) {
            carried->other = arena_copy(rows->arena, cells[row]);
            carried->other_position = rows->first_position + row;
        }
    }
}

static void merge_first(void *state, void *later, Arena *arena) {
    (void)state, (void)later, (void)arena;
}

static void merge_constant(void *state, void *later, Arena *arena) {
    Carried *carried = state, other = *(Carried *)later;
    (void)arena;
    if (!equal_padded(carried->first, other.first))
        other = (Carried){.other = other.first, .other_position = other.first_position};
    if (!other.other.ptr || (carried->other.ptr && carried->other_position < other.other_position)) return;
    carried->other = other.other;
    carried->other_position = other.other_position;
}

static Column finish_carried(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    Str *text = ARENA_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++) text[i] = *(Str *)aggregate_state(self, groups[i]);
    return column_of(COLUMN_TEXT, text);
}

static size_t held_by_first(void *state, Str **texts) {
    texts[0] = state;
    return 1;
}

static size_t held_by_constant(void *state, Str **texts) {
    Carried *carried = state;
    texts[0] = &carried->first;
    texts[1] = &carried->other;
    return carried->other.ptr ? 2 : 1;
}

static bool constant_disagrees(const void *state, Str *values) {
    const Carried *carried = state;
    values[0] = carried->first;
    values[1] = carried->other;
    return carried->other.ptr != NULL;
}

const AggregateClass aggregate_first = {
    sizeof(Str),          .gives_cells = true,      .update = update_carried,
    .merge = merge_first, .finish = finish_carried, .held_texts = held_by_first};
const AggregateClass aggregate_constant = {sizeof(Carried),
                                           .gives_cells = true,
                                           .update = update_carried,
                                           .merge = merge_constant,
                                           .finish = finish_carried,
                                           .held_texts = held_by_constant,
                                           .disagrees = constant_disagrees};

void aggregate_keep_text(Str *held, Str text, Arena *arena) {
    if (held->ptr && text.len <= held->len)
        *held = (Str){memmove((char *)held->ptr, text.ptr, text.len), text.len};
    else
        *held = arena_copy(arena, text);
}

typedef struct {
    Str text;
    uint64_t position;
} Last;

/* Going backwards copies each group's text once a batch. */
static void update_last(const Aggregate *self, const GroupedRows *rows) {
    const Str *cells = batch_text(rows->batch, self->column);
    for (size_t row = rows->batch->row_count; row-- > 0;) {
        Last *last = aggregate_state(self, rows->groups[row]);
        if (last->position > rows->first_position + row) continue;
        last->position = rows->first_position + row;
        aggregate_keep_text(&last->text, cells[row], rows->arena);
    }
}

static void merge_last(void *state, void *later, Arena *arena) {
    (void)arena;
    if (((Last *)later)->position > ((Last *)state)->position) *(Last *)state = *(Last *)later;
}

const AggregateClass aggregate_last = {
    sizeof(Last),        .gives_cells = true,      .update = update_last,
    .merge = merge_last, .finish = finish_carried, .held_texts = held_by_first};
