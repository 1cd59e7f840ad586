/* Makes sense of the top of a delimited file as people save it: a sep= line, empty rows, a title, the header,
 * and which delimiter is in use. It goes by the header and the 100 rows after it, and where two readings fit
 * equally well it refuses to choose. */
#include "base/log.h"
#include "format/delimited.h"
#include "format/scan.h"
#include "value/text.h"

#define MOST_TITLE_LINES 20
#define FIRST_PEEK_BYTES (32 * KIB)

typedef struct {
    const DelimitedFormat *format;
    Str text;
    bool at_end;
    bool is_too_short; /* some reading needed more text */
    Arena *arena;
} Sample;

typedef struct {
    Record record;
    LIST(Str) fields;
    size_t filled_count; /* fields that are not blank */
} Row;

/* One way to read the top of the file. */
typedef struct {
    Dialect dialect;
    Row header; /* has no fields if the file has none */
    size_t width, data_start, title_count;
    size_t row_count, fit_count, sample_bytes;
    size_t blank_surplus;
    size_t first_width; /* of the first row */
} Guess;

static bool read_row(Sample *sample, const Dialect *dialect, size_t from, Row *row) {
    Offsets ends = {0};
    *row = (Row){.record =
                     dialect_split_record(dialect, sample->text, from, sample->at_end, &ends, sample->arena)};
    if (row->record.state == RECORD_NONE) {
        sample->is_too_short |= !sample->at_end;
        return false;
    }
    for (size_t i = 0; i < row->record.field_count; i++) {
        LIST_PUSH(sample->arena, row->fields,
                  dialect_field(dialect, sample->text.ptr, ends.items, i, sample->arena));
        row->filled_count += row->fields.items[i].len > 0;
    }
    return true;
}

static bool read_filled_row(Sample *sample, const Dialect *dialect, size_t from, Row *row) {
    for (; read_row(sample, dialect, from, row); from = row->record.next)
        if (row->filled_count) return true;
    *row = (Row){.record.next = sample->text.len};
    return false;
}

static Str record_text(const Sample *sample, Record record) {
    return (Str){sample->text.ptr + record.start, record.end - record.start};
}

static bool is_numeric(Str text) {
    Wide value;
    Reading reading = number_read_wide(text, NULL, &value);
    return reading == READ_NUMBER || reading == READ_AMBIGUOUS;
}

static bool holds_only_names(const Row *row) {
    for (size_t i = 0; i < row->fields.count; i++)
        if (!row->fields.items[i].len || is_numeric(row->fields.items[i])) return false;
    return row->fields.count >= 2;
}

static bool has_numbers_below(Sample *sample, const Dialect *dialect, const Row *header) {
    Row row = *header;
    for (size_t seen = 0; seen < SAMPLE_ROWS && read_filled_row(sample, dialect, row.record.next, &row);
         seen++)
        for (size_t i = 0; i < row.fields.count && row.fields.count >= header->fields.count; i++)
            if (is_numeric(row.fields.items[i])) return true;
    return false;
}

/* Lines of one field above a row of names are a title only if something else shows it, since they could be
 * the start of a file with one column. */
static void pass_title(Sample *sample, Guess *guess) {
    bool is_shown = false;
    size_t count = 0;
    Row row = guess->header;
    while (row.filled_count == 1 && count++ < MOST_TITLE_LINES) {
        size_t next = row.record.next;
        is_shown |= row.fields.count > 1;
        if (!read_filled_row(sample, &guess->dialect, next, &row)) return;
        if (row.filled_count > 1) is_shown |= row.record.start > next && !guess->dialect.newline.len;
    }
    if (!count || !holds_only_names(&row) || !(is_shown || has_numbers_below(sample, &guess->dialect, &row)))
        return;
    guess->header = row;
    guess->title_count = count;
}

