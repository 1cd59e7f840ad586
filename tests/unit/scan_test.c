/* Holds every instruction set's scanner to a byte-at-a-time model. An argument names one that must be among
 * them. */
#include "base/bytes.h"
#include "check.h"
#include "format/scan.h"

#define MOST_BYTES 5000

typedef struct {
    uint32_t ends[MOST_BYTES + PADDING], lines[MOST_BYTES + PADDING];
    ScanResult result;
} Found;

static void scan_by_model(const Scan *scan, Found *found) {
    enum { STARTING, PLAIN, QUOTED, CLOSED } state = STARTING;
    uint32_t end_count = 0;
    found->result = (ScanResult){.regular_until = scan->to};
    for (size_t at = scan->from; at < scan->to; at++) {
        char c = scan->text[at];
        bool is_quote = c == '"' && scan->has_quoting, separates = c == scan->delimiter || is_line_end(c);
        if ((state == PLAIN && is_quote) || (state == CLOSED && !is_quote && !separates)) {
            found->result.regular_until = at;
            return;
        }
        found->result.needs_cleaning |= is_quote;
        found->result.has_quotes |= is_quote;
        found->result.quoted_break_count += state == QUOTED && is_line_end(c);
        found->result.has_quoted_pairs |=
            state == QUOTED && is_line_end(c) && is_line_end(scan->text[at - 1]);
        found->result.has_high_bytes |= (c & 0x80) != 0;
        found->result.needs_cleaning |=
            state == STARTING ? c == ' ' : state == PLAIN && separates && scan->text[at - 1] == ' ';
        if (is_quote)
            state = state == QUOTED ? CLOSED : QUOTED;
        else if (state != QUOTED)
            state = separates ? STARTING : PLAIN;
        if (state != STARTING) continue;
        found->ends[end_count++] = (uint32_t)at;
        if (is_line_end(c)) found->lines[found->result.line_count++] = end_count;
    }
}

static void check_scan(const Scanner *scanner, Scan scan, int round) {
    static Found expected, found;
    scan_by_model(&scan, &expected);
    scan.ends = found.ends;
    scan.lines = found.lines;
    ScanResult got = scanner->scan(&scan), wanted = expected.result;
    CHECK(got.regular_until == wanted.regular_until && got.line_count == wanted.line_count, "round %d",
          round);
    CHECK(memcmp(found.lines, expected.lines, got.line_count * sizeof(uint32_t)) == 0, "round %d", round);
    size_t end_count = got.line_count ? found.lines[got.line_count - 1] : 0;
    CHECK(memcmp(found.ends, expected.ends, end_count * sizeof(uint32_t)) == 0, "round %d", round);
    /* Past an irregular quote the flags may be set needlessly, but never be missing. */
    int extra = (got.needs_cleaning > wanted.needs_cleaning) + (got.has_high_bytes > wanted.has_high_bytes) +
                (got.has_quotes > wanted.has_quotes) + (got.has_quoted_pairs > wanted.has_quoted_pairs) +
                (got.quoted_break_count > wanted.quoted_break_count);
    CHECK(got.needs_cleaning >= wanted.needs_cleaning && got.has_high_bytes >= wanted.has_high_bytes &&
              got.has_quotes >= wanted.has_quotes && got.has_quoted_pairs >= wanted.has_quoted_pairs &&
              got.quoted_break_count >= wanted.quoted_break_count,
          "round %d", round);
    CHECK(!extra || got.regular_until < scan.to, "round %d", round);
}

static void check_census(const Scanner *scanner, Str text, int round) {
    Census wanted = {0}, got = scanner->census(text, ',');
    size_t line_count = 0;
    for (size_t at = 0; at < text.len; at++) {
        char c = text.ptr[at], before = at ? text.ptr[at - 1] : ',';
        wanted.separator_count += is_one_of(c, ",\r\n");
        line_count += c == '\r' || (c == '\n' && before != '\r');
        wanted.needs_cleaning |=
            c == '"' || (c == ' ' && is_one_of(before, ",\r\n")) || (before == ' ' && is_one_of(c, ",\r\n"));
    }
    CHECK(got.separator_count == wanted.separator_count && got.needs_cleaning == wanted.needs_cleaning,
          "round %d", round);
    CHECK(scanner->count_lines(text) == line_count, "round %d", round);
}

static size_t make_text(char *text) {
    static const char *const pieces[] = {"a",
                                         "word,",
                                         ",",
                                         "\n",
                                         "\r\n",
                                         ",\"q,\n\"\"r\",",
                                         "long text here",
                                         "\r",
                                         "\xC3\xA9",
                                         ",\"\r\n\",",
                                         ",,,,,,,,,,,,,,,,,,,,",
                                         " ",
                                         "\""};
    size_t len = 0, target = random_below(random_below(4) ? 700 : MOST_BYTES - 30),
           kinds = 3 + random_below(COUNT_OF(pieces) - 2);
    while (len < target) len = (size_t)(stpcpy(text + len, pieces[random_below(kinds)]) - text);
    for (size_t i = 0; i < PADDING; i++) text[len + i] = "\",\n \xFF"[random_below(5)];
    return len;
}

int main(int argc, char **argv) {
    bool has_run_named = argc < 2;
    for (int simd = 0; simd < SIMD_COUNT; simd++) {
        if (!machine_supports(simd)) continue;
        has_run_named = has_run_named || strcmp(argv[1], simd_name(simd)) == 0;
        for (int round = 0; round < 5000; round++) {
            char text[MOST_BYTES + PADDING];
            size_t len = make_text(text);
            check_scan(
                scanner_for(simd),
                (Scan){text, round % 3 ? 0 : random_below(len + 1), len, ',', round % 7 != 0, NULL, NULL},
                round);
            check_census(scanner_for(simd), (Str){text, len}, round);
            uint32_t high = 0;
            for (int i = 0; i < 16; i++) high |= (uint32_t)((unsigned char)text[i] >> 7) << i;
            CHECK(top_bits16(load16(text)) == high, "round %d", round);
        }
        printf("%s agrees with the model\n", simd_name(simd));
    }
    CHECK(has_run_named, "%s is not available", argv[1]);
    return 0;
}
