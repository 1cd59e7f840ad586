#include "format/parquet/encoder.h"

#include "base/bytes.h"
#include "format/parquet/packing.h"

#include <math.h>

/* Negative levels skip zstd's entropy coder, and are about as fast as LZ4. */
#define QUICK_LEVEL (-1)
#define USUAL_LEVEL 1
#define LONGEST_STATISTIC_BYTES 256

typedef struct {
    ChunkEncoder *encoder;
    const ChunkValues *values;
    PageLayout layout;
    PagePlace place;
    Arena *arena;
    EncodedChunk chunk;
    size_t next_value, next_text; /* where the next page's values start */
} Draft;

static int64_t coding_for(const ChunkValues *values) {
    if (values->type == PHYSICAL_BYTES) return values->codes ? CODING_DICTIONARY : CODING_DELTA_LENGTHS;
    return values->type == PHYSICAL_INT32 || values->type == PHYSICAL_INT64 ? CODING_DELTAS : CODING_PLAIN;
}

/* Adds encoder->page to the chunk, under a header that lacks only its sizes and checksums. */
static void add_page(Draft *draft, PageHeader header) {
    ChunkEncoder *encoder = draft->encoder;
    ColumnMetaData *metadata = &draft->chunk.metadata;
    const bool is_always = draft->layout.compression == COMPRESS_ALWAYS, is_first = !encoder->chunk.len;
    const Str full = buffer_text(&encoder->page);
    encoder->packed.len = 0;
    if (is_first || metadata->codec == CODEC_ZSTD)
        codecs_compress(&encoder->codecs, is_always ? USUAL_LEVEL : QUICK_LEVEL, full, &encoder->packed);
    if (is_first && (is_always || encoder->packed.len * 2 < full.len)) metadata->codec = CODEC_ZSTD;
    const Str body = metadata->codec == CODEC_ZSTD ? buffer_text(&encoder->packed) : full;

    header.uncompressed_page_size = (int64_t)full.len;
    header.compressed_page_size = (int64_t)body.len;
    header.crc = just((int32_t)parquet_crc(0, body));
    header.seal = BLANK_SEAL;
    const size_t start = encoder->chunk.len;
    seal_write(&encoder->chunk, &page_header_shape, &header, draft->place);
    metadata->total_uncompressed_size += (int64_t)(encoder->chunk.len - start + full.len);
    buffer_add(&encoder->chunk, body);
    encoder->page.len = 0;
}

static void add_dictionary_page(Draft *draft) {
    const ChunkValues *values = draft->values;
    Buffer *page = &draft->encoder->page;
    for (size_t i = 0; i < values->dictionary_size; i++) {
        const Str value = values->dictionary[i];
        char *to = buffer_reserve(page, sizeof(uint32_t) + value.len);
        store32(to, (uint32_t)value.len);
        page->len = (size_t)(copy_padded(to + sizeof(uint32_t), value) - page->data);
    }
    DictionaryPageHeader facts = {(int64_t)values->dictionary_size, CODING_PLAIN};
    add_page(draft, (PageHeader){.type = PAGE_DICTIONARY, .dictionary_page_header = &facts});
    draft->chunk.metadata.dictionary_page_offset = just(0);
    draft->chunk.metadata.data_page_offset = (int64_t)draft->encoder->chunk.len;
}

static Str marks_of(const uint8_t *states, size_t row_count, Arena *arena) {
    const size_t len = (row_count + MARKS_PER_BYTE - 1) / MARKS_PER_BYTE;
    uint8_t *bits = arena_zeroed(arena, len);
    for (size_t row = 0; row < row_count; row++)
        bits[row / MARKS_PER_BYTE] |= (uint8_t)((states[row] == ROW_MARKED_NULL) << row % MARKS_PER_BYTE);
    return (Str){(const char *)bits, len};
}

