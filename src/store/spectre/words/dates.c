/* Dates, datetimes and periods, which are whole numbers here (store/column_type.h). */
#include "base/machine.h"
#include "store/calendar.h"
#include "store/spectre/term.h"
#include "value/date_read.h"

#define OUT_OF_RANGE "a result lies outside its calendar, or outside the years 1 to 9999"

static ALWAYS_INLINE int32_t day_of(const Value *arg) {
    return (int32_t)MAX(MIN(arg->number.units, DATE_LAST), DATE_FIRST);
}

static ALWAYS_INLINE int64_t moment_of(const Value *arg) {
    return MAX(MIN(arg->number.units, timestamp_of(DATE_LAST + 1, -1)), timestamp_of(DATE_FIRST, 0));
}

#define PART(name, part)                 \
    HOT_KERNEL(name, "n:i") {            \
        return give_whole(result, part); \
    }

PART(day_of_moment, timestamp_day(moment_of(args)))
PART(year_of_day, date_to_civil(day_of(args)).year)
PART(quarter_of_day, quarter_of_month(date_to_civil(day_of(args)).month))
PART(month_of_day, date_to_civil(day_of(args)).month)
PART(day_in_month, date_to_civil(day_of(args)).day)
PART(weekday, date_weekday(day_of(args)))
PART(hour_of_moment, timestamp_second(moment_of(args)) / 3600)
PART(minute_of_moment, timestamp_second(moment_of(args)) / 60 % 60)
PART(second_of_moment, timestamp_second(moment_of(args)) % 60)

KERNEL(date_of_parts) {
    int32_t parts[3];
    for (size_t i = 0; i < 3; i++) parts[i] = (int32_t)MAX(MIN(args[i].number.units, INT16_MAX), 0);
    const Civil date = {parts[0], parts[1], parts[2]};
    return give_number(result, civil_is_valid(date) ? number_exact(date_of_civil(date), 0) : NUMBER_BLANK);
}

KERNEL(clock_now) {
    return give_whole(result, timestamp_of_local_clock(machine_start_time()));
}

KERNEL(week_date) {
    const IsoWeek week = date_to_iso_week(day_of(args));
    return give_text(result,
                     str_of(arena_printf(call->arena, "%04d-W%02d-%d", week.year, week.week, week.weekday)));
}

KERNEL(offset) {
    static const char *const units[] = {"day|days", "week|weeks", "month|months", "quarter|quarters",
                                        "year|years"};
    size_t unit = 0;
    int32_t moved;
    while (unit < COUNT_OF(units) && !str_in_keywords(args[1].text, units[unit])) unit++;
    if (unit == COUNT_OF(units))
        return fail(call->err, "the unit of offset is day, week, month, quarter or year, not \"%.*s\"",
                    STR_SHOWN(args[1].text));
    return date_offset(day_of(args), args[2].number.units, (DatePeriod)unit, POSITION_CURRENT, &moved)
               ? give_whole(result, moved)
               : fail(call->err, OUT_OF_RANGE);
}

KERNEL(age) {
    return give_whole(result, date_age(day_of(&args[0]), day_of(&args[1])));
}

KERNEL(time_value) {
    int64_t seconds;
    const DateReading reading = time_read(args[0].text, NULL, &seconds);
    if (reading <= DATE_BLANK)
        return give_number(result, reading == DATE_READ ? number_exact(seconds, 0) : NUMBER_BLANK);
    time_read_explain(args[0].text, NULL, call->err);
    return FAILED;
}

KERNEL(duration_text) {
    return give_text(result, time_print(args[0].number.units, call->arena));
}

KERNEL(checked_day) {
    return date_is_in_range(args[0].number.units) ? give_number(result, args[0].number)
                                                  : fail(call->err, OUT_OF_RANGE);
}

KERNEL(checked_moment) {
    return timestamp_is_in_range(args[0].number.units) ? give_number(result, args[0].number)
                                                       : fail(call->err, OUT_OF_RANGE);
}

#define PERIOD_PART(name, part)                                                \
    KERNEL(name) {                                                             \
        Period period;                                                         \
        if (!periods_get(call->expr->prepared, args[0].number.units, &period)) \
            return fail(call->err, OUT_OF_RANGE);                              \
        return give_whole(result, part);                                       \
    }

