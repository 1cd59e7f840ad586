/* Dates. expr/date_arguments.h says how they travel between these functions. */
#include "base/machine.h"
#include "expr/date_arguments.h"

static ALWAYS_INLINE int32_t day_in(const Value *arg) {
    return (int32_t)arg->number.units;
}

static ALWAYS_INLINE DateReading read_day(Call *call, const Value *arg, DayNumbers allowed, int32_t *day) {
    if (!value_holds_number(arg) && LIKELY(date_read(arg->text, call->expr->prepared, day) == DATE_READ))
        return DATE_READ;
    Moment moment;
    Value copy = *arg; /* so that the caller's can stay in registers */
    DateReading reading = call_read_moment(call, &copy, allowed, &moment);
    *day = moment.day;
    return reading;
}

#define DAY_READER(name, allowed)                                                                \
    HOT_KERNEL(name, "n:v") {                                                                    \
        int32_t day;                                                                             \
        DateReading reading = read_day(call, &args[0], allowed, &day);                           \
        return LIKELY(reading == DATE_READ) ? give_whole(result, day)                            \
                                            : call_give_unread(call, &args[0], reading, result); \
    }

DAY_READER(to_day, LIKELY_DAY_NUMBERS)
DAY_READER(to_any_day, ALL_DAY_NUMBERS)

static Status build_to_day(Program *program, Exprs args, Expr **expr, Error *err) {
    return date_build_read(program, "#print_date", "#read_day", args, expr, err);
}

HOT_KERNEL(print_date, "t:n") {
    return give_text(result, date_print(day_in(&args[0]), call->arena));
}

HOT_KERNEL(parse_day, "n:tt") {
    TRY(call_read_formatted(call, args, &result->number));
    return number_is_blank(result->number) ? OK : give_whole(result, timestamp_day(result->number.units));
}

BUILD_PRINTED(build_standard_date, "#print_date", "#read_any_day")

static Status build_date(Program *program, Exprs args, Expr **expr, Error *err) {
    return date_build_printed(program, "#print_date", args.count == 1 ? "#d" : "#parse_day", args, expr, err);
}

HOT_KERNEL(is_standard_date, "f:t") {
    int32_t day;
    return give_whole(result, date_read(args[0].text, call->expr->prepared, &day) == DATE_READ);
}

HOT_KERNEL(fits_format, "f:tt") {
    const DateFormat *format;
    int64_t timestamp;
    TRY(call_date_format(call, args, &format));
    return give_whole(result, date_format_read_padded(format, args[0].text, &timestamp));
}

static Status build_is_date(Program *program, Exprs args, Expr **expr, Error *err) {
    return expr_call(program, function_find(args.count == 1 ? STR("#is_date") : STR("#fits_date_format")),
                     args, expr, err);
}

HOT_KERNEL(format_day, "t:dt") {
    const DateFormat *format;
    TRY(call_date_format(call, args, &format));
    return give_text(result, date_format_print(format, timestamp_of(day_in(&args[0]), 0), call->arena));
}

/* Only a format that may hold a time makes the argument a timestamp. */
static Status build_format_date(Program *program, Exprs args, Expr **expr, Error *err) {
    Arena *arena = &program->task->arena;
    const DateFormat *format = NULL;
    if (args.items[1]->kind == EXPR_CONSTANT)
        TRY(date_format_compile(value_text(&args.items[1]->constant, arena), FORMAT_TO_WRITE, arena, &format,
                                err));
    return expr_apply(program, format && !date_format_has_time(format) ? "#format_day" : "#format_timestamp",
                      args.items[0], args.items[1], expr, err);
}

/* date_offset's two keywords as one number, which folds when they are constant. */
#define POSITION_STEP 8

KERNEL(offset_rule) {
    static const char *const periods[] = {"day|days", "week|weeks", "month|months", "quarter|quarters",
                                          "year|years"};
    static const char *const positions[] = {"current", "first", "last"};
    int64_t period = PERIOD_DAY, position = POSITION_CURRENT;
    if (call->arg_count > 0)
        TRY(date_find_keyword(args[0].text, "period", periods, COUNT_OF(periods), &period, call->err));
    if (call->arg_count > 1)
        TRY(date_find_keyword(args[1].text, "position", positions, COUNT_OF(positions), &position,
                              call->err));
    return give_whole(result, period + position * POSITION_STEP);
}

