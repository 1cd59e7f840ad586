#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void add(Error *err, const char *format, va_list args) {
    size_t used = strlen(err->message);
    vsnprintf(err->message + used, sizeof err->message - used, format, args);
}

static void clear(Error *err) {
    err->message[0] = err->object[0] = err->place[0] = err->excerpt[0] = '\0';
    err->row = NO_ROW;
    err->is_bad_cell = false;
}

#define ADD_FORMATTED(err, format) \
    do {                           \
        va_list args;              \
        va_start(args, format);    \
        add(err, format, args);    \
        va_end(args);              \
    } while (0)

void error_set(Error *err, const char *format, ...) {
    clear(err);
    ADD_FORMATTED(err, format);
}

void error_set_errno(Error *err, const char *format, ...) {
    char scratch[128];
    const char *reason = strerror_r(errno, scratch, sizeof scratch);
    clear(err);
    ADD_FORMATTED(err, format);
    error_append(err, ": %s", reason);
}

void error_prepend(Error *err, const char *format, ...) {
    char rest[sizeof err->message];
    memcpy(rest, err->message, sizeof rest);
    err->message[0] = '\0';
    ADD_FORMATTED(err, format);
    error_append(err, "%s", rest);
}

void error_append(Error *err, const char *format, ...) {
    ADD_FORMATTED(err, format);
}

void error_blame(Error *err, const char *object) {
    if (object && !err->object[0]) snprintf(err->object, sizeof err->object, "%s", object);
}
