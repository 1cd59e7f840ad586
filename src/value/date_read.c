#include "value/date_read.h"

Status date_read_stated_format(const char *spelling, Arena *arena, const DateFormat **stated, Error *err) {
    *stated = NULL;
    if (!spelling) return OK;
    TRY(date_format_compile(str_of(spelling), FORMAT_TO_READ, arena, stated, err));
    int64_t read;
    if (date_format_read(*stated, STR("2001/02/03"), &read) && date_to_civil(timestamp_day(read)).day != 3)
        return fail(err,
                    "the date_format \"%s\" would misread the YYYY/MM/DD that formulas give; read such cells "
                    "with date(x, format)",
                    spelling);
    return OK;
}

static ALWAYS_INLINE bool take_char(Str *text, char wanted) {
    if (!text->len || text->ptr[0] != wanted) return false;
    *text = str_skip(*text, 1);
    return true;
}

/* Takes what stands between the parts of a date that names its month. */
static bool take_gap(Str *text) {
    size_t before = text->len;
    while (text->len && is_one_of(text->ptr[0], " -/.,")) *text = str_skip(*text, 1);
    return text->len < before;
}

static bool take_month_between_gaps(Str *text, int32_t *month) {
    take_gap(text);
    if (!date_take_month_name(text, month)) return false;
    if (*month == 9 && !take_char(text, 't')) take_char(text, 'T'); /* Sept */
    take_gap(text);
    return true;
}

static bool take_after_year(Str *text, Civil *date) {
    if (date_take_digits(text, 2, 2, &date->month)) return date_take_digits(text, 2, 2, &date->day);
    Str rest = *text;
    char mark = rest.ptr[0];
    if ((take_char(&rest, '/') || take_char(&rest, '-') || take_char(&rest, '.')) &&
        date_take_digits(&rest, 1, 2, &date->month)) {
        *text = rest;
        return take_char(text, mark) && date_take_digits(text, 1, 2, &date->day);
    }
    return take_month_between_gaps(text, &date->month) && date_take_digits(text, 1, 2, &date->day);
}

static bool take_civil(Str *text, Civil *date) {
    if (date_take_digits(text, 4, 4, &date->year)) return take_after_year(text, date);
    bool is_day_first = date_take_digits(text, 1, 2, &date->day);
    if (!is_day_first && !is_letter(text->ptr[0])) return false;
    if (!take_month_between_gaps(text, &date->month)) return false;
    if (!is_day_first && !(date_take_digits(text, 1, 2, &date->day) && take_gap(text))) return false;
    return date_take_digits(text, 4, 4, &date->year);
}

static void take_fraction(Str *text, int32_t *nanosecond) {
    for (int32_t worth = 100000000; text->len && is_digit(text->ptr[0]); worth /= 10) {
        *nanosecond += (text->ptr[0] - '0') * worth;
        *text = str_skip(*text, 1);
    }
}

/* Takes H:MM[:SS[.fraction]] [AM|PM]. With no colons, which only a timestamp allows, HHMM[SS]. */
static bool take_clock(Str *text, bool has_colons, int64_t *seconds, int32_t *nanosecond) {
    int32_t hour, minute, second = 0;
    if (!(has_colons ? date_take_digits(text, 1, 9, &hour) && take_char(text, ':')
                     : date_take_digits(text, 2, 2, &hour)) ||
        !date_take_digits(text, 2, 2, &minute))
        return false;
    if (has_colons ? take_char(text, ':') : text->len && is_digit(text->ptr[0])) {
        if (!date_take_digits(text, 2, 2, &second)) return false;
        if (take_char(text, '.') || take_char(text, ',')) take_fraction(text, nanosecond);
    }
    *text = str_trim_spaces(*text);
    if (text->len) date_take_meridiem(text, &hour);
    *seconds = hour * INT64_C(3600) + minute * INT64_C(60) + second;
    return minute < 60 && second < 60;
}

static bool read_zone(Str text, int32_t *seconds) {
    if (!text.len || str_in_keywords(text = str_trim_spaces(text), "Z|UTC|GMT")) return true;
    int32_t hours, minutes = 0, sign = take_char(&text, '-') ? -1 : take_char(&text, '+');
    if (!sign || !date_take_digits(&text, 2, 2, &hours)) return false;
    if ((take_char(&text, ':') || text.len) && !date_take_digits(&text, 2, 2, &minutes)) return false;
    *seconds = sign * (hours * 3600 + minutes * 60);
    return !text.len;
}

/* Exactly HH:MM:SS, which is most times. */
static ALWAYS_INLINE bool read_standard_time(const char *at, int32_t *seconds) {
    /* Adding to each byte what it may not reach sets its top bit: 10 for a digit, 6 for tens, 1 for
     * a colon. */
    uint64_t digits = load64(at) ^ 0x30303A30303A3030U;
    if (((digits + 0x767A7F767A7F7676U) | digits) & 0x8080808080808080U) return false;
    uint64_t pairs = digits * 10 + (digits >> 8);
    *seconds = (int32_t)((pairs & 0xFF) * 3600 + (pairs >> 24 & 0xFF) * 60 + (pairs >> 48 & 0xFF));
    return true;
}

