#include "store/parquet_values.h"

#include "base/hex.h"
#include "base/simd_variants.h"
#include "value/date.h"
#include "value/number_print.h"
#include "value/real_columns.h"
#include "value/real_print.h"
#include "value/text.h"

#define NANOSECOND_SCALE 9
#define JULIAN_DAY_OF_UNIX_EPOCH 2440588
#define UUID_BYTES 16

static Stored clock_of(StoredKind kind, const TimeUnit *unit) {
    const int scale = unit->millis ? 3 : unit->micros ? 6 : unit->nanos ? NANOSECOND_SCALE : 0;
    return (Stored){scale ? kind : STORED_UNSUPPORTED, .scale = scale};
}

static bool is_converted(const SchemaElement *element, int64_t first, int64_t last) {
    const Maybe converted = element->converted_type;
    return converted.is_set && converted.value >= first && converted.value <= last;
}

/* A file may have the logical type, its older counterpart, or both. */
static Stored describe_integers(const SchemaElement *element, const LogicalType *logical) {
    const int older_scale = element->converted_type.value % 2 ? 3 : 6;
    if (logical->time) return clock_of(STORED_TIME, logical->time->unit);
    if (logical->timestamp) return clock_of(STORED_TIMESTAMP, logical->timestamp->unit);
    if (logical->date || is_converted(element, CONVERTED_DATE, CONVERTED_DATE)) return (Stored){STORED_DATE};
    if (is_converted(element, CONVERTED_TIME_MILLIS, CONVERTED_TIME_MICROS))
        return (Stored){STORED_TIME, .scale = older_scale};
    if (is_converted(element, CONVERTED_TIMESTAMP_MILLIS, CONVERTED_TIMESTAMP_MICROS))
        return (Stored){STORED_TIMESTAMP, .scale = older_scale};
    const bool is_unsigned = logical->integer ? !logical->integer->is_signed
                                              : is_converted(element, CONVERTED_UINT_8, CONVERTED_UINT_64);
    return (Stored){is_unsigned ? STORED_UNSIGNED : STORED_EXACT};
}

static StoredKind describe_bytes(const SchemaElement *element, const LogicalType *logical) {
    if (logical->string || logical->enumeration || logical->json ||
        is_converted(element, CONVERTED_UTF8, CONVERTED_UTF8) ||
        is_converted(element, CONVERTED_ENUM, CONVERTED_ENUM) ||
        is_converted(element, CONVERTED_JSON, CONVERTED_JSON))
        return STORED_TEXT;
    if (logical->float16 || is_converted(element, CONVERTED_INTERVAL, CONVERTED_INTERVAL))
        return STORED_UNSUPPORTED;
    return logical->uuid && element->type_length.value == UUID_BYTES ? STORED_UUID : STORED_BINARY;
}

static DataType type_of(const Stored *stored) {
    switch (stored->kind) {
    case STORED_EXACT: return DATA_INTEGER;
    case STORED_UNSIGNED: return stored->is_narrow ? DATA_INTEGER : DATA_DECIMAL;
    case STORED_REAL: return DATA_DOUBLE;
    case STORED_DATE: return DATA_DATE;
    case STORED_TIMESTAMP: return DATA_DATETIME;
    default: return DATA_STRING;
    }
}

static Stored describe_decimals(const SchemaElement *element, const LogicalType *logical, ColumnType *type) {
    const DecimalType decimal =
        logical->decimal ? *logical->decimal : (DecimalType){element->scale.value, element->precision.value};
    if (decimal.scale < 0 || decimal.scale > WIDE_DIGITS) return (Stored){STORED_UNSUPPORTED};
    type->type = decimal.scale == 2 && decimal.precision <= NUMBER_DIGITS ? DATA_FIXED100 : DATA_DECIMAL;
    type->decimals = (int)decimal.scale;
    return (Stored){STORED_EXACT, .scale = type->decimals};
}

Stored stored_describe(const SchemaElement *element, ColumnType *type) {
    static const LogicalType none;
    const LogicalType *logical = element->logical_type ? element->logical_type : &none;
    const int64_t physical = element->type.value;
    Stored stored;
    if (physical == PHYSICAL_FLOAT || physical == PHYSICAL_DOUBLE)
        stored = (Stored){STORED_REAL};
    else if (physical == PHYSICAL_INT96)
        stored = (Stored){STORED_TIMESTAMP, .scale = NANOSECOND_SCALE};
    else if (logical->decimal || is_converted(element, CONVERTED_DECIMAL, CONVERTED_DECIMAL))
        return describe_decimals(element, logical, type);
    else if (physical >= PHYSICAL_BYTES)
        stored = (Stored){describe_bytes(element, logical)};
    else
        stored = describe_integers(element, logical);
    stored.is_narrow = physical == PHYSICAL_INT32 || physical == PHYSICAL_FLOAT;
    type->type = physical == PHYSICAL_BOOLEAN ? DATA_BOOLEAN : type_of(&stored);
    return stored;
}

