/* Splitting a morsel of lines only finds them and checks their lengths. Each column is then a view of whole
 * lines, out of which its field is cut when someone asks, for the rows that are left by then. Records of a
 * fixed size are bytes, so their fields are cut at once, and then decoded. */
#include "format/fixed_width.h"

#include "base/log.h"
#include "format/lines.h"
#include "value/text.h"

typedef struct {
    RecordFormat format;
    FixedWidthOptions options;
    size_t width;
} FixedWidthFormat;

static const char too_short[] = "Fixed field occurs past end of line";

static ALWAYS_INLINE Str cut_bytes(Str record, const DictionaryColumn *column) {
    size_t start = MIN(column->start, record.len);
    return (Str){record.ptr + start, MIN(column->len, record.len - start)};
}

/* A byte that is not UTF-8 counts as a character, so unconverted Latin-1 keeps its positions. */
static ALWAYS_INLINE Str skip_chars(Str text, size_t count) {
    while (count && text.len) {
        size_t ascii =
            (size_t)__builtin_ctz(top_bits16(load16(text.ptr)) | 1U << MIN(MIN(count, text.len), 16));
        text = str_skip(text, ascii);
        count -= ascii ? ascii : 1;
        if (!ascii) text_take_char(&text);
    }
    return text;
}

static void cut_ascii_fields(const void *context, Str *cells, size_t count, Arena *arena) {
    const DictionaryColumn column = *(const DictionaryColumn *)context;
    (void)arena;
    for (size_t i = 0; i < count; i++) {
        Str field = cut_bytes(cells[i], &column);
        cells[i] = column.keeps_spaces ? field : trim_padded(field);
    }
}

static void cut_fields(const void *context, Str *cells, size_t count, Arena *arena) {
    const DictionaryColumn column = *(const DictionaryColumn *)context;
    (void)arena;
    for (size_t i = 0; i < count; i++) {
        Str field = skip_chars(cells[i], column.start);
        field.len -= skip_chars(field, column.len).len;
        cells[i] = column.keeps_spaces ? field : trim_padded(field);
    }
}

/* Returns whether the record, which is too short, is a row all the same. */
static bool settle_short(const FixedWidthFormat *format, const Splitting *splitting, Str record, size_t index,
                         Records *records) {
    const ShortRows choice = format->options.short_rows;
    if (dialect_is_empty_line(str_trim_white(record))) return false;
    if (choice != SHORT_ROWS_PADDED)
        LIST_PUSH(splitting->arena, records->bad,
                  (BadRecord){record, too_short, index, choice == SHORT_ROWS_SKIPPED});
    return choice == SHORT_ROWS_PADDED;
}

static void split_lines(const RecordFormat *self, const Splitting *splitting, Records *records) {
    const FixedWidthFormat *format = (const FixedWidthFormat *)self;
    const Dictionary *dictionary = &format->options.dictionary;
    const Lines lines = lines_find(splitting, format->options.newline);
    uint32_t *firsts = ARENA_ARRAY(splitting->arena, uint32_t, lines.count);
    size_t index = 0, row_count = 0;
    for (; index < lines.count && row_count < splitting->row_limit; index++) {
        Str line = lines_get(&lines, index);
        bool is_whole =
            lines.is_ascii ? line.len >= format->width : skip_chars(line, format->width - 1).len > 0;
        if (LIKELY(is_whole && line.ptr[0] != '\x1A') ||
            settle_short(format, splitting, line, index, records))
            firsts[row_count++] = lines.firsts[index];
    }
    lines_consume(&lines, index, records);
    records->row_count = row_count;
    records->columns = ARENA_ARRAY(splitting->arena, Column, dictionary->columns.count);
    FieldRows *views = ARENA_ARRAY(splitting->arena, FieldRows, dictionary->columns.count);
    for (size_t i = 0; i < dictionary->columns.count; i++) {
        views[i] = (FieldRows){lines.base, lines.ends, firsts,
                               .clean = lines.is_ascii ? cut_ascii_fields : cut_fields,
                               .context = &dictionary->columns.items[i]};
        records->columns[i] = column_of_field(&views[i], 0);
    }
}

static bool add_row(const Dictionary *dictionary, const Splitting *splitting, Str record, Str **cells,
                    Records *records) {
    for (size_t i = 0; i < dictionary->columns.count; i++) {
        if (!cells[i]) continue;
        Str cell = cut_bytes(record, &dictionary->columns.items[i]);
        if (!records_decode(splitting, records, &cell)) return false;
        cells[i][records->row_count] = dictionary->columns.items[i].keeps_spaces ? cell : trim_padded(cell);
    }
    records->row_count++;
    return true;
}

