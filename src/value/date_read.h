/* The one reader of dates, times and timestamps, for calcs, builds and typed outputs.
 *
 * It tries the format that the task states, then the spellings that have a single meaning: year first
 * (2024/03/15, 2024-3-15, 2024.03.15, 20240315) or with the month's name (15 Mar 2024, March 15, 2024). A
 * time may follow. Anything else, 03/04/2024 above all, is refused. All text must be padded. */
#pragma once

#include "value/date_format.h"

typedef enum {
    DATE_READ,
    DATE_BLANK,
    DATE_UNREADABLE,
    DATE_IMPOSSIBLE, /* spelled as a date, like 2023/02/29 */
    DATE_ZONED,      /* has an offset from UTC, which a timestamp would lose */
} DateReading;

/* Everything that the text says. What it leaves out is zero. */
typedef struct {
    int32_t day;
    int32_t second; /* since midnight */
    int32_t nanosecond;
    int32_t zone_seconds; /* ahead of UTC */
    bool has_time;
} Moment;

/* Refuses an offset from UTC, and a time past 24:00:00. A fraction of a second is dropped. */
static inline DateReading moment_to_timestamp(const Moment *moment, int64_t *timestamp) {
    *timestamp = timestamp_of(moment->day, moment->second);
    if (moment->second > SECONDS_PER_DAY || !timestamp_is_in_range(*timestamp)) return DATE_IMPOSSIBLE;
    return moment->zone_seconds ? DATE_ZONED : DATE_READ;
}

/* Compiles a TASK's date_format for the readers below. NULL gives NULL. */
MUST_USE Status date_read_stated_format(const char *spelling, Arena *arena, const DateFormat **stated,
                                        Error *err);

/* In all of these `stated` may be NULL. */
DateReading moment_read(Str text, const DateFormat *stated, Moment *moment);
/* A date alone is its midnight. A fraction of a second is dropped. */
DateReading timestamp_read(Str text, const DateFormat *stated, int64_t *timestamp);
/* H:MM or H:MM:SS, alone or ending a timestamp. Alone, it may be negative and its hours may pass 23. */
DateReading time_read(Str text, const DateFormat *stated, int64_t *seconds);

/* Exactly YYYY/MM/DD or YYYY-MM-DD, unchecked against the calendar. */
static ALWAYS_INLINE bool date_read_standard(Str text, Civil *date) {
    const uint64_t ones = 0x0101010101010101U;
    uint64_t head = load64(text.ptr), marks = head & 0xFF0000FF00000000U;
    uint64_t digits =
        ((head & 0xFFFFFFFFU) | (head >> 40 & 0xFFFF) << 32 | load64(text.ptr + 8) << 48) ^ ones * '0';
    if (text.len != 10 || (marks != 0x2F00002F00000000U && marks != 0x2D00002D00000000U) ||
        ((digits + ones * 0x76) | digits) & ones * 0x80)
        return false;
    uint64_t pairs = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFU;
    *date = (Civil){(int32_t)((pairs & 0xFF) * 100 + (pairs >> 16 & 0xFF)), (int32_t)(pairs >> 32 & 0xFF),
                    (int32_t)(pairs >> 48)};
    return true;
}

/* A time after the date is ignored. */
static ALWAYS_INLINE DateReading date_read(Str text, const DateFormat *stated, int32_t *day) {
    Civil date;
    if (LIKELY(!stated && date_read_standard(text, &date) && civil_is_valid(date))) {
        *day = date_of_civil(date);
        return DATE_READ;
    }
    Moment moment;
    DateReading reading = moment_read(text, stated, &moment);
    *day = moment.day;
    return reading;
}

/* Explain a reading that failed. `column` may be NULL. */
COLD void date_read_explain(DateReading reading, Str text, const DateFormat *stated, const char *column,
                            Error *err);
COLD void date_format_explain_misfit(const DateFormat *format, Str text, const char *column, Error *err);
COLD void time_read_explain(Str text, const char *column, Error *err);
