#include "store/run_chunk.h"

#include "format/parquet/packing.h"
#include "store/detection.h"

#define BLOCK_CELLS 1024
/* A dictionary is given up if nearly all of this many values differ, or later if a third of all do. */
#define TRIAL_VALUES ((size_t)8 * BLOCK_CELLS)

static PhysicalType physical_type(DataType type) {
    switch (type) {
    case DATA_DOUBLE: return PHYSICAL_DOUBLE;
    case DATA_BOOLEAN: return PHYSICAL_BOOLEAN;
    case DATA_DATE: return PHYSICAL_INT32;
    default: return type == DATA_STRING || type_is_undecided(type) ? PHYSICAL_BYTES : PHYSICAL_INT64;
    }
}

SchemaElement column_schema(const char *name, const ColumnType *type, Arena *arena) {
    static Tag tag;
    static TimeUnit micros = {.micros = &tag};
    static TimeType local_micros = {.unit = &micros};
    static LogicalType string = {.string = &tag}, date = {.date = &tag},
                       timestamp = {.timestamp = &local_micros};
    SchemaElement element = {.name = str_of(name),
                             .type = just(physical_type(type->type)),
                             .repetition_type = just(REPETITION_OPTIONAL)};
    if (type->type == DATA_STRING) {
        element.converted_type = just(CONVERTED_UTF8);
        element.logical_type = &string;
    } else if (type->type == DATA_DATE) {
        element.converted_type = just(CONVERTED_DATE);
        element.logical_type = &date;
    } else if (type->type == DATA_DATETIME) {
        element.converted_type = just(CONVERTED_TIMESTAMP_MICROS);
        element.logical_type = &timestamp;
    } else if (type->type == DATA_FIXED100 || type->type == DATA_DECIMAL) {
        element.converted_type = just(CONVERTED_DECIMAL);
        element.scale = just(column_type_scale(type));
        element.precision = just(NUMBER_DIGITS);
        element.logical_type = ARENA_NEW(arena, LogicalType);
        element.logical_type->decimal = ARENA_NEW(arena, DecimalType);
        *element.logical_type->decimal = (DecimalType){element.scale.value, NUMBER_DIGITS};
    }
    return element;
}

static bool is_worth_a_dictionary(size_t distinct_count, size_t seen_count, size_t count) {
    if (seen_count == TRIAL_VALUES) return distinct_count * 10 <= seen_count * 9;
    return seen_count < TRIAL_VALUES || distinct_count <= MAX(count / 3, TRIAL_VALUES);
}

/* Gives codes in order of first appearance, to text or to the numbers of pooled strings. */
typedef struct {
    LIST(Str) dictionary;
    Arena *arena;

    const char *text;
    KeyTable table;

    const Str *pooled;
    uint32_t *codes_by_number; /* each plus one; 0 until it has appeared */
} Coding;

static void code_texts(Coding *coding, const uint32_t *lengths, size_t count, uint32_t *codes) {
    Str keys[BLOCK_CELLS];
    char *payloads[BLOCK_CELLS];
    uint32_t added[BLOCK_CELLS];
    const char *text = coding->text;
    for (size_t i = 0; i < count; text += lengths[i++]) keys[i] = (Str){text, lengths[i]};
    coding->text = text;
    const size_t added_count = key_table_add(&coding->table, keys, count, payloads, added);
    for (size_t i = 0; i < added_count; i++) {
        store32(payloads[added[i]], (uint32_t)coding->dictionary.count);
        LIST_PUSH(coding->arena, coding->dictionary, keys[added[i]]);
    }
    for (size_t i = 0; i < count; i++) codes[i] = load32(payloads[i]);
}

static void code_numbers(Coding *coding, const uint32_t *numbers, size_t count, uint32_t *codes) {
    uint32_t *known = coding->codes_by_number;
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(!known[numbers[i]])) {
            LIST_PUSH(coding->arena, coding->dictionary, coding->pooled[numbers[i]]);
            known[numbers[i]] = (uint32_t)coding->dictionary.count;
        }
        codes[i] = known[numbers[i]] - 1;
    }
}

/* `numbers` is NULL for text. */
static void try_dictionary(ChunkValues *values, const uint32_t *numbers, StringPool *pool, Arena *arena) {
    const size_t count = values->value_count;
    uint32_t *codes = ARENA_ARRAY(arena, uint32_t, count);
    Coding coding = {.arena = arena, .text = values->text};
    key_table_init(&coding.table, sizeof(uint64_t));
    size_t done = 0, pooled_count = 0;
    if (numbers) coding.pooled = string_pool_list(pool, &pooled_count, arena);
    coding.codes_by_number = ARENA_ZEROED(arena, uint32_t, pooled_count);
    while (done < count && is_worth_a_dictionary(coding.dictionary.count, done, count)) {
        const size_t block = MIN(count - done, BLOCK_CELLS);
        if (numbers)
            code_numbers(&coding, numbers + done, block, codes + done);
        else
            code_texts(&coding, values->lengths + done, block, codes + done);
        done += block;
    }
    key_table_clear(&coding.table);
    if (done < count || !count) return;
    values->codes = codes;
    values->dictionary = coding.dictionary.items;
    values->dictionary_size = coding.dictionary.count;
}

