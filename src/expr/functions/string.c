/* Text. Positions count characters from 1. A part of an argument is returned as a view, not a copy. */
#include "expr/function.h"
#include "value/text.h"

/* Text whose characters can be counted, quickly if it is ASCII. */
typedef struct {
    Str text;
    bool is_ascii;
} Chars;

static ALWAYS_INLINE Status chars_of(Call *call, Str text, Chars *chars) {
    chars->text = text;
    return call_check_characters(call, text, &chars->is_ascii);
}

static ALWAYS_INLINE int64_t count_of(Chars chars) {
    return (int64_t)(chars.is_ascii ? chars.text.len : text_char_count(chars.text));
}

/* The offset in bytes of a character, kept within the text. */
static ALWAYS_INLINE size_t offset_of(Chars chars, int64_t index) {
    size_t clipped = (size_t)MAX(index, 0);
    return chars.is_ascii ? MIN(clipped, chars.text.len) : text_char_offset(chars.text, clipped);
}

static ALWAYS_INLINE Str slice(Chars chars, int64_t first, int64_t count) {
    chars.text = str_skip(chars.text, offset_of(chars, first));
    return (Str){chars.text.ptr, offset_of(chars, count)};
}

static Status check_all(Call *call, const Value *args) {
    bool is_ascii;
    for (size_t i = 0; i < call->arg_count; i++)
        if (call->expr->arg_kinds[i] == 't') TRY(call_check_characters(call, args[i].text, &is_ascii));
    return OK;
}

static const char *find(Str text, Str part) {
    return part.len == 1 ? memchr(text.ptr, part.ptr[0], text.len)
                         : memmem(text.ptr, text.len, part.ptr, part.len);
}

static Str first_char(Str text) {
    Str rest = text;
    text_take_char(&rest);
    return str_between(text.ptr, rest.ptr);
}

static Str last_char(Str text) {
    size_t start = text.len - 1;
    while (start && (text.ptr[start] & 0xC0) == 0x80) start--;
    return str_skip(text, start);
}

HOT_KERNEL(substring, "t:tii") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    int64_t start = args[1].number.units, count = call->arg_count > 2 ? args[2].number.units : NUMBER_LIMIT;
    return give_text(result, slice(chars, start < 0 ? count_of(chars) + start : start - 1, count));
}

HOT_KERNEL(left, "t:ti") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    return give_text(result, slice(chars, 0, args[1].number.units));
}

HOT_KERNEL(right, "t:ti") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    return give_text(result, slice(chars, count_of(chars) - args[1].number.units, NUMBER_LIMIT));
}

HOT_KERNEL(length, "n:t") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    return give_whole(result, count_of(chars));
}

KERNEL(concatenate) {
    size_t len = 0;
    char *start;
    for (size_t i = 0; i < call->arg_count; i++) len += args[i].text.len;
    TRY(call_reserve(call, len, 1, &start));
    char *to = start;
    for (size_t i = 0; i < call->arg_count; i++) to = copy_padded(to, args[i].text);
    return give_written(call, result, to);
}

#define CASE_MAPPER(name, letter_case)                                                  \
    HOT_KERNEL(name, "t:t") {                                                           \
        bool is_ascii;                                                                  \
        TRY(call_check_characters(call, args[0].text, &is_ascii));                      \
        return give_text(result, text_to_case(args[0].text, letter_case, call->arena)); \
    }

CASE_MAPPER(upper, CASE_UPPER)
CASE_MAPPER(lower, CASE_LOWER)

KERNEL(capitalize) {
    TRY(check_all(call, args));
    char *start = arena_reserve(call->arena, 2 * args[0].text.len), *to = start;
    bool is_in_word = false;
    for (Str rest = args[0].text; rest.len;) {
        int32_t character = text_take_char(&rest);
        to = text_put_char(to, text_char_to_case(character, is_in_word ? CASE_LOWER : CASE_UPPER));
        is_in_word = text_char_is_alphanumeric(character);
    }
    return give_written(call, result, to);
}

static Status trim_ends(Call *call, const Value *args, bool from_left, bool from_right, Value *result) {
    Str text = args[0].text;
    if (call->arg_count == 1) {
        Str inner = str_trim_white(text);
        if (!inner.len) return give_text(result, STR_BLANK);
        return give_text(result, str_between(from_left ? inner.ptr : text.ptr,
                                             from_right ? str_end(inner) : str_end(text)));
    }
    TRY(check_all(call, args));
    while (from_left && text.len && find(args[1].text, first_char(text))) text_take_char(&text);
    while (from_right && text.len && find(args[1].text, last_char(text))) text.len -= last_char(text).len;
    return give_text(result, text);
}

KERNEL(trim_both) {
    return trim_ends(call, args, true, true, result);
}

