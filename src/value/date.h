/* The calendar: day numbers, their parts, arithmetic on them, and the standard spellings.
 *
 * A day number counts from 1899/12/30 in the proleptic Gregorian calendar, as spreadsheets do from March 1900
 * on. A timestamp counts whole seconds from the start of that day, in no time zone. Years run from 1 to 9999,
 * and a function that takes a day number needs one in that range. Reading is in date_read.h, and other
 * spellings are in date_format.h. */
#pragma once

#include "base/arena.h"
#include "base/bytes.h"

#define DATE_FIRST (-693593)  /* 0001/01/01 */
#define DATE_LAST 2958465     /* 9999/12/31 */
#define DATE_UNIX_EPOCH 25569 /* 1970/01/01 */
#define SECONDS_PER_DAY 86400

typedef struct {
    int32_t year, month, day; /* each from 1 */
} Civil;

static inline bool date_is_in_range(int64_t day) {
    return day >= DATE_FIRST && day <= DATE_LAST;
}

static inline int32_t days_in_month(int32_t year, int32_t month) {
    int32_t is_leap = (year & (year % 100 ? 3 : 15)) == 0, is_february = month == 2;
    return 30 + ((month ^ month >> 3) & 1) - is_february * (2 - is_leap);
}

static ALWAYS_INLINE bool civil_is_valid(Civil date) {
    return (uint32_t)date.year - 1 < 9999 && (uint32_t)date.month - 1 < 12 &&
           (uint32_t)date.day - 1 < (uint32_t)days_in_month(date.year, date.month);
}

/* Both conversions count years from 1 March of year 0, which puts each leap day last in its year. */
#define DATE_MARCH_OF_YEAR_ZERO (-693899)

static ALWAYS_INLINE int32_t date_of_civil(Civil date) {
    uint32_t is_early = date.month <= 2;
    uint32_t year = (uint32_t)date.year - is_early, month = (uint32_t)date.month + 12 * is_early - 3;
    uint32_t days = year * 1461 / 4 - year / 100 + year / 400 + (month * 153 + 2) / 5;
    return (int32_t)days + date.day - 1 + DATE_MARCH_OF_YEAR_ZERO;
}

static ALWAYS_INLINE Civil date_to_civil(int32_t day) {
    uint32_t quarters = 4 * (uint32_t)(day - DATE_MARCH_OF_YEAR_ZERO) + 3; /* of a day */
    uint32_t century = quarters / 146097, in_century = quarters % 146097 | 3;
    uint32_t fifths = in_century % 1461 / 4 * 5 + 2, month = fifths / 153, is_early = month >= 10;
    return (Civil){(int32_t)(century * 100 + in_century / 1461 + is_early),
                   (int32_t)(month + 3 - 12 * is_early), (int32_t)(fifths % 153 / 5 + 1)};
}

/* Sunday is 1 and Saturday 7. */
static inline int32_t date_weekday(int32_t day) {
    return (int32_t)((uint32_t)(day - DATE_FIRST + 1) % 7) + 1;
}

static inline int32_t quarter_of_month(int32_t month) {
    return (month + 2) / 3;
}

int32_t date_day_of_year(int32_t day);
/* Weeks start on Sunday, and 1 January is in week 1. */
int32_t date_week(int32_t day);

typedef struct {
    int32_t year, week, weekday; /* Monday is 1 and Sunday 7 */
} IsoWeek;

IsoWeek date_to_iso_week(int32_t day);
/* A week that the year lacks runs on into the next year. */
int32_t date_of_iso_week(IsoWeek date);

/* In English, and padded. The first three letters are the short name. */
Str month_name(int32_t month);
Str weekday_name(int32_t weekday);

typedef enum { PERIOD_DAY, PERIOD_WEEK, PERIOD_MONTH, PERIOD_QUARTER, PERIOD_YEAR } DatePeriod;
typedef enum { POSITION_CURRENT, POSITION_FIRST, POSITION_LAST } DatePosition;

/* Moves a day by `count` periods, then to that end of its period. A day that the month lacks becomes its
 * last. False if the result is out of range. */
MUST_USE bool date_offset(int32_t day, int64_t count, DatePeriod period, DatePosition position,
                          int32_t *moved);
/* Completed years, or 0 if `birth` is the later day. */
int32_t date_age(int32_t birth, int32_t on);

static inline int64_t timestamp_of(int32_t day, int64_t second) {
    return (int64_t)day * SECONDS_PER_DAY + second;
}

static inline bool timestamp_is_in_range(int64_t timestamp) {
    return timestamp >= timestamp_of(DATE_FIRST, 0) && timestamp < timestamp_of(DATE_LAST + 1, 0);
}

static inline int32_t timestamp_day(int64_t timestamp) {
    return (int32_t)((timestamp - timestamp_of(DATE_FIRST, 0)) / SECONDS_PER_DAY) + DATE_FIRST;
}

/* Since midnight. */
static inline int32_t timestamp_second(int64_t timestamp) {
    return (int32_t)(timestamp - timestamp_of(timestamp_day(timestamp), 0));
}

/* What the local clock showed at that many seconds from the Unix epoch. */
int64_t timestamp_of_local_clock(int64_t unix_seconds);

/* The two ASCII digits of each of four values below 100, which sit in the 16-bit lanes of a word. */
static inline uint64_t digit_pairs(uint64_t lanes) {
    uint64_t tens = lanes * 103 >> 10 & 0x000F000F000F000FU;
    return (tens | (lanes - tens * 10) << 8) + 0x3030303030303030U;
}

static inline uint64_t date_lanes(Civil date) {
    uint64_t year = (uint32_t)date.year;
    return year / 100 | year % 100 << 16 | (uint64_t)date.month << 32 | (uint64_t)date.day << 48;
}

static inline uint64_t time_lanes(uint32_t second) {
    return second / 3600 | second / 60 % 60 << 16 | (uint64_t)(second % 60) << 32;
}

/* These three return the end of what they wrote, and may overwrite 8 bytes after it. YYYY/MM/DD: */
static inline char *date_put(char *to, Civil date) {
    uint64_t text = digit_pairs(date_lanes(date));
    store64(to, (text & 0xFFFFFFFFU) | (text >> 32 & 0xFFFF) << 40 | 0x2F00002F00000000U);
    store32(to + 8, (uint32_t)(text >> 48));
    return to + 10;
}

/* HH:MM:SS, for less than 100 hours. */
static inline char *time_put(char *to, uint32_t second) {
    uint64_t text = digit_pairs(time_lanes(second));
    store64(to, (text & 0xFFFF) | (text & 0xFFFF0000U) << 8 | text >> 32 << 48 | 0x00003A00003A0000U);
    return to + 8;
}

/* YYYY/MM/DD HH:MM:SS */
static inline char *timestamp_put(char *to, int64_t timestamp) {
    to = date_put(to, date_to_civil(timestamp_day(timestamp)));
    *to = ' ';
    return time_put(to + 1, (uint32_t)timestamp_second(timestamp));
}

static inline Str date_print(int32_t day, Arena *arena) {
    date_put(arena_reserve(arena, 10), date_to_civil(day));
    return arena_claim(arena, 10);
}

static inline Str timestamp_print(int64_t timestamp, Arena *arena) {
    timestamp_put(arena_reserve(arena, 19), timestamp);
    return arena_claim(arena, 19);
}

/* HH:MM:SS, with as many digits of hours as it takes, and "-" if negative. */
Str time_print(int64_t seconds, Arena *arena);
