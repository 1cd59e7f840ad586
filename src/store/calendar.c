#include "store/calendar.h"

#include "value/date_format.h"
#include "value/text.h"

#include <stdlib.h>

#define ISO_CALENDAR "iso 8601"
#define FIRST_MONDAY DATE_FIRST /* where ISO weeks are counted from */

typedef struct {
    const char *name;
    int32_t months;
    const char *format;
    DateField number_field; /* halves and tertiles are written with the quarter's token */
} PeriodType;

static const PeriodType period_types[] = {
    {"year", 12, "YYYY", PART_YEAR},
    {"year-half", 6, "YYYY/Q", PART_QUARTER},
    {"year-tertile", 4, "YYYY/Q", PART_QUARTER},
    {"year-quarter", 3, "YYYY/\\QQ", PART_QUARTER},
    {"year-month", 1, "YYYY/MM", PART_MONTH},
    {"year-week", 0, "YYYY-\\WWW", PART_WEEK},
};

static const PeriodType *period_type_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(period_types); i++)
        if (names_equal(name, period_types[i].name)) return &period_types[i];
    return NULL;
}

static const char *property_or(const ColumnType *type, const char *name, const char *fallback) {
    const char *value = properties_get(&type->properties, name);
    return value ? value : fallback;
}

static const char *offset_name(int32_t first_month, Arena *arena) {
    return first_month == 1 ? "standard"
                            : arena_printf(arena, "offset %.*s", STR_SHOWN(month_name(first_month)));
}

/* The month in which the years of a standard or offset calendar start; 0 for any other. */
static int32_t first_month_of(const char *calendar) {
    Str rest = str_of(calendar), word = str_take_until(&rest, ' ');
    int32_t month = 0;
    if (str_is_keyword(word, "standard") && !rest.len) return 1;
    return str_is_keyword(word, "offset") && date_take_month_name(&rest, &month) && !rest.len ? month : 0;
}

/* Such as "gregorian+9 month" and "iso8601 week". */
static void read_older_name(const char **calendar, const char **period_type, Arena *arena) {
    Str unit = str_of(*calendar), shift = str_take_until(&unit, ' '), base = str_take_until(&shift, '+');
    int32_t months = 0;
    if (!str_in_keywords(base, "gregorian|iso8601") ||
        (shift.len && (!date_take_digits(&shift, 1, 2, &months) || shift.len || months > 11)))
        return;
    *calendar = str_is_keyword(base, "iso8601") ? ISO_CALENDAR : offset_name((12 - months) % 12 + 1, arena);
    if (unit.len)
        *period_type = str_is_keyword(unit, "year") ? "year" : arena_printf(arena, "year-%s", unit.ptr);
}

Status calendar_resolve(const Calendars *declared, ColumnType *type, Arena *arena, Error *err) {
    const char *name = property_or(type, "calendar", "standard");
    const char *period_type = properties_get(&type->properties, "period-type");
    const Calendar *calendar = NULL;
    for (size_t i = 0; i < declared->count; i++)
        if (names_equal(declared->items[i].name, name)) calendar = &declared->items[i];
    const char *base = calendar ? calendar->base : name;
    read_older_name(&base, &period_type, arena);
    if (first_month_of(base)) base = offset_name(first_month_of(base), arena);
    if (!period_type) period_type = names_equal(base, ISO_CALENDAR) ? "year-week" : "year-month";
    if (period_type_find(period_type)) period_type = period_type_find(period_type)->name;
    properties_set(&type->properties, "calendar", base, arena);
    properties_set(&type->properties, "period-type", period_type, arena);
    if (calendar) {
        const char *format = properties_get(&calendar->formats, period_type);
        const char *starts = properties_get(&calendar->starts, period_type);
        if (format) properties_set(&type->properties, "format", property_or(type, "format", format), arena);
        if (starts) properties_set(&type->properties, "period-starts", starts, arena);
    }
    const Periods *checked;
    return periods_new(type, arena, &checked, err);
}

bool calendar_is_shared(const ColumnType *a, const ColumnType *b) {
    static const char *const defining[][2] = {
        {"calendar", "standard"}, {"period-type", "year-month"}, {"period-starts", ""}};
    for (size_t i = 0; i < COUNT_OF(defining); i++)
        if (!names_equal(property_or(a, defining[i][0], defining[i][1]),
                         property_or(b, defining[i][0], defining[i][1])))
            return false;
    return true;
}

static Status read_starts(const char *starts, Periods *periods, Arena *arena, Error *err) {
    for (char *rest = (char *)starts;;) {
        const long day = strtol(rest, &rest, 10);
        if (!date_is_in_range(day) || (periods->listed.count && day < periods->last_day)) break;
        periods->last_day = (int32_t)day;
        if (!*rest && periods->listed.count) return OK;
        const long year = strtol(rest, &rest, 10), number = strtol(rest, &rest, 10);
        if (year < 1 || year > 9999 || number < 1 || number > 99) break;
        LIST_PUSH(arena, periods->listed, (Period){(int32_t)day, (int32_t)year, (int32_t)number});
    }
    return fail(err, "a custom calendar needs years from 1 to 9999, and periods numbered from 1 to 99");
}

