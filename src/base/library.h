/* Loads a heavy shared library when it is first used, so that the runs which do not use it start quickly.
 *
 *     #define CURL_FUNCTIONS(X) X(curl_easy_init) X(curl_easy_cleanup)
 *     DECLARE_LIBRARY(curl, CURL_FUNCTIONS)
 *     DEFINE_LIBRARY(curl, "libcurl.so.4", CURL_FUNCTIONS)
 *
 * After TRY(curl_load(err)), call curl.curl_easy_init(). The types are those of the library's own header. */
#pragma once

#include "base/error.h"

/* Fills `functions` with the address of each name, unless *is_loaded. Safe from any thread. */
MUST_USE Status library_load(const char *file, const char *const *names, size_t count, void *functions,
                             bool *is_loaded, Error *err);

#define LIBRARY_MEMBER(name) __typeof__(name) *(name);
#define LIBRARY_NAME(name) #name,

#define DECLARE_LIBRARY(library, FUNCTIONS)                                   \
    extern struct library##_functions { FUNCTIONS(LIBRARY_MEMBER) }(library); \
    MUST_USE Status library##_load(Error *err);

#define DEFINE_LIBRARY(library, file, FUNCTIONS)                                        \
    struct library##_functions(library);                                                \
    Status library##_load(Error *err) {                                                 \
        static const char *const names[] = {FUNCTIONS(LIBRARY_NAME)};                   \
        static bool is_loaded;                                                          \
        return library_load(file, names, COUNT_OF(names), &(library), &is_loaded, err); \
    }