HOT_KERNEL(offset_day, "n:din") {
    int32_t moved;
    uint64_t rule = (uint64_t)args[2].number.units;
    return date_offset(day_in(&args[0]), args[1].number.units, (DatePeriod)(rule % POSITION_STEP),
                       (DatePosition)(rule / POSITION_STEP), &moved)
               ? give_whole(result, moved)
               : call_fail_out_of_range(call);
}

static Status build_date_offset(Program *program, Exprs args, Expr **expr, Error *err) {
    Expr *parts[] = {args.items[0], args.items[1], NULL};
    TRY(expr_call(program, function_find(STR("#offset_rule")), (Exprs){args.items + 2, args.count - 2},
                  &parts[2], err));
    return date_build_printed(program, "#print_date", "#offset_day", (Exprs){parts, COUNT_OF(parts)}, expr,
                              err);
}

KERNEL(today) {
    return give_whole(result, timestamp_day(timestamp_of_local_clock(machine_start_time())));
}

BUILD_PRINTED(build_today, "#print_date", "#today")

/* The vendor's age() gives 0 for a date such as 0000/00/00, which hospital feeds use for "not known". */
#define IMPOSSIBLE_DAY (DATE_LAST + 1)

/* 06151990 is not an impossible date of the year 615: its year comes last. */
static bool has_year_first(Str text) {
    int32_t year, next = 0;
    return date_take_digits(&text, 4, 4, &year) &&
           !(date_take_digits(&text, 2, 2, &next) && next >= 18 && next <= 21);
}

HOT_KERNEL(to_day_of_age, "n:v") {
    int32_t day;
    DateReading reading = read_day(call, &args[0], LIKELY_DAY_NUMBERS, &day);
    if (LIKELY(reading == DATE_READ)) return give_whole(result, day);
    Str text = str_trim_spaces(value_text(&args[0], call->arena));
    if (reading == DATE_IMPOSSIBLE && has_year_first(text)) return give_whole(result, IMPOSSIBLE_DAY);
    return call_give_unread(call, &args[0], reading, result);
}

HOT_KERNEL(age, "n:nn") {
    int32_t birth = day_in(&args[0]), on = day_in(&args[1]);
    return give_whole(result, on == IMPOSSIBLE_DAY ? 0 : date_age(birth, on));
}

static Status build_age(Program *program, Exprs args, Expr **expr, Error *err) {
    Expr *days[] = {NULL, NULL};
    if (args.count == 1) TRY(expr_call(program, function_find(STR("#today")), (Exprs){0}, &days[1], err));
    for (size_t i = 0; i < args.count; i++)
        TRY(date_build_read(program, "#print_date", "#read_day_of_age", (Exprs){args.items + i, 1}, &days[i],
                            err));
    return expr_apply(program, "#age", days[0], days[1], expr, err);
}

#define DATE_PART(name, part)            \
    HOT_KERNEL(name, "n:d") {            \
        int32_t day = day_in(&args[0]);  \
        return give_whole(result, part); \
    }

DATE_PART(year_of, date_to_civil(day).year)
DATE_PART(quarter_of, quarter_of_month(date_to_civil(day).month))
DATE_PART(month_of, date_to_civil(day).month)
DATE_PART(day_of, date_to_civil(day).day)
DATE_PART(day_of_year, date_day_of_year(day))
DATE_PART(weekday_of, date_weekday(day))
DATE_PART(week_of, date_week(day))

HOT_KERNEL(name_of_day, "t:d") {
    return give_text(result, weekday_name(date_weekday(day_in(&args[0]))));
}

HOT_KERNEL(name_of_month, "t:d") {
    return give_text(result, month_name(date_to_civil(day_in(&args[0])).month));
}

HOT_KERNEL(week_date, "t:d") {
    IsoWeek date = date_to_iso_week(day_in(&args[0]));
    char *start = arena_reserve(call->arena, 10);
    char *end = date_put(start, (Civil){date.year, 0, date.weekday});
    store32(start + 4, '-' | 'W' << 8 | (uint32_t)digit_pairs((uint64_t)date.week) << 16);
    start[8] = '-';
    return give_written(call, result, end);
}

static Status build_datevalue(Program *program, Exprs args, Expr **expr, Error *err) {
    *expr = args.items[0];
    return expr_convert(program, 'd', expr, err);
}

