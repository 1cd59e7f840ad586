/* The scanner's loops, written once. A file for an instruction set defines these, then includes this one:
 *
 *   TARGET                        the attribute that enables its instructions
 *   Marks                         a flag for each of 64 bytes, in the form that is cheapest to combine
 *   marks_equal(bytes, byte)      marks those that are that byte
 *   marks_high(bytes)             marks those of 0x80 and above
 *   marks_or(a, b), marks_and(a, b)
 *   marks_bits(marks)             a mask with bit i set if byte i is marked
 *   marks_any(marks)
 *   prefix_xor(mask)              bit i is the parity of bits 0 to i
 *   write_offsets(to, masks, count, base)
 *                                 base + i for each set bit i of a strip's masks, which three zeros follow;
 *                                 returns the end, and may write 32 entries past it
 *
 * The parity of the quotes so far says which bytes are inside quotes. That is the quoting rule exactly as
 * long as every quote opens a field, closes one, or is doubled; the loop stops at the first that does not. */
#pragma once

#include "format/scan.h"
#include "format/scan_bits.h"

static ALWAYS_INLINE uint64_t bits_below(size_t count) {
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

/* Marks the bytes that follow a marked one, given the mask of the block before. */
static ALWAYS_INLINE uint64_t following(uint64_t mask, uint64_t earlier) {
    return mask << 1 | earlier >> 63;
}

typedef struct {
    char bytes[1 + BLOCK_BYTES + 1];
} Spare;

/* A block, and a byte on either side of it. At the ends of the text it is a copy, in which what lies outside
 * is `filler`. */
static ALWAYS_INLINE const char *block_at(Str text, size_t at, char filler, Spare *spare) {
    if (LIKELY(at && text.len - at > BLOCK_BYTES)) return text.ptr + at;
    const size_t before = at > 0;
    memset(spare->bytes, filler, sizeof spare->bytes);
    memcpy(spare->bytes + 1 - before, text.ptr + at - before, before + MIN(text.len - at, BLOCK_BYTES + 1));
    return spare->bytes + 1;
}

/* A byte that is nothing to the scanner. */
static ALWAYS_INLINE char filler_beside(char delimiter) {
    return delimiter == 'x' ? 'y' : 'x';
}

static TARGET ALWAYS_INLINE Marks mark_line_ends(const char *block) {
    return marks_or(marks_equal(block, '\n'), marks_equal(block, '\r'));
}

static TARGET ALWAYS_INLINE Marks mark_beside_spaces(const char *block, Marks separators) {
    return marks_and(separators, marks_or(marks_equal(block - 1, ' '), marks_equal(block + 1, ' ')));
}

/* What a scan has learnt, and the masks of a strip of blocks. Finding masks and turning them into offsets are
 * separate loops, since in one the processor would wait for each block's long chain of steps. */
typedef struct {
    Str text; /* it is cut short at an irregular quote */
    uint64_t earlier_ends, earlier_inside, earlier_closing, earlier_breaks, quoted_pairs;
    size_t quoted_break_count;
    bool has_quotes, has_edge_spaces, has_high_bytes;
    bool has_close_lines; /* some block has held several line ends, as with CRLF */
    uint64_t field_ends[STRIP_BLOCKS + 3], line_ends[STRIP_BLOCKS], quotes[STRIP_BLOCKS];
} Strip;

/* Marks `count` blocks without regard to quoting. Returns whether they hold a quote, if it seeks spaces; else
 * it marks the quotes. */
static TARGET ALWAYS_INLINE bool mark_strip(Strip *strip, size_t first, size_t count, char delimiter,
                                            bool seeks_spaces) {
    const Str text = strip->text;
    Marks edges = marks_high(str_padding), high = edges, quotes = edges;
    Spare spare;
    for (size_t i = 0; i < count; i++) {
        const char *block = block_at(text, first + i * BLOCK_BYTES, filler_beside(delimiter), &spare);
        const Marks breaks = mark_line_ends(block),
                    separators = marks_or(breaks, marks_equal(block, delimiter));
        high = marks_or(high, marks_high(block));
        if (seeks_spaces) {
            quotes = marks_or(quotes, marks_equal(block, '"'));
            edges = marks_or(edges, mark_beside_spaces(block, separators));
        } else {
            strip->quotes[i] = marks_bits(marks_equal(block, '"'));
        }
        strip->line_ends[i] = marks_bits(breaks);
        strip->field_ends[i] = marks_bits(separators);
    }
    strip->has_edge_spaces |= marks_any(edges);
    strip->has_high_bytes |= marks_any(high);
    return marks_any(quotes);
}

/* Unmarks what is inside quotes. Returns how many of the blocks count. Only the first loop carries anything
 * from block to block, so the compiler can take several at a time in the next two. */
static TARGET ALWAYS_INLINE size_t apply_quotes(Strip *strip, size_t first, size_t count) {
    /* These three start with the block before the strip. */
    uint64_t ends[1 + STRIP_BLOCKS], closing[1 + STRIP_BLOCKS], breaks[1 + STRIP_BLOCKS];
    uint64_t inside[STRIP_BLOCKS], irregular[STRIP_BLOCKS], any_irregular = 0, pairs = 0,
                                                            earlier = strip->earlier_inside;
    ends[0] = strip->earlier_ends, closing[0] = strip->earlier_closing, breaks[0] = strip->earlier_breaks;
    size_t break_count = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        inside[i] = earlier = prefix_xor(strip->quotes[i]) ^ -(earlier >> 63);
        break_count += (size_t)__builtin_popcountll(breaks[i + 1] = strip->line_ends[i] & earlier);
    }
    for (size_t i = 0; i < count; i++) {
        ends[i + 1] = strip->field_ends[i] &= ~inside[i];
        closing[i + 1] = strip->quotes[i] & ~inside[i];
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t quotes = strip->quotes[i];
        any_irregular |= irregular[i] =
            (quotes & inside[i] & ~following(ends[i + 1] | closing[i + 1], ends[i] | closing[i])) |
            (following(closing[i + 1], closing[i]) & ~(ends[i + 1] | quotes));
        pairs |= breaks[i + 1] & following(breaks[i + 1], breaks[i]);
    }
    strip->earlier_inside = earlier, strip->earlier_closing = closing[count],
    strip->earlier_breaks = breaks[count];
    strip->quoted_break_count += break_count;
    strip->quoted_pairs |= pairs;
    for (size_t i = 0; UNLIKELY(any_irregular) && i < count; i++) {
        if (!irregular[i]) continue;
        const size_t bit = (size_t)__builtin_ctzll(irregular[i]);
        strip->text.len = MIN(strip->text.len, first + i * BLOCK_BYTES + bit);
        strip->field_ends[i] &= bits_below(bit);
        count = i + 1;
    }
    return count;
}

