#include "format/parquet/decoder.h"

#include "base/bytes.h"
#include "format/parquet/packing.h"

#include <inttypes.h>

/* A page is decoded whole, at up to 32 bytes a row. Writers stop at a million rows or so. */
#define MOST_PAGE_ROWS (1 << 24)
#define INT96_BYTES 12

Status page_facts_of(const PageHeader *header, PageFacts *facts, Error *err) {
    const DataPageHeader *first = header->data_page_header;
    const DataPageHeaderV2 *second = header->data_page_header_v2;
    const DictionaryPageHeader *dictionary = header->dictionary_page_header;
    *facts = (PageFacts){.type = header->type,
                         .stored_bytes = (size_t)header->compressed_page_size,
                         .full_bytes = (size_t)header->uncompressed_page_size,
                         .level_coding = CODING_RUNS,
                         .is_compressed = true,
                         .crc = header->crc};
    bool is_sound = facts->stored_bytes <= INT32_MAX && facts->full_bytes <= INT32_MAX;
    if (header->type == PAGE_DATA && first) {
        facts->row_count = (size_t)first->num_values;
        facts->coding = first->encoding;
        facts->level_coding = first->definition_level_encoding;
    } else if (header->type == PAGE_DATA_V2 && second) {
        facts->row_count = (size_t)second->num_values;
        facts->coding = second->encoding;
        facts->skipped_bytes = (size_t)second->repetition_levels_byte_length;
        facts->level_bytes = (size_t)second->definition_levels_byte_length;
        facts->is_compressed = !second->is_compressed.is_set || second->is_compressed.value;
    } else if (header->type == PAGE_DICTIONARY && dictionary) {
        facts->row_count = (size_t)dictionary->num_values;
        facts->coding = dictionary->encoding == CODING_PLAIN_DICTIONARY ? CODING_PLAIN : dictionary->encoding;
        is_sound &= facts->coding == CODING_PLAIN;
    } else {
        is_sound &= header->type == PAGE_INDEX;
    }
    if (!is_sound) return fail(err, "a page header is damaged");
    return facts->row_count <= MOST_PAGE_ROWS
               ? OK
               : fail(err, "a page has %zu values; the limit is 16,777,216", facts->row_count);
}

/* 0 for booleans and for bytes of any length. */
static size_t value_width(const SchemaElement *column) {
    switch (column->type.value) {
    case PHYSICAL_INT32:
    case PHYSICAL_FLOAT: return 4;
    case PHYSICAL_INT64:
    case PHYSICAL_DOUBLE: return 8;
    case PHYSICAL_INT96: return INT96_BYTES;
    case PHYSICAL_FIXED_BYTES: return (size_t)column->type_length.value;
    default: return 0;
    }
}

static PageValues values_new(const SchemaElement *column, size_t count, Arena *arena) {
    const int64_t type = column->type.value;
    if (type == PHYSICAL_INT96 || type >= PHYSICAL_BYTES)
        return (PageValues){count, .bytes = ARENA_ARRAY(arena, Str, count + 1)};
    return (PageValues){count, .words = ARENA_ARRAY(arena, int64_t, count + UNPACK_SURPLUS)};
}

static void read_plain(Wire *wire, const SchemaElement *column, PageValues values) {
    const size_t width = value_width(column), count = values.count;
    if (values.bytes) {
        Wire local = *wire;
        for (size_t i = 0; i < count; i++)
            values.bytes[i] = wire_take(&local, width ? width : wire_fixed(&local, sizeof(uint32_t)));
        *wire = local;
        return;
    }
    const char *from = wire_take(wire, width ? count * width : (count + 7) / 8).ptr;
    if (wire->is_broken) return;
    if (width == 8)
        memcpy(values.words, from, count * width);
    else if (width == 4)
        for (size_t i = 0; i < count; i++) values.words[i] = (int32_t)load32(from + 4 * i);
    else
        for (size_t i = 0; i < count; i++) values.words[i] = from[i / 8] >> i % 8 & 1;
}

static void read_split_streams(Wire *wire, const SchemaElement *column, PageValues values, Arena *arena) {
    const size_t width = value_width(column);
    const Str streams = wire_take(wire, values.count * width);
    if (wire->is_broken) return;
    char *joined = arena_alloc(arena, streams.len);
    for (size_t i = 0; i < values.count; i++)
        for (size_t byte = 0; byte < width; byte++)
            joined[i * width + byte] = streams.ptr[byte * values.count + i];
    read_plain(&(Wire){{joined, streams.len}}, column, values);
}

static const int64_t *read_lengths(Wire *wire, size_t count, Arena *arena) {
    int64_t *lengths = ARENA_ARRAY(arena, int64_t, count + UNPACK_SURPLUS);
    unpack_deltas(wire, lengths, count);
    return lengths;
}

static void read_delta_lengths(Wire *wire, PageValues values, Arena *arena) {
    const int64_t *lengths = read_lengths(wire, values.count, arena);
    if (wire->is_broken) return;
    size_t offset = 0;
    for (size_t i = 0; i < values.count; i++) {
        /* Added as numbers: the sum is not known to be in bounds until the end. */
        values.bytes[i] = (Str){(const char *)((uintptr_t)wire->rest.ptr + offset), (uint32_t)lengths[i]};
        offset += (uint32_t)lengths[i];
    }
    wire_take(wire, offset);
}