PERIOD_PART(checked_period, args[0].number.units)
PERIOD_PART(period_first_day, period.first_day)
PERIOD_PART(period_last_day, periods_last_day(call->expr->prepared, args[0].number.units))
PERIOD_PART(period_year, period.year)
PERIOD_PART(period_number, period.number)

HOT_KERNEL(period_of_day, "n:i") {
    int64_t ordinal;
    TRY(periods_find_day(call->expr->prepared, day_of(args), &ordinal, call->err));
    return give_whole(result, ordinal);
}

/* Applies a kernel that works with the periods of `counted`. */
static Status apply_in_periods(WordCall *call, const Function *kernel, const ColumnType *counted,
                               const Term *arg, ColumnType type, Term *result) {
    const Periods *periods;
    TRY(periods_new(counted, scope_arena(call->scope), &periods, call->err));
    *result = word_apply(call, kernel, periods, arg, 1, type);
    return OK;
}

Status word_check_range(WordCall *call, Term *term) {
    static const Function day = {"#in_range", "n:i", .row = checked_day},
                          moment = {"#in_range", "n:i", .row = checked_moment},
                          period = {"#in_range", "n:i", .row = checked_period};
    if (term->type.type == DATA_PERIOD)
        return apply_in_periods(call, &period, &term->type, term, term->type, term);
    *term = word_apply(call, term->type.type == DATA_DATE ? &day : &moment, NULL, term, 1, term->type);
    return OK;
}

static Status lower_period_part(WordCall *call, Term *result) {
    return apply_in_periods(call, &call->word->kernel, &call->args->type, call->args,
                            (ColumnType){type_of_kind(call->word->signature[0])}, result);
}

/* The quarter or the month, in its own calendar, in which a period starts. */
static Status lower_period_element(WordCall *call, Term *result) {
    Arena *arena = scope_arena(call->scope);
    const Properties *properties = &call->args->type.properties;
    const char *calendar = properties_get(properties, "calendar"),
               *own = properties_get(properties, "period-type");
    if (own && strstr(own, call->word->name))
        return word_formula(call, "#period_number($1)", call->args, 1, result);
    const Term args[] = {
        term_of(call->scope, (ColumnType){DATA_STRING},
                expr_text(call->scope->program, str_of(calendar ? calendar : "standard"), TYPE_STRING), NULL),
        *call->args};
    return word_formula(call, arena_printf(arena, "%s($1, period_start($2))", call->word->name), args, 2,
                        result);
}

static Status lower_period(WordCall *call, Term *result) {
    static const Function of_day = {"period", "n:i", .row = period_of_day, period_of_day_batch};
    Arena *arena = scope_arena(call->scope);
    const bool names_type = call->count > 2 && call->args[1].value->kind == EXPR_CONSTANT &&
                            call->args[1].type.type == DATA_STRING &&
                            (word_constant(call, 1)[0] | 0x20) == 'y';
    const size_t subject = 1 + names_type;
    ColumnType type = {DATA_PERIOD};
    properties_set(&type.properties, "calendar", word_constant(call, 0), arena);
    if (names_type) properties_set(&type.properties, "period-type", word_constant(call, 1), arena);
    TRY(calendar_resolve(&call->scope->relation->query->calendars, &type, arena, call->err));
    const bool has_format = call->count > subject + 1;
    if (has_format &&
        (call->count > subject + 2 || call->args[subject + 1].value->kind != EXPR_CONSTANT ||
         call->args[subject + 1].type.type != DATA_STRING || call->args[subject].type.type != DATA_STRING))
        return word_refuse_types(call);
    if (call->args[subject].type.type != DATA_STRING)
        return apply_in_periods(call, &of_day, &type, &call->args[subject], type, result);
    return word_read_text(
        call, &call->args[subject], type,
        has_format ? word_constant(call, subject + 1) : properties_get(&type.properties, "format"), result);
}

static Status lower_same_period(WordCall *call, Term *result) {
    return word_read_text(call, &call->args[1], call->args->type,
                          call->count > 2 ? word_constant(call, 2) : NULL, result);
}

#define HOT(name) .kernel = {#name, "n:i", .row = name, name##_batch}
#define OF_PERIOD(name) .kernel = {#name, "n:i", .row = name}, .lower = lower_period_part