static size_t blank_surplus_of(Sample *sample, const Guess *guess, Record record) {
    Row row;
    if (record.field_count <= guess->width || !read_row(sample, &guess->dialect, record.start, &row))
        return 0;
    for (size_t i = guess->width; i < row.fields.count; i++)
        if (row.fields.items[i].len) return 0;
    return row.fields.count - guess->width;
}

static void measure_rows(Sample *sample, Guess *guess) {
    const DelimitedFormat *format = sample->format;
    size_t from = guess->data_start;
    while (guess->row_count < SAMPLE_ROWS) {
        Record record = dialect_split_record(&guess->dialect, sample->text, from, sample->at_end, NULL, NULL);
        if (record.state != RECORD_WHOLE) {
            sample->is_too_short |= !sample->at_end;
            break;
        }
        from = record.next;
        if (record.field_count == 1 && dialect_is_empty_line(record_text(sample, record)) && guess->width > 1)
            continue;
        if (guess->row_count++ == 0) {
            guess->first_width = record.field_count;
            guess->blank_surplus = blank_surplus_of(sample, guess, record);
        } else if (guess->blank_surplus && blank_surplus_of(sample, guess, record) != guess->blank_surplus) {
            guess->blank_surplus = 0;
        }
        guess->fit_count += record.field_count == guess->width ||
                            (record.field_count > guess->width ? format->drops_surplus
                                                               : format->short_rows != SHORT_ROWS_SET_ASIDE);
    }
    if (guess->blank_surplus) guess->fit_count = guess->row_count;
    guess->sample_bytes = from - guess->data_start;
}

static Guess find_header(Sample *sample, Str delimiter, size_t from) {
    const DelimitedFormat *format = sample->format;
    Guess guess = {.dialect = format->dialect,
                   .width = format->dictionary ? format->dictionary->columns.count : 0,
                   .data_start = from};
    guess.dialect.delimiter = delimiter;
    if (format->dictionary && !format->ignores_header) return guess;
    read_filled_row(sample, &guess.dialect, from, &guess.header);
    if (format->skipped_lines == NOT_STATED) pass_title(sample, &guess);
    if (!guess.width) guess.width = guess.header.fields.count;
    guess.data_start = guess.header.record.next;
    return guess;
}

/* Whether the line holds the delimiter outside any field that some delimiter would have quoted. */
static bool holds_outside_quotes(Str line, char delimiter, bool ignores_quotes) {
    bool is_inside = false, may_open = true;
    for (size_t i = 0; i < line.len; i++) {
        char c = line.ptr[i];
        if (c == '"' && !ignores_quotes && (is_inside || may_open))
            is_inside = !is_inside, may_open = true;
        else if (!is_inside && c == delimiter)
            return true;
        else if (!is_inside && c != ' ')
            may_open = is_one_of(c, DETECTED_DELIMITERS);
    }
    return false;
}

static int rank(const Guess *a, const Guess *b) {
    if (a->fit_count != b->fit_count) return ORDER(a->fit_count, b->fit_count);
    if (a->row_count != b->row_count) return ORDER(b->row_count, a->row_count);
    if (a->title_count != b->title_count) return ORDER(b->title_count, a->title_count);
    return a->fit_count ? 0 : ORDER(a->width, b->width);
}

/* Sets *rival to another delimiter that fits just as well, if there is one. */
static Guess detect_delimiter(Sample *sample, size_t from, char *rival) {
    static const char candidates[] = DETECTED_DELIMITERS;
    Guess best = {0};
    for (const char *c = candidates; *c; c++) {
        if (!memchr(sample->text.ptr, *c, sample->text.len)) continue;
        Guess guess = find_header(sample, (Str){c, 1}, from);
        if (guess.width < 2 ||
            !holds_outside_quotes(record_text(sample, guess.header.record), *c, guess.dialect.ignores_quotes))
            continue;
        measure_rows(sample, &guess);
        if (*c == '\t' && !guess.title_count) return guess;
        int order = best.width ? rank(&guess, &best) : 1;
        if (order > 0) best = guess, *rival = 0;
        if (order == 0 && guess.fit_count) *rival = *c;
    }
    if (best.width) return best;
    best = find_header(sample, STR("\t"), from);
    measure_rows(sample, &best);
    return best;
}

