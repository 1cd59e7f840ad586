#include "base/secret.h"

#include "base/arena.h"

#include <pthread.h>

#define MASK "****"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena arena;
static LIST(Str) secrets;

bool secret_is_name(Str name) {
    static const char *const signs[] = {"passw", "pasw", "pwd", "secret", "token", "connect_str"};
    if (str_is_keyword(name, "password_file")) return false;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        for (size_t len = strlen(signs[i]), at = 0; at + len <= name.len; at++)
            if (str_is_keyword((Str){name.ptr + at, len}, signs[i])) return true;
    return str_in_keywords(name, "pass|pw");
}

void secret_remember(Str value) {
    pthread_mutex_lock(&lock);
    bool known = !value.len;
    for (size_t i = 0; i < secrets.count; i++) known |= str_equal(secrets.items[i], value);
    if (!known) LIST_PUSH(&arena, secrets, arena_copy(&arena, value));
    pthread_mutex_unlock(&lock);
}

/* The password of the first scheme://user:password@host in text, or an empty Str at its end. */
static Str find_url_password(Str text) {
    for (const char *scheme; (scheme = memmem(text.ptr, text.len, "://", 3));) {
        text = str_between(scheme + 3, str_end(text));
        size_t len = 0;
        while (len < text.len && !is_one_of(text.ptr[len], "\"`\n")) len++;
        const char *at = memrchr(text.ptr, '@', len);
        const char *colon = at ? memchr(text.ptr, ':', (size_t)(at - text.ptr)) : NULL;
        if (colon && colon + 1 < at && !memchr(text.ptr, '/', (size_t)(colon - text.ptr)))
            return str_between(colon + 1, at);
    }
    return (Str){str_end(text), 0};
}

/* A very short secret is hidden only as a whole word, or it would riddle every message and so
 * reveal itself. */
static size_t secret_length_at(Str text, size_t at) {
    size_t longest = 0;
    for (size_t i = 0; i < secrets.count; i++) {
        Str secret = secrets.items[i];
        if (!str_starts_with(str_skip(text, at), secret)) continue;
        size_t end = at + secret.len;
        bool in_word =
            (at && is_word_char(text.ptr[at - 1])) || (end < text.len && is_word_char(text.ptr[end]));
        if (secret.len >= 6 || !in_word) longest = MAX(longest, secret.len);
    }
    return longest;
}

void secret_mask(Str text, Buffer *out) {
    pthread_mutex_lock(&lock);
    Str password = find_url_password(text);
    for (size_t at = 0; at < text.len;) {
        size_t hidden = secret_length_at(text, at);
        if (text.ptr + at >= password.ptr) {
            if (str_end(password) > text.ptr + at)
                hidden = MAX(hidden, (size_t)(str_end(password) - text.ptr) - at);
            password = find_url_password(str_skip(text, at + hidden));
        }
        buffer_add(out, hidden ? STR(MASK) : (Str){text.ptr + at, 1});
        at += MAX(hidden, 1);
    }
    pthread_mutex_unlock(&lock);
}

void secret_mask_source_line(char *line, size_t len) {
    Str password = find_url_password((Str){line, len});
    memset(line + (password.ptr - line), '*', password.len);
    /* A URL's query often holds a token. */
    const char *url = memmem(line, len, "://", 3);
    char *query = url ? memchr(url, '?', (size_t)(line + len - url)) : NULL;
    while (query && ++query < line + len && !is_one_of(*query, "\"`")) *query = '*';
    for (size_t at = 0; at < len; at++) {
        size_t start = at;
        while (at < len && is_word_char(line[at])) at++;
        if (!secret_is_name((Str){line + start, at - start})) continue;
        /* The value's own quoting may be what is wrong with the line, so all the rest goes. */
        while (at < len && is_one_of(line[at], " \t=\"`',")) at++;
        memset(line + at, '*', len - at);
        return;
    }
}
