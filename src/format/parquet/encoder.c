#include "format/parquet/encoder.h"

#include "base/bytes.h"
#include "base/simd_variants.h"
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
    Buffer *out;
    size_t start; /* of the chunk in `out` */
    Arena *arena;
    EncodedChunk chunk;
    size_t next_value, next_text; /* where the next page's values start */
} Draft;

static int64_t coding_for(const ChunkValues *values) {
    if (values->type == PHYSICAL_BYTES) return values->codes ? CODING_DICTIONARY : CODING_DELTA_LENGTHS;
    return values->type == PHYSICAL_INT32 || values->type == PHYSICAL_INT64 ? CODING_DELTAS : CODING_PLAIN;
}

static size_t chunk_bytes(const Draft *draft) {
    return draft->out->len - draft->start;
}

static Str compress_page(const Draft *draft) {
    ChunkEncoder *encoder = draft->encoder;
    encoder->packed.len = 0;
    codecs_compress(&encoder->codecs,
                    draft->layout.compression == COMPRESS_ALWAYS ? USUAL_LEVEL : QUICK_LEVEL,
                    buffer_text(&encoder->page), &encoder->packed);
    return buffer_text(&encoder->packed);
}

/* Adds encoder->page to the chunk, under a header that lacks only its sizes and checksums. */
static void add_page(Draft *draft, PageHeader header) {
    ColumnMetaData *metadata = &draft->chunk.metadata;
    const Str full = buffer_text(&draft->encoder->page),
              body = metadata->codec == CODEC_ZSTD ? compress_page(draft) : full;
    header.uncompressed_page_size = (int64_t)full.len;
    header.compressed_page_size = (int64_t)body.len;
    header.crc = just((int32_t)parquet_crc(0, body));
    header.seal = BLANK_SEAL;
    const size_t start = draft->out->len;
    seal_write(draft->out, &page_header_shape, &header, draft->place);
    metadata->total_uncompressed_size += (int64_t)(draft->out->len - start + full.len);
    buffer_add(draft->out, body);
}

static void fill_dictionary_page(const Draft *draft) {
    const ChunkValues *values = draft->values;
    Buffer *page = &draft->encoder->page;
    page->len = 0;
    for (size_t i = 0; i < values->dictionary_size; i++) {
        const Str value = values->dictionary[i];
        char *to = buffer_reserve(page, sizeof(uint32_t) + value.len);
        store32(to, (uint32_t)value.len);
        page->len = (size_t)(copy_padded(to + sizeof(uint32_t), value) - page->data);
    }
}