/* Says which rows have a value, and returns their count. */
static size_t add_levels(const Draft *draft, size_t row_count, Str *marks) {
    const ChunkValues *values = draft->values;
    Buffer *page = &draft->encoder->page;
    size_t value_count = 0;
    wire_add_fixed(page, 0, sizeof(uint32_t));
    if (values->value_count == values->row_count) {
        value_count = row_count;
        wire_add_unsigned(page, row_count << 1);
        buffer_add_char(page, 1);
    } else {
        const uint8_t *states = values->states + draft->place.first_row;
        uint32_t *levels = ARENA_ARRAY(draft->arena, uint32_t, row_count);
        for (size_t row = 0; row < row_count; row++) value_count += levels[row] = states[row] == ROW_PRESENT;
        pack_runs(page, levels, row_count, 1);
        if (memchr(states, ROW_MARKED_NULL, row_count)) *marks = marks_of(states, row_count, draft->arena);
    }
    store32(page->data, (uint32_t)(page->len - sizeof(uint32_t)));
    return value_count;
}

static void add_strings(Draft *draft, size_t count) {
    const uint32_t *from = draft->values->lengths + draft->next_value;
    int64_t *lengths = ARENA_ARRAY(draft->arena, int64_t, count);
    Str text = {draft->values->text + draft->next_text, 0};
    for (size_t i = 0; i < count; i++) text.len += (size_t)(lengths[i] = from[i]);
    pack_deltas(&draft->encoder->page, lengths, count);
    buffer_add(&draft->encoder->page, text);
    draft->next_text += text.len;
}

static void add_values(Draft *draft, size_t count) {
    const ChunkValues *values = draft->values;
    Buffer *page = &draft->encoder->page;
    const size_t first = draft->next_value;
    if (values->codes) {
        const int width = MAX(bit_width_of(values->dictionary_size - 1), 1);
        buffer_add_char(page, (char)width);
        pack_runs(page, values->codes + first, count, width);
    } else if (values->type == PHYSICAL_BYTES) {
        add_strings(draft, count);
    } else if (values->type == PHYSICAL_DOUBLE) {
        buffer_add(page, (Str){(const char *)(values->words + first), count * sizeof(double)});
    } else if (values->type == PHYSICAL_BOOLEAN) {
        uint8_t *bits = memset(buffer_reserve(page, (count + 7) / 8), 0, (count + 7) / 8);
        for (size_t i = 0; i < count; i++) bits[i / 8] |= (uint8_t)(values->words[first + i] << i % 8);
        page->len += (count + 7) / 8;
    } else {
        pack_deltas(page, values->words + first, count);
    }
    draft->next_value += count;
}

static void add_data_page(Draft *draft, size_t row_count) {
    const size_t start = draft->encoder->chunk.len;
    const ArenaMark mark = arena_mark(draft->arena);
    DataPageHeader facts = {(int64_t)row_count, coding_for(draft->values), CODING_RUNS, CODING_RUNS};
    PageHeader header = {.type = PAGE_DATA, .data_page_header = &facts};
    add_values(draft, add_levels(draft, row_count, &header.marks));
    add_page(draft, header);
    arena_release(draft->arena, mark);
    LIST_PUSH(draft->arena, draft->chunk.index.page_locations,
              (PageLocation){(int64_t)start, (int64_t)(draft->encoder->chunk.len - start),
                             (int64_t)draft->place.first_row});
}

/* Orders nearly all strings without a look at the rest of them. */
static ALWAYS_INLINE uint64_t leading_word(Str text) {
    uint64_t word = __builtin_bswap64(load64(text.ptr));
    return text.len >= 8 ? word : word & ~(UINT64_MAX >> 8 * text.len);
}

