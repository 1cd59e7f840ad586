/* Format strings for dates and timestamps, such as "DD.MM.YYYY" or "YYYYMMDDhhmmss", compiled once and then
 * used to read and to write from any thread. docs/formulas.md lists the tokens.
 *
 * Tokens ignore case, so MM is the minute only next to an hour or a second. A format that holds %Y, %H or the
 * like is in the style of strftime instead. YY reads as 1950 to 2049; YY[1930] starts its century at 1930.
 *
 * Most callers want date_format_read and date_format_print. A calendar of one's own, fiscal or ISO, goes
 * through DateFields. */
#pragma once

#include "base/error.h"
#include "value/date_layout.h"

typedef enum {
    PART_YEAR,
    PART_MONTH,
    PART_DAY,
    PART_QUARTER,
    PART_WEEK,
    PART_WEEKDAY,         /* Sunday is 1 */
    PART_GREGORIAN_YEAR,  /* GYYYY and GYY, in a period format */
    PART_GREGORIAN_MONTH, /* GM to GMMMM, in a period format */
    PART_HOUR,            /* from 0 to 23, also where the text has AM or PM */
    PART_MINUTE,
    PART_SECOND,
    DATE_PART_COUNT
} DateField;

typedef struct {
    int32_t of[DATE_PART_COUNT];
} DateFields;

typedef struct {
    Str spelling;
    unsigned fields;      /* a bit for each DateField that the format holds */
    size_t longest_bytes; /* of what it writes */
    bool has_meridiem;
    int32_t century_start; /* the first year that YY can mean */
    LIST(struct DateToken) tokens;
    DateLayout layout;
} DateFormat;

typedef enum {
    FORMAT_TO_WRITE,
    FORMAT_TO_READ,      /* needs a year; holds no week, and no field twice */
    FORMAT_TO_READ_TIME, /* the same, but needs an hour instead */
    FORMAT_OF_PERIOD,    /* allows the G tokens; its owner checks `fields` */
} FormatUse;

MUST_USE Status date_format_compile(Str spelling, FormatUse use, Arena *arena, const DateFormat **format,
                                    Error *err);

static inline bool date_format_has(const DateFormat *format, DateField field) {
    return format->fields >> field & 1;
}

static inline bool date_format_has_time(const DateFormat *format) {
    return format->fields >> PART_HOUR;
}

/* Reads all of the text, but for spaces around it. A missing month or day is 1, a missing time midnight.
 * False if it does not fit, or is no real date. */
MUST_USE bool date_format_read(const DateFormat *format, Str text, int64_t *timestamp);
/* The same for the start of the text, which it takes off. */
MUST_USE bool date_format_take(const DateFormat *format, Str *text, int64_t *timestamp);
Str date_format_print_slowly(const DateFormat *format, int64_t timestamp, Arena *arena);

static inline int32_t date_format_widen_year(const DateFormat *format, int32_t two_digits) {
    return format->century_start + (two_digits + 100 - format->century_start % 100) % 100;
}

static ALWAYS_INLINE bool timestamp_of_parts(Civil date, int32_t hour, int32_t minute, int32_t second,
                                             int64_t *timestamp) {
    if (!civil_is_valid(date) || hour > 23 || minute > 59 || second > 59) return false;
    *timestamp = timestamp_of(date_of_civil(date), hour * 3600 + minute * 60 + second);
    return true;
}

/* date_format_read for padded text. */
static ALWAYS_INLINE MUST_USE bool date_format_read_padded(const DateFormat *format, Str text,
                                                           int64_t *timestamp) {
    const DateLayout *layout = &format->layout;
    if (!layout->len || UNLIKELY(!date_layout_fits(layout, text)))
        return date_format_read(format, text, timestamp);
    int32_t century = date_layout_get(layout, text.ptr, PAIR_CENTURY, -1);
    int32_t year = date_layout_get(layout, text.ptr, PAIR_YEAR, 0);
    Civil date = {century < 0 ? date_format_widen_year(format, year) : century * 100 + year,
                  date_layout_get(layout, text.ptr, PAIR_MONTH, 1),
                  date_layout_get(layout, text.ptr, PAIR_DAY, 1)};
    if (!date_format_has_time(format)) return timestamp_of_parts(date, 0, 0, 0, timestamp);
    return timestamp_of_parts(date, date_layout_get(layout, text.ptr, PAIR_HOUR, 0),
                              date_layout_get(layout, text.ptr, PAIR_MINUTE, 0),
                              date_layout_get(layout, text.ptr, PAIR_SECOND, 0), timestamp);
}

static ALWAYS_INLINE Str date_format_print(const DateFormat *format, int64_t timestamp, Arena *arena) {
    const DateLayout *layout = &format->layout;
    if (!layout->len) return date_format_print_slowly(format, timestamp, arena);
    char *text = arena_reserve(arena, layout->len);
    copy32(text, layout->template);
    date_layout_put(layout, text, PAIR_CENTURY, date_lanes(date_to_civil(timestamp_day(timestamp))));
    if (date_format_has_time(format))
        date_layout_put(layout, text, PAIR_HOUR, time_lanes((uint32_t)timestamp_second(timestamp)));
    return arena_claim(arena, layout->len);
}

/* Takes the fields off the start of the text, unchecked. Those that the format lacks keep their values. */
MUST_USE bool date_format_take_fields(const DateFormat *format, Str *text, DateFields *fields);
/* A month that is written by name must be 1 to 12, a year below 10000 and the other fields below 100. */
Str date_format_print_fields(const DateFormat *format, const DateFields *fields, Arena *arena);

/* Take a number of `least` to `most` digits, or a month's full or short name, off the text. */
static ALWAYS_INLINE bool date_take_digits(Str *text, size_t least, size_t most, int32_t *value) {
    size_t count = 0;
    int32_t sum = 0;
    for (most = MIN(most, text->len); count < most && is_digit(text->ptr[count]); count++)
        sum = sum * 10 + text->ptr[count] - '0';
    if (count < least) return false;
    *value = sum;
    *text = str_skip(*text, count);
    return true;
}

bool date_take_month_name(Str *text, int32_t *month);
/* Takes AM or PM, and turns an hour from 1 to 12 into one from 0 to 23. */
bool date_take_meridiem(Str *text, int32_t *hour);
