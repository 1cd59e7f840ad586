#include "format/xlsx/tags.h"

#include "base/find.h"
#include "base/hex.h"
#include "flow/task.h"
#include "value/text.h"

static bool give_up(Tags *tags) {
    tags->at = tags->end;
    tags->is_broken = true;
    return false;
}

/* At "<!" or "<?". Sets *data to a CDATA section's contents, and otherwise leaves it. */
static bool pass_section(Tags *tags, Str *data) {
    static const char *const kinds[][2] = {{"<![CDATA[", "]]>"}, {"<!--", "-->"}, {"<?", "?>"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!str_starts_with(str_between(tags->at, tags->end), str_of(kinds[i][0]))) continue;
        const char *start = tags->at + strlen(kinds[i][0]);
        const char *close = memmem(start, (size_t)(tags->end - start), kinds[i][1], strlen(kinds[i][1]));
        if (!close) break;
        if (i == 0) *data = str_between(start, close);
        tags->at = close + strlen(kinds[i][1]);
        return true;
    }
    return give_up(tags);
}

static bool is_at_section(const Tags *tags) {
    return tags->end - tags->at > 1 && (tags->at[1] == '!' || tags->at[1] == '?');
}

static ALWAYS_INLINE const char *find_tag_end(const char *at, const char *end) {
    for (; at < end && *at != '>'; at++) {
        const char quote = *at;
        if (quote != '"' && quote != '\'') continue;
        do at++;
        while (at < end && *at != quote);
    }
    return at;
}

bool tags_next(Tags *tags, Tag *tag) {
    for (;;) {
        if (UNLIKELY(*tags->at != '<')) tags->at = find_any_padded(tags->at, tags->end, '<', '<', '<');
        if (tags->at >= tags->end) return false;
        if (LIKELY(!is_at_section(tags))) break;
        pass_section(tags, &(Str){0});
    }
    const bool is_end = tags->at[1] == '/';
    const char *name = tags->at + 1 + is_end, *at = name;
    for (; at < tags->end && (unsigned char)*at > ' ' && *at != '>' && *at != '/'; at++)
        if (*at == ':') name = at + 1;
    const char *close = find_tag_end(at, tags->end);
    if (UNLIKELY(close >= tags->end)) return give_up(tags);
    *tag = (Tag){str_between(name, at), str_between(at, close), is_end, close[-1] == '/'};
    tags->at = close + 1;
    return true;
}

bool tags_find(Tags *tags, const char *name, Tag *tag) {
    while (tags_next(tags, tag))
        if (!tag->is_end && tag_is(tag, str_of(name))) return true;
    return false;
}

bool tag_take_attribute(Tag *tag, Str *name, Str *value) {
    const char *at = tag->attributes.ptr, *end = str_end(tag->attributes);
    while (at < end && (unsigned char)*at <= ' ') at++;
    const char *start = at;
    for (; at < end && *at != '=' && (unsigned char)*at > ' '; at++)
        if (*at == ':') start = at + 1;
    *name = str_between(start, at);
    while (at < end && *at != '"' && *at != '\'') at++;
    if (at >= end) return false;
    const char quote = *at++;
    for (start = at; at < end && *at != quote;) at++;
    *value = str_between(start, at);
    tag->attributes = str_between(MIN(at + 1, end), end);
    return true;
}

/* Digits only, and few enough not to overflow; else -1. */
static int32_t read_code(Str digits, int base) {
    int32_t code = 0;
    for (size_t i = 0; i < digits.len; i++) {
        int digit = hex_digit_value(digits.ptr[i]);
        if (digit < 0 || digit >= base || code > 0x10FFFF) return -1;
        code = code * base + digit;
    }
    return digits.len ? code : -1;
}