static void read_delta_prefixes(Wire *wire, size_t width, PageValues values, Arena *arena) {
    const int64_t *prefixes = read_lengths(wire, values.count, arena);
    read_delta_lengths(wire, values, arena);
    Str previous = STR_BLANK;
    for (size_t i = 0, total = 0; i < values.count && !wire->is_broken; i++) {
        const Str suffix = values.bytes[i];
        const size_t shared = (uint32_t)prefixes[i], len = shared + suffix.len;
        total += len;
        if (shared > previous.len || (width && len != width) || total > INT32_MAX) {
            wire_break(wire);
            return;
        }
        char *whole = arena_alloc(arena, len);
        memcpy(mempcpy(whole, previous.ptr, shared), suffix.ptr, suffix.len);
        previous = values.bytes[i] = (Str){whole, len};
    }
}

static uint32_t *read_runs(Wire *wire, size_t count, uint64_t bit_width, Arena *arena) {
    uint32_t *values = ARENA_ARRAY(arena, uint32_t, count + UNPACK_SURPLUS);
    unpack_runs(wire, values, count, bit_width);
    return values;
}

/* False if the coding is not one for this type. */
static bool read_values(Wire *wire, const SchemaElement *column, int64_t coding, PageValues values,
                        Arena *arena) {
    const int64_t type = column->type.value;
    if (coding == CODING_PLAIN) {
        read_plain(wire, column, values);
    } else if (coding == CODING_DELTAS && (type == PHYSICAL_INT32 || type == PHYSICAL_INT64)) {
        unpack_deltas(wire, values.words, values.count);
        if (type == PHYSICAL_INT32 && !wire->is_broken)
            for (size_t i = 0; i < values.count; i++) values.words[i] = (int32_t)values.words[i];
    } else if (coding == CODING_DELTA_LENGTHS && type == PHYSICAL_BYTES) {
        read_delta_lengths(wire, values, arena);
    } else if (coding == CODING_DELTA_PREFIXES && type >= PHYSICAL_BYTES) {
        read_delta_prefixes(wire, value_width(column), values, arena);
    } else if (coding == CODING_SPLIT_STREAMS && value_width(column)) {
        read_split_streams(wire, column, values, arena);
    } else if (coding == CODING_RUNS && type == PHYSICAL_BOOLEAN) {
        wire_take(wire, sizeof(uint32_t));
        const uint32_t *flags = read_runs(wire, values.count, 1, arena);
        for (size_t i = 0; i < values.count && !wire->is_broken; i++) values.words[i] = flags[i] != 0;
    } else {
        return false;
    }
    return true;
}

/* Finds which rows have a value. False if the levels are damaged. */
static bool read_levels(Wire levels, size_t row_count, Arena *arena, DecodedPage *page) {
    Wire one_run = levels;
    if (wire_unsigned(&one_run) == row_count << 1 && wire_fixed(&one_run, 1) == 1) return true;
    uint32_t *is_present = read_runs(&levels, row_count, 1, arena), bits = 0;
    if (levels.is_broken) return false;
    size_t count = 0;
    for (size_t row = 0; row < row_count; row++) {
        count += is_present[row];
        bits |= is_present[row];
    }
    page->values.count = count;
    if (count < row_count) page->is_present = is_present;
    return bits <= 1;
}

static Status fail_damaged(Error *err) {
    return fail(err, "a page is damaged: it does not hold the values that its header promises");
}

Status page_decode(const SchemaElement *column, int64_t codec, const PageFacts *facts, Str body,
                   Codecs *codecs, Arena *arena, DecodedPage *page, Error *err) {
    if (facts->crc.is_set && (uint32_t)facts->crc.value != parquet_crc(0, body))
        return fail(err, "a page is damaged: its checksum does not match");
    Wire wire = {body};
    wire_take(&wire, facts->skipped_bytes);
    Wire levels = {wire_take(&wire, facts->level_bytes)};
    if (wire.is_broken || body.len - wire.rest.len > facts->full_bytes) return fail_damaged(err);
    const size_t full_bytes = facts->full_bytes - (body.len - wire.rest.len);
    if (codec != CODEC_NONE && facts->is_compressed && full_bytes) {
        char *full = arena_alloc(arena, full_bytes);
        TRY(codecs_decompress(codecs, codec, wire.rest, full, full_bytes, err));
        wire.rest = (Str){full, full_bytes};
    }

    *page = (DecodedPage){.values.count = facts->row_count};
    if (facts->type != PAGE_DICTIONARY && column->repetition_type.value == REPETITION_OPTIONAL) {
        if (facts->level_coding != CODING_RUNS)
            return fail(err, "encoding %" PRId64 " of nulls is not supported", facts->level_coding);
        if (facts->type == PAGE_DATA) levels.rest = wire_take(&wire, wire_fixed(&wire, sizeof(uint32_t)));
        if (!read_levels(levels, facts->row_count, arena, page)) return fail_damaged(err);
    }
    const size_t count = page->values.count;
    if (facts->coding == CODING_DICTIONARY || facts->coding == CODING_PLAIN_DICTIONARY) {
        page->codes = read_runs(&wire, count, count ? wire_fixed(&wire, 1) : 0, arena);
    } else {
        page->values = values_new(column, count, arena);
        if (count && !read_values(&wire, column, facts->coding, page->values, arena))
            return fail(err, "encoding %" PRId64 " is not supported for this type", facts->coding);
    }
    return wire.is_broken ? fail_damaged(err) : OK;
}

bool statistic_decode(const SchemaElement *column, Str bytes, Arena *arena, PageValues *value) {
    if (!bytes.ptr) return false;
    *value = values_new(column, 1, arena);
    if (column->type.value == PHYSICAL_BYTES) {
        value->bytes[0] = bytes;
        return true;
    }
    Wire wire = {bytes};
    read_plain(&wire, column, *value);
    return !wire.is_broken && !wire.rest.len;
}