KERNEL(trim_left) {
    return trim_ends(call, args, true, false, result);
}

KERNEL(trim_right) {
    return trim_ends(call, args, false, true, result);
}

static char *put_copies(char *to, Str text, size_t count) {
    if (text.len == 1) return (char *)memset(to, text.ptr[0], count) + count;
    for (size_t i = 0; i < count; i++) to = mempcpy(to, text.ptr, text.len);
    return to;
}

static Status pad(Call *call, const Value *args, bool on_left, Value *result) {
    Chars text, filler = {STR(" "), true};
    TRY(chars_of(call, args[0].text, &text));
    if (call->arg_count > 2) TRY(chars_of(call, args[2].text, &filler));
    int64_t missing = args[1].number.units - count_of(text), filler_count = count_of(filler);
    if (missing <= 0 || !filler_count) return give_text(result, text.text);
    size_t copies = MIN((size_t)(missing / filler_count), LONGEST_VALUE_BYTES + 1);
    Str rest = slice(filler, 0, missing % filler_count);
    char *start;
    TRY(call_reserve(call, copies * filler.text.len + rest.len + text.text.len, 1, &start));
    char *to = on_left ? start : copy_padded(start, text.text);
    to = mempcpy(put_copies(to, filler.text, copies), rest.ptr, rest.len);
    return give_written(call, result, on_left ? copy_padded(to, text.text) : to);
}

KERNEL(pad_left) {
    return pad(call, args, true, result);
}

KERNEL(pad_right) {
    return pad(call, args, false, result);
}

static Status give_position(Value *result, Chars chars, const char *found) {
    chars.text.len = found ? (size_t)(found - chars.text.ptr) : 0;
    return give_whole(result, found ? count_of(chars) + 1 : 0);
}

KERNEL(first_index) {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    Str searched = slice(chars, call->arg_count > 2 ? args[2].number.units - 1 : 0, NUMBER_LIMIT);
    return give_position(result, chars, args[1].text.len ? find(searched, args[1].text) : NULL);
}

KERNEL(last_index) {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    Str before = chars.text, part = args[1].text;
    while (before.len && !str_ends_with(before, part)) before.len--;
    return give_position(result, chars, before.len && part.len ? str_end(before) - part.len : NULL);
}

HOT_KERNEL(contains, "f:tt") {
    return give_whole(result, find(args[0].text, args[1].text) != NULL);
}

HOT_KERNEL(starts_with, "f:tt") {
    return give_whole(
        result, equal_padded((Str){args[0].text.ptr, MIN(args[0].text.len, args[1].text.len)}, args[1].text));
}

HOT_KERNEL(ends_with, "f:tt") {
    return give_whole(result, str_ends_with(args[0].text, args[1].text));
}

KERNEL(replace) {
    Str text = args[0].text, old = args[1].text, new = args[2].text;
    size_t count = 0;
    const char *found;
    for (Str rest = text; old.len && (found = find(rest, old));
         rest = str_between(found + old.len, str_end(text)))
        count++;
    if (!count) return give_text(result, text);
    char *start;
    TRY(call_reserve(call, text.len - count * old.len + count * new.len, 1, &start));
    char *to = start;
    for (; (found = find(text, old)); text = str_between(found + old.len, str_end(text)))
        to = copy_padded(copy_padded(to, str_between(text.ptr, found)), new);
    return give_written(call, result, copy_padded(to, text));
}

KERNEL(translate) {
    Chars from, into;
    TRY(check_all(call, args));
    TRY(chars_of(call, args[1].text, &from));
    TRY(chars_of(call, args[2].text, &into));
    char *start = arena_reserve(call->arena, (into.is_ascii ? 1 : 4) * args[0].text.len), *to = start;
    for (Str rest = args[0].text; rest.len;) {
        Str character = first_char(rest);
        rest = str_skip(rest, character.len);
        const char *found = find(from.text, character);
        if (found)
            character = slice(into, count_of((Chars){str_between(from.text.ptr, found), from.is_ascii}), 1);
        to = copy_padded(to, character);
    }
    return give_written(call, result, to);
}

/* The first character of the text that is one of the delimiters, or an empty Str at its end. */
static Str find_delimiter(Str text, Str delimiters) {
    if (delimiters.len == 1) {
        const char *found = find(text, delimiters);
        return found ? (Str){found, 1} : str_skip(text, text.len);
    }
    while (text.len && !find(delimiters, first_char(text))) text_take_char(&text);
    return text.len ? first_char(text) : text;
}