static void split_records(const RecordFormat *self, const Splitting *splitting, Records *records) {
    const FixedWidthFormat *format = (const FixedWidthFormat *)self;
    const Dictionary *dictionary = &format->options.dictionary;
    Str rest = splitting->text;
    Str **cells = records_add_columns(splitting, records, rest.len / dictionary->record_bytes + 1);
    records->is_ascii = true;
    for (; rest.len && records->row_count < splitting->row_limit; records->line_count++) {
        const Str record = {rest.ptr, MIN(rest.len, dictionary->record_bytes)};
        const bool is_whole = record.len == dictionary->record_bytes;
        if (!is_whole && !splitting->at_end) break;
        if ((is_whole || settle_short(format, splitting, record, records->line_count, records)) &&
            !add_row(dictionary, splitting, record, cells, records))
            break;
        rest = str_skip(rest, record.len);
    }
    records->consumed_bytes = splitting->text.len - rest.len;
}

static size_t guess_start(const RecordFormat *self, const FileHead *head, Str text, size_t boundary) {
    (void)head;
    return lines_start_before(((const FixedWidthFormat *)self)->options.newline, text, boundary, boundary);
}

static void name_columns(const Dictionary *dictionary, FileHead *head, Arena *arena) {
    for (size_t i = 0; i < dictionary->columns.count; i++)
        schema_add(&head->header, (Field){.name = dictionary->columns.items[i].name}, arena);
}

static Status read_head_of_lines(const RecordFormat *self, ByteSource *source, FileHead *head,
                                 bool is_rereading, Arena *arena, Error *err) {
    const FixedWidthFormat *format = (const FixedWidthFormat *)self;
    const FixedWidthOptions *options = &format->options;
    (void)is_rereading;
    name_columns(&options->dictionary, head, arena);
    TRY(lines_pass_top(source, options->newline, options->skipped_lines, options->ignores_header, head, err));
    const BadRecord *misfit;
    TRY(records_sample(self, source, head, arena, &misfit, err));
    if (!misfit) return OK;
    size_t len = text_char_count(misfit->text);
    return fail(
        err,
        "no row at the top of %s fits its dictionary: that ends at position %zu, but the first row has %zu "
        "character%s. ignore_line_end = \"true\" accepts short rows.",
        head->name, format->width, len, plural(len));
}

/* A partial last record counts as one of the trailer's, unless it is only a line end. */
static Status measure_trailer(const FixedWidthOptions *options, ByteSource *source, FileHead *head,
                              Arena *arena, Error *err) {
    const uint64_t bytes = source->size_bytes - source->position, whole_count = bytes / head->record_bytes;
    const size_t partial_bytes = bytes % head->record_bytes;
    char *partial = arena_alloc(arena, partial_bytes);
    TRY(source_read_at(source, partial, partial_bytes, source->size_bytes - partial_bytes, err));
    size_t count =
        options->trailer_records - !dialect_is_empty_line(str_trim_white((Str){partial, partial_bytes}));
    head->unread_bytes = partial_bytes + MIN(count, whole_count) * head->record_bytes;
    return OK;
}

static Status read_head_of_records(const RecordFormat *self, ByteSource *source, FileHead *head,
                                   bool is_rereading, Arena *arena, Error *err) {
    const FixedWidthOptions *options = &((const FixedWidthFormat *)self)->options;
    (void)is_rereading;
    name_columns(&options->dictionary, head, arena);
    head->record_bytes = options->dictionary.record_bytes;
    TRY(encoding_take_signature(source, &head->encoding, err));
    for (; head->line_count < options->skipped_lines + options->ignores_header; head->line_count++) {
        Str ahead;
        TRY(source_peek(source, head->record_bytes, &ahead, err));
        if (!ahead.len) break;
        source_skip(source, MIN(ahead.len, head->record_bytes));
    }
    return options->trailer_records ? measure_trailer(options, source, head, arena, err) : OK;
}

const RecordFormat *fixed_width_format_new(const FixedWidthOptions *options, Arena *arena) {
    FixedWidthFormat *format = ARENA_NEW(arena, FixedWidthFormat);
    *format = (FixedWidthFormat){
        {read_head_of_lines, guess_start, split_lines}, *options, dictionary_width(&options->dictionary)};
    if (options->dictionary.record_bytes)
        format->format = (RecordFormat){read_head_of_records, NULL, split_records, .reads_bytes = true,
                                        .needs_seeking = options->trailer_records > 0};
    return &format->format;
}
