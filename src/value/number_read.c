#include "value/number_read.h"

#include "value/short_numbers.h"

#include <math.h>

#define LARGEST_EXPONENT 9999
#define CELLS_AT_ONCE 256

DecimalMark decimal_mark_join(DecimalMark a, DecimalMark b) {
    if (a == b) return a;
    return a >= MARK_COMMA || b >= MARK_COMMA ? MARK_COMMA_OR_COMPUTED : MARK_UNSTATED;
}

static ALWAYS_INLINE bool take_prefix(Str *text, Str prefix) {
    if (!str_starts_with(*text, prefix)) return false;
    *text = str_skip(*text, prefix.len);
    return true;
}

static ALWAYS_INLINE bool take_suffix(Str *text, Str suffix) {
    if (!str_ends_with(*text, suffix)) return false;
    text->len -= suffix.len;
    return true;
}

typedef bool Taker(Str *text, Str affix);

static ALWAYS_INLINE bool take_space(Str *text, Taker *take) {
    return take(text, STR(" ")) || take(text, STR("\u00A0")) || take(text, STR("\u202F"));
}

static ALWAYS_INLINE bool take_minus(Str *text, Taker *take) {
    return take(text, STR("-")) || take(text, STR("\u2212"));
}

static ALWAYS_INLINE bool take_currency(Str *text, Taker *take) {
    return take(text, STR("$")) || take(text, STR("\u20AC")) || take(text, STR("\u00A3")) ||
           take(text, STR("\u00A5"));
}

static ALWAYS_INLINE void trim(Str *text) {
    while (text->len && !is_digit(text->ptr[0]) && take_space(text, take_prefix)) continue;
    while (text->len && !is_digit(text->ptr[text->len - 1]) && take_space(text, take_suffix)) continue;
}

typedef struct {
    Wide value;
    bool is_rounded; /* it had more than 38 digits */
    bool has_mark;
    bool has_point_groups;
} Digits;

static ALWAYS_INLINE size_t take_digits(Str *text, Digits *digits, bool are_decimals) {
    const Int128 full = (Int128)NUMBER_LIMIT * NUMBER_LIMIT * 10;
    size_t count = 0;
    if (digits->value.units < NUMBER_LIMIT) { /* most numbers need only one word */
        uint64_t units = (uint64_t)digits->value.units;
        for (; count < text->len && is_digit(text->ptr[count]) && units < NUMBER_LIMIT; count++)
            units = units * 10 + (uint64_t)(text->ptr[count] - '0');
        digits->value = (Wide){units, digits->value.scale + (are_decimals ? (int)count : 0)};
    }
    for (; count < text->len && is_digit(text->ptr[count]); count++) {
        bool fits = digits->value.units < full;
        if (fits) digits->value.units = digits->value.units * 10 + (text->ptr[count] - '0');
        digits->is_rounded |= !fits && text->ptr[count] != '0';
        digits->value.scale += are_decimals - !fits;
    }
    *text = str_skip(*text, count);
    return count;
}

/* Groups of three after a first of up to three, or the Indian 12,34,567, all with one separator. */
static bool take_groups(Str *text, char mark, size_t first_count, Digits *digits) {
    Str rest = *text;
    if (!take_prefix(&rest, (Str){mark == '.' ? "," : ".", 1}) && !take_prefix(&rest, STR("'")) &&
        !take_space(&rest, take_prefix))
        return true;
    Str separator = str_between(text->ptr, rest.ptr);
    if (first_count < 1 || first_count > 3 || text->ptr[-(ptrdiff_t)first_count] == '0') return false;
    digits->has_point_groups = separator.ptr[0] == '.';
    size_t twos = 0, threes = 0;
    while (take_prefix(text, separator)) {
        size_t count = take_digits(text, digits, false);
        if (count == 3)
            threes++;
        else if (count == 2 && !threes)
            twos++;
        else
            return false;
    }
    return threes && (!twos || (threes == 1 && first_count < 3 && separator.ptr[0] == ','));
}

