#include "ops/sort_key.h"

#include "base/simd_variants.h"
#include "flow/piece.h"
#include "ops/amounts.h"
#include "value/text.h"

#include <locale.h>

/* The text and a 0, with the bytes 0 and 1 in it written as 1 1 and 1 2. */
static Str escape_text(Str text, Arena *arena) {
    char *start = arena_reserve(arena, 2 * text.len + 1), *to = start;
    for (size_t i = 0; i < text.len; i++) {
        bool is_low = (unsigned char)text.ptr[i] <= 1;
        if (is_low) *to++ = 1;
        *to++ = (char)(text.ptr[i] + is_low);
    }
    *to++ = 0;
    return arena_claim(arena, (size_t)(to - start));
}

Str sort_key_text(Str encoded, Arena *arena) {
    encoded.len--;
    if (LIKELY(!memchr(encoded.ptr, 1, encoded.len))) return encoded;
    char *start = arena_reserve(arena, encoded.len), *to = start;
    for (size_t i = 0; i < encoded.len; i++)
        *to++ = (char)(encoded.ptr[i] == 1 ? encoded.ptr[++i] - 1 : encoded.ptr[i]);
    return arena_claim(arena, (size_t)(to - start));
}

/* Writes the key of a text that is usual, looking at `step` bytes at a time, and returns its end; else NULL.
 * It takes up to two bytes more than the text. */
typedef char *PutKey(char *to, Str text, size_t step);
typedef Str EncodeSlowly(Str text, Arena *arena);

/* The text and a 0. It is unusual if it holds the bytes 0 or 1, or cannot be folded as ASCII. */
static ALWAYS_INLINE char *put_text(char *to, Str text, size_t step, bool folds) {
    size_t done = 0;
    do {
        uint64_t unusual = (uint64_t)1 << 63;
#pragma GCC unroll 2
        for (size_t at = 0; at < step; at += 16) {
            const Bytes16 bytes = load16(text.ptr + done + at);
            unusual |= (uint64_t)top_bits16(folds ? bytes <= 1 : (bytes & ~1) == 0) << at;
            store16(to + done + at, folds ? ascii_to_case(bytes, CASE_LOWER) : bytes);
        }
        if (UNLIKELY((size_t)__builtin_ctzll(unusual) < MIN(text.len - done, step))) return NULL;
    } while (step > 16 && UNLIKELY((done += step) < text.len));
    to[text.len] = 0;
    return to + text.len + 1;
}

static ALWAYS_INLINE char *put_exact(char *to, Str text, size_t step) {
    return put_text(to, text, step, false);
}

static ALWAYS_INLINE char *put_folded(char *to, Str text, size_t step) {
    return put_text(to, text, step, true);
}

Str sort_key_of_text(Str text, Arena *arena) {
    char *start = arena_reserve(arena, text.len + 1);
    return put_exact(start, text, 32) ? arena_claim(arena, text.len + 1) : escape_text(text, arena);
}

static Str escape_folded(Str text, Arena *arena) {
    return sort_key_of_text(text_to_case(text, CASE_LOWER, arena), arena);
}

static inline uint32_t reverse_within_bytes(uint32_t bits) {
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    return (bits & 0x0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F);
}

/* ASCII texts that fold alike are as long, so one bit a letter tells them apart, at an eighth of the size. */
static ALWAYS_INLINE char *put_letter_case(char *to, Str text, size_t step) {
    size_t done = 0;
    *to++ = 0;
    do {
        const uint32_t valid = low_bits(text.len - done);
        uint32_t small = 0, high = 0;
#pragma GCC unroll 2
        for (size_t at = 0; at < step; at += 16) {
            small |= top_bits16(load16(text.ptr + done + at) >= 'a') << at;
            high |= top_bits16(load16(text.ptr + done + at)) << at;
        }
        if (UNLIKELY(high & valid)) return NULL;
        store32(to + done / 8, reverse_within_bytes(small & valid));
    } while (step > 16 && UNLIKELY((done += step) < text.len));
    return to + (text.len + 7) / 8;
}

static Str mark_exact(Str text, Arena *arena) {
    const Str exact = sort_key_of_text(text, arena);
    char *marked = arena_reserve(arena, exact.len + 1);
    *marked = (char)0xFF;
    copy_padded(marked + 1, exact);
    return arena_claim(arena, exact.len + 1);
}

static ALWAYS_INLINE void encode_texts(Piece cells, size_t count, size_t step, PutKey *put,
                                       EncodeSlowly *slowly, Str *parts, Arena *arena) {
    char *to = arena_alloc(arena, cells.bytes + 2 * count + PADDING);
    for (size_t row = 0; row < count; row++) {
        char *end = put(to, cells.cells[row], step);
        parts[row] = LIKELY(end) ? str_between(to, end) : slowly(cells.cells[row], arena);
        to = LIKELY(end) ? end : to;
    }
}

#define TEXT_ENCODER(name, put, slowly)                                                                 \
    SIMD_VARIANTS(Status, name##_all, (Piece cells, size_t count, Str * parts, Arena * arena),          \
                  (cells, count, parts, arena)) {                                                       \
        if (cells.bound <= 16)                                                                          \
            encode_texts(cells, count, 16, put, slowly, parts, arena);                                  \
        else                                                                                            \
            encode_texts(cells, count, 32, put, slowly, parts, arena);                                  \
        return OK;                                                                                      \
    }                                                                                                   \
    Status name(const SortKey *key, const Flow *input, const Batch *batch, Str *parts, Error *err) {    \
        (void)input, (void)err;                                                                         \
        return name##_all(piece_of(batch_text(batch, key->column), batch->row_count), batch->row_count, \
                          parts, batch_arena(batch));                                                   \
    }

