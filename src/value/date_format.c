#include "value/date_format.h"

#include <strings.h>

typedef enum {
    SHOWN_LITERAL,
    SHOWN_DIGITS,
    SHOWN_SHORT_NAME,
    SHOWN_FULL_NAME,
    SHOWN_MERIDIEM,
    SHOWN_FRACTION
} Appearance;

typedef struct DateToken {
    uint8_t appearance, field;
    uint8_t width; /* of digits; 1 stands for one or two */
    char literal;
} DateToken;

typedef struct {
    const char *spelling;
    DateToken token;
} Spelling;

/* Longer spellings come first. */
static const Spelling letter_spellings[] = {
    {"YYYY", {SHOWN_DIGITS, PART_YEAR, 4}},    {"YY", {SHOWN_DIGITS, PART_YEAR, 2}},
    {"MMMM", {SHOWN_FULL_NAME, PART_MONTH}},   {"MMM", {SHOWN_SHORT_NAME, PART_MONTH}},
    {"MM", {SHOWN_DIGITS, PART_MONTH, 2}},     {"M", {SHOWN_DIGITS, PART_MONTH, 1}},
    {"DD", {SHOWN_DIGITS, PART_DAY, 2}},       {"D", {SHOWN_DIGITS, PART_DAY, 1}},
    {"AAAA", {SHOWN_FULL_NAME, PART_WEEKDAY}}, {"AAA", {SHOWN_SHORT_NAME, PART_WEEKDAY}},
    {"Q", {SHOWN_DIGITS, PART_QUARTER, 1}},    {"WW", {SHOWN_DIGITS, PART_WEEK, 2}},
    {"W", {SHOWN_DIGITS, PART_WEEK, 1}},       {"HH", {SHOWN_DIGITS, PART_HOUR, 2}},
    {"SS", {SHOWN_DIGITS, PART_SECOND, 2}},    {NULL},
};

/* These are tokens only once there is an hour. */
static const Spelling meridiem_spellings[] = {
    {"AM/PM", {SHOWN_MERIDIEM, PART_HOUR}},
    {"AM", {SHOWN_MERIDIEM, PART_HOUR}},
    {"PM", {SHOWN_MERIDIEM, PART_HOUR}},
    {NULL},
};

static const Spelling percent_spellings[] = {
    {"%Y", {SHOWN_DIGITS, PART_YEAR, 4}},
    {"%y", {SHOWN_DIGITS, PART_YEAR, 2}},
    {"%m", {SHOWN_DIGITS, PART_MONTH, 2}},
    {"%b", {SHOWN_SHORT_NAME, PART_MONTH}},
    {"%B", {SHOWN_FULL_NAME, PART_MONTH}},
    {"%d", {SHOWN_DIGITS, PART_DAY, 2}},
    {"%a", {SHOWN_SHORT_NAME, PART_WEEKDAY}},
    {"%A", {SHOWN_FULL_NAME, PART_WEEKDAY}},
    {"%H", {SHOWN_DIGITS, PART_HOUR, 2}},
    {"%M", {SHOWN_DIGITS, PART_MINUTE, 2}},
    {"%S", {SHOWN_DIGITS, PART_SECOND, 2}},
    {"%%", {SHOWN_LITERAL, .literal = '%'}},
    {NULL},
};

#define LONGEST_NAME_BYTES 9
#define DEFAULT_CENTURY_START 1950

static bool take_word(Str *text, Str word) {
    if (text->len < word.len || strncasecmp(text->ptr, word.ptr, word.len) != 0) return false;
    *text = str_skip(*text, word.len);
    return true;
}

static bool take_spelling(Str *rest, const Spelling *spellings, DateToken *token) {
    for (const Spelling *each = spellings; each->spelling; each++) {
        Str word = str_of(each->spelling);
        if (spellings == percent_spellings && !str_starts_with(*rest, word)) continue;
        if (!take_word(rest, word)) continue;
        *token = each->token;
        return true;
    }
    return false;
}

