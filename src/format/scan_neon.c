/* The scanner's primitives for NEON. */
#include "format/scan_bits.h"

#if defined(__aarch64__)
#include <arm_neon.h>

#define TARGET

typedef uint8x16x4_t Block;

/* The load deals the bytes out in turn to four vectors, which is the order that to_mask needs. */
static ALWAYS_INLINE Block block_load(const char *bytes) {
    return vld4q_u8((const uint8_t *)bytes);
}

/* NEON cannot collect the top bits directly. Shifting them together leaves four in each byte, and narrowing
 * packs those. */
static ALWAYS_INLINE uint64_t to_mask(uint8x16_t a, uint8x16_t b, uint8x16_t c, uint8x16_t d) {
    uint8x16_t fours = vsriq_n_u8(vsriq_n_u8(d, c, 1), vsriq_n_u8(b, a, 1), 2);
    uint8x8_t packed = vshrn_n_u16(vreinterpretq_u16_u8(vsriq_n_u8(fours, fours, 4)), 4);
    return vget_lane_u64(vreinterpret_u64_u8(packed), 0);
}

static ALWAYS_INLINE uint64_t block_high(Block block) {
    return to_mask(block.val[0], block.val[1], block.val[2], block.val[3]);
}

static ALWAYS_INLINE uint64_t block_equal(Block block, char byte) {
    uint8x16_t wanted = vdupq_n_u8((uint8_t)byte);
    return to_mask(vceqq_u8(block.val[0], wanted), vceqq_u8(block.val[1], wanted),
                   vceqq_u8(block.val[2], wanted), vceqq_u8(block.val[3], wanted));
}

#define prefix_xor prefix_xor_by_shifts
#define write_offsets write_offsets_by_counting

#include "format/scan_loops.h"

const Scanner scanner_neon = {scan_fields, take_census, find_line_ends};
#endif
