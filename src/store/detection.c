#include "store/detection.h"

#include "base/simd_variants.h"
#include "store/typed_text.h"
#include "value/number_print.h"
#include "value/short_numbers.h"

/* Keeps every style apart from STYLE_UNKNOWN and STYLE_NULL. */
#define MOST_DECIMALS 29
#define OTHER_STYLE 31
#define OTHER_CELLS (1U << OTHER_STYLE)
#define CELLS_TOGETHER 256

/* Only a mark before exactly three digits could be grouping instead. */
static bool is_decimal_mark(char found, size_t decimals, Str cell, DecimalMark mark) {
    if (mark == (found == ',' ? MARK_POINT : MARK_COMMA)) return false;
    Wide value;
    return decimals != 3 ||
           (number_read_wide(cell, &(Notation){.mark = mark}, &value) == READ_NUMBER && value.scale == 3);
}

static bool read_numeral(Str cell, DecimalMark mark, int64_t *units, uint32_t *style) {
    const bool is_negative = cell.ptr[0] == '-';
    const Str body = str_skip(cell, is_negative);
    size_t whole_digits = body.len;
    *units = 0;
    for (size_t i = 0; i < body.len; i++) {
        const char c = body.ptr[i];
        if ((c == '.' || c == ',') && whole_digits == body.len)
            whole_digits = i;
        else if (!is_digit(c) || __builtin_mul_overflow(*units, 10, units) ||
                 __builtin_add_overflow(*units, is_negative ? '0' - c : c - '0', units))
            return false;
    }
    *style = is_negative && !*units ? STYLE_MINUS_ZERO : 0;
    if (!body.len || (body.ptr[0] == '0' && whole_digits > 1)) return false;
    if (whole_digits == body.len) return true;
    const size_t decimals = body.len - whole_digits - 1;
    const char found = body.ptr[whole_digits];
    *style |= (uint32_t)decimals | (found == ',' ? STYLE_COMMA : 0) | (whole_digits ? 0 : STYLE_NO_ZERO);
    return decimals && decimals <= MOST_DECIMALS && is_decimal_mark(found, decimals, cell, mark);
}

static bool read_any_cell(Str cell, DecimalMark mark, int64_t *units, uint32_t *style, Evidence *evidence) {
    if (!cell.len || cell_is_unknown(cell)) {
        *units = 0;
        *style = cell.len ? STYLE_UNKNOWN : STYLE_NULL;
        return true;
    }
    if (!read_numeral(cell, mark, units, style)) {
        evidence->has_text = true;
        return false;
    }
    const Wide value = {*units, (int)(*style & STYLE_DECIMALS)};
    *(*style & STYLE_COMMA ? &evidence->comma_scales : &evidence->point_scales) |= 1U << value.scale;
    if (cell.len > DOUBLE_DIGITS) {
        evidence->exceeds_fixed100 |= wide_digit_count(value.units) - value.scale > NUMBER_DIGITS - 2;
        evidence->exceeds_double |= wide_digit_count(wide_reduce(value).units) > DOUBLE_DIGITS;
    }
    return true;
}

/* Returns a bit for each style that it gave. A number that is not plain gets OTHER_STYLE. */
SIMD_VARIANTS(uint32_t, split_numbers,
              (const Number *numbers, size_t count, int64_t most_scale, int64_t *restrict units,
               uint8_t *restrict styles),
              (numbers, count, most_scale, units, styles)) {
    uint32_t scales = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t scale = (uint32_t)numbers[i].scale,
                       style = scale <= (uint32_t)most_scale ? scale : OTHER_STYLE;
        units[i] = numbers[i].units;
        styles[i] = (uint8_t)style;
        scales |= 1U << style;
    }
    return scales;
}

bool numerals_read(const Str *cells, size_t count, DecimalMark mark, int64_t *units, uint8_t *styles,
                   Evidence *evidence) {
    Number numbers[CELLS_TOGETHER];
    for (size_t first = 0; first < count; first += CELLS_TOGETHER) {
        const size_t block = MIN(count - first, CELLS_TOGETHER);
        const int64_t most_scale = mark < MARK_COMMA ? MOST_DECIMALS : 0;
        short_numbers_read(cells + first, block, SHORT_CANONICAL, numbers);
        const uint32_t scales = split_numbers(numbers, block, most_scale, units + first, styles + first);
        evidence->point_scales |= scales & ~OTHER_CELLS;
        for (size_t i = first; scales & OTHER_CELLS && i < first + block; i++) {
            uint32_t style = styles[i];
            if (style == OTHER_STYLE && !read_any_cell(cells[i], mark, &units[i], &style, evidence))
                return false;
            styles[i] = (uint8_t)style;
        }
    }
    return true;
}

