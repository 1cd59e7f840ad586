#include "value/short_numbers.h"

#include "base/simd_variants.h"
#include "value/number_print.h"
#include "value/number_read.h"

static bool is_canonical(Str cell, Number number) {
    const bool is_negative = cell.ptr[0] == '-';
    const size_t whole_digits = cell.len - is_negative - (size_t)number.scale - (number.scale > 0);
    const char first = cell.ptr[is_negative];
    return first != '.' && str_end(cell)[-1] != '.' && (first != '0' || whole_digits == 1) &&
           (number.units || !is_negative);
}

static ALWAYS_INLINE char mark_of(ShortForm form) {
    return form == SHORT_COMMA ? ',' : '.';
}

static bool read_plainly(const Str *cells, size_t count, ShortForm form, Number *numbers) {
    bool are_read = true;
    for (size_t i = 0; i < count; i++) {
        if (number_read_short_by(cells[i], mark_of(form), &numbers[i]) &&
            (form != SHORT_WHOLE || !numbers[i].scale) && (form != SHORT_COMMA || numbers[i].scale != 3) &&
            (form != SHORT_CANONICAL || is_canonical(cells[i], numbers[i])))
            continue;
        numbers[i] = (Number){.scale = cells[i].len ? SCALE_DOUBLE : SCALE_BLANK};
        are_read &= !cells[i].len;
    }
    return are_read;
}

#if defined(__x86_64__)
#include <immintrin.h>

typedef uint64_t Words __attribute__((vector_size(32)));
typedef int64_t SignedWords __attribute__((vector_size(32)));
typedef uint8_t Bytes32 __attribute__((vector_size(32)));

#define ONES 0x0101010101010101U

static TARGET_AVX2 ALWAYS_INLINE Words add_bytes(Words words) {
    return (Words)_mm256_sad_epu8((__m256i)words, _mm256_setzero_si256());
}

/* The steps of number_read_word, on four cells. The lanes hold cells 0, 2, 1 and 3, which is the order in
 * which unpacking pairs of words gives and takes them. Returns a lane of ones for each cell not read. */
static TARGET_AVX2 ALWAYS_INLINE Words read_four(const Str *cells, ShortForm form, Number *numbers) {
    const Words lengths = (Words)_mm256_unpackhi_epi64(_mm256_loadu_si256((const void *)cells),
                                                       _mm256_loadu_si256((const void *)(cells + 2)));
    Words word =
        (Words){load64(cells[0].ptr), load64(cells[2].ptr), load64(cells[1].ptr), load64(cells[3].ptr)} ^
        ONES * '0';
    const Words negative = (Words)((word & 0xFF) == ('-' ^ '0')), first = word >> (negative & 8) & 0xFF;
    word = (Words)_mm256_sllv_epi64((__m256i)(word & ~(negative >> 56)), (__m256i)(64 - (lengths << 3)));
    const Words points = (Words)((Bytes32)word == (uint8_t)(mark_of(form) ^ '0')), point = points & -points;
    const Words is_whole = (Words)(points == 0), after = -(point << 8), before = (point - 1) & ~is_whole;
    word = (word & (after | is_whole)) | (word & before) << 8;
    const Words scale = add_bytes(after & ONES);
    const SignedWords digit_count = (SignedWords)(lengths + negative + ~is_whole);
    Words is_read = (Words)((Words)_mm256_subs_epu8((__m256i)word, _mm256_set1_epi8(9)) == 0) &
                    (Words)(digit_count > 0) & (Words)((SignedWords)lengths < 9);

    const __m256i fours = _mm256_madd_epi16(_mm256_maddubs_epi16((__m256i)word, _mm256_set1_epi16(0x010A)),
                                            _mm256_set1_epi32(0x00010064));
    const Words size = (Words)_mm256_mul_epu32(fours, _mm256_set1_epi64x(10000)) + ((Words)fours >> 32);
    if (form == SHORT_WHOLE) is_read &= (Words)(scale == 0);
    if (form == SHORT_COMMA) is_read &= (Words)(scale != 3);
    if (form == SHORT_CANONICAL)
        is_read &= (Words)(first != ('.' ^ '0')) & (is_whole | (Words)(scale != 0)) &
                   (Words)((first != 0) | ((Words)digit_count - scale == 1)) &
                   ~(negative & (Words)(size == 0));

    _Static_assert(SCALE_DOUBLE == -1 && SCALE_BLANK == -2, "these are made from the flags");
    const Words is_empty = (Words)(lengths == 0), units = ((size ^ negative) - negative) & is_read,
                scales = (scale | ~is_read) + is_empty;
    _mm256_storeu_si256((void *)numbers, _mm256_unpacklo_epi64((__m256i)units, (__m256i)scales));
    _mm256_storeu_si256((void *)(numbers + 2), _mm256_unpackhi_epi64((__m256i)units, (__m256i)scales));
    return ~(is_read | is_empty);
}

static TARGET_AVX2 bool read_by_fours(const Str *cells, size_t count, ShortForm form, Number *numbers) {
    Words unread = {0};
#define READ_ALL(known)                                      \
    for (size_t i = 0; form == (known) && i < count; i += 4) \
    unread |= read_four(cells + i, known, numbers + i)
    READ_ALL(SHORT_WHOLE);
    READ_ALL(SHORT_DECIMAL);
    READ_ALL(SHORT_CANONICAL);
    READ_ALL(SHORT_COMMA);
    return !_mm256_movemask_epi8((__m256i)unread);
}