static bool is_percent_style(Str spelling) {
    DateToken token;
    for (Str rest = spelling; rest.len; rest = str_skip(rest, 1))
        if (take_spelling(&rest, percent_spellings, &token)) return true;
    return false;
}

static DateToken take_literal(Str *rest) {
    DateToken token = {SHOWN_LITERAL, .literal = rest->ptr[0]};
    *rest = str_skip(*rest, 1);
    return token;
}

/* What the compiler knows of the tokens so far. */
typedef struct {
    DateFormat *format;
    FormatUse use;
    DateField previous; /* the latest field, or DATE_PART_COUNT */
    bool follows_space;
} Compiler;

static bool is_minute(const Compiler *self, char letter, Str rest) {
    if (self->previous == PART_HOUR && (letter == 'm' || !self->follows_space)) return true;
    if (rest.len && !is_letter(rest.ptr[0])) rest = str_skip(rest, 1);
    return take_word(&rest, STR("ss"));
}

static DateToken take_letter_token(const Compiler *self, Str *rest) {
    DateToken token;
    char letter = rest->ptr[0];
    Str after = str_skip(*rest, 1);
    if (letter == '\\' && after.len) {
        *rest = after;
        return take_literal(rest);
    }
    if ((letter | 0x20) == 'g' && self->use == FORMAT_OF_PERIOD &&
        take_spelling(&after, letter_spellings, &token) && token.field <= PART_MONTH) {
        *rest = after;
        token.field = token.field == PART_YEAR ? PART_GREGORIAN_YEAR : PART_GREGORIAN_MONTH;
        return token;
    }
    if ((letter | 0x20) == 'h' && str_starts_with(after, STR(":"))) {
        *rest = after;
        return (DateToken){SHOWN_DIGITS, PART_HOUR, 1};
    }
    if (letter == 'f' && self->previous == PART_SECOND && !self->follows_space) {
        token = (DateToken){SHOWN_FRACTION, PART_SECOND};
        while (token.width < LONGEST_NAME_BYTES && take_word(rest, STR("f"))) token.width++;
        return token;
    }
    if (date_format_has(self->format, PART_HOUR) && take_spelling(rest, meridiem_spellings, &token))
        return token;
    if (!take_spelling(rest, letter_spellings, &token)) return take_literal(rest);
    if (token.field == PART_MONTH && token.appearance == SHOWN_DIGITS && is_minute(self, letter, *rest))
        token.field = PART_MINUTE;
    return token;
}

static bool is_short_year(DateToken token) {
    return token.width == 2 && (token.field == PART_YEAR || token.field == PART_GREGORIAN_YEAR);
}

/* Returns what is wrong, or NULL. */
static const char *compile_tokens(Compiler *self, Arena *arena) {
    DateFormat *format = self->format;
    bool is_percent = is_percent_style(format->spelling);
    bool is_read = self->use == FORMAT_TO_READ || self->use == FORMAT_TO_READ_TIME;
    for (Str rest = format->spelling; rest.len;) {
        DateToken token;
        if (!is_percent) {
            token = take_letter_token(self, &rest);
        } else if (!take_spelling(&rest, percent_spellings, &token)) {
            if (rest.ptr[0] == '%') return "the % tokens are %Y %y %m %b %B %d %a %A %H %M %S and %%";
            token = take_literal(&rest);
        }
        LIST_PUSH(arena, format->tokens, token);
        format->longest_bytes += token.appearance == SHOWN_LITERAL ? 1 : LONGEST_NAME_BYTES;
        self->follows_space = token.literal == ' ';
        format->has_meridiem |= token.appearance == SHOWN_MERIDIEM;
        if (token.appearance == SHOWN_LITERAL || token.appearance >= SHOWN_MERIDIEM) continue;
        if (is_read && date_format_has(format, token.field)) return "it holds the same part twice";
        format->fields |= 1U << token.field;
        self->previous = token.field;
        if (is_short_year(token) && take_word(&rest, STR("[")) &&
            !(date_take_digits(&rest, 4, 4, &format->century_start) && take_word(&rest, STR("]"))))
            return "the first year that YY can mean is written as in YY[1930]";
    }
    if (is_read && date_format_has(format, PART_WEEK)) return "a week can be written but not read";
    if (self->use == FORMAT_TO_READ && !date_format_has(format, PART_YEAR)) return "it needs YYYY or YY";
    if (self->use == FORMAT_TO_READ_TIME && !date_format_has(format, PART_HOUR)) return "it needs hh";
    return NULL;
}

