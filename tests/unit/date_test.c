/* Holds the calendar, its printing and its reading to the C library's, across all years. */
#include "check.h"
#include "value/date_read.h"

#include <time.h>

typedef struct {
    const char *ours, *theirs;
} Spelling;

static const Spelling spellings[] = {
    {"YYYYMMDDhhmmss", "%04Y%m%d%H%M%S"},
    {"AAAA, MMMM D, YYYY h:mm:ss AM/PM", "%A, %B %-d, %04Y %-I:%M:%S %p"},
    {"aaa dd-mmm-yyyy HH:MM:SS", "%a %d-%b-%04Y %H:%M:%S"},
    {"%d.%m.%Y at %H.%M.%S", "%d.%m.%04Y at %H.%M.%S"},
};

static Str expected_text(const struct tm *parts, const char *format, Arena *arena) {
    return arena_claim(arena, strftime(arena_reserve(arena, 80), 80, format, parts));
}

static void check_calendar(int32_t day, const struct tm *parts, Arena *arena) {
    Civil date = date_to_civil(day);
    CHECK(date.year == parts->tm_year + 1900 && date.month == parts->tm_mon + 1 && date.day == parts->tm_mday,
          "%d", day);
    CHECK(civil_is_valid(date) && date_of_civil(date) == day, "%d", day);
    CHECK(civil_is_valid((Civil){date.year, date.month, date.day + 1}) == (date_to_civil(day + 1).day != 1),
          "%d", day);
    CHECK(date_weekday(day) == parts->tm_wday + 1 && date_day_of_year(day) == parts->tm_yday + 1, "%d", day);
    IsoWeek week = date_to_iso_week(day);
    const char *iso = arena_printf(arena, "%d %d %d", week.year, week.week, week.weekday);
    CHECK(str_equal(str_of(iso), expected_text(parts, "%-G %-V %u", arena)), "%d", day);
    CHECK(date_of_iso_week(week) == day, "%d", day);
}

static void check_moment(int32_t day, const DateFormat *const *formats, Arena *arena) {
    int64_t timestamp = timestamp_of(day, (int64_t)random_below(SECONDS_PER_DAY)), read;
    time_t since_epoch = timestamp - timestamp_of(DATE_UNIX_EPOCH, 0);
    struct tm parts;
    gmtime_r(&since_epoch, &parts);
    check_calendar(day, &parts, arena);

    Str text = timestamp_print(timestamp, arena);
    CHECK(str_equal(text, expected_text(&parts, "%04Y/%m/%d %H:%M:%S", arena)), "%.*s", STR_SHOWN(text));
    CHECK(timestamp_read(text, NULL, &read) == DATE_READ && read == timestamp, "%.*s", STR_SHOWN(text));
    int32_t read_day;
    CHECK(date_read(date_print(day, arena), NULL, &read_day) == DATE_READ && read_day == day, "%d", day);

    size_t which = random_below(COUNT_OF(spellings));
    text = date_format_print(formats[which], timestamp, arena);
    CHECK(str_equal(text, expected_text(&parts, spellings[which].theirs, arena)), "%.*s", STR_SHOWN(text));
    CHECK(date_format_read(formats[which], text, &read) && read == timestamp, "%.*s", STR_SHOWN(text));

    int64_t quick = 0, slow = 0;
    ((char *)text.ptr)[random_below(text.len)] = "0123456789:/ x"[random_below(14)];
    CHECK(date_format_read_padded(formats[which], text, &quick) ==
                  date_format_read(formats[which], text, &slow) &&
              quick == slow,
          "%.*s", STR_SHOWN(text));
}

int main(void) {
    Arena kept = {0}, scratch = {0};
    Error err;
    const DateFormat *formats[COUNT_OF(spellings)];
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        CHECK(date_format_compile(str_of(spellings[i].ours), FORMAT_TO_READ, &kept, &formats[i], &err) == OK,
              "%s", err.message);
    for (int32_t day = DATE_FIRST; day<DATE_LAST; day += day> - 400 && day < 74000 ? 1 : 97) {
        check_moment(day, formats, &scratch);
        arena_reset(&scratch);
    }
    check_moment(DATE_LAST, formats, &scratch);
    arena_free(&kept);
    arena_free(&scratch);
    return 0;
}
