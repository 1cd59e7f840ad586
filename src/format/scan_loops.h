/* The scanner's loops, written once. A file for an instruction set defines these, then includes this one:
 *
 *   TARGET                        the attribute that enables its instructions
 *   Block, block_load(bytes)      64 bytes
 *   block_equal(block, byte)      a mask with bit i set if byte i is that byte
 *   block_high(block)             the same, for bytes of 0x80 and above
 *   prefix_xor(mask)              bit i is the parity of bits 0 to i
 *   write_offsets(to, mask, base) base + i for each set bit i; may write 16 entries too many
 *
 * The parity of the quotes so far says which bytes are inside quotes. That is the quoting rule exactly as
 * long as every quote opens a field, closes one, or is doubled; the loop stops at the first that does not. */
#pragma once

#include "format/scan.h"

static ALWAYS_INLINE uint64_t bits_below(size_t count) {
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

/* Marks the bytes that follow a marked one, given the mask of the block before. */
static ALWAYS_INLINE uint64_t following(uint64_t mask, uint64_t earlier) {
    return mask << 1 | earlier >> 63;
}

static TARGET ScanResult scan_fields(const Scan *scan) {
    const char *text = scan->text, delimiter = scan->delimiter;
    const uint64_t quoting = scan->has_quoting ? UINT64_MAX : 0;
    uint32_t *ends = scan->ends, *lines = scan->lines, end_count = 0;
    uint64_t earlier_ends = UINT64_MAX, earlier_spaces = 0, earlier_inside = 0, earlier_closing = 0;
    uint64_t any_quotes = 0, any_edges = 0, any_high = 0;
    size_t to = scan->to;

    for (size_t at = scan->from; at < to; at += 64) {
        Block block = block_load(text + at);
        uint64_t line_ends = block_equal(block, '\n') | block_equal(block, '\r');
        uint64_t field_ends = line_ends | block_equal(block, delimiter);
        uint64_t quotes = block_equal(block, '"') & quoting, spaces = block_equal(block, ' '),
                 high = block_high(block);
        if (UNLIKELY(to - at < 64)) {
            uint64_t valid = bits_below(to - at);
            field_ends &= valid, quotes &= valid, spaces &= valid, high &= valid;
        }
        any_quotes |= quotes;
        if (any_quotes) {
            uint64_t inside = prefix_xor(quotes) ^ -(earlier_inside >> 63), closing = quotes & ~inside;
            field_ends &= ~inside;
            uint64_t irregular =
                (quotes & inside & ~following(field_ends | closing, earlier_ends | earlier_closing)) |
                (following(closing, earlier_closing) & ~(field_ends | quotes));
            if (UNLIKELY(irregular)) {
                size_t first = (size_t)__builtin_ctzll(irregular);
                to = MIN(to, at + first);
                field_ends &= bits_below(first);
            }
            earlier_inside = inside, earlier_closing = closing;
        }
        any_edges |=
            (spaces & following(field_ends, earlier_ends)) | (field_ends & following(spaces, earlier_spaces));
        any_high |= high;
        earlier_ends = field_ends, earlier_spaces = spaces;

        write_offsets(ends + end_count, field_ends, (uint32_t)at);
        line_ends &= field_ends;
        do { /* two at a time, since most blocks hold no more than one CRLF */
#pragma GCC unroll 2
            for (int i = 0; i < 2; i++) {
                *lines =
                    end_count + (uint32_t)__builtin_popcountll(field_ends & (line_ends ^ (line_ends - 1)));
                lines += line_ends != 0;
                line_ends &= line_ends - 1;
            }
        } while (line_ends);
        end_count += (uint32_t)__builtin_popcountll(field_ends);
    }
    return (ScanResult){(size_t)(lines - scan->lines), to, any_quotes != 0, any_edges != 0, any_high != 0};
}

static TARGET size_t find_line_ends(Str text, uint32_t *ends, bool *has_high_bytes) {
    uint64_t any_high = 0;
    size_t count = 0;
    for (size_t at = 0; at < text.len; at += 64) {
        Block block = block_load(text.ptr + at);
        uint64_t line_ends = block_equal(block, '\n') | block_equal(block, '\r'), high = block_high(block);
        if (UNLIKELY(text.len - at < 64))
            line_ends &= bits_below(text.len - at), high &= bits_below(text.len - at);
        any_high |= high;
        do { /* the first is written whether or not there is one, which spares most blocks a branch */
            ends[count] = (uint32_t)at + (uint32_t)__builtin_ctzll(line_ends | (uint64_t)1 << 63);
            count += line_ends != 0;
            line_ends &= line_ends - 1;
        } while (line_ends);
    }
    *has_high_bytes = any_high != 0;
    return count;
}

static TARGET Census take_census(Str text, char delimiter) {
    uint64_t earlier_separators = UINT64_MAX, earlier_spaces = 0, earlier_returns = 0, any_quotes = 0,
             any_edges = 0;
    size_t separator_count = 0, line_count = 0;
    for (size_t at = 0; at < text.len; at += 64) {
        Block block = block_load(text.ptr + at);
        uint64_t valid = bits_below(text.len - at);
        uint64_t returns = block_equal(block, '\r') & valid, feeds = block_equal(block, '\n') & valid;
        uint64_t separators = returns | feeds | (block_equal(block, delimiter) & valid);
        uint64_t spaces = block_equal(block, ' ') & valid & ~separators;
        separator_count += (size_t)__builtin_popcountll(separators);
        line_count += (size_t)__builtin_popcountll(returns | (feeds & ~following(returns, earlier_returns)));
        any_quotes |= block_equal(block, '"') & valid;
        any_edges |= (spaces & following(separators, earlier_separators)) |
                     (separators & following(spaces, earlier_spaces));
        earlier_separators = separators, earlier_spaces = spaces, earlier_returns = returns;
    }
    return (Census){separator_count, line_count, any_quotes != 0, any_edges != 0};
}
