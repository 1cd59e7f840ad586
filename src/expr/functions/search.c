/* Finding text within text, and replacing or cutting at what is found. Case counts. */
#include "expr/functions/characters.h"

static ALWAYS_INLINE Status give_position(Value *result, Chars chars, const char *found) {
    chars.text.len = found ? (size_t)(found - chars.text.ptr) : 0;
    return give_whole(result, found ? chars_count(chars) + 1 : 0);
}

HOT_KERNEL(first_index, "n:tti") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    Str searched = chars_slice(chars, call->arg_count > 2 ? args[2].number.units - 1 : 0, NUMBER_LIMIT);
    return give_position(result, chars, args[1].text.len ? find_padded(searched, args[1].text) : NULL);
}

HOT_KERNEL(last_index, "n:tt") {
    Chars chars;
    TRY(chars_of(call, args[0].text, &chars));
    Str part = args[1].text;
    size_t places = part.len && part.len <= chars.text.len ? chars.text.len - part.len + 1 : 0;
    while (places) {
        size_t first = places - MIN(places, 32);
        for (uint32_t hits = bits_equal(chars.text.ptr + first, part.ptr[0]) & low_bits(places - first);
             hits;) {
            int last = 31 - __builtin_clz(hits);
            const char *at = chars.text.ptr + first + last;
            if (equal_padded((Str){at, part.len}, part)) return give_position(result, chars, at);
            hits ^= 1U << last;
        }
        places = first;
    }
    return give_whole(result, 0);
}

HOT_KERNEL(contains, "f:tt") {
    return give_whole(result, find_padded(args[0].text, args[1].text) != NULL);
}

HOT_KERNEL(starts_with, "f:tt") {
    Str text = args[0].text, part = args[1].text;
    return give_whole(result, equal_padded((Str){text.ptr, MIN(text.len, part.len)}, part));
}

HOT_KERNEL(ends_with, "f:tt") {
    Str text = args[0].text, part = args[1].text;
    return give_whole(result, equal_padded(str_skip(text, text.len - MIN(text.len, part.len)), part));
}

static ALWAYS_INLINE Str after(Str text, const char *found, size_t len) {
    return str_between(found + len, str_end(text));
}

HOT_KERNEL(replace, "t:ttt") {
    Str text = args[0].text, old = args[1].text, new = args[2].text;
    const char *found = old.len ? find_padded(text, old) : NULL;
    if (!found) return give_text(result, text);
    /* The matches are counted first only where a generous guess at the room would be wasteful. */
    size_t most = text.len;
    if (new.len > old.len && text.len *new.len > 4 * KIB) {
        most = 0;
        for (const char *at = found; at; at = find_padded(after(text, at, old.len), old)) most++;
    }
    char *to;
    TRY(call_reserve(call, text.len + most * (new.len - MIN(new.len, old.len)), 1, &to));
    for (; found; found = find_padded(text, old)) {
        to = copy_padded(copy_padded(to, str_between(text.ptr, found)), new);
        text = after(text, found, old.len);
    }
    return give_written(call, result, copy_padded(to, text));
}

/* The first character of the text that is in the set, or an empty Str at its end. */
static ALWAYS_INLINE Str find_any(Str text, Chars set) {
    for (size_t at = 0; at < text.len; at += 32) {
        uint32_t hits = 0;
        for (Str rest = set.text; rest.len; rest = str_skip(rest, first_char(rest).len))
            hits |= bits_equal(text.ptr + at, rest.ptr[0]);
        for (hits &= low_bits(text.len - at); hits; hits &= hits - 1) {
            Str character = first_char(str_skip(text, at + (size_t)__builtin_ctz(hits)));
            if (character.len == 1 || find_padded(set.text, character)) return character;
        }
    }
    return str_skip(text, text.len);
}

/* For ASCII sets, when nothing is dropped. Going backwards lets the first place in `from` win. */
static ALWAYS_INLINE Str swap_bytes(Str text, Str from, Str into, Arena *arena) {
    char *to = arena_reserve(arena, text.len);
    for (size_t at = 0; at < text.len; at += 32) {
        const Bytes16 low = load16(text.ptr + at), high = load16(text.ptr + at + 16);
        Bytes16 new_low = low, new_high = high;
        for (size_t i = from.len; i-- > 0;) {
            new_low ^= (new_low ^ (signed char)into.ptr[i]) & (low == (signed char)from.ptr[i]);
            new_high ^= (new_high ^ (signed char)into.ptr[i]) & (high == (signed char)from.ptr[i]);
        }
        store16(to + at, new_low);
        store16(to + at + 16, new_high);
    }
    return arena_claim(arena, text.len);
}

HOT_KERNEL(translate, "t:ttt") {
    Chars chars, from, into;
    TRY(chars_of(call, args[0].text, &chars));
    TRY(chars_of(call, args[1].text, &from));
    TRY(chars_of(call, args[2].text, &into));
    Str text = chars.text, found;
    if (from.is_ascii && into.is_ascii && from.text.len <= into.text.len)
        return give_text(result, swap_bytes(text, from.text, into.text, call->arena));
    char *to = arena_reserve(call->arena, (into.is_ascii ? 1 : 4) * text.len);
    for (; (found = find_any(text, from)).len; text = after(text, found.ptr, found.len)) {
        Chars before = {str_between(from.text.ptr, find_padded(from.text, found)), from.is_ascii};
        to = copy_padded(copy_padded(to, str_between(text.ptr, found.ptr)),
                         chars_slice(into, chars_count(before), 1));
    }
    return give_written(call, result, copy_padded(to, text));
}

HOT_KERNEL(scan_field, "t:tit") {
    Chars chars, delimiters = chars_of_space();
    TRY(chars_of(call, args[0].text, &chars));
    if (call->arg_count > 2) TRY(chars_of(call, args[2].text, &delimiters));
    Str text = chars.text, found;
    int64_t wanted = args[1].number.units;
    if (wanted < 0) {
        wanted += 2;
        for (Str rest = text; (found = find_any(rest, delimiters)).len;
             rest = after(rest, found.ptr, found.len))
            wanted++;
    }
    for (; (found = find_any(text, delimiters)).len && wanted > 1; wanted--)
        text = after(text, found.ptr, found.len);
    return give_text(result, wanted == 1 ? str_between(text.ptr, found.ptr) : STR_BLANK);
}

const Function functions_search[] = {
    {"index", "n:tt[i", "index(s, part [, from])", "The position of the first part at or after from, or 0.",
     first_index, first_index_batch, .aliases = "find"},
    {"rindex", "n:tt", "rindex(s, part)", "The position of the last part, or 0.", last_index,
     last_index_batch},
    {"contains", "f:tt", "contains(s, part)", "Whether part occurs in s.", contains, contains_batch},
    {"starts_with", "f:tt", "starts_with(s, part)", "Whether s starts with part.", starts_with,
     starts_with_batch},
    {"ends_with", "f:tt", "ends_with(s, part)", "Whether s ends with part.", ends_with, ends_with_batch},
    {"replace", "t:ttt", "replace(s, old, new)", "s with every old replaced by new.", replace, replace_batch,
     .aliases = "substitute"},
    {"translate", "t:ttt", "translate(s, from, to)",
     "Replaces each character of from by the one at its place in to, or drops it if there is none.",
     translate, translate_batch},
    {"scan", "t:ti[t", "scan(s, n [, delimiters])",
     "Field n, where a space, or each of the delimiters, ends a field. A negative n counts from the end.",
     scan_field, scan_field_batch},
    {0},
};