/* Takes the first of the line ends. One is written whether or not there is any, which spares a branch. */
static ALWAYS_INLINE uint32_t *write_line(uint32_t *lines, uint32_t end_count, uint64_t field_ends,
                                          uint64_t *line_ends) {
    *lines = end_count + (uint32_t)__builtin_popcountll(field_ends & (*line_ends ^ (*line_ends - 1)));
    lines += *line_ends != 0;
    *line_ends &= *line_ends - 1;
    return lines;
}

static TARGET ALWAYS_INLINE uint32_t *write_lines(Strip *strip, size_t count, uint32_t ends_before,
                                                  uint32_t *first) {
    uint32_t *lines = first, end_count = ends_before;
    uint64_t left_over = strip->has_close_lines;
#pragma GCC unroll 2
    for (size_t i = left_over ? count : 0; i < count; i++) {
        uint64_t line_ends = strip->line_ends[i] & strip->field_ends[i];
        lines = write_line(lines, end_count, strip->field_ends[i], &line_ends);
        end_count += (uint32_t)__builtin_popcountll(strip->field_ends[i]);
        left_over |= line_ends;
    }
    if (!left_over) return lines;
    strip->has_close_lines = true;
    lines = first, end_count = ends_before;
    for (size_t i = 0; i < count; i++) {
        uint64_t line_ends = strip->line_ends[i] & strip->field_ends[i];
        do { /* two at a time, since most blocks hold no more than one CRLF */
            lines = write_line(lines, end_count, strip->field_ends[i], &line_ends);
            lines = write_line(lines, end_count, strip->field_ends[i], &line_ends);
        } while (line_ends);
        end_count += (uint32_t)__builtin_popcountll(strip->field_ends[i]);
    }
    return lines;
}

