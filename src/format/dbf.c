#include "format/dbf.h"

#include "base/hex.h"
#include "format/dialect.h"
#include "value/date.h"
#include "value/number_print.h"
#include "value/real_print.h"

#define JULIAN_DAY_ZERO 2415019 /* of our day numbers */

typedef struct {
    const Splitting *splitting;
    const DbfLayout *layout;
    Records *records;
    Arena *arena;
} Decoding;

/* Some writers pad with NULs. */
static ALWAYS_INLINE Str trim(Str raw) {
    raw = trim_padded(raw);
    while (UNLIKELY(raw.len && (!raw.ptr[raw.len - 1] || raw.ptr[raw.len - 1] == ' '))) raw.len--;
    return raw;
}

/* What is not eight digits is left as it is stored. */
static Str print_date(Str stored, Arena *arena) {
    Bytes16 bytes = load16(stored.ptr);
    if (stored.len != 8 || (top_bits16((bytes >= '0') & (bytes <= '9')) & 0xFF) != 0xFF) return stored;
    if (str_equal(stored, STR("00000000"))) return STR_BLANK;
    const char *digits = stored.ptr;
    memcpy(arena_reserve(arena, 10),
           (char[]){digits[0], digits[1], digits[2], digits[3], '/', digits[4], digits[5], '/', digits[6],
                    digits[7]},
           10);
    return arena_claim(arena, 10);
}

static Status print_timestamp(Str raw, Arena *arena, Str *cell, Error *err) {
    const uint32_t julian_day = load32(raw.ptr), milliseconds = load32(raw.ptr + 4);
    *cell = STR_BLANK;
    if (!julian_day || !trim(raw).len) return OK;
    /* FoxPro keeps whole seconds, but often stores them a millisecond short. */
    int64_t timestamp =
        ((int64_t)julian_day - JULIAN_DAY_ZERO) * SECONDS_PER_DAY + ((int64_t)milliseconds + 500) / 1000;
    if (!timestamp_is_in_range(timestamp)) return fail(err, "it holds no valid date and time");
    *cell = timestamp_print(timestamp, arena);
    return OK;
}

static Status read_memo_bytes(ByteSource *memos, uint64_t offset, size_t len, Arena *arena, Str *bytes,
                              Error *err) {
    if (offset + len > memos->size_bytes)
        return fail(err, "the memo file %s is cut short, or is not this table's", memos->name);
    if (len > LONGEST_VALUE_BYTES) return fail(err, "a memo is longer than the limit of 64 MiB");
    char *into = arena_alloc(arena, len);
    *bytes = (Str){into, len};
    return source_read_at(memos, into, len, offset, err);
}

/* FoxPro and dBase IV give a memo's length first; dBase III ends it with Ctrl-Z. */
static Status read_memo(const Decoding *decoding, Str raw, Str *memo, Error *err) {
    ByteSource *memos = decoding->splitting->head->companion;
    uint64_t block = raw.len == 4 && trim(raw).len ? load32(raw.ptr) : 0;
    for (Str digits = raw.len == 4 ? STR_BLANK : trim(raw); digits.len; digits = str_skip(digits, 1)) {
        if (!is_digit(digits.ptr[0])) return fail(err, "it holds no number of a memo");
        block = 10 * block + (uint64_t)(digits.ptr[0] - '0');
    }
    *memo = STR_BLANK;
    if (!block) return OK;
    const uint64_t offset = block * decoding->layout->memo_block_bytes;
    const uint64_t left = offset < memos->size_bytes ? memos->size_bytes - offset : 1;
    for (size_t len = 512;; len *= 2) {
        TRY(read_memo_bytes(memos, offset, MIN(len, MAX(left, decoding->layout->is_foxpro ? 8 : 1)),
                            decoding->arena, memo, err));
        if (decoding->layout->is_foxpro)
            return read_memo_bytes(memos, offset + 8, __builtin_bswap32(load32(memo->ptr + 4)),
                                   decoding->arena, memo, err);
        if (memo->len >= 8 && str_starts_with(*memo, STR("\xFF\xFF\x08\0")))
            return read_memo_bytes(memos, offset + 8, load32(memo->ptr + 4) - 8, decoding->arena, memo, err);
        const char *end = memchr(memo->ptr, '\x1A', memo->len);
        if (end) *memo = str_between(memo->ptr, end);
        if (end) return OK;
        if (len >= left) return fail(err, "the memo file %s is cut short", memos->name);
    }
}

static bool has_bit(const DbfLayout *layout, const char *record, uint32_t bit) {
    return bit / 8 < layout->flags_len && (uint8_t)record[layout->flags_offset + bit / 8] >> bit % 8 & 1;
}

/* dBase 7 stores numbers so that their bytes sort: most significant first, with the sign inverted. Zeros are
 * its null. */
