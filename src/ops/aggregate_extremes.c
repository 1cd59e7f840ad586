/* The least and greatest cell of a column that may hold numbers, dates or text. Which of those it is shows
 * only when all of a group's cells have been seen, so the state keeps the best cell by each ordering that
 * still applies. */
#include "ops/aggregate.h"
#include "value/date_read.h"

enum { BY_NUMBER, BY_DATE, BY_TEXT, ORDERING_COUNT };

/* What a cell is under each ordering. A date is its timestamp. */
typedef struct {
    Wide values[BY_TEXT];
    unsigned unfit; /* a bit for each ordering that does not apply */
} Ranks;

typedef struct {
    Str best[ORDERING_COUNT]; /* all empty until there is a cell */
    Ranks ranks;
} Extremes;

/* Such as 03/04/2024, which as text would be ordered by its day or its month. */
static bool is_unclear_date(Str text) {
    int32_t parts[3];
    for (size_t i = 0; i < 2; i++) {
        if (!date_take_digits(&text, 1, 2, &parts[i]) || !text.len || !is_one_of(text.ptr[0], "/.-"))
            return false;
        text = str_skip(text, 1);
    }
    return date_take_digits(&text, 2, 4, &parts[2]) && (!text.len || text.ptr[0] == ' ') &&
           MIN(parts[0], parts[1]) <= 12 && MAX(parts[0], parts[1]) <= 31;
}

static Status rank_cell(Str text, const Field *field, const DateFormat *stated, Ranks *ranks, Error *err) {
    *ranks = (Ranks){.unfit = 1 << BY_NUMBER | 1 << BY_DATE};
    Number number;
    int64_t timestamp;
    const bool is_short_number = number_read_short(text, &number);
    if (!text.len || (is_letter(text.ptr[0]) && !is_digit(text.ptr[text.len - 1]) && !stated)) return OK;
    DateReading as_date = is_short_number && text.len != 8 && !stated
                              ? DATE_UNREADABLE
                              : timestamp_read(text, stated, &timestamp);
    if (as_date == DATE_READ) {
        ranks->values[BY_DATE] = (Wide){timestamp, 0};
        ranks->unfit &= ~(1U << BY_DATE);
        if (text.len > 8 && !is_digit(text.ptr[4]) && !stated) return OK;
    }
    Reading as_number = number_read_wide(text, field->notation, &ranks->values[BY_NUMBER]);
    if (as_number == READ_NUMBER) ranks->unfit &= ~(1U << BY_NUMBER);
    if (as_number == READ_NUMBER || as_date == DATE_READ) return OK;
    if (as_number > READ_NO_NUMBER)
        number_read_explain(as_number, text, field->name, err);
    else if (as_date > DATE_UNREADABLE || is_unclear_date(text))
        date_read_explain(as_date, text, stated, field->name, err);
    else
        return OK;
    return FAILED;
}

static Status read_ranks(const Aggregate *self, const Flow *input, const Batch *batch, Amounts *amounts,
                         Error *err) {
    Ranks *ranks = ARENA_ARRAY(batch_arena(batch), Ranks, batch->row_count);
    const Str *cells = batch_text(batch, self->column);
    *amounts = (Amounts){.text = cells, .own = ranks};
    for (size_t row = 0; row < batch->row_count; row++) {
        if (rank_cell(cells[row], flow_field(input, self->column), self->date_format, &ranks[row], err) == OK)
            continue;
        err->row = row;
        return FAILED;
    }
    return OK;
}

/* Cells of equal value are told apart as text, so that it does not matter which came first. */
static void offer(Extremes *extremes, const Str *cells, size_t cell_step, const Ranks *ranks, int direction,
                  Arena *arena) {
    const bool is_first = !extremes->best[BY_TEXT].len;
    extremes->ranks.unfit |= ranks->unfit;
    for (size_t by = 0; by < ORDERING_COUNT; by++) {
        if (extremes->ranks.unfit >> by & 1) continue;
        Str cell = cells[by * cell_step];
        int order = is_first        ? direction
                    : by == BY_TEXT ? 0
                                    : wide_compare(ranks->values[by], extremes->ranks.values[by]);
        if ((order ? order : compare_padded(cell, extremes->best[by])) != direction) continue;
        if (by != BY_TEXT) extremes->ranks.values[by] = ranks->values[by];
        aggregate_keep_text(&extremes->best[by], cell, arena);
    }
}

static void update(const Aggregate *self, const GroupedRows *rows) {
    const Str *cells = rows->amounts->text;
    const Ranks *ranks = rows->amounts->own;
    const int direction = self->class == &aggregate_greatest ? 1 : -1;
    for (size_t row = 0; row < rows->batch->row_count; row++)
        if (cells[row].len)
            offer(aggregate_state(self, rows->groups[row]), &cells[row], 0, &ranks[row], direction,
                  rows->arena);
}

static void merge_least(void *state, void *later, Arena *arena) {
    const Extremes *other = later;
    if (other->best[BY_TEXT].len) offer(state, other->best, 1, &other->ranks, -1, arena);
}

static void merge_greatest(void *state, void *later, Arena *arena) {
    const Extremes *other = later;
    if (other->best[BY_TEXT].len) offer(state, other->best, 1, &other->ranks, 1, arena);
}

static Column finish(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    Str *cells = ARENA_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++) {
        const Extremes *extremes = aggregate_state(self, groups[i]);
        const unsigned fit = ~extremes->ranks.unfit;
        /* A stated format such as DDMMYYYY makes dates of what would otherwise be numbers. */
        Str best = extremes->best[self->date_format && fit >> BY_DATE & 1 ? BY_DATE : __builtin_ctz(fit)];
        cells[i] = best.len ? best : STR_BLANK;
    }
    return column_of(COLUMN_TEXT, cells);
}

static size_t held_texts(void *state, Str **texts) {
    size_t count = 0;
    for (size_t by = 0; by < ORDERING_COUNT; by++)
        if (((Extremes *)state)->best[by].len) texts[count++] = &((Extremes *)state)->best[by];
    return count;
}

#define EXTREMES_CLASS(merger)                                                                          \
    {                                                                                                   \
        sizeof(Extremes), .gives_cells = true, .read = read_ranks, .update = update, .merge = (merger), \
                          .finish = finish, .held_texts = held_texts                                    \
    }
const AggregateClass aggregate_least = EXTREMES_CLASS(merge_least),
                     aggregate_greatest = EXTREMES_CLASS(merge_greatest);
