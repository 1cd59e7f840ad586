/* The scanner's primitives in plain C, for any processor. They define what the vector ones must give. */
#include "format/scan_bits.h"

#define TARGET

typedef const char *Block;

static ALWAYS_INLINE Block block_load(const char *bytes) {
    return bytes;
}

static ALWAYS_INLINE uint64_t block_equal(Block block, char byte) {
    uint64_t mask = 0;
    for (int i = 0; i < 64; i++) mask |= (uint64_t)(block[i] == byte) << i;
    return mask;
}

static ALWAYS_INLINE uint64_t block_high(Block block) {
    uint64_t mask = 0;
    for (int i = 0; i < 64; i++) mask |= (uint64_t)((unsigned char)block[i] >> 7) << i;
    return mask;
}

#define prefix_xor prefix_xor_by_shifts
#define write_offsets write_offsets_by_counting

#include "format/scan_loops.h"

const Scanner scanner_scalar = {scan_fields, take_census, find_line_ends};