static Str print_uuid(Str bytes, Arena *arena) {
    char *start = arena_reserve(arena, 2 * bytes.len + 4), *to = start;
    for (size_t i = 0; i < bytes.len; i++) {
        if (i >= 4 && i <= 10 && i % 2 == 0) *to++ = '-';
        to = hex_put(to, (Str){bytes.ptr + i, 1}, HEX_LOWER);
    }
    return arena_claim(arena, (size_t)(to - start));
}

static Status present_bytes(const Stored *stored, PageValues values, Arena *arena, Error *err) {
    for (Str *value = values.bytes; value < values.bytes + values.count; value++) {
        if (stored->kind != STORED_TEXT)
            *value =
                stored->kind == STORED_UUID ? print_uuid(*value, arena) : hex_print(*value, HEX_UPPER, arena);
        else if (!is_ascii_padded(*value) && text_valid_length(*value) != value->len)
            return fail(err, "it holds text that is not UTF-8");
        if (UNLIKELY(value->len > LONGEST_VALUE_BYTES))
            return fail(err, "a value is longer than the limit of 64 MiB");
    }
    return OK;
}

static Status present_time(const Stored *stored, int64_t ticks, Arena *arena, Str *text, Error *err) {
    const int64_t per_second = powers_of_ten[stored->scale];
    if (ticks < 0 || ticks > SECONDS_PER_DAY * per_second)
        return fail(err, "it holds a time that is not within a day");
    const Str fraction = str_skip(number_print(number_exact(ticks % per_second, stored->scale), arena), 1);
    char *to =
        time_put(arena_reserve(arena, sizeof "hh:mm:ss" + fraction.len), (uint32_t)(ticks / per_second));
    memcpy(to, fraction.ptr, fraction.len);
    *text = arena_claim(arena, sizeof "hh:mm:ss" - 1 + fraction.len);
    return OK;
}

static double real_of(const Stored *stored, int64_t bits) {
    union {
        int64_t bits;
        float narrow;
        double wide;
    } real = {bits};
    return stored->is_narrow ? real.narrow : real.wide;
}

/* Two's complement, most significant byte first. */
static Status read_long_units(Str bytes, Int128 *units, Error *err) {
    const Int128 limit = wide_power_of_ten(WIDE_DIGITS);
    *units = bytes.len && bytes.ptr[0] & 0x80 ? -1 : 0;
    size_t i = 0;
    for (; i < bytes.len && *units <= limit / 256 && *units >= -limit / 256 - 1; i++)
        *units = *units * 256 + (uint8_t)bytes.ptr[i];
    return i == bytes.len && *units<limit && * units> - limit
               ? OK
               : fail(err, "it holds a number of more than 38 digits");
}

static Status fail_off_calendar(Error *err) {
    return fail(err, "it holds a date outside the years 1 to 9999");
}

static Status read_timestamp(const Stored *stored, PageValues values, size_t i, Wide *value, Error *err) {
    const Int128 per_second = powers_of_ten[stored->scale], per_day = per_second * SECONDS_PER_DAY;
    Int128 ticks = per_day * DATE_UNIX_EPOCH;
    if (values.words)
        ticks += values.words[i];
    else /* nanoseconds into the day, then the Julian day */
        ticks += (int64_t)load64(values.bytes[i].ptr) +
                 per_day * ((int64_t)load32(values.bytes[i].ptr + 8) - JULIAN_DAY_OF_UNIX_EPOCH);
    *value = ticks % per_second ? (Wide){ticks, stored->scale} : (Wide){ticks / per_second, 0};
    return ticks >= per_day * DATE_FIRST && ticks < per_day * (DATE_LAST + 1) ? OK : fail_off_calendar(err);
}

static Status read_exact(const Stored *stored, PageValues values, size_t i, Wide *value, Error *err) {
    *value = (Wide){0, stored->scale};
    if (stored->kind == STORED_TIMESTAMP) return read_timestamp(stored, values, i, value, err);
    if (!values.words) return read_long_units(values.bytes[i], &value->units, err);
    const int64_t word = values.words[i];
    if (stored->kind == STORED_UNSIGNED)
        value->units = stored->is_narrow ? (uint32_t)word : (uint64_t)word;
    else
        value->units = word;
    return OK;
}

