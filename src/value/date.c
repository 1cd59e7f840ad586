#include "value/date.h"

#include <time.h>

static int32_t new_year(int32_t year) {
    return date_of_civil((Civil){year, 1, 1});
}

int32_t date_day_of_year(int32_t day) {
    return day - new_year(date_to_civil(day).year) + 1;
}

int32_t date_week(int32_t day) {
    return (date_day_of_year(day) - date_weekday(day) + 13) / 7;
}

static int32_t iso_weekday(int32_t day) {
    return (day - DATE_FIRST) % 7 + 1;
}

IsoWeek date_to_iso_week(int32_t day) {
    int32_t weekday = iso_weekday(day), thursday = day - weekday + 4, year = date_to_civil(thursday).year;
    return (IsoWeek){year, (thursday - new_year(year)) / 7 + 1, weekday};
}

int32_t date_of_iso_week(IsoWeek date) {
    int32_t fourth = new_year(date.year) + 3; /* always in week 1 */
    return fourth - iso_weekday(fourth) + (date.week - 1) * 7 + date.weekday;
}

typedef struct {
    char text[15];
    uint8_t length;
} Name;

#define NAME(text) \
    { text, sizeof(text) - 1 }

static const Name names[12 + 7 + PADDING / sizeof(Name)] = {
    NAME("January"),   NAME("February"), NAME("March"),  NAME("April"),     NAME("May"),
    NAME("June"),      NAME("July"),     NAME("August"), NAME("September"), NAME("October"),
    NAME("November"),  NAME("December"), NAME("Sunday"), NAME("Monday"),    NAME("Tuesday"),
    NAME("Wednesday"), NAME("Thursday"), NAME("Friday"), NAME("Saturday"),
};

Str month_name(int32_t month) {
    return (Str){names[month - 1].text, names[month - 1].length};
}

Str weekday_name(int32_t weekday) {
    return month_name(12 + weekday);
}

static ALWAYS_INLINE bool offset_by_months(int32_t day, int64_t count, uint32_t span, DatePosition position,
                                           int32_t *moved) {
    Civil from = date_to_civil(day);
    int64_t months = from.year * 12 + from.month - 1 + count * span;
    if (months < 12 || months >= INT64_C(10000) * 12) return false;
    uint32_t month = (uint32_t)months;
    if (position != POSITION_CURRENT) month += (position == POSITION_LAST ? span - 1 : 0) - month % span;
    Civil to = {(int32_t)(month / 12), (int32_t)(month % 12) + 1, 1};
    int32_t last = days_in_month(to.year, to.month);
    if (position != POSITION_FIRST) to.day = position == POSITION_LAST ? last : MIN(from.day, last);
    *moved = date_of_civil(to);
    return true;
}

bool date_offset(int32_t day, int64_t count, DatePeriod period, DatePosition position, int32_t *moved) {
    static const uint8_t spans[] = {1, 7, 1, 3, 12}; /* in days or in months */
    if (count > DATE_LAST - DATE_FIRST || count < DATE_FIRST - DATE_LAST) return false;
    if (period >= PERIOD_MONTH) return offset_by_months(day, count, spans[period], position, moved);
    *moved = day + (int32_t)count * spans[period];
    if (period == PERIOD_WEEK && position != POSITION_CURRENT)
        *moved += (position == POSITION_LAST ? 7 : 1) - date_weekday(day);
    return date_is_in_range(*moved);
}

int32_t date_age(int32_t birth, int32_t on) {
    if (birth > on) return 0;
    Civil from = date_to_civil(birth), to = date_to_civil(on);
    return to.year - from.year - (to.month * 32 + to.day < from.month * 32 + from.day);
}

int64_t timestamp_of_local_clock(int64_t unix_seconds) {
    time_t moment = (time_t)unix_seconds;
    struct tm local;
    return timestamp_of(DATE_UNIX_EPOCH, unix_seconds + (localtime_r(&moment, &local) ? local.tm_gmtoff : 0));
}

Str time_print(int64_t seconds, Arena *arena) {
    const uint64_t hundred_hours = 360000;
    uint64_t size = seconds < 0 ? -(uint64_t)seconds : (uint64_t)seconds;
    char hundreds[20];
    size_t count = 0;
    for (uint64_t rest = size / hundred_hours; rest; rest /= 10) hundreds[count++] = (char)('0' + rest % 10);
    char *start = arena_reserve(arena, 32), *to = start + (seconds < 0);
    *start = '-';
    while (count) *to++ = hundreds[--count];
    return arena_claim(arena, (size_t)(time_put(to, (uint32_t)(size % hundred_hours)) - start));
}
