#include "value/number_format.h"

#include "value/number_print.h"

#include <stdio.h>

#define LONGEST_PATTERN_BYTES 1000

typedef struct {
    Str prefix, suffix;
} Affixes;

struct NumberFormat {
    Affixes positive, negative;
    int least_whole, most_whole; /* digits; the most counts only in scientific form */
    int least_decimals, most_decimals;
    int group_size;      /* 0 for no grouping */
    int exponent_digits; /* 0 unless the form is scientific */
    int shift;           /* 2 for per cent, 3 for per mille */
    bool always_has_point;
};

typedef struct {
    Str rest;
    Arena *arena;
    const char *fault;
} Parser;

static bool take(Parser *parser, Str wanted) {
    if (!str_starts_with(parser->rest, wanted)) return false;
    parser->rest = str_skip(parser->rest, wanted.len);
    return true;
}

static bool starts_with_digit_place(Str text) {
    return text.len && is_one_of(text.ptr[0], "#0");
}

/* A point or comma that no digit place follows is plain text, as in "Rs. 0". */
static bool ends_affix(Str rest) {
    return rest.ptr[0] == ';' || starts_with_digit_place(str_skip(rest, is_one_of(rest.ptr[0], ".,")));
}

static Str take_affix(Parser *parser, NumberFormat *format) {
    char *start = arena_reserve(parser->arena, parser->rest.len), *to = start, quote = 0;
    while (parser->rest.len && (quote || !ends_affix(parser->rest))) {
        char c = parser->rest.ptr[0];
        if (!quote && c == '%') format->shift = 2;
        if (!quote && str_starts_with(parser->rest, STR("‰"))) format->shift = 3;
        parser->rest = str_skip(parser->rest, 1);
        bool is_quote = quote ? c == quote : c == '\'' || c == '"';
        if (is_quote && !take(parser, (Str){&c, 1}))
            quote = (char)(quote ? 0 : c);
        else
            *to++ = c;
    }
    if (quote) parser->fault = "a quote is never closed";
    return arena_claim(parser->arena, (size_t)(to - start));
}

static int take_run(Parser *parser, Str place) {
    int count = 0;
    while (take(parser, place)) count++;
    return count;
}

static void take_whole_places(Parser *parser, NumberFormat *format) {
    bool is_grouped = false;
    for (;;) {
        int optional = take_run(parser, STR("#"));
        if (optional && format->least_whole) parser->fault = "before the point, # cannot follow 0";
        int required = take_run(parser, STR("0"));
        format->least_whole += required;
        format->most_whole += optional + required;
        if (is_grouped) format->group_size = optional + required;
        if (!optional && !required && is_grouped) parser->fault = "# or 0 must follow a comma";
        if (starts_with_digit_place(parser->rest)) continue;
        if (!take(parser, STR(","))) return;
        is_grouped = true;
    }
}

static void take_places(Parser *parser, NumberFormat *format) {
    take_whole_places(parser, format);
    if (take(parser, STR("."))) {
        format->least_decimals = take_run(parser, STR("0"));
        format->most_decimals = format->least_decimals + take_run(parser, STR("#"));
        format->always_has_point = !format->most_decimals;
        /* With no 0 at all, Java reads #.## as 0.## and .## as .0#. */
        if (!format->least_whole && !format->least_decimals)
            *(format->most_whole ? &format->least_whole : &format->least_decimals) = 1;
    }
    if (!format->most_whole && !format->most_decimals) parser->fault = "it needs a # or a 0";
    if (take(parser, STR("E0"))) format->exponent_digits = 1 + take_run(parser, STR("0"));
}

static Affixes take_section(Parser *parser, NumberFormat *format) {
    Affixes affixes = {take_affix(parser, format)};
    take_places(parser, format);
    affixes.suffix = take_affix(parser, format);
    return affixes;
}

