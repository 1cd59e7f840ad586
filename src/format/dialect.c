#include "format/dialect.h"

#include "base/bytes.h"

static ALWAYS_INLINE bool has_at(Str text, size_t at, Str wanted) {
    return text.ptr[at] == wanted.ptr[0] && (wanted.len == 1 || str_starts_with(str_skip(text, at), wanted));
}

static ALWAYS_INLINE bool ends_record(const Dialect *dialect, Str text, size_t at) {
    return dialect->newline.len ? has_at(text, at, dialect->newline) : is_line_end(text.ptr[at]);
}

static bool ends_field(const Dialect *dialect, Str text, size_t at) {
    return has_at(text, at, dialect->delimiter) || ends_record(dialect, text, at);
}

static size_t skip_spaces(const Dialect *dialect, Str text, size_t at) {
    if (dialect->delimiter.ptr[0] != ' ')
        while (at < text.len && text.ptr[at] == ' ') at++;
    return at;
}

/* The first quote at or after `at` that is not doubled, or text.len. */
static size_t find_lone_quote(Str text, size_t at) {
    for (const char *quote; at < text.len && (quote = memchr(text.ptr + at, '"', text.len - at)); at += 2) {
        at = (size_t)(quote - text.ptr);
        if (at + 1 == text.len || quote[1] != '"') return at;
    }
    return text.len;
}

/* Passes bytes that are neither a quote nor the first of a delimiter or a line end. */
static size_t skip_ordinary(const Dialect *dialect, Str text, size_t at) {
    const signed char delimiter = (signed char)dialect->delimiter.ptr[0];
    const signed char newline = (signed char)(dialect->newline.len ? dialect->newline.ptr[0] : '\n');
    for (; at < text.len; at += 16) {
        const Bytes16 bytes = load16(text.ptr + at);
        const uint32_t others =
            top_bits16((bytes == delimiter) | (bytes == newline) | (bytes == '\r') | (bytes == '"'));
        if (others) return MIN(at + (size_t)__builtin_ctz(others), text.len);
    }
    return text.len;
}

/* Where the field at `at` ends. Gives text.len if more text is needed to tell. */
static size_t find_field_end(const Dialect *dialect, Str text, size_t at, bool at_end, Record *record) {
    size_t opening = skip_spaces(dialect, text, at);
    bool is_unclosed = false;
    if (!dialect->ignores_quotes && opening < text.len && text.ptr[opening] == '"') {
        size_t closing = find_lone_quote(text, opening + 1);
        is_unclosed = closing == text.len;
        size_t after = is_unclosed ? text.len : skip_spaces(dialect, text, closing + 1);
        /* A delimiter of several bytes may be cut in two by the end of the text. */
        if (!at_end && text.len - after < MAX(dialect->delimiter.len, dialect->newline.len)) return text.len;
        if (!is_unclosed && (after == text.len || ends_field(dialect, text, after))) return after;
    }
    if (is_unclosed) {
        size_t line_end = at;
        while (line_end < text.len && !ends_record(dialect, text, line_end)) line_end++;
        if (line_end == text.len) {
            record->state = RECORD_CUT_OFF;
            return text.len;
        }
    }
    for (; (at = skip_ordinary(dialect, text, at)) < text.len && !ends_field(dialect, text, at); at++)
        record->has_stray_quote |= text.ptr[at] == '"';
    return at;
}

Record dialect_split_record(const Dialect *dialect, Str text, size_t from, bool at_end, Offsets *ends,
                            Arena *arena) {
    const size_t whole_len = text.len;
    /* Beside another newline, CR and LF are dropped at the start of a record and at the end of the file. */
    while (dialect->newline.len && from < text.len && is_line_end(text.ptr[from])) from++;
    while (dialect->newline.len && at_end && from < text.len && is_line_end(text.ptr[text.len - 1]))
        text.len--;
    Record record = {.state = RECORD_WHOLE, .start = from, .end = from, .next = whole_len};
    if (from == text.len) return (Record){.state = RECORD_NONE};

    if (ends) LIST_PUSH(arena, *ends, (uint32_t)from - 1);
    for (size_t at = from;; at = record.end + dialect->delimiter.len) {
        record.end = find_field_end(dialect, text, at, at_end, &record);
        record.field_count++;
        if (ends) LIST_PUSH(arena, *ends, (uint32_t)record.end);
        if (record.end == text.len || ends_record(dialect, text, record.end)) break;
    }
    Str rest = str_skip(text, record.end);
    bool may_go_on = !rest.len || (!dialect->newline.len && str_equal(rest, STR("\r")));
    if (may_go_on && !at_end) return (Record){.state = RECORD_NONE};
    if (rest.len)
        record.next = record.end +
                      (dialect->newline.len ? dialect->newline.len : 1U + str_starts_with(rest, STR("\r\n")));
    return record;
}

/* Copies what is between the quotes, with each doubled quote made single. Fails at a lone quote. */
static bool undouble_quotes(Str inner, Arena *arena, Str *value) {
    char *start = arena_reserve(arena, inner.len), *to = start;
    while (inner.len) {
        Bytes16 bytes = load16(inner.ptr);
        size_t step = MIN(inner.len, 16),
               plain = (size_t)__builtin_ctz(top_bits16(bytes == '"') | 1U << step);
        store16(to, bytes);
        bool is_quote = plain < step;
        if (is_quote && (plain + 1 == inner.len || inner.ptr[plain + 1] != '"')) return false;
        to += plain + is_quote;
        inner = str_skip(inner, plain + 2 * (size_t)is_quote);
    }
    *value = arena_claim(arena, (size_t)(to - start));
    return true;
}

static ALWAYS_INLINE Str clean_field(const Dialect *dialect, Str raw, Arena *arena) {
    const bool has_spaces = raw.len && (raw.ptr[0] == ' ' || raw.ptr[raw.len - 1] == ' ');
    Str trimmed = has_spaces ? trim_padded(raw) : raw, value;
    if (!trimmed.len || trimmed.ptr[0] != '"' || dialect->ignores_quotes)
        return dialect->keeps_spaces ? raw : trimmed;
    Str inner = str_skip(trimmed, 1);
    if (!inner.len || inner.ptr[inner.len - 1] != '"') return inner;
    inner.len--;
    return holds_quote(inner) && undouble_quotes(inner, arena, &value) ? value : inner;
}

void dialect_clean_fields(const void *dialect, Str *cells, size_t count, Arena *arena) {
    const Dialect local = *(const Dialect *)dialect;
    for (Str *cell = cells; cell < cells + count; cell++)
        if (!dialect_is_bare(*cell)) *cell = clean_field(&local, *cell, arena);
}

Str dialect_field(const Dialect *dialect, const char *text, const uint32_t *ends, size_t index,
                  Arena *arena) {
    uint32_t start = ends[index] + (uint32_t)(index ? dialect->delimiter.len : 1);
    return clean_field(dialect, (Str){text + start, ends[index + 1] - start}, arena);
}