/* Passes the lines that skip_lines names and a sep= line, whose delimiter serves if none is stated. */
static size_t pass_preamble(Sample *sample, Str *delimiter) {
    const DelimitedFormat *format = sample->format;
    Dialect by_line = {.delimiter = STR("\t"), .newline = format->dialect.newline, .ignores_quotes = true};
    size_t from = 0, skipped = format->skipped_lines == NOT_STATED ? 0 : format->skipped_lines;
    Row row;
    for (size_t i = 0; i < skipped; i++) {
        if (!read_row(sample, &by_line, from, &row)) return sample->text.len;
        from = row.record.next;
    }
    if ((format->dictionary && !format->ignores_header) || !read_filled_row(sample, &by_line, from, &row))
        return from;
    Str line = record_text(sample, row.record);
    if (line.len < 5 || !str_is_keyword((Str){line.ptr, 4}, "sep=")) return from;
    Str padding = str_skip(line, 4), stated = padding;
    text_take_char(&padding);
    stated.len -= padding.len;
    while (str_starts_with(padding, stated)) padding = str_skip(padding, stated.len);
    if (padding.len) return from;
    if (!delimiter->len) *delimiter = stated;
    return row.record.next;
}

static Guess make_guess(Sample *sample, char *rival) {
    Str delimiter = sample->format->dialect.delimiter;
    size_t from = pass_preamble(sample, &delimiter);
    *rival = 0;
    if (!delimiter.len && !sample->format->dictionary) return detect_delimiter(sample, from, rival);
    Guess guess = find_header(sample, delimiter.len ? delimiter : STR("\t"), from);
    measure_rows(sample, &guess);
    return guess;
}

static const char *shown_delimiter(Str delimiter, Arena *arena) {
    return delimiter.ptr[0] == '\t' ? "\\t" : arena_copy(arena, delimiter).ptr;
}

/* Why the header may not be what the script's author expects. */
static const char *likely_cause(const Sample *sample, const Guess *guess) {
    Str line = record_text(sample, guess->header.record);
    for (const char *c = DETECTED_DELIMITERS; *c && guess->header.fields.count == 1; c++)
        if (*c != guess->dialect.delimiter.ptr[0] && holds_outside_quotes(line, *c, false))
            return arena_printf(sample->arena, "The delimiter is probably wrong: try delimiter = \"%s\".",
                                shown_delimiter((Str){c, 1}, sample->arena));
    if (guess->header.filled_count == 1 || guess->first_width > guess->width)
        return "If the first line is a title and not the header, state skip_lines; otherwise check the "
               "delimiter and the spelling.";
    for (size_t i = 0; i < guess->header.fields.count; i++)
        if (is_numeric(guess->header.fields.items[i]))
            return "The first line looks like data: the file may have no header.";
    return NULL;
}

static Status explain_misfit(const Sample *sample, const Guess *guess, const FileHead *head, Error *err) {
    error_set(err,
              "no row at the top of %s fits its %s: with the delimiter \"%s\" that has %zu field%s, but the "
              "first row has %zu. ",
              head->name, sample->format->dictionary ? "dictionary" : "header",
              shown_delimiter(guess->dialect.delimiter, sample->arena), guess->width, plural(guess->width),
              guess->first_width);
    if (head->header.hint)
        error_append(err, "%s ", head->header.hint);
    else
        error_append(err, "Check the delimiter, and state skip_lines if there is a title. ");
    error_append(err, guess->first_width < guess->width
                          ? "ignore_line_end = \"true\" accepts short rows."
                          : "ignore_extra_columns = \"true\" accepts long rows.");
    return FAILED;
}