TEXT_ENCODER(sort_key_exact, put_exact, escape_text)
TEXT_ENCODER(sort_key_folded, put_folded, escape_folded)
TEXT_ENCODER(sort_key_letter_case, put_letter_case, mark_exact)

static Str encode_collated(Str text, locale_t locale, Arena *arena) {
    const char *terminated = arena_copy(arena, text).ptr;
    size_t size = strxfrm_l(NULL, terminated, 0, locale) + 1;
    char *weights = arena_alloc(arena, size);
    return (Str){weights, strxfrm_l(weights, terminated, size, locale) + 1};
}

Status sort_key_collated(const SortKey *key, const Flow *input, const Batch *batch, Str *parts, Error *err) {
    const Str *cells = batch_text(batch, key->column);
    (void)input, (void)err;
    for (size_t row = 0; row < batch->row_count; row++)
        parts[row] = encode_collated(cells[row], (locale_t)key->context, batch_arena(batch));
    return OK;
}

static void invert(char *bytes, size_t len) {
    for (size_t done = 0; done < len; done += 16) store16(bytes + done, ~load16(bytes + done));
}

/* The exponent, the first 18 digits, and then whether 20 more follow. Zero is 0x80, and a negative number is
 * the inverse of its size. */
static ALWAYS_INLINE Str encode_digits(bool is_negative, int exponent, uint64_t leading, Uint128 trailing,
                                       Arena *arena) {
    char *to = arena_reserve(arena, 27);
    store32(to, __builtin_bswap16((uint16_t)(0xC000 + exponent)));
    store64(to + 2, __builtin_bswap64(leading));
    to[10] = (char)(trailing != 0);
    store64(to + 11, __builtin_bswap64((uint64_t)(trailing >> 64)));
    store64(to + 19, __builtin_bswap64((uint64_t)trailing));
    if (is_negative) invert(to, 27);
    if (!leading) to[0] = (char)0x80;
    return arena_claim(arena, !leading ? 1 : trailing ? 27 : 11);
}

Str sort_key_of_number(Wide value, Arena *arena) {
    const int digits = wide_digit_count(value.units);
    const Int128 all =
        (value.units < 0 ? -value.units : value.units) * wide_power_of_ten(WIDE_DIGITS - digits);
    const Int128 split = wide_power_of_ten(WIDE_DIGITS - NUMBER_DIGITS);
    return encode_digits(value.units < 0, digits - value.scale, (uint64_t)(all / split),
                         (Uint128)(all % split), arena);
}

Status sort_key_number(const SortKey *key, const Flow *input, const Batch *batch, Str *parts, Error *err) {
    Amounts amounts;
    TRY(amounts_read(batch, input, key->column, &amounts, err));
    for (size_t row = 0; row < batch->row_count; row++) {
        Number number = amounts.numbers[row];
        if (UNLIKELY(number.scale == SCALE_DOUBLE)) {
            parts[row] = sort_key_of_number(amounts_wide(&amounts, row), batch_arena(batch));
            continue;
        }
        int64_t size = number.units < 0 ? -number.units : number.units;
        int digits =
            (64 - __builtin_clzll((uint64_t)size | 1)) * 1233 >> 12; /* 1233 / 4096 is about log10(2) */
        digits += size >= powers_of_ten[digits];
        parts[row] =
            encode_digits(number.units < 0, digits - (int)number.scale,
                          (uint64_t)(size * powers_of_ten[NUMBER_DIGITS - digits]), 0, batch_arena(batch));
    }
    return OK;
}

Status sort_keys_encode(const SortKeys *keys, const Flow *input, const Batch *batch, const Str **encoded,
                        Error *err) {
    Arena *arena = batch_arena(batch);
    const size_t row_count = batch->row_count, key_count = keys->count;
    Str *parts = ARENA_ARRAY(arena, Str, row_count * MAX(key_count, 1));
    *encoded = parts;
    for (size_t i = 0; i < key_count; i++)
        TRY(keys->items[i].encode(&keys->items[i], input, batch, parts + i * row_count, err));
    if (key_count == 1 && !keys->items[0].descends) return OK;

    Piece *pieces = ARENA_ARRAY(arena, Piece, key_count);
    size_t bytes = 0;
    for (size_t i = 0; i < key_count; i++)
        bytes += (pieces[i] = piece_of(parts + i * row_count, row_count)).bytes;
    const SortKey *items = keys->items;
    char *to = arena_alloc(arena, bytes);
    for (size_t row = 0; row < row_count; row++) {
        const char *start = to;
        for (size_t i = 0; i < key_count; i++) {
            char *end = piece_copy(to, &pieces[i], row);
            if (items[i].descends) invert(to, (size_t)(end - to));
            to = end;
        }
        parts[row] = str_between(start, to);
    }
    return OK;
}

const Str *sort_keys_of_bytes(const Str *keys, size_t count, Arena *arena) {
    Str *encoded = ARENA_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++) {
        char *to = arena_reserve(arena, sizeof(uint32_t) + keys[i].len);
        store32(to, __builtin_bswap32((uint32_t)keys[i].len));
        copy_padded(to + sizeof(uint32_t), keys[i]);
        encoded[i] = arena_claim(arena, sizeof(uint32_t) + keys[i].len);
    }
    return encoded;
}
