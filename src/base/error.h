/* A call that can fail returns a Status and fills the caller's Error once, where the facts are known.
 * Callers pass it up with TRY, and may add what only they know: the object, the row, the place in
 * the script. */
#pragma once

#include "base/compiler.h"

#include <stdarg.h>

typedef enum {
    OK,
    FAILED,
    ENOUGH, /* a consumer wants no more rows; it unwinds like a failure, but is none */
} Status;

#define NO_ROW SIZE_MAX

typedef struct {
    char message[1536];
    char object[128];  /* the script object at fault, or empty */
    char place[320];   /* file:line:column in a script, or empty */
    char excerpt[512]; /* the source line at that place with a caret under it, or empty */
    size_t row;        /* the row of the current batch at fault, or NO_ROW */
    bool is_bad_cell;  /* a cell is no number or date, so its row could be set aside */
} Error;

#define TRY(call)                                  \
    do {                                           \
        Status tried_ = (call);                    \
        if (UNLIKELY(tried_ != OK)) return tried_; \
    } while (0)

/* These are macros so that readers and analysers alike see that they yield FAILED. */
#define fail(err, ...) (error_set(err, __VA_ARGS__), FAILED)
#define fail_errno(err, ...) (error_set_errno(err, __VA_ARGS__), FAILED)
#define fail_at_row(err, index, ...) (error_set(err, __VA_ARGS__), (err)->row = (index), FAILED)

COLD void error_set(Error *err, const char *format, ...) PRINTF_LIKE(2);
/* As error_set, followed by the system's reason for the current errno. */
COLD void error_set_errno(Error *err, const char *format, ...) PRINTF_LIKE(2);
COLD void error_prepend(Error *err, const char *format, ...) PRINTF_LIKE(2);
COLD void error_append(Error *err, const char *format, ...) PRINTF_LIKE(2);
/* Names the object at fault, unless one nearer to the fault is named already. */
COLD void error_blame(Error *err, const char *object);