static Status name_columns(const Sample *sample, const Guess *guess, FileHead *head, Arena *arena,
                           Error *err) {
    Str lines = sample->text;
    TRY(records_check_is_text(
        head, guess->header.fields.count ? record_text(sample, guess->header.record) : str_take_line(&lines),
        err));
    if (guess->header.record.state == RECORD_CUT_OFF)
        return fail(err, "%s ends inside the quotes of its header", head->name);
    const Dictionary *stated = sample->format->dictionary;
    for (size_t i = 0; i < guess->width; i++) {
        const char *name =
            stated ? stated->columns.items[i].name : arena_copy(arena, guess->header.fields.items[i]).ptr;
        schema_add(&head->header, (Field){.name = name[0] ? name : arena_printf(arena, "Column_%zu", i + 1)},
                   arena);
    }
    const char *hint = stated ? NULL : likely_cause(sample, guess);
    head->header.hint = hint ? arena_copy(arena, str_of(hint)).ptr : NULL;
    head->header.is_open = !guess->width;
    return OK;
}

static size_t count_lines(const Dialect *dialect, Str text) {
    if (!dialect->newline.len) return scan_count_lines(text);
    size_t count = 0;
    for (size_t i = 1; i <= text.len; i++) count += str_ends_with((Str){text.ptr, i}, dialect->newline);
    return count;
}

static void log_findings(const DelimitedFormat *format, const Guess *guess, const FileHead *head) {
    if (guess->title_count)
        log_line(LOG_PROGRESS, "  %s: skipped %zu title line%s in %s", format->object, guess->title_count,
                 plural(guess->title_count), head->name);
    if (!format->dialect.delimiter.len && guess->dialect.delimiter.ptr[0] != '\t')
        log_line(LOG_PROGRESS, "  %s: the delimiter of %s is \"%.*s\"", format->object, head->name,
                 STR_SHOWN(guess->dialect.delimiter));
}

static Status read_head(Sample *sample, ByteSource *source, FileHead *head, bool is_rereading, Arena *arena,
                        Error *err) {
    Guess guess;
    char rival;
    for (size_t wanted = FIRST_PEEK_BYTES;; wanted *= 4) {
        arena_reset(sample->arena);
        TRY(source_peek(source, MIN(wanted, LONGEST_VALUE_BYTES + 2), &sample->text, err));
        sample->at_end = source->has_ended;
        sample->is_too_short = false;
        guess = make_guess(sample, &rival);
        /* Long rows make do with a smaller sample. */
        if (!sample->is_too_short || (guess.row_count && wanted > 4 * MIB) ||
            (guess.width && wanted > LONGEST_VALUE_BYTES))
            break;
        if (wanted > LONGEST_VALUE_BYTES)
            return fail(err, "%s: the first record is longer than the limit of 64 MiB", head->name);
    }
    if (rival)
        return fail(err,
                    "the delimiter of %s is ambiguous: both \"%s\" and \"%c\" split its lines evenly; state "
                    "delimiter",
                    head->name, shown_delimiter(guess.dialect.delimiter, sample->arena), rival);
    TRY(name_columns(sample, &guess, head, arena, err));
    if (guess.row_count && !guess.fit_count) return explain_misfit(sample, &guess, head, err);
    if (!is_rereading) log_findings(sample->format, &guess, head);

    DelimitedLayout *layout = head->layout = ARENA_NEW(arena, DelimitedLayout);
    *layout = (DelimitedLayout){guess.dialect, guess.blank_surplus};
    layout->dialect.delimiter = arena_copy(arena, guess.dialect.delimiter);
    head->line_count = count_lines(&guess.dialect, (Str){sample->text.ptr, guess.data_start});
    head->record_bytes = guess.row_count ? guess.sample_bytes / guess.row_count : 0;
    source_skip(source, guess.data_start);
    return OK;
}

Status delimited_read_head(const RecordFormat *self, ByteSource *source, FileHead *head, bool is_rereading,
                           Arena *arena, Error *err) {
    Arena scratch = {0};
    Sample sample = {.format = (const DelimitedFormat *)self, .arena = &scratch};
    Status status = read_head(&sample, source, head, is_rereading, arena, err);
    arena_free(&scratch);
    return status;
}