static TARGET ScanResult scan_fields(const Scan *scan) {
    Strip strip = {{scan->text + scan->from, scan->to - scan->from}, .earlier_ends = UINT64_MAX};
    uint32_t *ends = scan->ends, *lines = scan->lines;
    strip.has_edge_spaces = strip.text.len && strip.text.ptr[0] == ' ';
    for (size_t first = 0; first < strip.text.len; first += (size_t)STRIP_BLOCKS * BLOCK_BYTES) {
        size_t count = MIN((strip.text.len - first + BLOCK_BYTES - 1) / BLOCK_BYTES, STRIP_BLOCKS);
        if (!strip.has_quotes)
            strip.has_quotes = mark_strip(&strip, first, count, scan->delimiter, true) && scan->has_quoting;
        if (strip.has_quotes) {
            mark_strip(&strip, first, count, scan->delimiter, false);
            count = apply_quotes(&strip, first, count);
        }
        strip.earlier_ends = strip.field_ends[count - 1];
        memset(strip.field_ends + count, 0, 3 * sizeof *strip.field_ends);
        const uint32_t end_count = (uint32_t)(ends - scan->ends);
        ends = write_offsets(ends, strip.field_ends, count, (uint32_t)(scan->from + first));
        lines = write_lines(&strip, count, end_count, lines);
    }
    return (ScanResult){(size_t)(lines - scan->lines),
                        scan->from + strip.text.len,
                        strip.has_quotes || strip.has_edge_spaces,
                        strip.has_high_bytes,
                        strip.has_quotes,
                        strip.quoted_pairs != 0,
                        strip.quoted_break_count};
}

static TARGET size_t find_line_ends(Str text, uint32_t *ends, bool *has_high_bytes) {
    Marks high = marks_high(str_padding);
    size_t count = 0;
    Spare spare;
    for (size_t at = 0; at < text.len; at += BLOCK_BYTES) {
        const char *block = block_at(text, at, 0, &spare);
        uint64_t line_ends = marks_bits(mark_line_ends(block));
        high = marks_or(high, marks_high(block));
        do { /* the first is written whether or not there is one, which spares most blocks a branch */
            ends[count] = (uint32_t)at + (uint32_t)__builtin_ctzll(line_ends | (uint64_t)1 << 63);
            count += line_ends != 0;
            line_ends &= line_ends - 1;
        } while (line_ends);
    }
    *has_high_bytes = marks_any(high);
    return count;
}

static TARGET size_t count_lines(Str text) {
    size_t count = 0;
    uint64_t earlier_returns = 0;
    Spare spare;
    for (size_t at = 0; at < text.len; at += BLOCK_BYTES) {
        const char *block = block_at(text, at, 0, &spare);
        const uint64_t returns = marks_bits(marks_equal(block, '\r')),
                       feeds = marks_bits(marks_equal(block, '\n'));
        count += (size_t)__builtin_popcountll(returns | (feeds & ~following(returns, earlier_returns)));
        earlier_returns = returns;
    }
    return count;
}

static TARGET Census take_census(Str text, char delimiter) {
    const char filler = filler_beside(delimiter);
    Marks edges = marks_high(str_padding), quotes = edges;
    size_t count = 0;
    Spare spare;
    for (size_t at = 0; at < text.len; at += BLOCK_BYTES) {
        const char *block = block_at(text, at, filler, &spare);
        const Marks separators = marks_or(mark_line_ends(block), marks_equal(block, delimiter));
        count += (size_t)__builtin_popcountll(marks_bits(separators));
        quotes = marks_or(quotes, marks_equal(block, '"'));
        edges = marks_or(edges, mark_beside_spaces(block, separators));
    }
    const bool has_edge_spaces = delimiter != ' ' && (marks_any(edges) || (text.len && text.ptr[0] == ' '));
    return (Census){count, has_edge_spaces || marks_any(quotes)};
}

#define SCANNER \
    { scan_fields, take_census, find_line_ends, count_lines }
