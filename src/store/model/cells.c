#include "store/model/cells.h"

#include "expr/date_arguments.h"
#include "ops/project.h"
#include "ops/squash.h"
#include "value/date_read.h"
#include "value/number_print.h"

Converter *model_converters_new(Flow *flow) {
    Converter *converters = ARENA_ZEROED(&flow->task->arena, Converter, schema_count(&flow->schema));
    for (size_t i = 0; i < schema_count(&flow->schema); i++)
        converters[i] = (Converter){.mark = MARK_POINT, .field = flow_field(flow, i)};
    return converters;
}

typedef struct {
    Spelling spelling;
    const DateFormat *own, *of_task;
} ModelDates;

/* A number that was computed, or read from a Model, is a day number whatever its size. */
static DateReading read_day(const ModelDates *dates, Str cell, bool is_number, Arena *arena, int32_t *day) {
    int64_t timestamp;
    if (dates->own && date_format_read(dates->own, cell, &timestamp)) {
        *day = timestamp_day(timestamp);
        return DATE_READ;
    }
    DateReading reading = date_read(cell, dates->of_task, day);
    if (LIKELY(reading != DATE_UNREADABLE)) return reading;
    Moment moment;
    const Value value = value_of_text(cell);
    reading = value_read_moment(&value, dates->of_task, is_number ? ALL_DAY_NUMBERS : LIKELY_DAY_NUMBERS,
                                arena, &moment);
    *day = moment.day;
    return reading;
}

static Status convert_dates(const Converter *self, Column *column, size_t count, Arena *arena, Error *err) {
    const ModelDates *dates = (const ModelDates *)self->spelling;
    const bool are_numbers = column_holds_numbers(column);
    const Str *cells = column_text(column, count, arena);
    Number *days = ARENA_ARRAY(arena, Number, count);
    *column = column_of(COLUMN_NUMBERS, days);
    for (size_t row = 0; row < count; row++) {
        int32_t day = 0;
        const DateReading reading = read_day(dates, cells[row], are_numbers, arena, &day);
        days[row] = reading == DATE_READ ? number_exact(day, 0) : NUMBER_BLANK;
        if (LIKELY(reading <= DATE_BLANK)) continue;
        date_read_explain(reading, cells[row], dates->own ? dates->own : dates->of_task, self->field->name,
                          err);
        err->row = row;
        return FAILED;
    }
    return OK;
}

Status model_convert_dates(Converter *converter, const char *format, Task *task, Error *err) {
    ModelDates *dates = ARENA_NEW(&task->arena, ModelDates);
    converter->convert = convert_dates;
    converter->spelling = &dates->spelling;
    if (format) TRY(date_format_compile(str_of(format), FORMAT_TO_WRITE, &task->arena, &dates->own, err));
    /* A format such as "AAA DD" can only print. */
    if (format && date_read_stated_format(format, &task->arena, &dates->own, err) != OK) dates->own = NULL;
    return date_read_stated_format(task->date_format, &task->arena, &dates->of_task, err);
}

static Status read_summary(const Converter *self, Column *column, size_t count, bool is_nullable,
                           Arena *arena, Error *err) {
    Amounts amounts;
    Number *numbers = ARENA_ARRAY(arena, Number, count);
    bool has_long = false;
    TRY(amounts_read_column(column, count, self->field, arena, &amounts, err));
    for (size_t row = 0; row < count; row++) {
        numbers[row] =
            number_is_blank(amounts.numbers[row]) && !is_nullable ? number_exact(0, 0) : amounts.numbers[row];
        has_long |= numbers[row].scale == SCALE_DOUBLE;
    }
    *column = column_of(COLUMN_NUMBERS, numbers);
    if (!has_long) return OK;
    Str *texts = ARENA_ARRAY(arena, Str, count);
    for (size_t row = 0; row < count; row++)
        texts[row] = numbers[row].scale == SCALE_DOUBLE ? wide_print(amounts_wide(&amounts, row), arena)
                                                        : number_print(numbers[row], arena);
    *column = column_of(COLUMN_TEXT, texts);
    return OK;
}

static Status convert_nullable(const Converter *self, Column *column, size_t count, Arena *arena,
                               Error *err) {
    return read_summary(self, column, count, true, arena, err);
}

static Status convert_summary(const Converter *self, Column *column, size_t count, Arena *arena, Error *err) {
    return read_summary(self, column, count, false, arena, err);
}

void model_convert_summary(Converter *converter, const ModelField *field) {
    converter->convert = field->is_nullable ? convert_nullable : convert_summary;
}

static Status encode_days(const SortKey *key, const Flow *input, const Batch *batch, Str *parts, Error *err) {
    Amounts days;
    TRY(amounts_read(batch, input, key->column, &days, err));
    char *bytes = arena_alloc(batch_arena(batch), batch->row_count * sizeof(uint32_t));
    for (size_t row = 0; row < batch->row_count; row++, bytes += sizeof(uint32_t)) {
        store32(bytes, number_is_blank(days.numbers[row])
                           ? 0
                           : __builtin_bswap32((uint32_t)(days.numbers[row].units - DATE_FIRST + 1)));
        parts[row] = (Str){bytes, sizeof(uint32_t)};
    }
    return OK;
}

SortKey model_sort_key(const ModelField *field, size_t column) {
    return (SortKey){column, field->is_date ? encode_days : sort_key_exact};
}

Flow *model_select(Flow *rows, const ModelFields *fields) {
    Flow *selected = project_new(rows, rows->name);
    selected->schema.is_open = false;
    for (size_t i = 0; i < fields->count; i++)
        flow_pass_column(selected, rows, fields->items[i].column, fields->items[i].name);
    return selected;
}

Flow *model_core_rows(const Model *model, Flow *rows, bool are_sorted) {
    const ModelFields *fields = &model->fields[LEVEL_CORE];
    Arena *arena = &rows->task->arena;
    rows = model_select(rows, fields);
    Converter *converters = model_converters_new(rows);
    SquashPlan plan = {0};
    for (size_t i = 0; i < fields->count; i++) {
        const ModelField *field = &fields->items[i];
        const AggregateClass *class = field->role == ROLE_INFO ? &aggregate_first
                                      : field->is_nullable     ? &aggregate_sum_or_blank
                                                               : &aggregate_sum;
        if (field->role == ROLE_SUMMARY) model_convert_summary(&converters[i], field);
        if (field->role == ROLE_DIMENSION)
            LIST_PUSH(arena, plan.dimensions, i);
        else
            LIST_PUSH(arena, plan.aggregates, (Aggregate){class, field->name, i});
    }
    rows = conversion_new(rows->name, rows, converters);
    return !model->is_squashed ? rows
                               : (are_sorted ? squash_adjacent_new : squash_new)(rows, rows->name, &plan);
}