/* eight_digits, in each lane. */
static TARGET_AVX2 ALWAYS_INLINE Words digits_of_four(Words sizes) {
    const __m256i high =
        (__m256i)((Words)_mm256_mul_epu32((__m256i)sizes, _mm256_set1_epi64x(3518437209)) >> 45);
    const __m256i fours =
        high | (__m256i)((sizes - (Words)_mm256_mul_epu32(high, _mm256_set1_epi64x(10000))) << 32);
    const __m256i hundreds = _mm256_srli_epi16(_mm256_mulhi_epu16(fours, _mm256_set1_epi16(5243)), 3);
    const __m256i twos =
        hundreds |
        _mm256_slli_epi32(_mm256_sub_epi16(fours, _mm256_mullo_epi16(hundreds, _mm256_set1_epi16(100))), 16);
    const __m256i tens = _mm256_mulhi_epu16(twos, _mm256_set1_epi16(6554));
    return (Words)(tens | _mm256_slli_epi16(
                              _mm256_sub_epi16(twos, _mm256_mullo_epi16(tens, _mm256_set1_epi16(10))), 8));
}

/* A 1 in each byte of a lane that comes before the first that is not 0. */
static TARGET_AVX2 ALWAYS_INLINE Words mark_leading_zeros(Words digits) {
    const Words others = (Words)((Bytes32)digits != 0);
    return ~others & (others - 1) & ONES;
}

/* Each number gets two words: its whole part, right-aligned, then the point and its decimals. The cell is the
 * part of these that counts. Returns a bit for each number that does not fit them. */
static TARGET_AVX2 ALWAYS_INLINE unsigned print_four(const Number *numbers, char *room, Str *cells) {
    const __m256i first = _mm256_loadu_si256((const void *)numbers),
                  second = _mm256_loadu_si256((const void *)(numbers + 2));
    const Words units = (Words)_mm256_unpacklo_epi64(first, second),
                scales = (Words)_mm256_unpackhi_epi64(first, second);
    const Words negative = (Words)((SignedWords)units < 0), sizes = (units ^ negative) - negative;
    const Words digits = digits_of_four(sizes), zeros = {0};
    Words whole = (Words)_mm256_sllv_epi64((__m256i)digits, (__m256i)(scales << 3));
    const Words decimals = (Words)_mm256_srlv_epi64((__m256i)digits, (__m256i)(64 - (scales << 3))) << 8;

    const Words leading = mark_leading_zeros(whole) & ONES >> 8, skipped = add_bytes(leading);
    const __m256i backwards =
        _mm256_setr_epi64x(0x0001020304050607, 0x08090A0B0C0D0E0F, 0x0001020304050607, 0x08090A0B0C0D0E0F);
    const Words dropped =
        add_bytes(mark_leading_zeros((Words)_mm256_shuffle_epi8((__m256i)decimals, backwards)));
    /* Every leading zero of a negative number becomes a minus, of which the cell takes in the last. */
    whole = (whole + ONES * '0') - (negative & (leading + (leading << 1)));
    const Words tail = decimals + (ONES * '0' - ('0' - '.')), start = skipped + negative;
    const Words places = (uintptr_t)room + (Words){0, 32, 16, 48} + start, lengths = 16 - dropped - start;
    _mm256_storeu_si256((void *)room, _mm256_unpacklo_epi64((__m256i)whole, (__m256i)tail));
    _mm256_storeu_si256((void *)(room + 32), _mm256_unpackhi_epi64((__m256i)whole, (__m256i)tail));
    _mm256_storeu_si256((void *)cells, _mm256_unpacklo_epi64((__m256i)places, (__m256i)lengths));
    _mm256_storeu_si256((void *)(cells + 2), _mm256_unpackhi_epi64((__m256i)places, (__m256i)lengths));
    const Words misfits = start | (Words)((scales >> 3) != zeros) | sizes | (99999999 - sizes);
    return (unsigned)_mm256_movemask_pd((__m256d)_mm256_permute4x64_epi64((__m256i)misfits, 0xD8));
}

static TARGET_AVX2 void print_by_fours(const Number *numbers, size_t count, Str *cells, Arena *arena) {
    char *room = arena_alloc(arena, 16 * count);
    for (size_t i = 0; i < count; i += 4) {
        for (unsigned misfits = print_four(numbers + i, room + 16 * i, cells + i); UNLIKELY(misfits);
             misfits &= misfits - 1) {
            const size_t at = i + (size_t)__builtin_ctz(misfits);
            cells[at] = number_print_slowly(numbers[at], arena);
        }
    }
}
#endif

bool short_numbers_read(const Str *cells, size_t count, ShortForm form, Number *numbers) {
    size_t done = 0;
    bool are_read = true;
#if defined(__x86_64__)
    if (machine_simd() != SIMD_SCALAR)
        are_read = read_by_fours(cells, done = count - count % 4, form, numbers);
#endif
    return read_plainly(cells + done, count - done, form, numbers + done) && are_read;
}

void short_numbers_print(const Number *numbers, size_t count, Str *cells, Arena *arena) {
    size_t done = 0;
#if defined(__x86_64__)
    if (machine_simd() != SIMD_SCALAR) print_by_fours(numbers, done = count - count % 4, cells, arena);
#endif
    for (; done < count; done++) cells[done] = number_print(numbers[done], arena);
}
