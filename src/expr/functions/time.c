/* Times of day and timestamps. expr/date_arguments.h says how they travel between these functions. */
#include "base/machine.h"
#include "expr/date_arguments.h"

static Status give_timestamp(Call *call, Value *result, int64_t timestamp) {
    return timestamp_is_in_range(timestamp) ? give_whole(result, timestamp) : call_fail_out_of_range(call);
}

static ALWAYS_INLINE Status read_timestamp(Call *call, const Value *arg, bool applies_zone, Value *result) {
    Moment moment;
    DateReading reading = call_read_moment(call, arg, LIKELY_DAY_NUMBERS, &moment);
    int64_t timestamp = 0;
    if (LIKELY(reading == DATE_READ)) reading = moment_to_timestamp(&moment, &timestamp);
    if (UNLIKELY(reading != DATE_READ) && !(reading == DATE_ZONED && applies_zone))
        return call_give_unread(call, arg, reading, result);
    return give_timestamp(call, result, timestamp - moment.zone_seconds);
}

HOT_KERNEL(to_timestamp, "n:v") {
    return read_timestamp(call, &args[0], false, result);
}

HOT_KERNEL(to_utc, "n:v") {
    return read_timestamp(call, &args[0], true, result);
}

static Status build_to_timestamp(Program *program, Exprs args, Expr **expr, Error *err) {
    return date_build_read(program, "#print_timestamp", "#read_timestamp", args, expr, err);
}

HOT_KERNEL(to_time, "n:t") {
    int64_t seconds;
    DateReading reading = time_read(args[0].text, call->expr->prepared, &seconds);
    if (LIKELY(reading == DATE_READ)) return give_whole(result, seconds);
    if (reading == DATE_BLANK) return give_number(result, NUMBER_BLANK);
    time_read_explain(args[0].text, call->expr->args.items[0]->column_name, call->err);
    return FAILED;
}

static Status build_to_time(Program *program, Exprs args, Expr **expr, Error *err) {
    return date_build_read(program, "#print_time", "#read_time", args, expr, err);
}

HOT_KERNEL(print_timestamp, "t:n") {
    return give_text(result, timestamp_print(args[0].number.units, call->arena));
}

HOT_KERNEL(print_time, "t:n") {
    return give_text(result, time_print(args[0].number.units, call->arena));
}

HOT_KERNEL(parse_timestamp, "n:tt") {
    return call_read_formatted(call, args, &result->number);
}

HOT_KERNEL(parse_time, "n:tt") {
    TRY(call_read_formatted(call, args, &result->number));
    return number_is_blank(result->number) ? OK : give_whole(result, timestamp_second(result->number.units));
}

static Status build_timestamp(Program *program, Exprs args, Expr **expr, Error *err) {
    return date_build_printed(program, "#print_timestamp", args.count == 1 ? "#m" : "#parse_timestamp", args,
                              expr, err);
}

static Status build_time(Program *program, Exprs args, Expr **expr, Error *err) {
    return date_build_printed(program, "#print_time", args.count == 1 ? "#h" : "#parse_time", args, expr,
                              err);
}

BUILD_PRINTED(build_utc_timestamp, "#print_timestamp", "#read_utc")

static Status build_standard_time(Program *program, Exprs args, Expr **expr, Error *err) {
    Expr *seconds = args.items[0];
    TRY(expr_convert(program, 'o', &seconds, err));
    return date_build_printed(program, "#print_time", "#i", (Exprs){&seconds, 1}, expr, err);
}

HOT_KERNEL(format_timestamp, "t:mt") {
    const DateFormat *format;
    TRY(call_date_format(call, args, &format));
    return give_text(result, date_format_print(format, args[0].number.units, call->arena));
}

KERNEL(unit_seconds) {
    static const char *const units[] = {"second|seconds", "minute|minutes", "hour|hours", "day|days",
                                        "week|weeks"};
    static const int32_t seconds[] = {1, 60, 3600, SECONDS_PER_DAY, 7 * SECONDS_PER_DAY};
    int64_t unit = 0;
    if (call->arg_count)
        TRY(date_find_keyword(args[0].text, "unit", units, COUNT_OF(units), &unit, call->err));
    return give_whole(result, seconds[unit]);
}

/* Replaces the third argument, which may be missing, by the seconds in that unit. */
static Status take_unit(Program *program, Exprs *args, Error *err) {
    Expr *seconds;
    TRY(expr_call(program, function_find(STR("#unit_seconds")), (Exprs){args->items + 2, args->count - 2},
                  &seconds, err));
    *args = (Exprs){args->items, 2, 2};
    LIST_PUSH(&program->task->arena, *args, seconds);
    return OK;
}

HOT_KERNEL(difference, "n:mmn") {
    int64_t seconds = args[1].number.units - args[0].number.units, unit = args[2].number.units;
    return seconds % unit == 0 ? give_whole(result, seconds / unit)
                               : give_number(result, number_divide(number_exact(seconds, 0), args[2].number));
}

static Status build_difference(Program *program, Exprs args, Expr **expr, Error *err) {
    TRY(take_unit(program, &args, err));
    return expr_call(program, function_find(STR("#timestamp_diff")), args, expr, err);
}

HOT_KERNEL(offset_timestamp, "n:mnn") {
    Number seconds = number_multiply(args[1].number, args[2].number);
    if (number_is_blank(seconds)) return call_fail_out_of_range(call);
    if (seconds.scale != 0) seconds = number_round(seconds, 0, ROUND_HALF_AWAY);
    return give_timestamp(call, result, args[0].number.units + number_to_whole(seconds));
}

