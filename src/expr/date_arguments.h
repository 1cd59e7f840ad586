/* How the date and time families of functions pass their values.
 *
 * To a formula a date is text. Kernels work on whole numbers, which these signature letters ask for:
 *     d  a day number         m  a timestamp          h  a time, in seconds
 * A function that gives a date is built as a printer around a hidden kernel, and the letters' converters look
 * through that printer. So nested calls never print a date only to read it again. */
#pragma once

#include "expr/compiled_argument.h"
#include "value/date_read.h"

/* Builds printer(kernel(args)) from two hidden functions. */
MUST_USE Status date_build_printed(Program *program, const char *printer, const char *kernel, Exprs args,
                                   Expr **expr, Error *err);
/* The kernel inside `expr` if that is a call of the printer, or else a call of the reader on it. */
MUST_USE Status date_build_read(Program *program, const char *printer, const char *reader, Exprs args,
                                Expr **expr, Error *err);

#define BUILD_PRINTED(name, printer, kernel)                                    \
    static Status name(Program *program, Exprs args, Expr **expr, Error *err) { \
        return date_build_printed(program, printer, kernel, args, expr, err);   \
    }

/* Each is a Function.prepare. The first makes call->prepared the TASK's DateFormat, or NULL. The others
 * compile argument 1 for call_date_format. */
MUST_USE Status date_prepare_stated(Program *program, Expr *call, Error *err);
MUST_USE Status date_prepare_reading(Program *program, Expr *call, Error *err);
MUST_USE Status date_prepare_reading_time(Program *program, Expr *call, Error *err);
MUST_USE Status date_prepare_writing(Program *program, Expr *call, Error *err);

static ALWAYS_INLINE MUST_USE Status call_date_format(Call *call, const Value *args,
                                                      const DateFormat **format) {
    const void *compiled;
    TRY(compiled_argument_get(call, args[1].text, &compiled));
    *format = compiled;
    return OK;
}

COLD void call_explain_misfit(Call *call, Str text, const DateFormat *format);

/* Reads argument 0 by the format in argument 1, as a timestamp or blank. */
static ALWAYS_INLINE MUST_USE Status call_read_formatted(Call *call, const Value *args, Number *timestamp) {
    const DateFormat *format;
    TRY(call_date_format(call, args, &format));
    int64_t read;
    bool fits = date_format_read_padded(format, args[0].text, &read);
    *timestamp = fits ? number_exact(read, 0) : NUMBER_BLANK;
    if (LIKELY(fits) || !str_trim_spaces(args[0].text).len) return OK;
    call_explain_misfit(call, args[0].text, format);
    return FAILED;
}

/* Which numbers may stand for a day number. Computed ones always may. */
typedef enum { LIKELY_DAY_NUMBERS, ALL_DAY_NUMBERS } DayNumbers;

/* Reads a date, a timestamp or a day number. `stated` may be NULL. */
DateReading value_read_moment(const Value *arg, const DateFormat *stated, DayNumbers allowed, Arena *arena,
                              Moment *moment);
/* Reads argument 0 of a call that date_prepare_stated prepared: a date, a timestamp or a day number. */
DateReading call_read_moment(Call *call, const Value *arg, DayNumbers allowed, Moment *moment);
/* Gives blank for DATE_BLANK, and otherwise fails with an explanation. */
MUST_USE Status call_give_unread(Call *call, const Value *arg, DateReading reading, Value *result);

/* The place of a keyword in a list of `count`, each with its synonyms, as in "day|days". */
MUST_USE Status date_find_keyword(Str word, const char *what, const char *const *keywords, size_t count,
                                  int64_t *place, Error *err);
/* A Function.prepare for a kernel of keywords, which tries it if they are constant, so that `check` sees a
 * bad one. */
MUST_USE Status date_prepare_keywords(Program *program, Expr *call, Error *err);

static inline MUST_USE Status call_fail_out_of_range(Call *call) {
    error_set(call->err, "the result is outside the years 1 to 9999");
    call->err->is_bad_cell = true;
    return FAILED;
}