static bool take_exponent(Str *text, Digits *digits) {
    if (!text->len || (text->ptr[0] | 0x20) != 'e') return true;
    *text = str_skip(*text, 1);
    bool negative = !take_prefix(text, STR("+")) && take_prefix(text, STR("-"));
    Digits exponent = {0};
    if (!take_digits(text, &exponent, false) || exponent.value.units > LARGEST_EXPONENT) return false;
    digits->value.scale += (int)(negative ? exponent.value.units : -exponent.value.units);
    return true;
}

/* Reads all of an unsigned number whose decimal mark is `mark`. */
static bool read_digits(Str text, char mark, bool may_group, Digits *digits) {
    *digits = (Digits){0};
    size_t count = take_digits(&text, digits, false);
    if (may_group && text.len && text.ptr[0] != mark && !take_groups(&text, mark, count, digits))
        return false;
    if (take_prefix(&text, (Str){&mark, 1})) {
        size_t decimals = take_digits(&text, digits, true);
        digits->has_mark = decimals > 0;
        count += decimals;
    }
    if (!count || !take_exponent(&text, digits) || text.len) return false;
    if (!digits->is_rounded && digits->value.scale >= 0 && digits->value.scale <= NUMBER_MAX_SCALE)
        return true;
    double nearest = wide_to_double(digits->value);
    if (digits->is_rounded || nearest == 0) digits->value = wide_of_number(number_of_double(nearest));
    return isfinite(nearest);
}

static bool read_plain(Str text, Digits *digits) {
    text = str_trim_spaces(text);
    bool negative = !take_prefix(&text, STR("+")) && take_prefix(&text, STR("-"));
    if (!read_digits(text, '.', false, digits)) return false;
    if (negative) digits->value.units = -digits->value.units;
    return true;
}

bool number_read_plain(Str text, Wide *value) {
    Digits digits;
    if (!read_plain(text, &digits)) return false;
    *value = digits.value;
    return true;
}

typedef struct {
    int signs, units; /* how many of each were found; a currency and a percent sign are both units */
    bool negative, percent;
} Affixes;

static ALWAYS_INLINE void take_affixes(Str *text, Taker *take, Affixes *found) {
    for (;; trim(text)) {
        if (take_minus(text, take)) {
            found->signs++;
            found->negative = true;
        } else if (take(text, STR("+"))) {
            found->signs++;
        } else if (take_currency(text, take)) {
            found->units++;
        } else if (take == take_suffix && take(text, STR("%"))) {
            found->units++;
            found->percent = true;
        } else {
            return;
        }
    }
}

static bool strip_affixes(Str *text, Affixes *found) {
    for (int depth = 0; depth < 2; depth++) {
        trim(text);
        take_affixes(text, take_prefix, found);
        take_affixes(text, take_suffix, found);
        if (!str_starts_with(*text, STR("(")) || !take_suffix(text, STR(")"))) break;
        *text = str_skip(*text, 1);
        found->signs++;
        found->negative = true;
    }
    return found->signs <= 1 && found->units <= 1;
}

static Reading choose_mark(Str text, DecimalMark mark, Digits *chosen, bool *uses_comma) {
    Digits point, comma;
    bool by_point = read_digits(text, '.', true, &point), by_comma = read_digits(text, ',', true, &comma);
    if (!by_point && !by_comma) return READ_NO_NUMBER;
    bool differ = by_point && by_comma && point.has_mark != comma.has_mark;
    if ((mark == MARK_POINT && !by_point) || (mark == MARK_COMMA && !by_comma)) return READ_OTHER_MARK;
    if (differ && mark == MARK_UNSTATED && comma.has_mark) return READ_AMBIGUOUS;
    /* A computed number never ends in a zero decimal, so 1.200 is a cell; 1.234 could be either. */
    if (differ && mark == MARK_COMMA_OR_COMPUTED && point.has_mark && text.ptr[text.len - 1] != '0')
        return READ_AMBIGUOUS;
    *uses_comma = !by_point || (by_comma && mark >= MARK_COMMA);
    *chosen = *uses_comma ? comma : point;
    return READ_NUMBER;
}

/* Each thread sets its own flag before it reads the other, so at least one of them sees both. */
static Reading note_mark(Notation *notation, const Digits *digits, bool uses_comma) {
    if (!notation || notation->mark != MARK_UNSTATED || !(digits->has_mark || digits->has_point_groups))
        return READ_NUMBER;
    atomic_bool *own = uses_comma ? &notation->has_comma : &notation->has_point;
    atomic_bool *other = uses_comma ? &notation->has_point : &notation->has_comma;
    if (atomic_load(own)) return READ_NUMBER;
    atomic_store(own, true);
    if (!atomic_load(other)) return READ_NUMBER;
    atomic_store(own, false); /* so that reading this cell again fails again */
    return READ_BOTH_MARKS;
}