/* Reads all that follows a date. */
static bool read_trailing_time(Str text, bool may_adjoin, Moment *moment) {
    if (!text.len) return true;
    if (text.len == 9 && (text.ptr[0] == ' ' || text.ptr[0] == 'T') &&
        read_standard_time(text.ptr + 1, &moment->second))
        return moment->has_time = true;
    if (!take_char(&text, 'T') && !take_char(&text, ' ') && !may_adjoin) return false;
    text = str_trim_spaces(text);
    int64_t seconds;
    bool has_colons = text.len > 2 && (text.ptr[1] == ':' || text.ptr[2] == ':');
    if (!take_clock(&text, has_colons, &seconds, &moment->nanosecond)) return false;
    if (seconds > INT32_MAX) return false;
    moment->second = (int32_t)seconds;
    moment->has_time = true;
    return read_zone(text, &moment->zone_seconds);
}

static bool read_stated(Str text, const DateFormat *stated, Moment *moment) {
    int64_t timestamp;
    if (date_layout_fits(&stated->layout, text) && date_format_read_padded(stated, text, &timestamp))
        text.len = 0;
    else if (!date_format_take(stated, &text, &timestamp))
        return false;
    *moment = (Moment){timestamp_day(timestamp), timestamp_second(timestamp),
                       .has_time = date_format_has_time(stated)};
    return moment->has_time ? !text.len : read_trailing_time(text, false, moment);
}

DateReading moment_read(Str text, const DateFormat *stated, Moment *moment) {
    text = str_trim_spaces(text);
    if (stated && text.len && read_stated(text, stated, moment)) return DATE_READ;
    *moment = (Moment){0};
    if (!text.len) return DATE_BLANK;
    Civil date;
    Str rest = text;
    if (text.len > 10 && date_read_standard((Str){text.ptr, 10}, &date))
        rest = str_skip(text, 10);
    else if (!take_civil(&rest, &date))
        return DATE_UNREADABLE;
    /* YYYYMMDDhhmmss. Fewer digits could as well be an identifier, or seconds from some epoch. */
    bool is_compact = text.len - rest.len == 8 && is_digit(text.ptr[4]) && rest.len >= 6;
    if (!read_trailing_time(rest, is_compact, moment)) return DATE_UNREADABLE;
    if (!civil_is_valid(date)) return DATE_IMPOSSIBLE;
    moment->day = date_of_civil(date);
    return DATE_READ;
}

DateReading timestamp_read(Str text, const DateFormat *stated, int64_t *timestamp) {
    Moment moment;
    DateReading reading = moment_read(text, stated, &moment);
    *timestamp = 0;
    return reading == DATE_READ ? moment_to_timestamp(&moment, timestamp) : reading;
}

DateReading time_read(Str text, const DateFormat *stated, int64_t *seconds) {
    Moment moment = {0};
    Str rest = str_trim_spaces(text);
    bool is_negative = take_char(&rest, '-');
    if (take_clock(&rest, true, seconds, &moment.nanosecond) && !rest.len) {
        if (is_negative) *seconds = -*seconds;
        return DATE_READ;
    }
    DateReading reading = moment_read(text, stated, &moment);
    *seconds = moment.second;
    return reading == DATE_READ && !moment.has_time ? DATE_UNREADABLE : reading;
}

static void name_cell(Str text, const char *column, Error *err) {
    error_set(err, "\"%.*s\"", STR_SHOWN(text));
    if (column) error_append(err, " in column \"%s\"", column);
    err->is_bad_cell = true;
}

void date_read_explain(DateReading reading, Str text, const DateFormat *stated, const char *column,
                       Error *err) {
    name_cell(text, column, err);
    if (reading == DATE_ZONED) {
        error_append(err,
                     " has an offset from UTC, which a timestamp cannot hold; utc_timestamp(x) applies it");
        return;
    }
    if (reading == DATE_IMPOSSIBLE)
        error_append(err, " is not a date that the calendar has");
    else if (stated)
        error_append(err, " is not a date as \"%.*s\", year first or with the month's name",
                     STR_SHOWN(stated->spelling));
    else
        error_append(err, " is not a date with the year first or the month's name");
    error_append(err, "; read other spellings with date(x, format) or the TASK's date_format, and test cells "
                      "with is_date(x)");
}

void date_format_explain_misfit(const DateFormat *format, Str text, const char *column, Error *err) {
    name_cell(text, column, err);
    error_append(err, " is not a real %s in the format \"%.*s\"",
                 date_format_has(format, PART_YEAR) ? "date" : "time", STR_SHOWN(format->spelling));
    if (date_format_has(format, PART_YEAR)) error_append(err, "; test cells with is_date(x, format)");
}

void time_read_explain(Str text, const char *column, Error *err) {
    name_cell(text, column, err);
    error_append(err, " is not a time as H:MM or H:MM:SS; read other spellings with time(x, format)");
}