static DateLayout layout_of(const DateFormat *format) {
    static const uint8_t pairs[DATE_PART_COUNT] = {
        [PART_YEAR] = PAIR_YEAR, [PART_MONTH] = PAIR_MONTH,   [PART_DAY] = PAIR_DAY,
        [PART_HOUR] = PAIR_HOUR, [PART_MINUTE] = PAIR_MINUTE, [PART_SECOND] = PAIR_SECOND};
    const DateLayout none = {0};
    DateLayout layout = none;
    memset(layout.places, LAYOUT_BYTES, sizeof layout.places);
    memset(layout.template, '0', sizeof layout.template);
    for (size_t i = 0; i < format->tokens.count; i++) {
        DateToken token = format->tokens.items[i];
        if (layout.len + MAX(token.width, 1) > LAYOUT_BYTES) return none;
        if (token.appearance == SHOWN_LITERAL) {
            layout.template[layout.len++] = token.literal;
            continue;
        }
        uint8_t pair = pairs[token.field];
        if (token.appearance != SHOWN_DIGITS || token.width < 2 || !pair ||
            layout.places[pair] != LAYOUT_BYTES)
            return none;
        if (token.width == 4) layout.places[PAIR_CENTURY] = (uint8_t)layout.len;
        layout.digit_bits |= low_bits(token.width) << layout.len;
        layout.len += token.width;
        layout.places[pair] = (uint8_t)(layout.len - 2);
    }
    return layout;
}

Status date_format_compile(Str spelling, FormatUse use, Arena *arena, const DateFormat **format, Error *err) {
    Compiler compiler = {ARENA_NEW(arena, DateFormat), use, DATE_PART_COUNT};
    compiler.format->spelling = arena_copy(arena, spelling);
    compiler.format->century_start = DEFAULT_CENTURY_START;
    const char *fault = compile_tokens(&compiler, arena);
    compiler.format->layout = layout_of(compiler.format);
    *format = compiler.format;
    return fault ? fail(err, "bad date format \"%.*s\": %s", STR_SHOWN(spelling), fault) : OK;
}

static bool take_name(Str *text, Str (*name_of)(int32_t), int32_t count, int32_t *found) {
    if (text->len < 3) return false;
    const char *at = text->ptr;
    for (int32_t i = 1; i <= count; i++) {
        Str name = name_of(i);
        if (((at[0] ^ name.ptr[0]) | (at[1] ^ name.ptr[1]) | (at[2] ^ name.ptr[2])) & ~0x20) continue;
        bool goes_on = text->len > 3 && is_letter(at[3]);
        if (!goes_on || !take_word(text, name)) *text = str_skip(*text, 3);
        *found = i;
        return true;
    }
    return false;
}

bool date_take_month_name(Str *text, int32_t *month) {
    return take_name(text, month_name, 12, month);
}

bool date_take_meridiem(Str *text, int32_t *hour) {
    if (*hour < 1 || *hour > 12) return false;
    bool is_morning = take_word(text, STR("am"));
    if (!is_morning && !take_word(text, STR("pm"))) return false;
    *hour = *hour % 12 + (is_morning ? 0 : 12);
    return true;
}

static ALWAYS_INLINE bool take_token(const DateFormat *format, DateToken token, Str *text, int32_t *value) {
    int32_t fraction;
    switch (token.appearance) {
    case SHOWN_LITERAL:
        if (!text->len || text->ptr[0] != token.literal) return false;
        *text = str_skip(*text, 1);
        return true;
    case SHOWN_DIGITS:
        if (!date_take_digits(text, token.width, token.field == PART_QUARTER ? 1 : MAX(token.width, 2),
                              value))
            return false;
        if (is_short_year(token)) *value = date_format_widen_year(format, *value);
        return true;
    case SHOWN_MERIDIEM: return date_take_meridiem(text, value);
    case SHOWN_FRACTION: return date_take_digits(text, 1, 9, &fraction);
    default:
        return token.field == PART_WEEKDAY ? take_name(text, weekday_name, 7, value)
                                           : date_take_month_name(text, value);
    }
}