Status periods_new(const ColumnType *type, Arena *arena, const Periods **result, Error *err) {
    const char *calendar = property_or(type, "calendar", "standard"),
               *name = property_or(type, "period-type", "year-month"),
               *starts = properties_get(&type->properties, "period-starts");
    read_older_name(&calendar, &name, arena);
    const PeriodType *period_type = period_type_find(name);
    const int32_t first_month = first_month_of(calendar);
    const bool is_iso = names_equal(calendar, ISO_CALENDAR), is_custom = names_equal(calendar, "custom");
    if (!first_month && !is_iso && !is_custom)
        return fail(
            err, "unknown calendar \"%s\"; the built-in ones are standard, iso 8601, and offset with a month",
            calendar);
    if (!period_type)
        return fail(err,
                    "unknown period type \"%s\"; the types are year, year-half, year-tertile, year-quarter, "
                    "year-month and year-week",
                    name);
    if (is_custom ? !starts : is_iso ? period_type->months % 12 : !period_type->months)
        return fail(err, "the %s calendar has no period type %s", calendar, name);
    Periods *periods = ARENA_NEW(arena, Periods);
    *result = periods;
    *periods = (Periods){.months = first_month ? period_type->months : 0,
                         .month_shift = first_month ? (13 - first_month) % 12 : 0,
                         .are_weeks = !period_type->months,
                         .name = period_type->name};
    return is_custom ? read_starts(starts, periods, arena, err) : OK;
}

Status periods_find_day(const Periods *periods, int32_t day, int64_t *ordinal, Error *err) {
    if (periods->months) {
        const Civil date = date_to_civil(day);
        *ordinal = (date.year * 12 + date.month - 1 + periods->month_shift) / periods->months;
    } else if (!periods->listed.count) {
        *ordinal = periods->are_weeks ? (day - FIRST_MONDAY) / 7 : date_to_iso_week(day).year;
    } else if (day < periods->listed.items[0].first_day || day > periods->last_day) {
        char text[24];
        date_put(text, date_to_civil(day));
        return fail(err, "the custom calendar does not cover %.10s", text);
    } else {
        size_t low = 0, high = periods->listed.count;
        while (high - low > 1) {
            const size_t middle = (low + high) / 2;
            *(periods->listed.items[middle].first_day <= day ? &low : &high) = middle;
        }
        *ordinal = (int64_t)low;
    }
    return OK;
}

bool periods_get(const Periods *periods, int64_t ordinal, Period *period) {
    if (ordinal < 0 || ordinal > DATE_LAST) return false;
    const int32_t count = (int32_t)ordinal;
    if (periods->listed.count) {
        if ((size_t)count >= periods->listed.count) return false;
        *period = periods->listed.items[count];
    } else if (periods->months) {
        const int32_t fiscal = count * periods->months, real = MAX(fiscal - periods->month_shift, 12);
        if (fiscal < 12 || fiscal / 12 > 9999) return false;
        *period = (Period){date_of_civil((Civil){real / 12, real % 12 + 1, 1}), fiscal / 12,
                           fiscal % 12 / periods->months + 1};
    } else if (periods->are_weeks) {
        if (FIRST_MONDAY + count * 7 > DATE_LAST) return false;
        const IsoWeek week = date_to_iso_week(FIRST_MONDAY + count * 7);
        *period = (Period){FIRST_MONDAY + count * 7, week.year, week.week};
    } else {
        if (count < 1 || count > 9999) return false;
        *period = (Period){date_of_iso_week((IsoWeek){count, 1, 1}), count, 1};
    }
    return true;
}

int32_t periods_last_day(const Periods *periods, int64_t ordinal) {
    Period next;
    if (periods_get(periods, ordinal + 1, &next)) return next.first_day - 1;
    return periods->listed.count ? periods->last_day : DATE_LAST;
}

typedef struct {
    Spelling spelling;
    const Periods *periods;
    const DateFormat *to_write;
    LIST(const DateFormat *) to_read;
    DateField number_field;
} PeriodSpelling;

static bool find_numbered(const Periods *periods, int32_t year, int32_t number, int64_t *ordinal) {
    if (year < 1 || year > 9999) return false;
    if (periods->listed.count) {
        const Period *listed = periods->listed.items;
        size_t i = 0;
        while (i < periods->listed.count && (listed[i].year != year || listed[i].number != number)) i++;
        *ordinal = (int64_t)i;
    } else if (periods->months) {
        *ordinal = year * (12 / periods->months) + number - 1;
    } else {
        *ordinal =
            periods->are_weeks ? (date_of_iso_week((IsoWeek){year, number, 1}) - FIRST_MONDAY) / 7 : year;
    }
    Period period;
    return periods_get(periods, *ordinal, &period) && period.year == year && period.number == number;
}

