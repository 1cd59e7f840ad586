/* The scanner's primitives for NEON. */
#include "format/scan_bits.h"

#if defined(__aarch64__)
#include <arm_neon.h>

#define TARGET

/* A byte's flag is its top bit. */
typedef uint8x16x4_t Marks;

/* The load deals the bytes out in turn to four vectors, which is the order that marks_bits needs. */
static ALWAYS_INLINE Marks marks_high(const char *bytes) {
    return vld4q_u8((const uint8_t *)bytes);
}

#define EACH_VECTOR(operation, a, b)                                                \
    ((Marks){{operation((a).val[0], (b).val[0]), operation((a).val[1], (b).val[1]), \
              operation((a).val[2], (b).val[2]), operation((a).val[3], (b).val[3])}})

static ALWAYS_INLINE Marks marks_equal(const char *bytes, char byte) {
    const uint8x16_t one = vdupq_n_u8((uint8_t)byte);
    const Marks block = marks_high(bytes), wanted = {{one, one, one, one}};
    return EACH_VECTOR(vceqq_u8, block, wanted);
}

static ALWAYS_INLINE Marks marks_or(Marks a, Marks b) {
    return EACH_VECTOR(vorrq_u8, a, b);
}

static ALWAYS_INLINE Marks marks_and(Marks a, Marks b) {
    return EACH_VECTOR(vandq_u8, a, b);
}

/* NEON cannot collect the top bits directly. Shifting them together leaves four in each byte, and narrowing
 * packs those. */
static ALWAYS_INLINE uint64_t marks_bits(Marks marks) {
    uint8x16_t fours =
        vsriq_n_u8(vsriq_n_u8(marks.val[3], marks.val[2], 1), vsriq_n_u8(marks.val[1], marks.val[0], 1), 2);
    uint8x8_t packed = vshrn_n_u16(vreinterpretq_u16_u8(vsriq_n_u8(fours, fours, 4)), 4);
    return vget_lane_u64(vreinterpret_u64_u8(packed), 0);
}

static ALWAYS_INLINE bool marks_any(Marks marks) {
    return vmaxvq_u8(vorrq_u8(vorrq_u8(marks.val[0], marks.val[1]), vorrq_u8(marks.val[2], marks.val[3]))) >=
           0x80;
}

#define prefix_xor prefix_xor_by_shifts
#define write_offsets write_offsets_by_counting

#include "format/scan_loops.h"

const Scanner scanner_neon = SCANNER;
#endif