Reading number_read_wide(Str text, Notation *notation, Wide *value) {
    DecimalMark mark = notation ? notation->mark : MARK_UNSTATED;
    Digits digits;
    Affixes affixes = {0};
    bool uses_comma = false;
    if (mark >= MARK_COMMA || !read_plain(text, &digits)) {
        trim(&text);
        if (!text.len) return READ_BLANK;
        if (!strip_affixes(&text, &affixes)) return READ_NO_NUMBER;
        Reading reading = choose_mark(text, mark, &digits, &uses_comma);
        if (reading != READ_NUMBER) return reading;
    }
    *value = (Wide){affixes.negative ? -digits.value.units : digits.value.units,
                    digits.value.scale + 2 * affixes.percent};
    return note_mark(notation, &digits, uses_comma);
}

/* A sign and 9 to 18 digits around one point: long identifiers and totals, too common for the
 * general reader. */
static bool read_medium(Str text, Number *value) {
    bool negative = take_prefix(&text, STR("-"));
    if (text.len < 2 || text.len > NUMBER_DIGITS) return false;
    int64_t units = 0, scale = -1;
    for (size_t i = 0; i < text.len; i++) {
        if (is_digit(text.ptr[i]))
            units = units * 10 + (text.ptr[i] - '0');
        else if (text.ptr[i] == '.' && scale < 0)
            scale = (int64_t)(text.len - 1 - i);
        else
            return false;
    }
    *value = number_exact(negative ? -units : units, MAX(scale, 0));
    return true;
}

Reading number_read_slowly(Str text, Notation *notation, Number *value) {
    if (read_medium(text, value) && (value->scale == 0 || notation_accepts_point(notation)))
        return READ_NUMBER;
    Wide wide;
    Reading reading = text.len ? number_read_wide(text, notation, &wide) : READ_BLANK;
    *value = reading == READ_NUMBER ? wide_to_number(wide) : NUMBER_BLANK;
    return reading;
}

size_t number_read_all(const Str *cells, size_t count, Notation *notation, Number *numbers, Reading *reason) {
    for (size_t first = 0; first < count; first += CELLS_AT_ONCE) {
        const size_t block = MIN(count - first, CELLS_AT_ONCE);
        const ShortForm form = notation_accepts_point(notation)                      ? SHORT_DECIMAL
                               : notation->mark >= MARK_COMMA || notation->has_comma ? SHORT_COMMA
                                                                                     : SHORT_WHOLE;
        if (short_numbers_read(cells + first, block, form, numbers + first)) continue;
        for (size_t i = first; i < first + block; i++) {
            if (numbers[i].scale != SCALE_DOUBLE) continue;
            *reason = number_read(cells[i], notation, &numbers[i]);
            if (*reason > READ_BLANK) return i;
        }
    }
    return count;
}

void number_read_explain(Reading reading, Str text, const char *column, Error *err) {
    static const char *const reasons[] = {
        [READ_BLANK] = "is blank, where a number is needed",
        [READ_NO_NUMBER] = "is not a number; number(x) gives blank for such text",
        [READ_AMBIGUOUS] = "is ambiguous, as its mark could be decimal or grouping; settle it with "
                           "number(x, decimal_mark) or with decimal_mark on the TASK",
        [READ_OTHER_MARK] =
            "does not fit the stated decimal_mark; number(x, decimal_mark) reads one column another way",
        [READ_BOTH_MARKS] =
            "has a different decimal mark from other values of the column, which uses both \".\" "
            "and \",\"; settle it with number(x, decimal_mark) or with decimal_mark on the TASK",
    };
    error_set(err, "\"%.*s\" ", STR_SHOWN(text));
    if (column) error_append(err, "in column \"%s\" ", column);
    error_append(err, "%s", reasons[reading]);
    err->is_bad_cell = reading != READ_BOTH_MARKS; /* which is the fault of the column, not of one cell */
}