/* A format may give the period by its own year and number, or by a real month or day that lies in it. */
static bool read_in_format(const PeriodSpelling *self, const DateFormat *format, Str text, int64_t *ordinal) {
    DateFields fields = {{[PART_MONTH] = 1, [PART_DAY] = 1, [PART_GREGORIAN_MONTH] = 1}};
    const int32_t *of = fields.of;
    if (!date_format_take_fields(format, &text, &fields) || text.len) return false;
    const bool is_yearly = self->number_field == PART_YEAR;
    if (date_format_has(format, PART_YEAR) && !date_format_has(format, PART_DAY) &&
        (is_yearly || date_format_has(format, self->number_field)))
        return find_numbered(self->periods, of[PART_YEAR], is_yearly ? 1 : of[self->number_field], ordinal);
    Civil date = {of[PART_YEAR], of[PART_MONTH], of[PART_DAY]};
    if (date_format_has(format, PART_GREGORIAN_MONTH)) {
        date.month = of[PART_GREGORIAN_MONTH];
        date.year = date_format_has(format, PART_GREGORIAN_YEAR)
                        ? of[PART_GREGORIAN_YEAR]
                        : date.year - (date.month + self->periods->month_shift > 12);
    } else if (!date_format_has(format, PART_DAY)) {
        return false;
    }
    Error ignored;
    return civil_is_valid(date) &&
           periods_find_day(self->periods, date_of_civil(date), ordinal, &ignored) == OK;
}

static Status read_period(const Spelling *spelling, Str text, int64_t *ordinal, Error *err) {
    const PeriodSpelling *self = (const PeriodSpelling *)spelling;
    for (size_t i = 0; i < self->to_read.count; i++)
        if (read_in_format(self, self->to_read.items[i], str_trim_spaces(text), ordinal)) return OK;
    return fail(err, "it is not a %s period in the format %.*s", self->periods->name,
                STR_SHOWN(self->to_read.items[0]->spelling));
}

static Str print_period(const Spelling *spelling, int64_t ordinal, Arena *arena) {
    const PeriodSpelling *self = (const PeriodSpelling *)spelling;
    Period period;
    if (!periods_get(self->periods, ordinal, &period)) return STR_BLANK;
    const Civil start = date_to_civil(period.first_day);
    const int32_t month = (start.month - 1 + self->periods->month_shift) % 12 + 1;
    DateFields fields = {{[PART_MONTH] = month,
                          [PART_DAY] = self->periods->are_weeks ? 1 : start.day,
                          [PART_QUARTER] = quarter_of_month(month),
                          [PART_WEEK] = 1,
                          [PART_WEEKDAY] = date_weekday(period.first_day),
                          [PART_GREGORIAN_YEAR] = start.year,
                          [PART_GREGORIAN_MONTH] = start.month}};
    fields.of[self->number_field] = period.number;
    fields.of[PART_YEAR] = period.year;
    return date_format_print_fields(self->to_write, &fields, arena);
}

static Status add_reading(PeriodSpelling *self, const char *format, Arena *arena, Error *err) {
    const DateFormat *compiled;
    TRY(date_format_compile(str_of(format), FORMAT_OF_PERIOD, arena, &compiled, err));
    LIST_PUSH(arena, self->to_read, compiled);
    return OK;
}

Status period_spelling_new(const ColumnType *type, Arena *arena, const Spelling **spelling, Error *err) {
    static const char *const other_defaults[][2] = {{"year-month", "YYYY/M"},      {"year-month", "YYYY-M"},
                                                    {"year-quarter", "YYYY-\\QQ"}, {"year-week", "YYYY-\\WW"},
                                                    {"year-week", "YYYY/\\WW"},    {"year-half", "YYYY-Q"},
                                                    {"year-tertile", "YYYY-Q"}};
    PeriodSpelling *self = ARENA_NEW(arena, PeriodSpelling);
    self->spelling = (Spelling){read_period, print_period};
    *spelling = &self->spelling;
    TRY(periods_new(type, arena, &self->periods, err));
    const PeriodType *period_type = period_type_find(self->periods->name);
    ASSUME(period_type);
    const char *format = property_or(type, "format", period_type->format),
               *input_format = property_or(type, "input-format", format);
    self->number_field = period_type->number_field;
    TRY(date_format_compile(str_of(format), FORMAT_OF_PERIOD, arena, &self->to_write, err));
    TRY(add_reading(self, input_format, arena, err));
    for (size_t i = 0; i < COUNT_OF(other_defaults) && input_format == period_type->format; i++)
        if (strcmp(other_defaults[i][0], period_type->name) == 0)
            TRY(add_reading(self, other_defaults[i][1], arena, err));
    return OK;
}