KERNEL(scan_field) {
    TRY(check_all(call, args));
    Str text = args[0].text, delimiters = call->arg_count > 2 ? args[2].text : STR(" "), found;
    int64_t wanted = args[1].number.units;
    if (wanted < 0) {
        wanted += 2;
        for (Str rest = text; (found = find_delimiter(rest, delimiters)).len;
             rest = str_between(str_end(found), str_end(text)))
            wanted++;
    }
    for (found = find_delimiter(text, delimiters); wanted > 1 && found.len; wanted--) {
        text = str_between(str_end(found), str_end(text));
        found = find_delimiter(text, delimiters);
    }
    return give_text(result, wanted == 1 ? str_between(text.ptr, found.ptr) : STR_BLANK);
}

KERNEL(repeat) {
    size_t count = args[0].text.len ? (size_t)MAX(args[1].number.units, 0) : 0;
    char *start;
    TRY(call_reserve(call, count, args[0].text.len, &start));
    return give_written(call, result, put_copies(start, args[0].text, count));
}

KERNEL(reverse) {
    TRY(check_all(call, args));
    char *start = arena_reserve(call->arena, args[0].text.len), *to = start;
    for (Str rest = args[0].text; rest.len; rest.len -= last_char(rest).len)
        to = copy_padded(to, last_char(rest));
    return give_written(call, result, to);
}

KERNEL(character_of) {
    int64_t code = args[0].number.units;
    if (code < 0 || code >= TEXT_RAW_BYTE || (code >= 0xD800 && code <= 0xDFFF))
        return fail(call->err, "chr: %lld is not the code point of a character", (long long)code);
    char *start = arena_reserve(call->arena, 4);
    return give_written(call, result, code ? text_put_char(start, (int32_t)code) : start);
}

KERNEL(code_of) {
    TRY(check_all(call, args));
    Str text = args[0].text;
    return give_whole(result, text.len ? text_take_char(&text) : 0);
}

const Function functions_string[] = {
    {"substr", "t:ti[i", "substr(s, start [, count])",
     "That many characters, or all, from start on. A negative start counts from the end.", substring,
     substring_batch},
    {"left", "t:ti", "left(s, count)", "The first characters of s.", left, left_batch},
    {"right", "t:ti", "right(s, count)", "The last characters of s.", right, right_batch},
    {"length", "n:t", "length(s)", "The number of characters.", length, length_batch},
    {"concat", "t:t*", "concat(a, ...)", "The arguments, joined.", concatenate},
    {"upper", "t:t", "upper(s)", "s in capitals, accented letters included.", upper, upper_batch},
    {"lower", "t:t", "lower(s)", "s in small letters.", lower, lower_batch},
    {"capitalize", "t:t", "capitalize(s)", "Each word with a capital first letter, and the rest small.",
     capitalize},
    {"trim", "t:t[t", "trim(s [, set])", "Strips white space, or the characters of set, from both ends.",
     trim_both},
    {"ltrim", "t:t[t", "ltrim(s [, set])", "As trim, from the left only.", trim_left},
    {"rtrim", "t:t[t", "rtrim(s [, set])", "As trim, from the right only.", trim_right},
    {"lpad", "t:ti[t", "lpad(s, width [, pad])", "Pads on the left with spaces or pad. Never cuts.",
     pad_left},
    {"rpad", "t:ti[t", "rpad(s, width [, pad])", "Pads on the right with spaces or pad. Never cuts.",
     pad_right},
    {"index", "n:tt[i", "index(s, part [, from])", "The position of the first part at or after from, or 0.",
     first_index, .aliases = "find"},
    {"rindex", "n:tt", "rindex(s, part)", "The position of the last part, or 0.", last_index},
    {"contains", "f:tt", "contains(s, part)", "Whether part occurs in s.", contains, contains_batch},
    {"starts_with", "f:tt", "starts_with(s, part)", "Whether s starts with part.", starts_with,
     starts_with_batch},
    {"ends_with", "f:tt", "ends_with(s, part)", "Whether s ends with part.", ends_with, ends_with_batch},
    {"replace", "t:ttt", "replace(s, old, new)", "s with every old replaced by new.", replace,
     .aliases = "substitute"},
    {"translate", "t:ttt", "translate(s, from, to)",
     "Replaces each character of from by the one at its place in to, or drops it if there is none.",
     translate},
    {"scan", "t:ti[t", "scan(s, n [, delimiters])",
     "Field n, where a space, or each of the delimiters, ends a field. A negative n counts from the end.",
     scan_field},
    {"repeat", "t:ti", "repeat(s, count)", "That many copies of s.", repeat},
    {"reverse", "t:t", "reverse(s)", "The characters in reverse order.", reverse},
    {"chr", "t:i", "chr(n)", "The character with code point n; blank for 0.", character_of},
    {"ord", "n:t", "ord(s)", "The code point of the first character; 0 for blank.", code_of,
     .aliases = "ascii"},
    {0},
};
