/* JSON, through jansson. Requests are answered in a process that ends with its answer, so values made there
 * are never freed. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/library.h"

#include <jansson.h>

// clang-format off
#define JANSSON_FUNCTIONS(X)                                                                                \
    X(json_pack) X(json_loadb) X(json_dumps) X(json_delete) X(json_null) X(json_stringn)                    \
    X(json_string_value) X(json_string_length) X(json_array) X(json_array_size) X(json_array_get)           \
    X(json_array_append_new) X(json_object) X(json_object_size) X(json_object_get) X(json_object_set_new)   \
    X(json_object_iter) X(json_object_iter_next) X(json_object_iter_key) X(json_object_iter_value)
// clang-format on
DECLARE_LIBRARY(jansson, JANSSON_FUNCTIONS)

typedef json_t Json;

#define JSON(...) jansson.json_pack(__VA_ARGS__)
#define JSON_EACH_MEMBER(member, object)                          \
    for (void *member = jansson.json_object_iter(object); member; \
         member = jansson.json_object_iter_next(object, member))

/* A string in which each byte that is not UTF-8 shows as U+FFFD. */
Json *json_text(Str text);
/* The same for a C string, with secrets hidden. */
Json *json_masked(const char *text);
/* Adds the value and a line end, and frees it. */
void json_add_line(Json *value, Buffer *out);

static inline void json_push(Json *array, Json *item) {
    jansson.json_array_append_new(array, item);
}

static inline void json_put(Json *object, const char *key, Json *value) {
    jansson.json_object_set_new(object, key, value);
}

/* These take NULL, or a value of another type, as an empty one. */
static inline Json *json_get(const Json *object, const char *key) {
    return jansson.json_object_get(object, key);
}

static inline size_t json_count(const Json *array) {
    return jansson.json_array_size(array);
}

static inline Json *json_at(const Json *array, size_t index) {
    return jansson.json_array_get(array, index);
}

/* Followed by a NUL, but not padded. */
static inline Str json_str(const Json *string) {
    const char *text = jansson.json_string_value(string);
    return text ? (Str){text, jansson.json_string_length(string)} : STR_BLANK;
}

static inline const char *json_field(const Json *object, const char *key) {
    return json_str(json_get(object, key)).ptr;
}

static inline bool json_flag(const Json *object, const char *key) {
    const Json *value = json_get(object, key);
    return json_is_true(value);
}