const Function functions_date[] = {
    {"date", "t:t[t", "date(s [, format])",
     "s read by the format, such as \"MM/DD/YYYY\", or else as any date, and written YYYY/MM/DD.",
     .aliases = "parse_date", .build = build_date},
    {"standard_date", "t:v", "standard_date(d)", "A date, or any day number, written YYYY/MM/DD.",
     .aliases = "date_from_date_number", .build = build_standard_date},
    {"datevalue", "n:d", "datevalue(d)",
     "The day number, counted from 1899/12/30 as in a spreadsheet. Subtract two to get days.",
     .aliases = "date_number", .build = build_datevalue},
    {"format_date", "t:dt", "format_date(d, format)",
     "A date or timestamp laid out by a format such as \"DD MMM YYYY\" or \"YYYYMMDDhhmmss\".",
     .aliases = "format_timestamp", .build = build_format_date},
    {"is_date", "f:t[t", "is_date(s [, format])",
     "Whether date() can read s. Blank and day numbers do not count.", .build = build_is_date},
    {"date_offset", "t:di[tt", "date_offset(d, n [, period [, position]])",
     "d moved by n periods: \"day\" (the default), \"week\", \"month\", \"quarter\" or \"year\". A day that "
     "the month lacks becomes its last. The position \"first\" or \"last\" gives that end of the period "
     "reached; weeks start on Sunday.",
     .build = build_date_offset},
    {"age", "n:d[d", "age(birth [, on])",
     "Completed years from birth to on, or to today. 0 if birth is later, or if either is an impossible "
     "year-first date such as 0000/00/00.",
     .build = build_age},
    {"today", "t:", "today()", "The local date when the run started.", .build = build_today},
    {"year", "n:d", "year(d)", "The year.", year_of, year_of_batch},
    {"quarter", "n:d", "quarter(d)", "The quarter, from 1 to 4.", quarter_of, quarter_of_batch},
    {"month", "n:d", "month(d)", "The month, from 1 to 12.", month_of, month_of_batch},
    {"day", "n:d", "day(d)", "The day of the month.", day_of, day_of_batch},
    {"day_of_year", "n:d", "day_of_year(d)", "The day of the year, from 1 to 366.", day_of_year,
     day_of_year_batch},
    {"weekday", "n:d", "weekday(d)", "1 for Sunday to 7 for Saturday.", weekday_of, weekday_of_batch,
     "day_of_week"},
    {"week", "n:d", "week(d)", "The week of the year. Weeks start on Sunday, and 1 January is in week 1.",
     week_of, week_of_batch},
    {"week_date", "t:d", "week_date(d)", "The ISO 8601 week date, such as 2020-W53-7.", week_date,
     week_date_batch},
    {"day_name", "t:d", "day_name(d)", "The weekday's name in English.", name_of_day, name_of_day_batch},
    {"month_name", "t:d", "month_name(d)", "The month's name in English.", name_of_month,
     name_of_month_batch},
    {"#d", "n:v", .build = build_to_day},
    {"#read_day", "n:v", .row = to_day, .batch = to_day_batch, .prepare = date_prepare_stated},
    {"#read_any_day", "n:v", .row = to_any_day, .batch = to_any_day_batch, .prepare = date_prepare_stated},
    {"#read_day_of_age", "n:v", .row = to_day_of_age, .batch = to_day_of_age_batch,
     .prepare = date_prepare_stated},
    {"#parse_day", "n:tt", .row = parse_day, .batch = parse_day_batch, .prepare = date_prepare_reading},
    {"#is_date", "f:t", .row = is_standard_date, .batch = is_standard_date_batch,
     .prepare = date_prepare_stated},
    {"#fits_date_format", "f:tt", .row = fits_format, .batch = fits_format_batch,
     .prepare = date_prepare_reading},
    {"#print_date", "t:n", .row = print_date, .batch = print_date_batch},
    {"#format_day", "t:dt", .row = format_day, .batch = format_day_batch, .prepare = date_prepare_writing},
    {"#offset_rule", "n:[tt", .row = offset_rule, .prepare = date_prepare_keywords},
    {"#offset_day", "n:din", .row = offset_day, .batch = offset_day_batch},
    {"#today", "n:", .row = today},
    {"#age", "n:nn", .row = age, .batch = age_batch},
    {0},
};