bool date_format_take_fields(const DateFormat *format, Str *text, DateFields *fields) {
    for (size_t i = 0; i < format->tokens.count; i++) {
        DateToken token = format->tokens.items[i];
        if (!take_token(format, token, text, &fields->of[token.field])) return false;
    }
    return true;
}

bool date_format_take(const DateFormat *format, Str *text, int64_t *timestamp) {
    DateFields fields = {{[PART_YEAR] = 1900, [PART_MONTH] = 1, [PART_DAY] = 1}};
    if (!date_format_take_fields(format, text, &fields)) return false;
    const int32_t *of = fields.of;
    Civil date = {of[PART_YEAR], of[PART_MONTH], of[PART_DAY]};
    if (date_format_has(format, PART_QUARTER) && !date_format_has(format, PART_MONTH))
        date.month = of[PART_QUARTER] * 3 - 2;
    return timestamp_of_parts(date, of[PART_HOUR], of[PART_MINUTE], of[PART_SECOND], timestamp);
}

bool date_format_read(const DateFormat *format, Str text, int64_t *timestamp) {
    text = str_trim_spaces(text);
    return date_format_take(format, &text, timestamp) && !text.len;
}

static ALWAYS_INLINE char *put_token(const DateFormat *format, DateToken token, int32_t value, char *to) {
    switch (token.appearance) {
    case SHOWN_LITERAL: *to = token.literal; return to + 1;
    case SHOWN_DIGITS: {
        if (token.field == PART_HOUR && format->has_meridiem) value = (value + 11) % 12 + 1;
        uint32_t width = token.width + (token.width == 1 && value > 9), whole = (uint32_t)value;
        store32(to, (uint32_t)digit_pairs(whole / 100 | whole % 100 << 16) >> 8 * (4 - width));
        return to + width;
    }
    case SHOWN_MERIDIEM: return mempcpy(to, value < 12 ? "AM" : "PM", 2);
    case SHOWN_FRACTION: return mempcpy(to, "000000000", token.width);
    default: {
        Str name = token.field == PART_WEEKDAY ? weekday_name(value) : month_name(value);
        store16(to, load16(name.ptr));
        return to + (token.appearance == SHOWN_SHORT_NAME ? 3 : name.len);
    }
    }
}

Str date_format_print_fields(const DateFormat *format, const DateFields *fields, Arena *arena) {
    char *start = arena_reserve(arena, format->longest_bytes), *to = start;
    for (size_t i = 0; i < format->tokens.count; i++) {
        DateToken token = format->tokens.items[i];
        to = put_token(format, token, fields->of[token.field], to);
    }
    return arena_claim(arena, (size_t)(to - start));
}

Str date_format_print_slowly(const DateFormat *format, int64_t timestamp, Arena *arena) {
    int32_t day = timestamp_day(timestamp), second = timestamp_second(timestamp);
    Civil date = date_to_civil(day);
    DateFields fields = {{
        [PART_YEAR] = date.year,
        [PART_MONTH] = date.month,
        [PART_DAY] = date.day,
        [PART_QUARTER] = quarter_of_month(date.month),
        [PART_WEEK] = date_format_has(format, PART_WEEK) ? date_week(day) : 0,
        [PART_WEEKDAY] = date_weekday(day),
        [PART_GREGORIAN_YEAR] = date.year,
        [PART_GREGORIAN_MONTH] = date.month,
        [PART_HOUR] = second / 3600,
        [PART_MINUTE] = second / 60 % 60,
        [PART_SECOND] = second % 60,
    }};
    return date_format_print_fields(format, &fields, arena);
}