static void bound_strings(const ChunkValues *values, Statistics *statistics, Arena *arena) {
    const size_t count = values->codes ? values->dictionary_size : values->value_count;
    Str least = values->codes ? values->dictionary[0] : (Str){values->text, values->lengths[0]},
        greatest = least;
    uint64_t low = leading_word(least), high = low;
    for (size_t i = 0, offset = 0; i < count; i++) {
        const Str value =
            values->codes ? values->dictionary[i] : (Str){values->text + offset, values->lengths[i]};
        const uint64_t word = leading_word(value);
        offset += value.len;
        if (UNLIKELY(word <= low) && compare_padded(value, least) < 0) least = value, low = word;
        if (UNLIKELY(word >= high) && compare_padded(value, greatest) > 0) greatest = value, high = word;
    }
    if (MAX(least.len, greatest.len) > LONGEST_STATISTIC_BYTES) return;
    statistics->min_value = arena_copy(arena, least);
    statistics->max_value = arena_copy(arena, greatest);
}

static void bound_doubles(const ChunkValues *values, Statistics *statistics, Arena *arena) {
    double least = INFINITY, greatest = -INFINITY, value;
    for (size_t i = 0; i < values->value_count; i++) {
        memcpy(&value, &values->words[i], sizeof value);
        if (isnan(value)) return;
        least = MIN(least, value);
        greatest = MAX(greatest, value);
    }
    /* The format asks that a bound of zero take in both zeros. */
    if (least == 0) least = -0.0;
    if (greatest == 0) greatest = 0.0;
    statistics->min_value = arena_copy(arena, (Str){(const char *)&least, sizeof least});
    statistics->max_value = arena_copy(arena, (Str){(const char *)&greatest, sizeof greatest});
}

static void bound_integers(const ChunkValues *values, Statistics *statistics, Arena *arena) {
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (size_t i = 0; i < values->value_count; i++) {
        least = MIN(least, values->words[i]);
        greatest = MAX(greatest, values->words[i]);
    }
    const size_t width = values->type == PHYSICAL_BOOLEAN ? 1 : values->type == PHYSICAL_INT32 ? 4 : 8;
    statistics->min_value = arena_copy(arena, (Str){(const char *)&least, width});
    statistics->max_value = arena_copy(arena, (Str){(const char *)&greatest, width});
}

static Statistics *statistics_of(const ChunkValues *values, Arena *arena) {
    Statistics *statistics = ARENA_NEW(arena, Statistics);
    statistics->null_count = just((int64_t)(values->row_count - values->value_count));
    if (!values->value_count) return statistics;
    if (values->type == PHYSICAL_BYTES)
        bound_strings(values, statistics, arena);
    else if (values->type == PHYSICAL_DOUBLE)
        bound_doubles(values, statistics, arena);
    else
        bound_integers(values, statistics, arena);
    return statistics;
}

EncodedChunk chunk_encode(ChunkEncoder *encoder, const ChunkValues *values, PageLayout layout,
                          size_t row_group, size_t column, Arena *arena) {
    Draft draft = {encoder, values, layout, {row_group, column}, arena};
    ColumnMetaData *metadata = &draft.chunk.metadata;
    encoder->chunk.len = 0;
    if (values->codes) add_dictionary_page(&draft);
    for (uint64_t *row = &draft.place.first_row; *row < values->row_count; *row += layout.page_rows)
        add_data_page(&draft, MIN(layout.page_rows, values->row_count - *row));

    draft.chunk.bytes = buffer_text(&encoder->chunk);
    metadata->type = values->type;
    metadata->num_values = (int64_t)values->row_count;
    metadata->total_compressed_size = (int64_t)encoder->chunk.len;
    metadata->statistics = statistics_of(values, arena);
    LIST_PUSH(arena, metadata->encodings, coding_for(values));
    LIST_PUSH(arena, metadata->encodings, CODING_RUNS);
    if (values->codes) LIST_PUSH(arena, metadata->encodings, CODING_PLAIN);
    return draft.chunk;
}

void chunk_encoder_free(ChunkEncoder *encoder) {
    buffer_free(&encoder->chunk);
    buffer_free(&encoder->page);
    buffer_free(&encoder->packed);
    codecs_free(&encoder->codecs);
}
