/* The vector pass over delimited text. Each instruction set supplies a few primitives on 64-byte blocks
 * (scan_avx2.c and its siblings), and shares the loops in scan_loops.h. All text here must be padded. */
#pragma once

#include "base/machine.h"
#include "base/str.h"

typedef struct {
    const char *text;
    size_t from, to; /* `from` is where a record starts */
    char delimiter;
    bool has_quoting;
    /* Each needs room for one entry a byte, and PADDING more. */
    uint32_t *ends; /* receives the offset of each delimiter, CR and LF that is outside quotes */
    uint32_t *
        lines; /* receives, for each of those that is a CR or LF, how many ends there are up to and with it */
} Scan;

typedef struct {
    size_t line_count;
    /* `to`, or where quoting first is not plain: a quote inside a field, or text after a closing one. What
     * was found before this offset is right; the rest is for the plain splitter. */
    size_t regular_until;
    bool needs_cleaning; /* there is a quote, or some field starts or ends with a space */
    bool has_high_bytes;
    bool has_quotes, has_quoted_pairs; /* the second: two CRs or LFs side by side inside quotes */
    size_t quoted_break_count;         /* CRs and LFs inside quotes */
} ScanResult;

typedef struct {
    size_t separator_count; /* delimiters, CRs and LFs */
    bool needs_cleaning;    /* as for a scan */
} Census;

typedef struct {
    ScanResult (*scan)(const Scan *scan);
    /* Counts without regard to quoting. */
    Census (*census)(Str text, char delimiter);
    /* Gives the offset of each CR and LF, and returns their count. `ends` needs room for one more. */
    size_t (*find_line_ends)(Str text, uint32_t *ends, bool *has_high_bytes);
    /* CRLF counts once. */
    size_t (*count_lines)(Str text);
} Scanner;

/* The instruction set must be one that the machine supports. */
const Scanner *scanner_for(Simd simd);

static inline size_t scan_count_lines(Str text) {
    return scanner_for(machine_simd())->count_lines(text);
}
