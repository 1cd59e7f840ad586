/* Writes one packed row. It is inline, for the loops that take every row of a flow. */
#pragma once

#include "ops/packed_rows.h"

#define PACKED_HEADER_BYTES sizeof(uint32_t)
#define ENDS_AT_ONCE 8

typedef uint8_t Ends8 __attribute__((vector_size(ENDS_AT_ONCE)));
typedef uint16_t Ends16 __attribute__((vector_size(2 * ENDS_AT_ONCE)));
typedef uint32_t Ends32 __attribute__((vector_size(4 * ENDS_AT_ONCE)));

static inline size_t end_bytes_for(size_t row_bytes) {
    return LIKELY(row_bytes <= UINT8_MAX) ? 1 : row_bytes <= UINT16_MAX ? 2 : 4;
}

/* May go on to the next multiple of ENDS_AT_ONCE. */
static ALWAYS_INLINE void narrow_ends(char *to, size_t end_bytes, const uint32_t *ends, size_t count,
                                      uint32_t shift) {
    for (size_t done = 0; done < count; done += ENDS_AT_ONCE, to += ENDS_AT_ONCE * end_bytes) {
        Ends32 wide;
        memcpy(&wide, ends + done, sizeof wide);
        wide += shift;
        const Ends16 half = __builtin_convertvector(wide, Ends16);
        const Ends8 narrow = __builtin_convertvector(half, Ends8);
        if (end_bytes == 1) memcpy(to, &narrow, sizeof narrow);
        if (end_bytes == 2) memcpy(to, &half, sizeof half);
        if (end_bytes == 4) memcpy(to, &wide, sizeof wide);
    }
}

static ALWAYS_INLINE char *packer_write_as(const Packer packer, size_t row, char *to, size_t end_bytes) {
    const Stretch *const last = packer.stretches + packer.stretch_count;
    uint32_t offset = 0;
    for (const Stretch *stretch = packer.stretches; stretch < last; stretch++) {
        const uint32_t end = offset + (uint32_t)stretch_bytes(stretch, row).len;
        if (stretch->width == 1) {
            memcpy(to, &end, end_bytes);
        } else {
            const uint32_t *ends = stretch->rows.ends + stretch->rows.firsts[row] + stretch->field;
            narrow_ends(to, end_bytes, ends + 1, stretch->width, offset - ends[0] - 1);
        }
        to += stretch->width * end_bytes;
        offset = end + 1;
    }
    for (const Stretch *stretch = packer.stretches; stretch < last; stretch++) {
        to = copy_padded(to, stretch_bytes(stretch, row));
        *to++ = packer.gap;
    }
    return to;
}

/* Returns the end of the row. It may also overwrite the PADDING bytes after that. */
static ALWAYS_INLINE char *packer_write(const Packer *packer, size_t row, char *to) {
    const size_t end_bytes = end_bytes_for(packer->sizes[row]);
    store32(to, packer->sizes[row]);
    to += PACKED_HEADER_BYTES;
    return LIKELY(end_bytes == 1) ? packer_write_as(*packer, row, to, 1)
           : end_bytes == 2       ? packer_write_as(*packer, row, to, 2)
                                  : packer_write_as(*packer, row, to, 4);
}
