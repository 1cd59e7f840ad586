/* The scanner's primitives in plain C, for any processor. They define what the vector ones must give. */
#include "format/scan_bits.h"

#define TARGET

MARKS_AS_BITS

static ALWAYS_INLINE Marks marks_equal(const char *bytes, char byte) {
    uint64_t mask = 0;
    for (int i = 0; i < 64; i++) mask |= (uint64_t)(bytes[i] == byte) << i;
    return mask;
}

static ALWAYS_INLINE Marks marks_high(const char *bytes) {
    uint64_t mask = 0;
    for (int i = 0; i < 64; i++) mask |= (uint64_t)((unsigned char)bytes[i] >> 7) << i;
    return mask;
}

#define prefix_xor prefix_xor_by_shifts
#define write_offsets write_offsets_by_counting

#include "format/scan_loops.h"

const Scanner scanner_scalar = SCANNER;
