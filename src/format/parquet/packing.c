#include "format/parquet/packing.h"

#include "base/simd_variants.h"
#include "format/parquet/bit_groups.h"

/* A shorter run is not worth ending a packed stretch for. */
#define SHORTEST_RUN 32
#define BLOCK_VALUES 512
#define MINIBLOCKS 4
#define MINIBLOCK_VALUES (BLOCK_VALUES / MINIBLOCKS)
#define LARGEST_BLOCK_VALUES (1 << 24)

static size_t groups_for(size_t count) {
    return (count + BIT_GROUP - 1) / BIT_GROUP;
}

static void pack_stretch(Buffer *out, const uint32_t *values, size_t count, int width) {
    if (count) wire_add_unsigned(out, groups_for(count) << 1 | 1);
    for (size_t done = 0; done < count; done += BLOCK_VALUES) {
        uint64_t wide[BLOCK_VALUES + BIT_GROUP];
        const size_t taken = MIN(count - done, BLOCK_VALUES);
        for (size_t i = 0; i < taken; i++) wide[i] = values[done + i];
        memset(wide + taken, 0, BIT_GROUP * sizeof *wide);
        bit_groups_pack(out, wide, groups_for(taken), width);
    }
}

void pack_runs(Buffer *out, const uint32_t *values, size_t count, int bit_width) {
    size_t written = 0;
    for (size_t at = 0; at + SHORTEST_RUN <= count;) {
        size_t end = at + 1;
        if (!((values[at] ^ values[at + 1]) | (values[at] ^ values[at + SHORTEST_RUN - 1])))
            while (end < count && values[end] == values[at]) end++;
        if (end - at < SHORTEST_RUN) {
            at += BIT_GROUP;
            continue;
        }
        pack_stretch(out, values + written, at - written, bit_width);
        wire_add_unsigned(out, (end - at) << 1);
        wire_add_fixed(out, values[at], groups_for(bit_width));
        at = written = end;
    }
    pack_stretch(out, values + written, count - written, bit_width);
}

/* Some writers leave out the filling after the last value. */
static Str take_packed(Wire *wire, size_t stored_count, size_t used_count, uint64_t width) {
    size_t least = groups_for(used_count * width), whole = stored_count / BIT_GROUP * width;
    return wire_take(wire, MAX(least, MIN(whole, wire->rest.len)));
}

void unpack_runs(Wire *wire, uint32_t *values, size_t count, uint64_t bit_width) {
    if (bit_width > 32) wire_break(wire);
    while (count && !wire->is_broken) {
        const uint64_t head = wire_unsigned(wire),
                       stored = (uint32_t)(head >> 1) * (uint64_t)(head & 1 ? BIT_GROUP : 1);
        const size_t used = MIN(stored, count);
        if (head & 1) {
            Str packed = take_packed(wire, stored, used, bit_width);
            if (!wire->is_broken) bit_groups_unpack(packed.ptr, values, used, (int)bit_width);
        } else {
            const uint32_t value = (uint32_t)wire_fixed(wire, groups_for(bit_width));
            for (size_t i = 0; i < used; i++) values[i] = value;
        }
        values += used;
        count -= used;
    }
}

/* Of BLOCK_VALUES values and the one before them. Returns the least delta, and gives each less that. */
SIMD_VARIANTS(int64_t, find_deltas,
              (const int64_t *values, uint64_t *restrict deltas, uint64_t *restrict bits),
              (values, deltas, bits)) {
    int64_t least = INT64_MAX;
    for (ptrdiff_t i = 0; i < BLOCK_VALUES; i++) {
        deltas[i] = (uint64_t)values[i] - (uint64_t)values[i - 1];
        least = MIN(least, (int64_t)deltas[i]);
    }
    for (size_t mini = 0; mini < MINIBLOCKS; mini++, deltas += MINIBLOCK_VALUES) {
        uint64_t all = 0;
        for (size_t i = 0; i < MINIBLOCK_VALUES; i++) all |= deltas[i] -= (uint64_t)least;
        bits[mini] = all;
    }
    return least;
}

/* Continues from the value before `values`. */
static void pack_block(Buffer *out, const int64_t *values, size_t count) {
    uint64_t deltas[BLOCK_VALUES], bits[MINIBLOCKS], filled[1 + BLOCK_VALUES];
    if (count < BLOCK_VALUES) {
        /* Repeating a delta widens nothing. */
        memcpy(filled, values - 1, (1 + count) * sizeof *values);
        for (size_t i = count; i < BLOCK_VALUES; i++)
            filled[i + 1] = filled[i] + (filled[count] - filled[count - 1]);
        values = (const int64_t *)filled + 1;
    }
    wire_add_signed(out, find_deltas(values, deltas, bits));
    for (size_t mini = 0; mini < MINIBLOCKS; mini++)
        buffer_add_char(out, (char)(mini * MINIBLOCK_VALUES < count ? bit_width_of(bits[mini]) : 0));
    for (size_t mini = 0; mini * MINIBLOCK_VALUES < count; mini++)
        bit_groups_pack(out, deltas + mini * MINIBLOCK_VALUES, MINIBLOCK_VALUES / BIT_GROUP,
                        bit_width_of(bits[mini]));
}

void pack_deltas(Buffer *out, const int64_t *values, size_t count) {
    wire_add_unsigned(out, BLOCK_VALUES);
    wire_add_unsigned(out, MINIBLOCKS);
    wire_add_unsigned(out, count);
    wire_add_signed(out, count ? values[0] : 0);
    for (size_t done = 1; done < count; done += BLOCK_VALUES)
        pack_block(out, values + done, MIN(count - done, BLOCK_VALUES));
}

void unpack_deltas(Wire *wire, int64_t *values, size_t count) {
    const uint64_t block_values = wire_unsigned(wire), miniblocks = wire_unsigned(wire);
    const uint64_t mini_values = miniblocks ? block_values / miniblocks : 0;
    if (wire_unsigned(wire) != count || block_values > LARGEST_BLOCK_VALUES || !mini_values ||
        mini_values % BIT_GROUP)
        wire_break(wire);
    values[0] = wire_signed(wire);
    for (size_t done = 1; done < count && !wire->is_broken;) {
        const uint64_t least = (uint64_t)wire_signed(wire);
        const Str widths = wire_take(wire, miniblocks);
        for (size_t i = 0; i < widths.len && done < count; i++) {
            const size_t used = MIN(mini_values, count - done);
            const uint8_t width = (uint8_t)widths.ptr[i];
            Str packed = take_packed(wire, mini_values, used, width);
            if (width > 64) wire_break(wire);
            if (wire->is_broken) return;
            bit_groups_add_up(packed.ptr, values + done, used, least, width);
            done += used;
        }
    }
}
