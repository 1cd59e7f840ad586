#include "format/xlsx/cells.h"

#include "format/xlsx/tags.h"
#include "value/date_read.h"
#include "value/name_map.h"
#include "value/number_print.h"
#include "value/number_read.h"
#include "value/text.h"

#include <math.h>

#define DAY_OF_1904 1462
#define MS_PER_DAY (1000 * (int64_t)SECONDS_PER_DAY)

/* Takes the letters off a reference such as "AB12". 0 if it has none. */
static size_t take_column(Str *text) {
    size_t column = 0;
    for (; text->len && is_letter(text->ptr[0]) && column <= SHEET_MOST_COLUMNS; *text = str_skip(*text, 1))
        column = column * 26 + (text->ptr[0] & 31);
    return column;
}

static bool read_corner(Str text, size_t *row, size_t *column) {
    text = str_trim_spaces(text);
    if (str_starts_with(text, STR("$"))) text = str_skip(text, 1);
    size_t letters = take_column(&text);
    if (str_starts_with(text, STR("$"))) text = str_skip(text, 1);
    if (letters) *column = letters;
    if (text.len) *row = xlsx_read_index(text);
    return (letters || text.len) && *column <= SHEET_MOST_COLUMNS && *row - 1 < SHEET_MOST_ROWS;
}

Status cell_range_read(Str text, CellRange *range, Error *err) {
    *range = (CellRange){1, 1, SHEET_MOST_ROWS, SHEET_MOST_COLUMNS};
    Str rest = text, first = str_take_until(&rest, ':');
    if (!text.len || (read_corner(first, &range->top, &range->left) &&
                      read_corner(first.len < text.len ? rest : first, &range->bottom, &range->right) &&
                      range->top <= range->bottom && range->left <= range->right))
        return OK;
    return fail(err, "\"%.*s\" is not a range such as B3:F90 or B3:F", STR_SHOWN(text));
}

const char *column_letters(size_t column, Arena *arena) {
    char letters[8], *start = letters + sizeof letters;
    for (; column; column = (column - 1) / 26) *--start = (char)('A' + (column - 1) % 26);
    return arena_copy(arena, str_between(start, letters + sizeof letters)).ptr;
}

/* Workbooks store 17 digits of a double that stands for 15, so 0.103 may be 0.10299999999999999. Whole
 * numbers keep all their digits, since other programs write long identifiers that way. */
static bool print_number(Str stored, Arena *arena, Str *text) {
    size_t digits = 0, points = 0;
    for (size_t i = stored.ptr[0] == '-'; i < stored.len; i++)
        digits += is_digit(stored.ptr[i]), points += stored.ptr[i] == '.';
    *text = stored;
    if (digits && digits + points + (stored.ptr[0] == '-') == stored.len &&
        (!points || (points == 1 && digits <= DOUBLE_DIGITS && str_end(stored)[-1] > '0')))
        return true;
    Wide value;
    if (!number_read_plain(stored, &value)) return false;
    int surplus = wide_digit_count(value.units) - DOUBLE_DIGITS;
    *text =
        wide_print(surplus > 0 ? wide_round(value, value.scale - surplus, ROUND_HALF_AWAY) : value, arena);
    return true;
}

static Str with_milliseconds(Str whole, int64_t milliseconds, Arena *arena) {
    if (!milliseconds) return whole;
    Str text = str_of(arena_printf(arena, "%.*s.%03d", STR_SHOWN(whole), (int)milliseconds));
    while (text.ptr[text.len - 1] == '0') text.len--;
    return text;
}

/* A format may hide the time or the date, but a part that is there is never dropped. */
static Str print_moment(int32_t day, int64_t ms, bool shows_time, Arena *arena) {
    if (!ms && !shows_time) return date_print(day, arena);
    return with_milliseconds(timestamp_print(timestamp_of(day, ms / 1000), arena), ms % 1000, arena);
}

