#include "store/run_intake.h"

#include "flow/piece.h"
#include "value/date.h"

#define MICROSECOND_SCALE 6

void intake_init(Intake *intake, const char *name, const ColumnType *type, DecimalMark mark,
                 size_t most_pool_bytes) {
    *intake = (Intake){name, type, mark,
                       type_is_undecided(type->type) ? RUN_NUMERALS
                       : type->type == DATA_STRING   ? RUN_POOLED
                                                     : RUN_WORDS};
    string_pool_init(&intake->pool, most_pool_bytes);
}

/* How an exact value becomes a word: its units at `scale`, which must be within bounds, less `origin`. */
typedef struct {
    int scale;
    int64_t least, greatest, origin;
} Units;

static Units units_for(const ColumnType *type) {
    const int64_t day = SECONDS_PER_DAY * powers_of_ten[MICROSECOND_SCALE];
    switch (type->type) {
    case DATA_BOOLEAN: return (Units){0, 0, 1};
    case DATA_DATE: return (Units){0, DATE_FIRST, DATE_LAST, DATE_UNIX_EPOCH};
    case DATA_DATETIME:
        return (Units){MICROSECOND_SCALE, DATE_FIRST * day, (DATE_LAST + 1) * day - 1, DATE_UNIX_EPOCH * day};
    case DATA_FIXED100:
    case DATA_DECIMAL: return (Units){column_type_scale(type), 1 - NUMBER_LIMIT, NUMBER_LIMIT - 1};
    default: return (Units){0, INT64_MIN, INT64_MAX};
    }
}

static bool cell_to_units(Str cell, int scale, int64_t *units) {
    Number number;
    Wide wide;
    if (number_read_short(cell, &number)) return number_to_units(number, scale, units);
    return number_read_plain(cell, &wide) && wide_to_units(wide, scale, units);
}

static Status view_words(const char *name, const ColumnType *type, Column *column, size_t count, Arena *arena,
                         RunView *view, Error *err) {
    const Units units = units_for(type);
    const bool is_double = type->type == DATA_DOUBLE;
    const Number *numbers = column_numbers(*column, count, arena);
    const bool has_numbers = numbers != NULL;
    const Str *cells = has_numbers ? NULL : column_text(column, count, arena);
    const RunView out = *view = run_view_new(RUN_WORDS, count, arena);
    for (size_t row = 0; row < count; row++) {
        const Number number = has_numbers ? numbers[row] : NUMBER_BLANK;
        int64_t word = 0;
        if (has_numbers ? number_is_blank(number) : !cells[row].len)
            out.states[row] = ROW_NULL;
        else if (!has_numbers && cell_is_unknown(cells[row]))
            out.states[row] = ROW_MARKED_NULL;
        else if (is_double)
            word = word_of_double(has_numbers ? number_to_double(number) : cell_to_double(cells[row]));
        else if (!(has_numbers ? number_to_units(number, units.scale, &word)
                               : cell_to_units(cells[row], units.scale, &word)) ||
                 word < units.least || word > units.greatest)
            return fail_at_row(err, row, "%.*s in column \"%s\" does not fit the type %s",
                               STR_SHOWN(column_cell(column, row, arena)), name,
                               column_type_name(type, arena));
        out.words[row] = word - units.origin;
    }
    return OK;
}

/* False if the cells do not allow that form. */
static bool view_compactly(Intake *intake, RunForm form, const Str *cells, size_t count, Evidence *evidence,
                           Arena *arena, RunView *view) {
    if (form == RUN_POOLED) {
        *view = (RunView){form, count, .numbers = ARENA_ARRAY(arena, uint32_t, count)};
        return string_pool_number(&intake->pool, cells, count, view->numbers, arena);
    }
    *view = run_view_new(form, count, arena);
    return numerals_read(cells, count, intake->mark, view->words, view->states, evidence);
}

Status intake_view(Intake *intake, Column *column, size_t count, Evidence *evidence, Arena *arena,
                   RunView *view, Error *err) {
    if (intake->form == RUN_WORDS)
        return view_words(intake->name, intake->type, column, count, arena, view, err);
    const Str *cells = column_text(column, count, arena);
    for (RunForm form; (form = intake->form) != RUN_TEXT;
         atomic_compare_exchange_strong(&intake->form, &form, form + 1)) {
        if (!view_compactly(intake, form, cells, count, evidence, arena, view)) continue;
        evidence->has_text |= form != RUN_NUMERALS;
        view->cells = cells;
        view->cell_bytes = piece_of(cells, count).bytes;
        return OK;
    }
    evidence->has_text = true;
    *view = run_view_of_cells(cells, count, arena);
    for (size_t row = 0; view->may_have_gaps && row < count; row++)
        if (!cell_is_storable(cells[row]))
            return fail_at_row(err, row, "a value in column \"%s\" is not UTF-8", intake->name);
    return OK;
}