Status number_format_compile(Str pattern, Arena *arena, const NumberFormat **format, Error *err) {
    if (pattern.len > LONGEST_PATTERN_BYTES)
        return fail(err, "a number format is longer than the limit of 1,000 bytes");
    Parser parser = {pattern, arena};
    NumberFormat *made = ARENA_NEW(arena, NumberFormat), ignored = {0};
    Affixes positive = made->positive = made->negative = take_section(&parser, made);
    if (take(&parser, STR(";")) && parser.rest.len) made->negative = take_section(&parser, &ignored);
    if (str_equal(made->negative.prefix, positive.prefix) &&
        str_equal(made->negative.suffix, positive.suffix))
        made->negative.prefix =
            str_of(arena_printf(arena, "-%.*s", (int)positive.prefix.len, positive.prefix.ptr));
    if (parser.rest.len)
        parser.fault = parser.rest.ptr[0] == ';'
                           ? "it takes two parts at most, for positive and negative numbers"
                           : "its digits must stand together, as in #,##0.00#; quote a # or 0 that is text";
    *format = made;
    return parser.fault ? fail(err, "bad number format \"%.*s\": %s", STR_SHOWN(pattern), parser.fault) : OK;
}

/* A magnitude as significant digits; zero has none. */
typedef struct {
    Str text;
    int point; /* how many of them, or of the zeros after them, stand before the point; may be negative */
} Digits;

static Digits digits_of(Wide value, Arena *arena) {
    if (!value.units) return (Digits){STR_BLANK, 0};
    Int128 size = value.units < 0 ? -value.units : value.units;
    Str text = size < NUMBER_LIMIT ? number_print(number_exact((int64_t)size, 0), arena)
                                   : wide_print((Wide){size, 0}, arena);
    int point = (int)text.len - value.scale;
    while (text.ptr[text.len - 1] == '0') text.len--;
    return (Digits){text, point};
}

static ALWAYS_INLINE char digit_at(Digits digits, int index) {
    return (char)((size_t)index < digits.text.len ? digits.text.ptr[index] : '0');
}

static char *put_digits(char *to, Digits digits, int whole_count, int group_size, int decimals,
                        bool has_point) {
    int in_group = group_size ? (whole_count - 1) % group_size + 1 : whole_count;
    for (int i = digits.point - whole_count; i < digits.point; i++) {
        if (in_group-- == 0) *to++ = ',', in_group = group_size - 1;
        *to++ = digit_at(digits, i);
    }
    if (has_point || decimals > 0) *to++ = '.';
    for (int i = 0; i < decimals; i++) *to++ = digit_at(digits, digits.point + i);
    return to;
}

static char *put_plain(char *to, const NumberFormat *format, Digits digits) {
    int decimals = MAX((int)digits.text.len - digits.point, format->least_decimals);
    int whole_count = MAX(MAX(digits.point, format->least_whole), !decimals);
    return put_digits(to, digits, whole_count, format->group_size, decimals, format->always_has_point);
}

/* With # before the point, as in ##0.0E0, the exponent is a multiple of the places there. */
static char *put_scientific(char *to, const NumberFormat *format, Digits digits) {
    int step = format->most_whole, whole_count = format->least_whole;
    if (step > 1 && step > whole_count)
        whole_count = digits.text.len ? ((digits.point - 1) % step + step) % step + 1 : 1;
    int exponent = digits.text.len ? digits.point - whole_count : 0;
    int total = MAX(MAX((int)digits.text.len, format->least_whole + format->least_decimals), !whole_count);
    digits.point = whole_count;
    to = put_digits(to, digits, whole_count, 0, total - whole_count, format->always_has_point);
    return to + sprintf(to, "E%.*d", format->exponent_digits, exponent);
}

Str number_format_print(const NumberFormat *format, Wide value, Arena *arena) {
    value.scale -= format->shift;
    int decimals = format->most_decimals;
    if (format->exponent_digits) decimals += format->most_whole + value.scale - wide_digit_count(value.units);
    if (value.scale > decimals) value = wide_round(value, decimals, ROUND_HALF_EVEN);
    Digits digits = digits_of(value, arena);
    const Affixes *affixes = value.units < 0 ? &format->negative : &format->positive;
    int places = MAX(digits.point, format->most_whole) + format->most_decimals + format->exponent_digits;
    char *start = arena_reserve(arena, affixes->prefix.len + affixes->suffix.len + 2 * (size_t)places + 16);
    char *to = copy_padded(start, affixes->prefix);
    to = format->exponent_digits ? put_scientific(to, format, digits) : put_plain(to, format, digits);
    return arena_claim(arena, (size_t)(copy_padded(to, affixes->suffix) - start));
}