/* False for a number that no date has. The 1900 system counts a 29 February 1900, which there was not. */
static bool print_serial(const Workbook *workbook, Str stored, Showing showing, Arena *arena, Str *text) {
    Number serial;
    if (number_read(stored, NULL, &serial) != READ_NUMBER || fabs(number_to_double(serial)) > DATE_LAST + 1)
        return false;
    const int64_t ms =
        serial.scale ? llround(number_to_double(serial) * MS_PER_DAY) : serial.units * MS_PER_DAY;
    int64_t day = ms / MS_PER_DAY;
    if (showing == SHOWS_DURATION ||
        (!day && (showing == SHOWS_TIME || (ms && !workbook->counts_from_1904)))) {
        if (ms < 0 && ms > -1000) return false;
        *text = with_milliseconds(time_print(ms / 1000, arena), (ms < 0 ? -ms : ms) % 1000, arena);
        return true;
    }
    if (ms < 0 || (!workbook->counts_from_1904 && (day == 0 || day == 60))) return false;
    day += workbook->counts_from_1904 ? DAY_OF_1904 : day < 60;
    if (!date_is_in_range(day)) return false;
    *text = print_moment((int32_t)day, ms % MS_PER_DAY, showing != SHOWS_DATE, arena);
    return true;
}

typedef struct {
    size_t column, style;
    Str type, stored;
    bool has_value, has_formula;
} RawCell;

/* Gives NULL, or what is wrong with the cell. */
static const char *cell_text(const Workbook *workbook, const RawCell *cell, Arena *arena, Str *text) {
    const bool is_string = cell->type.len > 1; /* str or inlineStr */
    const Showing showing =
        cell->style < workbook->showings.count ? workbook->showings.items[cell->style] : SHOWS_NUMBER;
    *text = cell->stored;
    if (cell->has_formula && !(is_string ? cell->has_value : text->len))
        return "its formula has no stored result; open the workbook in a spreadsheet program and save it";
    if (is_string || !text->len) return NULL;
    Moment moment;
    size_t index;
    switch (cell->type.len ? cell->type.ptr[0] : 'n') {
    case 's':
        index = xlsx_read_index(*text);
        if (index >= workbook->strings.count) return "it refers to a string that the workbook lacks";
        *text = workbook->strings.items[index];
        return NULL;
    case 'b':
        *text = arena_copy(arena, str_in_keywords(*text, "1|true") ? STR("TRUE") : STR("FALSE"));
        return NULL;
    case 'd':
        if (moment_read(*text, NULL, &moment) == DATE_READ && !moment.zone_seconds)
            *text = print_moment(moment.day, moment.second * INT64_C(1000) + moment.nanosecond / 1000000,
                                 showing == SHOWS_TIMESTAMP, arena);
        return NULL;
    case 'n':
        if (showing != SHOWS_NUMBER && print_serial(workbook, cell->stored, showing, arena, text))
            return NULL;
        return print_number(cell->stored, arena, text) ? NULL : "it is marked as a number, but holds none";
    default: return NULL;
    }
}

static RawCell take_cell(Tags *tags, Tag tag, size_t last_column, Arena *arena) {
    RawCell cell = {.column = last_column + 1, .type = STR_BLANK, .stored = STR_BLANK};
    for (Str name, value; tag_take_attribute(&tag, &name, &value);) {
        if (name.len != 1) continue;
        if (name.ptr[0] == 'r') cell.column = take_column(&value);
        if (name.ptr[0] == 's') cell.style = xlsx_read_index(value);
        if (name.ptr[0] == 't') cell.type = value;
    }
    if (tag.is_empty) return cell;
    while (tags_next(tags, &tag) && !tag_is(&tag, STR("c"))) {
        if (tag.is_end) continue;
        const bool is_inline = tag_is(&tag, STR("is"));
        cell.has_formula |= tag_is(&tag, STR("f"));
        if (!is_inline && !tag_is(&tag, STR("v"))) continue;
        cell.has_value = true;
        if (tag.is_empty) continue;
        cell.stored = is_inline ? tags_take_string(tags, STR("is"), arena) : tags_take_text(tags, arena);
        if (is_inline)
            cell.type = STR("inlineStr");
        else
            cell.stored = cell.type.len > 1 ? xlsx_unescape(cell.stored, arena) : str_trim_white(cell.stored);
    }
    tags->is_broken |= !tag.is_end || !tag_is(&tag, STR("c"));
    return cell;
}