/* The common case, in which a value's units differ from its word by a constant. It adds that in place. False
 * if a value is out of range. */
SIMD_VARIANTS(bool, shift_words, (const Stored *stored, PageValues values), (stored, values)) {
    const bool is_date = stored->kind == STORED_DATE;
    const uint64_t least = (uint64_t)(is_date ? DATE_FIRST : 1 - NUMBER_LIMIT),
                   span = (uint64_t)(is_date ? DATE_LAST : NUMBER_LIMIT - 1) - least;
    uint64_t *words = (uint64_t *)values.words,
             signs = 0; /* the span is below 2^63, so both are positive within it */
    for (size_t i = 0; is_date && i < values.count; i++) words[i] += DATE_UNIX_EPOCH;
    for (size_t i = 0; i < values.count; i++) signs |= (words[i] - least) | (span - (words[i] - least));
    return !(signs >> 63);
}

static bool holds_doubles(const Stored *stored, PageValues values) {
    return values.words && stored->kind == STORED_REAL && !stored->is_narrow;
}

/* Clears *fits at the first value that no exact Number holds. */
static Status present_numbers(const Stored *stored, PageValues values, Number *numbers, bool *fits,
                              Error *err) {
    if (holds_doubles(stored, values)) {
        for (size_t i = 0; i < values.count; i++)
            numbers[i] = (Number){.units = values.words[i], SCALE_DOUBLE};
        *fits = reals_to_numbers(numbers, values.count);
        return OK;
    }
    *fits = stored->kind != STORED_TIME;
    for (size_t i = 0; i < values.count && *fits; i++) {
        if (values.words && stored->kind == STORED_REAL) {
            *fits = real_to_number(real_of(stored, values.words[i]), true, &numbers[i]);
            continue;
        }
        Wide value;
        TRY(read_exact(stored, values, i, &value, err));
        numbers[i] = number_exact((int64_t)value.units, value.scale);
        *fits = value.units < NUMBER_LIMIT && value.units > -NUMBER_LIMIT;
    }
    return OK;
}

static Status present_text(const Stored *stored, PageValues values, size_t i, Arena *arena, Str *text,
                           Error *err) {
    if (values.words && stored->kind == STORED_TIME)
        return present_time(stored, values.words[i], arena, text, err);
    if (values.words && stored->kind == STORED_REAL) {
        *text = real_print(real_of(stored, values.words[i]), stored->is_narrow, arena);
        return OK;
    }
    Wide value;
    TRY(read_exact(stored, values, i, &value, err));
    *text = wide_print(value, arena);
    return OK;
}

Status stored_present(const Stored *stored, PageValues values, Arena *arena, Column *items, Error *err) {
    if (stored->kind <= STORED_UUID) {
        values.bytes[values.count] = STR_BLANK;
        *items = column_of(COLUMN_TEXT, values.bytes);
        return stored->is_trusted && stored->kind == STORED_TEXT ? OK
                                                                 : present_bytes(stored, values, arena, err);
    }
    if (values.words && (stored->kind == STORED_EXACT || stored->kind == STORED_DATE)) {
        *items = (Column){values.words, .form = COLUMN_UNITS, .scale = (uint8_t)stored->scale};
        if (shift_words(stored, values)) return OK;
        if (stored->kind == STORED_DATE) return fail_off_calendar(err);
    }
    if (holds_doubles(stored, values)) {
        int64_t *units = ARENA_ARRAY(arena, int64_t, values.count + 1);
        const int scale = reals_to_units(values.words, values.count, units);
        *items = (Column){units, .form = COLUMN_UNITS, .scale = (uint8_t)scale};
        if (scale >= 0) return OK;
    }
    bool fits;
    Number *numbers = ARENA_ARRAY(arena, Number, values.count + 1);
    numbers[values.count] = NUMBER_BLANK;
    *items = column_of(COLUMN_NUMBERS, numbers);
    TRY(present_numbers(stored, values, numbers, &fits, err));
    if (fits) return OK;
    Str *texts = ARENA_ARRAY(arena, Str, values.count + 1);
    texts[values.count] = STR_BLANK;
    *items = column_of(COLUMN_TEXT, texts);
    for (size_t i = 0; i < values.count; i++) TRY(present_text(stored, values, i, arena, &texts[i], err));
    return OK;
}
