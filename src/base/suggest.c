#include "base/suggest.h"

#define LONGEST_NAME_BYTES 80

static bool alike(char a, char b) {
    return a == b || (is_letter(a) && (a ^ b) == 0x20) || (is_one_of(a, " _-") && is_one_of(b, " _-"));
}

/* Edits that turn a into b: insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(Str a, Str b) {
    size_t cost[3][LONGEST_NAME_BYTES + 1] = {{0}};
    for (size_t i = 0; i <= a.len; i++) {
        size_t *row = cost[i % 3], *above = cost[(i + 2) % 3], *two_above = cost[(i + 1) % 3];
        for (size_t j = 0; j <= b.len; j++) {
            row[j] = i + j;
            if (!i || !j) continue;
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + !alike(a.ptr[i - 1], b.ptr[j - 1]));
            if (i > 1 && j > 1 && alike(a.ptr[i - 1], b.ptr[j - 2]) && alike(a.ptr[i - 2], b.ptr[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return cost[a.len % 3][b.len];
}

void suggestion_offer(Suggestion *suggestion, Str known) {
    size_t longer = MAX(suggestion->unknown.len, known.len);
    if (longer > LONGEST_NAME_BYTES) return;
    size_t distance = edit_distance(suggestion->unknown, known);
    if (distance > (longer + 1) / 3 || distance >= suggestion->best_distance) return;
    suggestion->best = known;
    suggestion->best_distance = distance;
}

void suggestion_offer_keywords(Suggestion *suggestion, const char *keywords) {
    for (Str rest = keywords ? str_of(keywords) : STR_BLANK; rest.len;)
        suggestion_offer(suggestion, str_take_until(&rest, '|'));
}

void suggestion_append(const Suggestion *suggestion, Error *err) {
    if (suggestion->best.len) error_append(err, "; did you mean \"%.*s\"?", STR_SHOWN(suggestion->best));
}