Str numeral_print(int64_t units, uint32_t style, Arena *arena) {
    if (style >= STYLE_UNKNOWN) return style == STYLE_NULL ? STR_BLANK : CELL_UNKNOWN;
    const size_t decimals = style & STYLE_DECIMALS;
    const Str digits = str_skip(number_print(number_exact(units, 0), arena), units < 0);
    const size_t width = MAX(digits.len, decimals + !(style & STYLE_NO_ZERO));
    char *start = arena_reserve(arena, width + 2), *to = start;
    if (units < 0 || style & STYLE_MINUS_ZERO) *to++ = '-';
    for (size_t left = width; left; left--) {
        if (left == decimals) *to++ = style & STYLE_COMMA ? ',' : '.';
        *to++ = (char)(left > digits.len ? '0' : digits.ptr[digits.len - left]);
    }
    return arena_claim(arena, (size_t)(to - start));
}

void evidence_merge(Evidence *into, const Evidence *from) {
    into->point_scales |= from->point_scales;
    into->comma_scales |= from->comma_scales;
    into->has_text |= from->has_text;
    into->exceeds_fixed100 |= from->exceeds_fixed100;
    into->exceeds_double |= from->exceeds_double;
}

static DataType narrowest_type(const Evidence *evidence, DecimalMark mark) {
    const uint32_t scales = evidence->point_scales | evidence->comma_scales;
    const bool mixes_marks = mark == MARK_UNSTATED && evidence->comma_scales && evidence->point_scales > 1;
    if (evidence->has_text || mixes_marks) return DATA_STRING;
    if (scales <= 1) return DATA_INTEGER;
    if (scales < 1 << 3 && !evidence->exceeds_fixed100) return DATA_FIXED100;
    return evidence->exceeds_double ? DATA_STRING : DATA_DOUBLE;
}

DataType evidence_suggest(const Evidence *evidence, DataType undecided, DecimalMark mark) {
    const bool is_all_null = !evidence->point_scales && !evidence->comma_scales;
    return undecided == DATA_UNDECIDED && is_all_null ? DATA_STRING : narrowest_type(evidence, mark);
}

Status evidence_settle(const Evidence *evidence, const Field *field, ColumnType *type, Error *err) {
    const DataType narrowest = evidence_suggest(evidence, type->type, field->notation->mark);
    if (type->type == DATA_UNDECIDED_NUMBER && narrowest == DATA_STRING)
        return fail(
            err,
            "none of integer, fixed100 and double holds every value of column \"%s\" exactly; give it a "
            "type, such as decimal(4), or double to round it",
            field->name);
    type->type = narrowest;
    return OK;
}

typedef struct {
    Flow flow;
    Indexes columns;
    Evidence **evidence; /* by worker, then by place in `columns` */
} Detector;

static Status inspect_batch(Flow *self, Batch *batch, Error *err) {
    const Detector *detector = (Detector *)self;
    int64_t *units = ARENA_ARRAY(batch_arena(batch), int64_t, batch->row_count);
    uint8_t *styles = ARENA_ARRAY(batch_arena(batch), uint8_t, batch->row_count);
    (void)err;
    for (size_t i = 0; i < detector->columns.count; i++) {
        Evidence *evidence = &detector->evidence[batch->worker->index][i];
        if (evidence->has_text) continue;
        const DecimalMark mark = flow_field(self->input, detector->columns.items[i])->notation->mark;
        const Str *cells = batch_text(batch, detector->columns.items[i]);
        numerals_read(cells, batch->row_count, mark, units, styles, evidence);
    }
    return OK;
}

Status typed_detect(TypedFlow typed, Indexes columns, Error *err) {
    static const FlowClass class = {.take = inspect_batch};
    Task *task = typed.flow->task;
    Detector *detector = FLOW_NEW(Detector, task, &class, typed.flow->name, typed.flow);
    for (size_t i = 0; i < columns.count; i++) {
        if (!type_is_undecided(typed.types[columns.items[i]].type)) continue;
        LIST_PUSH(&task->arena, detector->columns, columns.items[i]);
        flow_need(typed.flow, columns.items[i]);
    }
    if (!detector->columns.count) return OK;
    detector->evidence = (Evidence **)task_per_worker(task, detector->columns.count * sizeof(Evidence));
    TRY(flow_run(&detector->flow, err));
    for (size_t i = 0; i < detector->columns.count; i++) {
        const size_t column = detector->columns.items[i];
        Evidence all = {0};
        for (size_t worker = 0; worker < task->session->thread_count; worker++)
            evidence_merge(&all, &detector->evidence[worker][i]);
        if (type_is_undecided(typed.types[column].type))
            TRY(evidence_settle(&all, flow_field(typed.flow, column), &typed.types[column], err));
    }
    return OK;
}
