#include "store/spectre/natural_order.h"

#include "base/bytes.h"
#include "value/text.h"

/* Counts are nearly always small. A larger one sorts after every smaller one. */
static char *put_count(char *to, size_t count, bool descends) {
    const uint32_t flip = descends ? UINT32_MAX : 0;
    *to++ = (char)(MIN(count, UINT8_MAX) ^ flip);
    if (count < UINT8_MAX) return to;
    store32(to, __builtin_bswap32((uint32_t)count ^ flip));
    return to + sizeof(uint32_t);
}

/* A number becomes a '0', the count of its digits, those digits, and the count of the zeros before them. */
static Str natural_key(Str text, Arena *arena) {
    const Str folded = sort_key_of_text(text_to_case(text, CASE_LOWER, arena), arena),
              exact = sort_key_of_text(text, arena);
    char *start = arena_reserve(arena, 4 * folded.len + exact.len), *to = start;
    for (const char *at = folded.ptr; at < str_end(folded);) {
        if (!is_digit(*at)) {
            *to++ = *at++;
            continue;
        }
        const size_t zeros = strspn(at, "0"), digits = strspn(at + zeros, "0123456789");
        *to++ = '0';
        to = put_count(mempcpy(put_count(to, digits, false), at + zeros, digits), zeros, true);
        at += zeros + digits;
    }
    return arena_claim(arena, (size_t)(copy_padded(to, exact) - start));
}

int natural_compare(Str a, Str b, Arena *arena) {
    if (str_equal(a, b)) return 0;
    size_t at = 0;
    while (at < MIN(a.len, b.len) && a.ptr[at] == b.ptr[at]) at++;
    /* Two different letters after the same text decide. */
    if (at < MIN(a.len, b.len) && is_letter(a.ptr[at]) && is_letter(b.ptr[at]) &&
        (a.ptr[at] ^ b.ptr[at]) != 0x20)
        return ORDER(a.ptr[at] | 0x20, b.ptr[at] | 0x20);
    const ArenaMark mark = arena_mark(arena);
    const Str left = natural_key(a, arena), right = natural_key(b, arena);
    const int order = str_compare(left, right);
    arena_release(arena, mark);
    return order;
}

Status sort_key_natural(const SortKey *key, const Flow *input, const Batch *batch, Str *parts, Error *err) {
    const Str *cells = batch_text(batch, key->column);
    (void)input, (void)err;
    for (size_t row = 0; row < batch->row_count; row++)
        parts[row] = natural_key(cells[row], batch_arena(batch));
    return OK;
}