static void add_dictionary_page(Draft *draft) {
    DictionaryPageHeader facts = {(int64_t)draft->values->dictionary_size, CODING_PLAIN};
    fill_dictionary_page(draft);
    add_page(draft, (PageHeader){.type = PAGE_DICTIONARY, .dictionary_page_header = &facts});
    draft->chunk.metadata.dictionary_page_offset = just(0);
    draft->chunk.metadata.data_page_offset = (int64_t)chunk_bytes(draft);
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

/* Returns the count of its rows. */
static size_t fill_data_page(Draft *draft, Str *marks) {
    const size_t row_count = MIN(draft->layout.page_rows, draft->values->row_count - draft->place.first_row);
    draft->encoder->page.len = 0;
    add_values(draft, add_levels(draft, row_count, marks));
    return row_count;
}

static void add_data_page(Draft *draft) {
    const size_t start = chunk_bytes(draft);
    const ArenaMark mark = arena_mark(draft->arena);
    DataPageHeader facts = {0, coding_for(draft->values), CODING_RUNS, CODING_RUNS};
    PageHeader header = {.type = PAGE_DATA, .data_page_header = &facts};
    facts.num_values = (int64_t)fill_data_page(draft, &header.marks);
    add_page(draft, header);
    arena_release(draft->arena, mark);
    LIST_PUSH(draft->arena, draft->chunk.index.page_locations,
              (PageLocation){(int64_t)start, (int64_t)(chunk_bytes(draft) - start),
                             (int64_t)draft->place.first_row});
    draft->place.first_row += (uint64_t)facts.num_values;
}

/* The first page of data stands for them all. */
static bool would_halve(Draft trial) {
    const ArenaMark mark = arena_mark(trial.arena);
    const Buffer *page = &trial.encoder->page;
    const size_t page_count = MAX(trial.values->row_count / trial.layout.page_rows, 1);
    fill_data_page(&trial, &(Str){0});
    arena_release(trial.arena, mark);
    size_t full = page_count * page->len, packed = page_count * compress_page(&trial).len;
    if (trial.values->codes) {
        fill_dictionary_page(&trial);
        full += page->len;
        if (2 * packed < full) packed += compress_page(&trial).len;
    }
    return 2 * packed < full;
}

/* Orders nearly all strings without a look at the rest of them. */
static ALWAYS_INLINE uint64_t leading_word(Str text) {
    return __builtin_bswap64(load64(text.ptr) & load64(window_of(MIN(text.len, 8))));
}

typedef struct {
    Str least, greatest;
    uint64_t low, high; /* their leading words */
} StringBounds;

static ALWAYS_INLINE void widen_bounds(StringBounds *bounds, Str value) {
    const uint64_t word = leading_word(value);
    if (UNLIKELY(word <= bounds->low) && compare_padded(value, bounds->least) < 0)
        bounds->least = value, bounds->low = word;
    if (UNLIKELY(word >= bounds->high) && compare_padded(value, bounds->greatest) > 0)
        bounds->greatest = value, bounds->high = word;
}

static void bound_strings(const ChunkValues *values, Statistics *statistics, Arena *arena) {
    const Str first = values->codes ? values->dictionary[0] : (Str){values->text, values->lengths[0]};
    StringBounds bounds = {first, first, leading_word(first), leading_word(first)};
    for (size_t i = 0; i < values->dictionary_size; i++) widen_bounds(&bounds, values->dictionary[i]);
    const char *text = values->text;
    for (size_t i = 0, count = values->codes ? 0 : values->value_count; i < count;
         text += values->lengths[i++])
        widen_bounds(&bounds, (Str){text, values->lengths[i]});
    const Str least = bounds.least, greatest = bounds.greatest;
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

typedef struct {
    int64_t least, greatest;
} WordBounds;

SIMD_VARIANTS(WordBounds, bound_words, (const int64_t *words, size_t count), (words, count)) {
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, words[i]);
        greatest = MAX(greatest, words[i]);
    }
    return (WordBounds){least, greatest};
}

static void bound_integers(const ChunkValues *values, Statistics *statistics, Arena *arena) {
    const WordBounds bounds = bound_words(values->words, values->value_count);
    const size_t width = values->type == PHYSICAL_BOOLEAN ? 1 : values->type == PHYSICAL_INT32 ? 4 : 8;
    statistics->min_value = arena_copy(arena, (Str){(const char *)&bounds.least, width});
    statistics->max_value = arena_copy(arena, (Str){(const char *)&bounds.greatest, width});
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
                          size_t row_group, size_t column, Buffer *out, Arena *arena) {
    Draft draft = {encoder, values, layout, {row_group, column}, out, out->len, arena};
    ColumnMetaData *metadata = &draft.chunk.metadata;
    if (layout.compression == COMPRESS_ALWAYS || would_halve(draft)) metadata->codec = CODEC_ZSTD;
    if (values->codes) add_dictionary_page(&draft);
    while (draft.place.first_row < values->row_count) add_data_page(&draft);

    draft.chunk.bytes = str_skip(buffer_text(out), draft.start);
    metadata->type = values->type;
    metadata->num_values = (int64_t)values->row_count;
    metadata->total_compressed_size = (int64_t)draft.chunk.bytes.len;
    metadata->statistics = statistics_of(values, arena);
    LIST_PUSH(arena, metadata->encodings, coding_for(values));
    LIST_PUSH(arena, metadata->encodings, CODING_RUNS);
    if (values->codes) LIST_PUSH(arena, metadata->encodings, CODING_PLAIN);
    return draft.chunk;
}

void chunk_encoder_free(ChunkEncoder *encoder) {
    buffer_free(&encoder->page);
    buffer_free(&encoder->packed);
    codecs_free(&encoder->codecs);
}