const Word words_dates[] = {
    {"today", "d:", "today()", "The date on which the run started.", "date(now())"},
    {"now", "t:", "now()", "The moment at which the run started.", .kernel = {"now", "n:", .row = clock_now}},
    {"year", "i:d", "year([calendar,] d)", "The year of a date, datetime or period.", HOT(year_of_day)},
    {"year", "i:p", OF_PERIOD(period_year)},
    {"year", "i:cd", .means = "year(period($1, \"year\", $2))"},
    {"quarter", "i:d", "quarter([calendar,] d)", "The quarter of a date, datetime or period, from 1.",
     HOT(quarter_of_day)},
    {"quarter", "i:p", .lower = lower_period_element},
    {"quarter", "i:cd", .means = "#period_number(period($1, \"year-quarter\", $2))"},
    {"month", "i:d", "month([calendar,] d)", "The month of a date, datetime or period, from 1.",
     HOT(month_of_day)},
    {"month", "i:p", .lower = lower_period_element},
    {"month", "i:cd", .means = "#period_number(period($1, \"year-month\", $2))"},
    {"day", "i:d", "day([calendar,] d)", "The day of the month.", HOT(day_in_month)},
    {"day", "i:cd", .means = "$2 - period_start(period($1, \"year-month\", $2)) + 1"},
    {"day_of_week", "i:d", "day_of_week(d)", "1 for Sunday, to 7 for Saturday.", HOT(weekday)},
    {"day_name", "s:d", "day_name(d)", "The English name of the weekday.", "format_date($1, \"AAAA\")"},
    {"month_name", "s:d", "month_name(d)", "The English name of the month.", "format_date($1, \"MMMM\")"},
    {"hour", "i:t", "hour(datetime)", "From 0 to 23.", HOT(hour_of_moment)},
    {"minute", "i:t", "minute(datetime)", "From 0 to 59.", HOT(minute_of_moment)},
    {"second", "i:t", "second(datetime)", "From 0 to 59.", HOT(second_of_moment)},
    {"week_date", "s:d", "week_date(d)", "The ISO week date, such as 2024-W09-5.",
     .kernel = {"week_date", "s:i", .row = week_date}},
    {"offset", "d:dsi", "offset(d, unit, count)",
     "d moved by days, weeks, months, quarters or years. A day that the month lacks becomes its last.",
     .kernel = {"offset", "n:iti", .row = offset}},
    {"age", "i:dd", "age(born, on)", "Completed years; 0 if on is the earlier date.",
     .kernel = {"age", "n:ii", .row = age}},
    {"time_value", "i:s", "time_value(s)", "The seconds since midnight of hh:mm:ss.",
     .kernel = {"time_value", "n:t", .row = time_value}},
    {"elapsed_time", "s:tt", "elapsed_time(from, to), elapsed_time(date1, time1, date2, time2)",
     "The second moment less the first, as hh:mm:ss. The four arguments are strings, and both dates may be "
     "blank.",
     "#duration($2 - $1)"},
    {"elapsed_time", "s:ssss",
     .means = "if(is_null($2) or is_null($4) or is_null($1) != is_null($3), null,"
              " #duration((date($3) - date($1)) * 86400 + time_value($4) - time_value($2)))"},
    {"period", "p:cd", "period(calendar, type, d), period(calendar, type, s [, format])",
     "The period that holds the date, or that the string spells. A name such as \"gregorian month\" gives "
     "both calendar and type.",
     .lower = lower_period},
    {"period", "p:ccd", .lower = lower_period},
    {"period", "p:cs[sc", .lower = lower_period},
    {"same_period", "p:ps[c", "same_period(p, s [, format])",
     "s read as a period of the calendar and type of p.", .lower = lower_same_period},
    {"period_start", "d:p", "period_start(p)", "The period's first day.", OF_PERIOD(period_first_day)},
    {"period_end", "d:p", "period_end(p)", "The period's last day.", OF_PERIOD(period_last_day)},
    {"#period_number", "i:p", OF_PERIOD(period_number)},
    {"#day_of", "d:t", HOT(day_of_moment)},
    {"#date_of_parts", "d:iii", .kernel = {"date", "n:iii", .row = date_of_parts}, .is_partial = true},
    {"#duration", "s:i", .kernel = {"elapsed_time", "s:i", .row = duration_text}},
    {0},
};
