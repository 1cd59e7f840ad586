/* Text. Positions count characters from 1. A part of an argument is returned as a view, not a copy. */
#include "expr/functions/characters.h"
#include "value/text.h"

HOT_KERNEL(substring, "t:tii") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    int64_t start = args[1].number.units, count = call->arg_count > 2 ? args[2].number.units : NUMBER_LIMIT;
    return give_text(result, chars_slice(chars, start < 0 ? chars_count(chars) + start : start - 1, count));
}

HOT_KERNEL(left, "t:ti") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    return give_text(result, chars_slice(chars, 0, args[1].number.units));
}

HOT_KERNEL(right, "t:ti") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    return give_text(result, chars_slice(chars, chars_count(chars) - args[1].number.units, NUMBER_LIMIT));
}

HOT_KERNEL(length, "n:t") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    return give_whole(result, chars_count(chars));
}

static ALWAYS_INLINE Status join(Call *call, const Value *args, const Operand *operands, size_t row,
                                 Str *joined) {
#define PIECE(i) (args ? args[i].text : ((const Str *)operands[i].data)[row & operands[i].mask])
    const size_t count = call->arg_count;
    size_t len = 0;
    char *to;
    for (size_t i = 0; i < count; i++) len += PIECE(i).len;
    TRY(call_reserve(call, len, 1, &to));
    for (size_t i = 0; i < count; i++) to = copy_padded(to, PIECE(i));
    *joined = arena_claim(call->arena, len);
    return OK;
#undef PIECE
}

KERNEL(concatenate) {
    ASSUME(args);
    return join(call, args, NULL, 0, &result->text);
}

static Status concatenate_batch(Call *call, const Operand *args, size_t count, void *results) {
    for (size_t row = 0; row < count; row++) {
        call->index = row;
        TRY(join(call, NULL, args, row, (Str *)results + row));
    }
    return OK;
}

#define CASE_MAPPER(name, letter_case)                                                                   \
    HOT_KERNEL(name, "t:t") {                                                                            \
        Chars chars;                                                                                     \
        TRY(chars_of(call, args[0].text, &chars));                                                       \
        return give_text(result, text_to_case(chars.text, letter_case, call->arena));                    \
    }                                                                                                    \
    static Status name##_all(Call *call, const Operand *args, size_t count, void *results) {             \
        return args->mask && texts_to_case_quickly(args->data, count, letter_case, results, call->arena) \
                   ? OK                                                                                  \
                   : name##_batch(call, args, count, results);                                           \
    }

CASE_MAPPER(upper, CASE_UPPER)
CASE_MAPPER(lower, CASE_LOWER)

/* In text that is already small, only the first letter of each word needs more work. */
static ALWAYS_INLINE Str capitalize_ascii(Str text, Arena *arena) {
    Str small = text_to_case(text, CASE_LOWER, arena);
    char *letters = (char *)small.ptr;
    uint32_t carried = 0;
    for (size_t at = 0; at < small.len; at += 32) {
        uint32_t is_letter = BITS_WHERE(letters + at, (bytes >= 'a') & (bytes <= 'z'));
        uint32_t in_word = is_letter | BITS_WHERE(letters + at, (bytes >= '0') & (bytes <= '9'));
        for (uint32_t rest = is_letter & ~(in_word << 1 | carried) & low_bits(small.len - at); rest;
             rest &= rest - 1)
            letters[at + (size_t)__builtin_ctz(rest)] ^= 0x20;
        carried = in_word >> 31;
    }
    return small;
}

HOT_KERNEL(capitalize, "t:t") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    if (chars.is_ascii) return give_text(result, capitalize_ascii(chars.text, call->arena));
    char *to = arena_reserve(call->arena, 2 * chars.text.len);
    bool is_in_word = false;
    for (Str rest = chars.text; rest.len;) {
        char byte = rest.ptr[0];
        if (!(byte & 0x80)) {
            *to++ = (char)(is_letter(byte) ? (byte & ~0x20) | is_in_word << 5 : byte);
            is_in_word = is_letter(byte) || is_digit(byte);
            rest = str_skip(rest, 1);
            continue;
        }
        int32_t character = text_take_char(&rest);
        to = text_put_char(to, text_char_to_case(character, is_in_word ? CASE_LOWER : CASE_UPPER));
        is_in_word = text_char_is_alphanumeric(character);
    }
    return give_written(call, result, to);
}

static ALWAYS_INLINE Status trim_ends(Call *call, const Value *args, bool from_left, bool from_right,
                                      Value *result) {
    Str text = args[0].text;
    if (call->arg_count == 1) {
        while (from_left && text.len && is_white(text.ptr[0])) text = str_skip(text, 1);
        while (from_right && text.len && is_white(text.ptr[text.len - 1])) text.len--;
        return give_text(result, text);
    }
    Chars checked, set;
    TRY(chars_of(call, text, &checked));
    TRY(chars_of(call, args[1].text, &set));
    while (from_left && text.len && find_padded(set.text, first_char(text)))
        text = str_skip(text, first_char(text).len);
    while (from_right && text.len && find_padded(set.text, last_char(text))) text.len -= last_char(text).len;
    return give_text(result, text);
}

HOT_KERNEL(trim_both, "t:tt") {
    return trim_ends(call, args, true, true, result);
}

