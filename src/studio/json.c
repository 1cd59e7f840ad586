#include "studio/json.h"

#include "base/secret.h"
#include "value/text.h"

#include <stdlib.h>

DEFINE_LIBRARY(jansson, "libjansson.so.4", JANSSON_FUNCTIONS)

Json *json_text(Str text) {
    Buffer valid = {0};
    for (size_t len; (len = text_valid_length(text)) < text.len; text = str_skip(text, len + 1)) {
        buffer_add(&valid, (Str){text.ptr, len});
        buffer_add(&valid, STR("\uFFFD"));
    }
    buffer_add(&valid, text);
    Json *string = jansson.json_stringn(valid.data, valid.len);
    buffer_free(&valid);
    return string;
}

Json *json_masked(const char *text) {
    Buffer masked = {0};
    secret_mask(str_of(text), &masked);
    Json *string = json_text(buffer_text(&masked));
    buffer_free(&masked);
    return string;
}

void json_add_line(Json *value, Buffer *out) {
    char *text = jansson.json_dumps(value, JSON_COMPACT);
    if (text) buffer_printf(out, "%s\n", text);
    free(text);
    jansson.json_delete(value);
}