static Status explain_damage(const Workbook *workbook, Error *err) {
    return fail(err, "%s is damaged: the sheet \"%s\" is not well-formed UTF-8, or has a DTD", workbook->name,
                workbook->sheet_name);
}

/* `cells` has room for all of the row's. */
static Status take_row(const Workbook *workbook, Tags *tags, CellRange range, SheetRow *row, SheetCell *cells,
                       Arena *arena, Error *err) {
    const bool is_wanted = row->number >= range.top && row->number <= range.bottom;
    size_t last_column = 0;
    for (Tag tag; !tags->is_broken && tags_next(tags, &tag);) {
        if (tag_is(&tag, STR("row"))) return tag.is_end ? OK : explain_damage(workbook, err);
        if (!tag_is(&tag, STR("c")) || tag.is_end) continue;
        RawCell cell = take_cell(tags, tag, last_column, arena);
        if (cell.column <= last_column || cell.column > SHEET_MOST_COLUMNS ||
            row->number - 1 >= SHEET_MOST_ROWS)
            return fail(
                err, "%s is damaged: row %zu of \"%s\" has a cell out of order, or past the limit of a sheet",
                workbook->name, row->number, workbook->sheet_name);
        last_column = cell.column;
        if (!is_wanted || cell.column < range.left || cell.column > range.right) continue;
        Str text;
        const char *problem = cell_text(workbook, &cell, arena, &text);
        if (problem)
            return fail(err, "%s, sheet \"%s\", cell %s%zu: %s", workbook->name, workbook->sheet_name,
                        column_letters(cell.column, arena), row->number, problem);
        if (text.len) cells[row->count++] = (SheetCell){text, cell.column};
    }
    return explain_damage(workbook, err);
}

/* Blank if the row states none. */
static Str row_number_of(Tag row) {
    for (Str name, value; tag_take_attribute(&row, &name, &value);)
        if (str_equal(name, STR("r"))) return value;
    return STR_BLANK;
}

bool cells_need_place(Str piece) {
    Tags tags = tags_of(piece);
    Tag row;
    return !tags_find(&tags, "row", &row) || !row_number_of(row).len;
}

Status cells_read(const Workbook *workbook, Str piece, CellRange range, SheetPlace *place, SheetRows *rows,
                  Arena *arena, Error *err) {
    if (text_valid_length(piece) < piece.len) return explain_damage(workbook, err);
    Tags tags = tags_of(piece);
    SheetCell *room = ARENA_ARRAY(arena, SheetCell, piece.len / strlen("<c><v>1</c>") + 1);
    for (Tag tag; !place->has_closed && tags_next(&tags, &tag);) {
        place->has_closed = tag_is(&tag, STR("sheetData")) && (tag.is_end || tag.is_empty);
        if (!tag_is(&tag, STR("row")) || tag.is_end) continue;
        Str number = row_number_of(tag);
        SheetRow row = {number.len ? xlsx_read_index(number) : place->last_row + 1, room, 0};
        place->last_row = row.number;
        if (!tag.is_empty) TRY(take_row(workbook, &tags, range, &row, room, arena, err));
        if (row.count) LIST_PUSH(arena, *rows, row);
        room += row.count;
    }
    return tags.is_broken ? explain_damage(workbook, err) : OK;
}
