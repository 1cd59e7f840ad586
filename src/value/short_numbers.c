#include "value/short_numbers.h"

#include "base/simd_variants.h"
#include "value/number_read.h"

static bool is_canonical(Str cell, Number number) {
    const bool is_negative = cell.ptr[0] == '-';
    const size_t whole_digits = cell.len - is_negative - (size_t)number.scale - (number.scale > 0);
    const char first = cell.ptr[is_negative];
    return first != '.' && str_end(cell)[-1] != '.' && (first != '0' || whole_digits == 1) &&
           (number.units || !is_negative);
}

static bool read_plainly(const Str *cells, size_t count, ShortForm form, Number *numbers) {
    bool are_read = true;
    for (size_t i = 0; i < count; i++) {
        if (number_read_short(cells[i], &numbers[i]) && (form != SHORT_WHOLE || !numbers[i].scale) &&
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
    const Words points = (Words)((Bytes32)word == ('.' ^ '0')), point = points & -points;
    const Words is_whole = (Words)(points == 0), after = -(point << 8), before = (point - 1) & ~is_whole;
    word = (word & (after | is_whole)) | (word & before) << 8;
    const Words scale = (Words)_mm256_sad_epu8((__m256i)(after & ONES), _mm256_setzero_si256());
    const SignedWords digit_count = (SignedWords)(lengths + negative + ~is_whole);
    Words is_read = (Words)((Words)_mm256_subs_epu8((__m256i)word, _mm256_set1_epi8(9)) == 0) &
                    (Words)(digit_count > 0) & (Words)((SignedWords)lengths < 9);

    const __m256i fours = _mm256_madd_epi16(_mm256_maddubs_epi16((__m256i)word, _mm256_set1_epi16(0x010A)),
                                            _mm256_set1_epi32(0x00010064));
    const Words size = (Words)_mm256_mul_epu32(fours, _mm256_set1_epi64x(10000)) + ((Words)fours >> 32);
    if (form == SHORT_WHOLE) is_read &= (Words)(scale == 0);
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
    return !_mm256_movemask_epi8((__m256i)unread);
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
