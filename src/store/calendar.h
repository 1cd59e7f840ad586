/* Calendars, and the periods that they cut time into.
 *
 * A period column says all about itself in its properties, so a cBase opens without the script that built it:
 * "calendar", "period-type", "format" and, for a custom calendar, "period-starts". Its values are ordinals,
 * which rise by one from each period to the next. */
#pragma once

#include "store/typed_text.h"

/* A calendar that a script declares. Both lists are by period type. */
typedef struct {
    const char *name;
    const char *base; /* "standard", "offset April", "iso 8601" or "custom" */
    Properties formats;
    Properties starts; /* "DAY YEAR NUMBER " for each period, then the calendar's last day */
} Calendar;

typedef LIST(Calendar) Calendars;

/* Replaces a declared or an older name in a period column's properties by what it stands for. */
MUST_USE Status calendar_resolve(const Calendars *declared, ColumnType *type, Arena *arena, Error *err);
/* Whether two resolved period columns count in the same periods. */
bool calendar_is_shared(const ColumnType *a, const ColumnType *b);

typedef struct {
    int32_t first_day;
    int32_t year, number; /* its place in that year, from 1 */
} Period;

typedef struct {
    int32_t months;      /* in each period; 0 in the ISO and custom calendars */
    int32_t month_shift; /* what turns a real month into a fiscal one */
    bool are_weeks;
    LIST(Period) listed; /* of a custom calendar */
    int32_t last_day;    /* of a custom calendar */
    const char *name;    /* the period type */
} Periods;

MUST_USE Status periods_new(const ColumnType *type, Arena *arena, const Periods **periods, Error *err);
/* Fails for a day that a custom calendar does not cover. */
MUST_USE Status periods_find_day(const Periods *periods, int32_t day, int64_t *ordinal, Error *err);
/* False if there is no such period. */
MUST_USE bool periods_get(const Periods *periods, int64_t ordinal, Period *period);
/* For an ordinal that periods_get accepts. */
int32_t periods_last_day(const Periods *periods, int64_t ordinal);

MUST_USE Status period_spelling_new(const ColumnType *type, Arena *arena, const Spelling **spelling,
                                    Error *err);