static Str print_binary_number(const Decoding *decoding, DbfKind kind, Str raw) {
    const bool is_level7 = decoding->layout->is_level7;
    const uint64_t top = (uint64_t)1 << 63;
    uint64_t bits = raw.len == 4 ? load32(raw.ptr) : load64(raw.ptr);
    if (is_level7 && !bits) return STR_BLANK;
    if (kind == DBF_CURRENCY) return wide_print((Wide){.units = (int64_t)bits, .scale = 4}, decoding->arena);
    if (kind == DBF_INTEGER) {
        uint32_t word = is_level7 ? __builtin_bswap32((uint32_t)bits) ^ 0x80000000U : (uint32_t)bits;
        return number_print(number_exact((int32_t)word, 0), decoding->arena);
    }
    if (is_level7) bits = __builtin_bswap64(bits), bits = bits & top ? bits ^ top : ~bits;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real_print(real, false, decoding->arena);
}

static ALWAYS_INLINE Status read_cell(const Decoding *decoding, const DbfField *field, const char *record,
                                      Str *cell, Error *err) {
    Str raw = {record + field->offset, field->len};
    *cell = STR_BLANK;
    if (has_bit(decoding->layout, record, field->null_bit)) return OK;
    if (has_bit(decoding->layout, record, field->short_bit))
        raw.len = MIN((uint8_t)raw.ptr[raw.len - 1], raw.len - 1);
    switch (field->kind) {
    case DBF_TEXT: *cell = trim(raw); break;
    case DBF_DATE: *cell = print_date(trim(raw), decoding->arena); break;
    case DBF_MEMO: TRY(read_memo(decoding, raw, cell, err)); break;
    case DBF_TIMESTAMP: return print_timestamp(raw, decoding->arena, cell, err);
    case DBF_BINARY_MEMO:
    case DBF_BINARY:
        if (field->kind == DBF_BINARY_MEMO) TRY(read_memo(decoding, raw, &raw, err));
        *cell = hex_print(raw, HEX_UPPER, decoding->arena);
        return OK;
    default: *cell = print_binary_number(decoding, field->kind, raw); return OK;
    }
    if (LIKELY(records_decode(decoding->splitting, decoding->records, cell))) return OK;
    *err = *decoding->records->failure;
    return FAILED;
}

static const char *column_name(const Splitting *splitting, size_t column) {
    return splitting->head->header.fields.items[column].name;
}

static Status check_needed_columns(const Decoding *decoding, Error *err) {
    const DbfLayout *layout = decoding->layout;
    for (size_t i = 0; i < layout->fields.count; i++) {
        const DbfField *field = &layout->fields.items[i];
        if (!decoding->splitting->is_needed[i]) continue;
        if (field->kind == DBF_UNKNOWN)
            error_set(err, "its type, %c of %u bytes, is unknown", field->type, field->len);
        else if (field->kind >= DBF_MEMO && layout->memo_problem)
            *err = *layout->memo_problem;
        else
            continue;
        error_prepend(err, "cannot read the column \"%s\": ", column_name(decoding->splitting, i));
        error_append(err, "; keep_columns or aliases can leave the column out");
        return FAILED;
    }
    return OK;
}

static Status read_records(const Decoding *decoding, Error *err) {
    const Splitting *splitting = decoding->splitting;
    const size_t record_bytes = splitting->head->record_bytes, count = splitting->text.len / record_bytes;
    Records *records = decoding->records;
    Str **cells = records_add_columns(splitting, records, count);
    TRY(check_needed_columns(decoding, err));
    for (; records->line_count < count && records->row_count < splitting->row_limit; records->line_count++) {
        const char *record = splitting->text.ptr + records->line_count * record_bytes;
        if (record[0] == '*') continue;
        if (UNLIKELY(record[0] != ' ' && record[0]))
            return fail(err, "the table is damaged: a record starts with neither a space nor \"*\"");
        for (size_t i = 0; i < decoding->layout->fields.count; i++) {
            if (!cells[i] || read_cell(decoding, &decoding->layout->fields.items[i], record,
                                       &cells[i][records->row_count], err) == OK)
                continue;
            error_prepend(err, "column \"%s\": ", column_name(splitting, i));
            return FAILED;
        }
        records->row_count++;
    }
    return OK;
}

static void split(const RecordFormat *self, const Splitting *splitting, Records *records) {
    Error err;
    (void)self;
    records->is_ascii = true;
    if (read_records(&(Decoding){splitting, splitting->head->layout, records, splitting->arena}, &err) != OK)
        *records_fail(splitting, records) = err;
    records->consumed_bytes = records->line_count * splitting->head->record_bytes;
}

const RecordFormat *dbf_format_new(bool states_encoding, Arena *arena) {
    DbfFormat *format = ARENA_NEW(arena, DbfFormat);
    *format = (DbfFormat){{dbf_read_head, NULL, split, .reads_bytes = true, .needs_seeking = true},
                          states_encoding};
    return &format->format;
}
