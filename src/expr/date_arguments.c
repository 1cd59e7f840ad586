#include "expr/date_arguments.h"

Status date_build_printed(Program *program, const char *printer, const char *kernel, Exprs args, Expr **expr,
                          Error *err) {
    TRY(expr_call(program, function_find(str_of(kernel)), args, expr, err));
    return expr_apply(program, printer, *expr, NULL, expr, err);
}

Status date_build_read(Program *program, const char *printer, const char *reader, Exprs args, Expr **expr,
                       Error *err) {
    Expr *from = args.items[0];
    if (from->kind != EXPR_CALL || strcmp(from->function->name, printer) != 0)
        return expr_apply(program, reader, from, NULL, expr, err);
    *expr = from->args.items[0];
    return OK;
}

Status date_prepare_stated(Program *program, Expr *call, Error *err) {
    const DateFormat *stated;
    TRY(date_read_stated_format(program->task->date_format, &program->task->arena, &stated, err));
    call->prepared = (void *)stated;
    return OK;
}

#define FORMAT_PREPARER(name, use)                                                                \
    static Status compile_for_##name(Str text, Arena *arena, const void **compiled, Error *err) { \
        const DateFormat *format;                                                                 \
        TRY(date_format_compile(text, use, arena, &format, err));                                 \
        *compiled = format;                                                                       \
        return OK;                                                                                \
    }                                                                                             \
    Status date_prepare_##name(Program *program, Expr *call, Error *err) {                        \
        static const ArgumentLanguage language = {compile_for_##name};                            \
        return compiled_argument_prepare(program, call, 1, &language, err);                       \
    }

FORMAT_PREPARER(reading, FORMAT_TO_READ)
FORMAT_PREPARER(reading_time, FORMAT_TO_READ_TIME)
FORMAT_PREPARER(writing, FORMAT_TO_WRITE)

void call_explain_misfit(Call *call, Str text, const DateFormat *format) {
    date_format_explain_misfit(format, text, call->expr->args.items[0]->column_name, call->err);
}

/* A cell of other than five digits is more likely a year, or a date with no separators, such as 240315. So is
 * any cell if the task states such a format, since a leading zero may have been lost. */
static bool is_likely_day_number(int64_t day, const DateFormat *stated) {
    if (stated && !stated->spelling.ptr[strspn(stated->spelling.ptr, "YMDymd%[]0123456789")]) return false;
    return (day >= 10000 && day <= 99999) || day <= -10000 || day == DATE_LAST;
}

DateReading value_read_moment(const Value *arg, const DateFormat *stated, DayNumbers allowed, Arena *arena,
                              Moment *moment) {
    Number number = arg->number;
    bool is_computed = arg->kind == VALUE_NUMBER;
    *moment = (Moment){0};
    if (value_is_blank(arg)) return DATE_BLANK;
    if (!is_computed || number_to_whole(number) > DATE_LAST) {
        Str text = value_text(arg, arena);
        DateReading reading = moment_read(text, stated, moment);
        Wide plain;
        if (reading != DATE_UNREADABLE || !number_read_plain(text, &plain)) return reading;
        number = wide_to_number(plain);
    }
    Number seconds = number;
    if (number.scale != 0) {
        seconds = number_multiply(number, number_exact(SECONDS_PER_DAY, 0));
        number = number_round(number, 0, ROUND_DOWN);
    }
    if (number_is_blank(number) || number_is_blank(seconds)) return DATE_UNREADABLE;
    int64_t day = number_to_whole(number);
    if (!date_is_in_range(day)) return DATE_UNREADABLE;
    if (!is_computed && allowed == LIKELY_DAY_NUMBERS && !is_likely_day_number(day, stated))
        return DATE_UNREADABLE;
    *moment = (Moment){(int32_t)day};
    if (seconds.scale != 0) /* a spreadsheet's fraction of a day */
        moment->second =
            (int32_t)(number_to_whole(number_round(seconds, 0, ROUND_HALF_AWAY)) - day * SECONDS_PER_DAY);
    return DATE_READ;
}

DateReading call_read_moment(Call *call, const Value *arg, DayNumbers allowed, Moment *moment) {
    return value_read_moment(arg, call->expr->prepared, allowed, call->arena, moment);
}

Status call_give_unread(Call *call, const Value *arg, DateReading reading, Value *result) {
    if (reading == DATE_BLANK) return give_number(result, NUMBER_BLANK);
    Str text = value_text(arg, call->arena);
    date_read_explain(reading, text, call->expr->prepared, call->expr->args.items[0]->column_name, call->err);
    Wide ignored;
    if (text.len < 8 && number_read_plain(text, &ignored))
        error_append(call->err, "; standard_date(x) reads any day number");
    return FAILED;
}

Status date_find_keyword(Str word, const char *what, const char *const *keywords, size_t count,
                         int64_t *place, Error *err) {
    for (*place = 0; (size_t)*place < count; ++*place)
        if (str_in_keywords(word, keywords[*place])) return OK;
    error_set(err, "unknown %s \"%.*s\"; it is one of ", what, STR_SHOWN(word));
    for (size_t i = 0; i < count; i++)
        error_append(err, "%s%.*s", i ? ", " : "", (int)strcspn(keywords[i], "|"), keywords[i]);
    return FAILED;
}

Status date_prepare_keywords(Program *program, Expr *call, Error *err) {
    Value args[MOST_INLINED_ARGS], result;
    for (size_t i = 0; i < call->args.count; i++) {
        if (call->args.items[i]->kind != EXPR_CONSTANT) return OK;
        args[i] = call->args.items[i]->constant;
    }
    Call trial = {call, program, &program->task->arena, err, call->args.count};
    return call_row(&trial, args, &result);
}