/* Returns the numbers that are left. */
static const uint32_t *drop_missing_numbers(RunView view, ChunkValues *values, Arena *arena) {
    uint32_t below = 0;
    for (size_t row = 0; row < view.row_count; row++) below |= view.numbers[row] - POOL_FIRST_VALUE;
    if (below <= INT32_MAX) return view.numbers;
    uint8_t *states = ARENA_ARRAY(arena, uint8_t, view.row_count);
    uint32_t *kept = ARENA_ARRAY(arena, uint32_t, view.row_count);
    size_t count = 0;
    for (size_t row = 0; row < view.row_count; row++) {
        const uint32_t number = kept[count] = view.numbers[row];
        states[row] =
            (uint8_t)((number == POOL_BLANK) * ROW_NULL + (number == POOL_UNKNOWN) * ROW_MARKED_NULL);
        count += number >= POOL_FIRST_VALUE;
    }
    values->states = states;
    values->value_count = count;
    return kept;
}

static bool has_missing_strings(RunView view) {
    uint32_t blanks = 0;
    for (size_t row = 0; row < view.row_count; row++) blanks |= !view.lengths[row];
    return blanks || memchr(view.text.ptr, unknown_cell_bytes[0], view.text.len);
}

static void drop_missing_strings(RunView view, ChunkValues *values, Arena *arena) {
    uint8_t *states = ARENA_ARRAY(arena, uint8_t, view.row_count);
    char *to = arena_alloc(arena, view.text.len);
    values->states = states;
    values->text = to;
    values->value_count = 0;
    for (size_t row = 0, offset = 0; row < view.row_count; row++) {
        const Str cell = {view.text.ptr + offset, view.lengths[row]};
        offset += cell.len;
        states[row] = !cell.len ? ROW_NULL : cell_is_unknown(cell) ? ROW_MARKED_NULL : ROW_PRESENT;
        if (states[row] != ROW_PRESENT) continue;
        to = copy_padded(to, cell);
        view.lengths[values->value_count++] = (uint32_t)cell.len;
    }
}

static void drop_missing_words(RunView view, ChunkValues *values) {
    if (!memchr(view.states, ROW_NULL, view.row_count) &&
        !memchr(view.states, ROW_MARKED_NULL, view.row_count))
        return;
    size_t count = 0;
    for (size_t row = 0; row < view.row_count; row++) {
        view.words[count] = view.words[row];
        count += view.states[row] == ROW_PRESENT;
    }
    values->value_count = count;
}

static ChunkValues values_of(RunView view, DataType type, StringPool *pool, Arena *arena) {
    ChunkValues values = {physical_type(type), view.row_count, view.row_count, view.states,
                          view.words,          view.lengths,   view.text.ptr};
    if (view.form == RUN_WORDS) {
        drop_missing_words(view, &values);
    } else if (view.form == RUN_POOLED) {
        try_dictionary(&values, drop_missing_numbers(view, &values, arena), pool, arena);
    } else {
        if (view.may_have_gaps && has_missing_strings(view)) drop_missing_strings(view, &values, arena);
        try_dictionary(&values, NULL, NULL, arena);
    }
    return values;
}

ChunkValues run_view_to_chunk(RunView view, DataType type, StringPool *pool, Arena *arena,
                              uint64_t *unknown_count) {
    ChunkValues values = values_of(view, type, pool, arena);
    if (view.form == RUN_POOLED && !values.codes)
        values = values_of(run_view_as_text(view, pool, arena), type, pool, arena);
    for (size_t row = 0; values.value_count < view.row_count && row < view.row_count; row++)
        *unknown_count += values.states[row] == ROW_MARKED_NULL;
    return values;
}

static bool has_one_style(RunView numerals) {
    return memcmp(numerals.states, numerals.states + 1, numerals.row_count - 1) == 0;
}

RunView run_view_typed(RunView numerals, const ColumnType *type, Arena *arena) {
    if (type->type == DATA_STRING) return run_view_as_text(numerals, NULL, arena);
    const RunView out = {RUN_WORDS, numerals.row_count, numerals.words, numerals.states};
    const int scale = column_type_scale(type);
    const bool is_double = type->type == DATA_DOUBLE;
    if (!is_double && out.states[0] == scale && has_one_style(numerals)) {
        memset(out.states, ROW_PRESENT, out.row_count);
        return out;
    }
    for (size_t row = 0; row < out.row_count; row++) {
        const uint8_t style = out.states[row];
        const int decimals = style & STYLE_DECIMALS;
        out.states[row] = style == STYLE_NULL      ? ROW_NULL
                          : style == STYLE_UNKNOWN ? ROW_MARKED_NULL
                                                   : ROW_PRESENT;
        if (style >= STYLE_UNKNOWN) continue;
        out.words[row] = is_double ? word_of_double(number_to_double(number_exact(out.words[row], decimals)))
                                   : out.words[row] * powers_of_ten[scale - decimals];
    }
    return out;
}

/* A style that all share is kept once. */
void run_view_pack_numerals(RunView view, Buffer *packed) {
    pack_deltas(packed, view.words, view.row_count);
    buffer_add(packed, (Str){(const char *)view.states, has_one_style(view) ? 1 : view.row_count});
}

Status run_view_unpack_numerals(Str packed, size_t count, Arena *arena, RunView *view, Error *err) {
    *view = run_view_new(RUN_NUMERALS, count, arena);
    Wire wire = {packed};
    unpack_deltas(&wire, view->words, count);
    const Str styles = wire.rest;
    if (wire.is_broken || (styles.len != 1 && styles.len != count))
        return fail(err, "a temporary file is damaged");
    memcpy(memset(view->states, styles.ptr[0], count), styles.ptr, styles.len);
    return OK;
}