static bool is_character(int32_t code) {
    return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

/* What stands between "&" and ";", or -1. */
static int32_t read_reference(Str name) {
    static const char *const names[] = {"amp", "lt", "gt", "quot", "apos"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_equal(name, str_of(names[i]))) return "&<>\"'"[i];
    if (str_starts_with(name, STR("#x"))) return read_code(str_skip(name, 2), 16);
    return str_starts_with(name, STR("#")) ? read_code(str_skip(name, 1), 10) : -1;
}

/* XML reads any line end as LF. */
static bool add_decoded(Str raw, bool has_references, Buffer *out) {
    while (raw.len) {
        const char *mark = find_any_padded(raw.ptr, str_end(raw), '\r', '\r', has_references ? '&' : '\r');
        buffer_add(out, str_between(raw.ptr, mark));
        if (mark == str_end(raw)) break;
        raw = str_between(mark + 1, str_end(raw));
        if (*mark == '\r') {
            if (!str_starts_with(raw, STR("\n"))) buffer_add_char(out, '\n');
            continue;
        }
        int32_t code = read_reference(str_take_until(&raw, ';'));
        if (!is_character(code)) return false;
        char bytes[4];
        buffer_add(out, str_between(bytes, text_put_char(bytes, code)));
    }
    return true;
}

static Str keep(Buffer *text, Arena *arena) {
    Str kept = arena_copy(arena, buffer_text(text));
    buffer_free(text);
    return kept;
}

Str tag_attribute(Tag tag, const char *wanted, Arena *arena) {
    Buffer text = {0};
    for (Str name, value; tag_take_attribute(&tag, &name, &value);)
        if (!text.len && str_equal(name, str_of(wanted))) add_decoded(value, true, &text);
    return keep(&text, arena);
}

Str tags_take_text(Tags *tags, Arena *arena) {
    const char *start = tags->at, *mark = find_any_padded(start, tags->end, '<', '&', '\r');
    if (LIKELY(mark < tags->end && mark[0] == '<' && mark[1] == '/'))
        return str_between(start, tags->at = mark);
    Buffer text = {0};
    for (;;) {
        start = tags->at;
        tags->at = find_any_padded(start, tags->end, '<', '<', '<');
        if (!add_decoded(str_between(start, tags->at), true, &text)) give_up(tags);
        Str data = STR_BLANK;
        if (!is_at_section(tags) || !pass_section(tags, &data)) return keep(&text, arena);
        add_decoded(data, false, &text);
    }
}

/* The UTF-16 unit of the escape that the text starts with, or -1. */
static int32_t read_escape(Str text) {
    return text.len >= 7 && str_starts_with(text, STR("_x")) && text.ptr[6] == '_'
               ? read_code((Str){text.ptr + 2, 4}, 16)
               : -1;
}

bool xlsx_starts_escape(Str text) {
    return read_escape(text) >= 0;
}

Str xlsx_unescape(Str text, Arena *arena) {
    if (LIKELY(find_any_padded(text.ptr, str_end(text), '_', '_', '_') == str_end(text))) return text;
    char *start = arena_reserve(arena, text.len), *to = start;
    while (text.len) {
        int32_t code = read_escape(text),
                low = code >> 10 == 0xD800 >> 10 ? read_escape(str_skip(text, 7)) : -1;
        const bool is_pair = low >> 10 == 0xDC00 >> 10;
        if (is_pair) code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
        if (is_character(code))
            to = text_put_char(to, code);
        else
            *to++ = text.ptr[0];
        text = str_skip(text, is_pair ? 14 : is_character(code) ? 7 : 1);
    }
    return arena_claim(arena, (size_t)(to - start));
}

Str tags_take_string(Tags *tags, Str element, Arena *arena) {
    Str first = STR_BLANK;
    Buffer runs = {0}; /* only if there are several */
    bool is_phonetic = false;
    for (Tag tag;;) {
        if (!tags_next(tags, &tag)) {
            give_up(tags);
            break;
        }
        if (tag.is_end && tag_is(&tag, element)) break;
        if (tag_is(&tag, STR("rPh"))) is_phonetic = !tag.is_end && !tag.is_empty;
        if (!tag_is(&tag, STR("t")) || tag.is_end || tag.is_empty || is_phonetic) continue;
        Str run = xlsx_unescape(tags_take_text(tags, arena), arena);
        if (first.len && !runs.len) buffer_add(&runs, first);
        if (first.len)
            buffer_add(&runs, run);
        else
            first = run;
    }
    return runs.len ? keep(&runs, arena) : first;
}

/* The last place in the text that is outside any `element`, and between tags; 0 if there is none. */
static size_t find_cut(Str text, Str element) {
    const char *bang = text.ptr;
    while ((bang = find_any_padded(bang + 1, str_end(text), '!', '?', '?')) < str_end(text) &&
           bang[-1] != '<')
        continue;
    /* Where no section could hide a tag, it is enough to look back from the end. */
    for (const char *at = str_end(text);
         bang >= str_end(text) && (at = memrchr(text.ptr, '<', (size_t)(at - text.ptr)));) {
        Tags tags = tags_of(str_between(at, str_end(text)));
        Tag tag;
        if (tags_next(&tags, &tag) && tag.is_end && tag_is(&tag, element))
            return (size_t)(tags.at - text.ptr);
    }
    Tags tags = tags_of(text);
    size_t cut = 0;
    bool is_inside = false;
    for (Tag tag; tags_next(&tags, &tag);) {
        if (tag_is(&tag, element)) is_inside = !tag.is_end && !tag.is_empty;
        if (!is_inside) cut = (size_t)(tags.at - text.ptr);
    }
    return cut;
}

Status tags_take_piece(ByteSource *part, Str element, size_t wanted_bytes, Arena *arena, Str *piece,
                       Error *err) {
    for (;; wanted_bytes *= 2) {
        Str ahead;
        TRY(source_peek(part, wanted_bytes, &ahead, err));
        size_t cut = part->has_ended ? ahead.len : find_cut(ahead, element);
        if (cut || part->has_ended) {
            *piece = arena_copy(arena, (Str){ahead.ptr, cut});
            source_skip(part, cut);
            return OK;
        }
        if (ahead.len > LONGEST_VALUE_BYTES)
            return fail(err, "%s: a row or a string is longer than the limit of 64 MiB", part->name);
    }
}
