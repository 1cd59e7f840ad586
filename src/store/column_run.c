#include "store/column_run.h"

#include "base/simd_variants.h"
#include "flow/batch.h"
#include "format/parquet/packing.h"
#include "ops/key_table.h"
#include "value/date.h"
#include "value/text.h"

#define MICROSECOND_SCALE 6
#define BLOCK_CELLS 1024
#define TILE_CELLS 1024
#define LEAST_TILE_ROWS 32
/* A dictionary is given up if nearly all of this many values differ, or later if a third of all do. */
#define TRIAL_VALUES ((size_t)8 * BLOCK_CELLS)

static PhysicalType physical_type(DataType type) {
    switch (type) {
    case DATA_DOUBLE: return PHYSICAL_DOUBLE;
    case DATA_BOOLEAN: return PHYSICAL_BOOLEAN;
    case DATA_DATE: return PHYSICAL_INT32;
    default: return type_is_kept_as_text(type) ? PHYSICAL_BYTES : PHYSICAL_INT64;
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

/* A column whose cells are being put end to end. */
typedef struct {
    Stretch cells;
    RunView *view;
    char *to;
    uint32_t last_places; /* the bits of each length less one; all are set if a cell is blank */
    bool is_ascii;
} Gathering;

static ALWAYS_INLINE void measure_cells(Gathering *gathering, size_t first, size_t end) {
    const Stretch cells = gathering->cells;
    uint32_t *lengths = gathering->view->lengths;
#pragma GCC unroll 4
    for (size_t row = first; row < end; row++) lengths[row] = (uint32_t)stretch_bytes(&cells, row).len;
}

SIMD_VARIANTS(size_t, add_lengths, (const uint32_t *lengths, size_t count, uint32_t *last_places),
              (lengths, count, last_places)) {
    size_t len = 0;
    uint32_t places = 0;
    for (size_t row = 0; row < count; row++) len += lengths[row], places |= lengths[row] - 1;
    *last_places = places;
    return len;
}

static ALWAYS_INLINE void copy_cells(Gathering *gathering, size_t first, size_t end) {
    const Stretch cells = gathering->cells;
    const uint32_t *lengths = gathering->view->lengths;
    char *to = gathering->to;
    if (gathering->last_places < sizeof(Bytes16))
#pragma GCC unroll 4
        for (size_t row = first; row < end; to += lengths[row++])
            store16(to, load16(stretch_bytes(&cells, row).ptr));
    else
        for (size_t row = first; row < end; row++) to = copy_padded(to, stretch_bytes(&cells, row));
    gathering->to = to;
}

/* All columns take a few rows at a time, so that a row of fields is fetched once and not once for each. */
static void gather_texts(Gathering *gatherings, size_t width, size_t count, Arena *arena) {
    const size_t tile = MAX(TILE_CELLS / MAX(width, 1), LEAST_TILE_ROWS);
    for (size_t i = 0; i < width; i++)
        *gatherings[i].view = (RunView){count, ARENA_ARRAY(arena, uint32_t, count)};
    for (size_t first = 0; first < count; first += tile)
        for (size_t i = 0; i < width; i++) measure_cells(&gatherings[i], first, MIN(first + tile, count));
    for (Gathering *one = gatherings; one < gatherings + width; one++) {
        const size_t len = add_lengths(one->view->lengths, count, &one->last_places);
        one->view->text = (Str){one->to = arena_alloc(arena, len + PADDING), len};
    }
    for (size_t first = 0; first < count; first += tile)
        for (size_t i = 0; i < width; i++) copy_cells(&gatherings[i], first, MIN(first + tile, count));
    for (Gathering *one = gatherings; one < gatherings + width; one++) {
        one->is_ascii = text_is_ascii(one->view->text);
        one->view->may_have_gaps = !one->is_ascii || one->last_places == UINT32_MAX;
    }
}

static Status check_utf8(const char *name, const Gathering *gathered, Error *err) {
    for (size_t row = 0; !gathered->is_ascii && row < gathered->view->row_count; row++) {
        const Str cell = stretch_bytes(&gathered->cells, row);
        if (!is_ascii_padded(cell) && !cell_is_unknown(cell) && text_valid_length(cell) != cell.len)
            return fail_at_row(err, row, "a value in column \"%s\" is not UTF-8", name);
    }
    return OK;
}

/* How an exact value becomes a word: its units at `scale`, which must be within bounds, less `origin`. */
typedef struct {
    int scale;
    int64_t least, greatest, origin;
} Units;

static Units units_for(const ColumnType *type) {
    const int64_t day = SECONDS_PER_DAY * powers_of_ten[MICROSECOND_SCALE];
    switch (type->type) {
    case DATA_BOOLEAN: return (Units){0, 0, 1};
    case DATA_DATE: return (Units){0, DATE_FIRST, DATE_LAST, DATE_UNIX_EPOCH};
    case DATA_DATETIME:
        return (Units){MICROSECOND_SCALE, DATE_FIRST * day, (DATE_LAST + 1) * day - 1, DATE_UNIX_EPOCH * day};
    case DATA_FIXED100:
    case DATA_DECIMAL: return (Units){column_type_scale(type), 1 - NUMBER_LIMIT, NUMBER_LIMIT - 1};
    default: return (Units){0, INT64_MIN, INT64_MAX};
    }
}

static int64_t bits_of(double real) {
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static bool cell_to_units(Str cell, int scale, int64_t *units) {
    Number number;
    Wide wide;
    if (number_read_short(cell, &number)) return number_to_units(number, scale, units);
    return number_read_plain(cell, &wide) && wide_to_units(wide, scale, units);
}

static RunView words_new(size_t count, Arena *arena) {
    return (RunView){count, .words = ARENA_ARRAY(arena, int64_t, count + UNPACK_SURPLUS),
                     .states = arena_zeroed(arena, count)};
}

static Status view_words(const char *name, const ColumnType *type, Column *column, size_t count, Arena *arena,
                         RunView *view, Error *err) {
    const Units units = units_for(type);
    const bool is_double = type->type == DATA_DOUBLE;
    const Number *numbers = column_numbers(*column, count, arena);
    const bool has_numbers = numbers != NULL;
    const Str *cells = has_numbers ? NULL : column_text(column, count, arena);
    const RunView out = *view = words_new(count, arena);
    for (size_t row = 0; row < count; row++) {
        const Number number = has_numbers ? numbers[row] : NUMBER_BLANK;
        int64_t word = 0;
        if (has_numbers ? number_is_blank(number) : !cells[row].len)
            out.states[row] = ROW_NULL;
        else if (!has_numbers && cell_is_unknown(cells[row]))
            out.states[row] = ROW_MARKED_NULL;
        else if (is_double)
            word = bits_of(has_numbers ? number_to_double(number) : cell_to_double(cells[row]));
        else if (!(has_numbers ? number_to_units(number, units.scale, &word)
                               : cell_to_units(cells[row], units.scale, &word)) ||
                 word < units.least || word > units.greatest)
            return fail_at_row(err, row, "%.*s in column \"%s\" does not fit the type %s",
                               STR_SHOWN(column_cell(column, row, arena)), name,
                               column_type_name(type, arena));
        out.words[row] = word - units.origin;
    }
    return OK;
}

Status run_views_of(const TableColumn *columns, size_t width, const Batch *batch, RunView *views,
                    Error *err) {
    Arena *arena = batch_arena(batch);
    const size_t count = batch->row_count;
    Gathering *gatherings = ARENA_ARRAY(arena, Gathering, width);
    size_t text_count = 0;
    for (size_t i = 0; i < width; i++)
        if (type_is_kept_as_text(columns[i].type.type))
            gatherings[text_count++] =
                (Gathering){stretch_of(&batch->columns[columns[i].source], count, arena), &views[i]};
    gather_texts(gatherings, text_count, count, arena);
    for (const TableColumn *column = columns; column < columns + width; column++, views++)
        TRY(type_is_kept_as_text(column->type.type)
                ? check_utf8(column->name, gatherings++, err)
                : view_words(column->name, &column->type, &batch->columns[column->source], count, arena,
                             views, err));
    return OK;
}

void column_run_take(ColumnRun *run, RunView *view, size_t count) {
    if (view->lengths) {
        size_t len = count == view->row_count ? view->text.len : 0;
        for (size_t row = 0; count < view->row_count && row < count; row++) len += view->lengths[row];
        buffer_add(&run->items, (Str){(const char *)view->lengths, count * sizeof *view->lengths});
        buffer_add(&run->extras, (Str){view->text.ptr, len});
        run->may_have_gaps |= view->may_have_gaps;
        view->lengths += count;
        view->text = str_skip(view->text, len);
    } else {
        buffer_add(&run->items, (Str){(const char *)view->words, count * sizeof *view->words});
        buffer_add(&run->extras, (Str){(const char *)view->states, count});
        view->words += count;
        view->states += count;
    }
    view->row_count -= count;
}

void column_run_empty(ColumnRun *run) {
    run->items.len = run->extras.len = 0;
    run->may_have_gaps = false;
}

RunView column_run_view(const ColumnRun *run, DataType type, size_t row_count) {
    void *items = run->items.data;
    return type_is_kept_as_text(type)
               ? (RunView){row_count, items, buffer_text(&run->extras), .may_have_gaps = run->may_have_gaps}
               : (RunView){row_count, .words = items, .states = (uint8_t *)run->extras.data};
}

/* Returns the end of the last. */
static const char *cut_cells(const char *text, const uint32_t *lengths, size_t count, Str *cells) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; text += lengths[i++]) cells[i] = (Str){text, lengths[i]};
    return text;
}

static bool is_worth_a_dictionary(size_t distinct_count, size_t seen_count, size_t count) {
    if (seen_count == TRIAL_VALUES) return distinct_count * 10 <= seen_count * 9;
    return seen_count < TRIAL_VALUES || distinct_count <= MAX(count / 3, TRIAL_VALUES);
}

static void try_dictionary(ChunkValues *values, Arena *arena) {
    const size_t count = values->value_count;
    uint32_t *codes = ARENA_ARRAY(arena, uint32_t, count), added[BLOCK_CELLS];
    LIST(Str) dictionary = {0};
    Str keys[BLOCK_CELLS];
    char *payloads[BLOCK_CELLS];
    const char *text = values->text;
    KeyTable table;
    key_table_init(&table, sizeof(uint64_t));
    size_t done = 0;
    while (done < count && is_worth_a_dictionary(table.count, done, count)) {
        const size_t block = MIN(count - done, BLOCK_CELLS);
        text = cut_cells(text, values->lengths + done, block, keys);
        const size_t added_count = key_table_add(&table, keys, block, payloads, added);
        for (size_t i = 0; i < added_count; i++) {
            store32(payloads[added[i]], (uint32_t)dictionary.count);
            LIST_PUSH(arena, dictionary, keys[added[i]]);
        }
#pragma GCC unroll 4
        for (size_t i = 0; i < block; i++) codes[done + i] = load32(payloads[i]);
        done += block;
    }
    key_table_clear(&table);
    if (done < count || !count) return;
    values->codes = codes;
    values->dictionary = dictionary.items;
    values->dictionary_size = dictionary.count;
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

ChunkValues run_view_to_chunk(RunView view, DataType type, Arena *arena, uint64_t *unknown_count) {
    ChunkValues values = {physical_type(type), view.row_count, view.row_count, view.states,
                          view.words,          view.lengths,   view.text.ptr};
    if (view.lengths) {
        if (view.may_have_gaps && has_missing_strings(view)) drop_missing_strings(view, &values, arena);
        try_dictionary(&values, arena);
    } else {
        drop_missing_words(view, &values);
    }
    for (size_t row = 0; values.value_count < view.row_count && row < view.row_count; row++)
        *unknown_count += values.states[row] == ROW_MARKED_NULL;
    return values;
}

bool run_view_pack_numerals(RunView view, DecimalMark mark, Evidence *evidence, Arena *arena,
                            Buffer *packed) {
    int64_t *units = ARENA_ARRAY(arena, int64_t, view.row_count);
    uint32_t *styles = ARENA_ARRAY(arena, uint32_t, view.row_count);
    const char *text = view.text.ptr;
    Str cells[BLOCK_CELLS];
    for (size_t done = 0; done < view.row_count; done += BLOCK_CELLS) {
        const size_t block = MIN(view.row_count - done, BLOCK_CELLS);
        text = cut_cells(text, view.lengths + done, block, cells);
        if (!numerals_read(cells, block, mark, units + done, styles + done, evidence)) return false;
    }
    pack_deltas(packed, units, view.row_count);
    pack_runs(packed, styles, view.row_count, STYLE_BITS);
    return true;
}

Status run_view_of_numerals(Str packed, size_t count, const ColumnType *type, Arena *arena, RunView *view,
                            Error *err) {
    const RunView out = *view = words_new(count, arena);
    uint32_t *styles = ARENA_ARRAY(arena, uint32_t, count + UNPACK_SURPLUS);
    Wire wire = {packed};
    unpack_deltas(&wire, out.words, count);
    unpack_runs(&wire, styles, count, STYLE_BITS);
    if (wire.is_broken) return fail(err, "a temporary file is damaged");
    if (type->type == DATA_STRING) {
        Str *cells = ARENA_ARRAY(arena, Str, count);
        for (size_t row = 0; row < count; row++)
            cells[row] = styles[row] == STYLE_NULL      ? STR_BLANK
                         : styles[row] == STYLE_UNKNOWN ? CELL_UNKNOWN
                                                        : numeral_print(out.words[row], styles[row], arena);
        gather_texts(&(Gathering){{.width = 1, .text = cells}, view}, 1, count, arena);
        return OK;
    }
    const int scale = column_type_scale(type);
    const bool is_double = type->type == DATA_DOUBLE;
    uint32_t other_styles = is_double;
    for (size_t row = 0; row < count; row++) other_styles |= styles[row] ^ (uint32_t)scale;
    for (size_t row = 0; other_styles && row < count; row++) {
        const int decimals = (int)(styles[row] & STYLE_DECIMALS);
        if (styles[row] >= STYLE_UNKNOWN)
            out.states[row] = styles[row] == STYLE_NULL ? ROW_NULL : ROW_MARKED_NULL;
        else if (is_double)
            out.words[row] = bits_of(number_to_double(number_exact(out.words[row], decimals)));
        else
            out.words[row] *= powers_of_ten[scale - decimals];
    }
    return OK;
}