HOT_KERNEL(trim_left, "t:tt") {
    return trim_ends(call, args, true, false, result);
}

HOT_KERNEL(trim_right, "t:tt") {
    return trim_ends(call, args, false, true, result);
}

static ALWAYS_INLINE char *put_copies(char *to, Str text, size_t count) {
    if (text.len != 1) {
        for (size_t i = 0; i < count; i++) to = copy_padded(to, text);
        return to;
    }
    Bytes16 run = (Bytes16){0} + (signed char)text.ptr[0];
    for (size_t done = 0; done <= count; done += 32) store16(to + done, run), store16(to + done + 16, run);
    return to + count;
}

static ALWAYS_INLINE Status pad(Call *call, const Value *args, bool on_left, Value *result) {
    Chars text, filler = chars_of_space();
    TRY(chars_of(call, args[0].text, &text));
    if (call->arg_count > 2) TRY(chars_of(call, args[2].text, &filler));
    int64_t missing = MAX(args[1].number.units - chars_count(text), 0), filler_count = chars_count(filler);
    if (!filler_count) return give_text(result, text.text);
    Str rest = STR_BLANK;
    if (filler_count > 1) {
        rest = chars_slice(filler, 0, missing % filler_count);
        missing /= filler_count;
    }
    size_t copies = MIN((size_t)missing, LONGEST_VALUE_BYTES + 1);
    char *to;
    TRY(call_reserve(call, copies * filler.text.len + rest.len + text.text.len, 1, &to));
    if (!on_left) to = copy_padded(to, text.text);
    to = copy_padded(put_copies(to, filler.text, copies), rest);
    return give_written(call, result, on_left ? copy_padded(to, text.text) : to);
}

HOT_KERNEL(pad_left, "t:tit") {
    return pad(call, args, true, result);
}

HOT_KERNEL(pad_right, "t:tit") {
    return pad(call, args, false, result);
}

HOT_KERNEL(repeat, "t:ti") {
    size_t count = args[0].text.len ? (size_t)MAX(args[1].number.units, 0) : 0;
    char *start;
    TRY(call_reserve(call, count, args[0].text.len, &start));
    return give_written(call, result, put_copies(start, args[0].text, count));
}

HOT_KERNEL(reverse, "t:t") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    char *to = arena_reserve(call->arena, chars.text.len);
    for (Str rest = chars.text; rest.len;) {
        Str character = chars.is_ascii ? str_skip(rest, rest.len - 1) : last_char(rest);
        store64(to, load64(character.ptr));
        to += character.len;
        rest.len -= character.len;
    }
    return give_written(call, result, to);
}

KERNEL(character_of) {
    int64_t code = args[0].number.units;
    if (code < 0 || code >= TEXT_RAW_BYTE || (code >= 0xD800 && code <= 0xDFFF))
        return fail(call->err, "chr: %lld is not the code point of a character", (long long)code);
    char *start = arena_reserve(call->arena, 4);
    return give_written(call, result, code ? text_put_char(start, (int32_t)code) : start);
}

HOT_KERNEL(code_of, "n:t") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    return give_whole(result, chars.text.len ? text_take_char(&chars.text) : 0);
}

const Function functions_string[] = {
    {"substr", "t:ti[i", "substr(s, start [, count])",
     "That many characters, or all, from start on. A negative start counts from the end.", substring,
     substring_batch},
    {"left", "t:ti", "left(s, count)", "The first characters of s.", left, left_batch},
    {"right", "t:ti", "right(s, count)", "The last characters of s.", right, right_batch},
    {"length", "n:t", "length(s)", "The number of characters.", length, length_batch},
    {"concat", "t:t*", "concat(a, ...)", "The arguments, joined.", concatenate, concatenate_batch},
    {"upper", "t:t", "upper(s)", "s in capitals, accented letters included.", upper, upper_all},
    {"lower", "t:t", "lower(s)", "s in small letters.", lower, lower_all},
    {"capitalize", "t:t", "capitalize(s)", "Each word with a capital first letter, and the rest small.",
     capitalize, capitalize_batch},
    {"trim", "t:t[t", "trim(s [, set])", "Strips white space, or the characters of set, from both ends.",
     trim_both, trim_both_batch},
    {"ltrim", "t:t[t", "ltrim(s [, set])", "As trim, from the left only.", trim_left, trim_left_batch},
    {"rtrim", "t:t[t", "rtrim(s [, set])", "As trim, from the right only.", trim_right, trim_right_batch},
    {"lpad", "t:ti[t", "lpad(s, width [, pad])", "Pads on the left with spaces or pad. Never cuts.", pad_left,
     pad_left_batch},
    {"rpad", "t:ti[t", "rpad(s, width [, pad])", "Pads on the right with spaces or pad. Never cuts.",
     pad_right, pad_right_batch},
    {"repeat", "t:ti", "repeat(s, count)", "That many copies of s.", repeat, repeat_batch},
    {"reverse", "t:t", "reverse(s)", "The characters in reverse order.", reverse, reverse_batch},
    {"chr", "t:i", "chr(n)", "The character with code point n; blank for 0.", character_of},
    {"ord", "n:t", "ord(s)", "The code point of the first character; 0 for blank.", code_of, code_of_batch,
     .aliases = "ascii"},
    {0},
};