static Status build_offset(Program *program, Exprs args, Expr **expr, Error *err) {
    TRY(take_unit(program, &args, err));
    return date_build_printed(program, "#print_timestamp", "#offset_timestamp", args, expr, err);
}

KERNEL(elapsed) {
    bool lacks_start = number_is_blank(args[0].number), lacks_end = number_is_blank(args[2].number);
    if (lacks_start != lacks_end) return give_number(result, NUMBER_BLANK);
    int64_t days = lacks_start ? 0 : args[2].number.units - args[0].number.units;
    return give_whole(result, days * SECONDS_PER_DAY + args[3].number.units - args[1].number.units);
}

static Status build_elapsed(Program *program, Exprs args, Expr **expr, Error *err) {
    Expr *parts[] = {args.items[0], args.items[1], args.items[2], args.items[3]};
    TRY(expr_convert(program, 'd', &parts[0], err));
    TRY(expr_convert(program, 'd', &parts[2], err));
    return date_build_printed(program, "#print_time", "#elapsed", (Exprs){parts, COUNT_OF(parts)}, expr, err);
}

KERNEL(now) {
    return give_timestamp(call, result, timestamp_of_local_clock(machine_start_time()));
}

BUILD_PRINTED(build_now, "#print_timestamp", "#now")

#define TIME_PART(name, part)                   \
    HOT_KERNEL(name, "n:h") {                   \
        int64_t seconds = args[0].number.units; \
        return give_whole(result, part);        \
    }

TIME_PART(hour_of, seconds / 3600)
TIME_PART(minute_of, seconds / 60 % 60)
TIME_PART(second_of, seconds % 60)
TIME_PART(time_value, seconds)

const Function functions_time[] = {
    {"timestamp", "t:t[t", "timestamp(s [, format])",
     "s read by the format, such as \"YYYYMMDDhhmmss\", or else as a date and a time, and written "
     "YYYY/MM/DD HH:MM:SS. A fraction of a second is dropped.",
     .aliases = "parse_timestamp", .build = build_timestamp},
    {"utc_timestamp", "t:v", "utc_timestamp(s)",
     "A timestamp that may end in an offset such as +01:00, moved to UTC by that offset.",
     .build = build_utc_timestamp},
    {"timestamp_diff", "n:mm[t", "timestamp_diff(from, to [, unit])",
     "The time from one timestamp to another, fraction included, in a unit: \"second\" (the default), "
     "\"minute\", \"hour\", \"day\" or \"week\". Every day has 24 hours.",
     .build = build_difference},
    {"timestamp_offset", "t:mn[t", "timestamp_offset(t, n [, unit])",
     "A timestamp moved by n units, to the nearest second. The units are those of timestamp_diff.",
     .build = build_offset},
    {"now", "t:", "now()", "The local timestamp when the run started.", .build = build_now},
    {"time", "t:t[t", "time(s [, format])",
     "s read by the format, such as \"hhmm\", or else as a time or a timestamp, and written HH:MM:SS.",
     .aliases = "parse_time", .build = build_time},
    {"timevalue", "n:h", "timevalue(t)", "The seconds since midnight.", time_value, time_value_batch},
    {"standard_time", "t:o", "standard_time(seconds)",
     "That many seconds as HH:MM:SS, with more hours, or a minus sign, if need be.",
     .build = build_standard_time},
    {"elapsed_time", "t:dhdh", "elapsed_time(date1, time1, date2, time2)",
     "The time from the first moment to the second, as HH:MM:SS. Two blank dates mean the same day.",
     .build = build_elapsed},
    {"hour", "n:h", "hour(t)", "The hour of a time or a timestamp.", hour_of, hour_of_batch},
    {"minute", "n:h", "minute(t)", "The minute of a time or a timestamp.", minute_of, minute_of_batch},
    {"second", "n:h", "second(t)", "The second of a time or a timestamp.", second_of, second_of_batch},
    {"#m", "n:v", .build = build_to_timestamp},
    {"#h", "n:v", .build = build_to_time},
    {"#read_timestamp", "n:v", .row = to_timestamp, .batch = to_timestamp_batch,
     .prepare = date_prepare_stated},
    {"#read_utc", "n:v", .row = to_utc, .batch = to_utc_batch, .prepare = date_prepare_stated},
    {"#read_time", "n:t", .row = to_time, .batch = to_time_batch, .prepare = date_prepare_stated},
    {"#parse_timestamp", "n:tt", .row = parse_timestamp, .batch = parse_timestamp_batch,
     .prepare = date_prepare_reading},
    {"#parse_time", "n:tt", .row = parse_time, .batch = parse_time_batch,
     .prepare = date_prepare_reading_time},
    {"#print_timestamp", "t:n", .row = print_timestamp, .batch = print_timestamp_batch},
    {"#print_time", "t:n", .row = print_time, .batch = print_time_batch},
    {"#format_timestamp", "t:mt", .row = format_timestamp, .batch = format_timestamp_batch,
     .prepare = date_prepare_writing},
    {"#unit_seconds", "n:[t", .row = unit_seconds, .prepare = date_prepare_keywords},
    {"#timestamp_diff", "n:mmn", .row = difference, .batch = difference_batch},
    {"#offset_timestamp", "n:mnn", .row = offset_timestamp, .batch = offset_timestamp_batch},
    {"#elapsed", "n:ohoh", .row = elapsed},
    {"#now", "n:", .row = now},
    {0},
};
