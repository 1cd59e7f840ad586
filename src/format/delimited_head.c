/* Makes sense of the top of a delimited file as people save it: a sep= line, empty rows, a title, the header,
 * and which delimiter is in use. It goes by the header and the 100 rows after it, and where two readings fit
 * equally well it refuses to choose. */
#include "base/log.h"
#include "format/delimited_sample.h"
#include "format/scan.h"
#include "value/text.h"

#define MOST_TITLE_LINES 20
#define FIRST_PEEK_BYTES (32 * KIB)

/* Lines of one field above a row of names are a title only if something else shows it, since they could be
 * the start of a file with one column. */
static void pass_title(Sample *sample, Guess *guess) {
    bool is_shown = false;
    size_t count = 0;
    Row row = guess->header;
    while (row.filled_count == 1 && count++ < MOST_TITLE_LINES) {
        size_t next = row.record.next;
        is_shown |= row.fields.count > 1;
        if (!sample_read_filled_row(sample, &guess->dialect, next, &row)) return;
        if (row.filled_count > 1) is_shown |= row.record.start > next && !guess->dialect.newline.len;
    }
    if (!count || !row_holds_only_names(&row) ||
        !(is_shown || sample_has_numbers_below(sample, &guess->dialect, &row)))
        return;
    guess->header = row;
    guess->title_count = count;
}

static size_t blank_surplus_of(Sample *sample, const Guess *guess, Record record) {
    Row row;
    if (record.field_count <= guess->width || !sample_read_row(sample, &guess->dialect, record.start, &row))
        return 0;
    for (size_t i = guess->width; i < row.fields.count; i++)
        if (row.fields.items[i].len) return 0;
    return row.fields.count - guess->width;
}

/* With no rival to beat, one row that fits is enough, which matters when there are thousands of files. */
static void measure_rows(Sample *sample, Guess *guess, bool has_rival) {
    const DelimitedFormat *format = sample->format;
    size_t from = guess->data_start;
    while (guess->row_count < SAMPLE_ROWS && (has_rival || !guess->fit_count || guess->blank_surplus)) {
        Record record = dialect_split_record(&guess->dialect, sample->text, from, sample->at_end, NULL, NULL);
        if (record.state != RECORD_WHOLE) {
            sample->is_too_short |= !sample->at_end;
            break;
        }
        from = record.next;
        if (record.field_count == 1 && dialect_is_empty_line(sample_text_of(sample, record)) &&
            guess->width > 1)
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
}

static Guess find_header(Sample *sample, Str delimiter, size_t from) {
    const DelimitedFormat *format = sample->format;
    Guess guess = {.dialect = format->dialect,
                   .width = format->dictionary ? format->dictionary->columns.count : 0,
                   .data_start = from};
    guess.dialect.delimiter = delimiter;
    if (format->dictionary && !format->ignores_header) return guess;
    sample_read_filled_row(sample, &guess.dialect, from, &guess.header);
    if (format->skipped_lines == NOT_STATED) pass_title(sample, &guess);
    if (!guess.width) guess.width = guess.header.fields.count;
    guess.data_start = guess.header.record.next;
    return guess;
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
    Guess best = {0}, guesses[sizeof candidates];
    size_t count = 0;
    for (const char *c = candidates; *c; c++) {
        if (!memchr(sample->text.ptr, *c, sample->text.len)) continue;
        Guess guess = find_header(sample, (Str){c, 1}, from);
        if (guess.width < 2 || !line_holds_outside_quotes(sample_text_of(sample, guess.header.record), *c,
                                                          guess.dialect.ignores_quotes))
            continue;
        guesses[count++] = guess;
        if (*c == '\t' && !guess.title_count) break;
    }
    for (Guess *guess = guesses; guess < guesses + count; guess++) {
        measure_rows(sample, guess, count > 1);
        int order = best.width ? rank(guess, &best) : 1;
        if (order > 0) best = *guess, *rival = 0;
        if (order == 0 && guess->fit_count) *rival = guess->dialect.delimiter.ptr[0];
    }
    if (best.width) return best;
    best = find_header(sample, STR("\t"), from);
    measure_rows(sample, &best, false);
    return best;
}

/* Passes the lines that skip_lines names and a sep= line, whose delimiter serves if none is stated. */
static size_t pass_preamble(Sample *sample, Str *delimiter) {
    const DelimitedFormat *format = sample->format;
    Dialect by_line = {.delimiter = STR("\t"), .newline = format->dialect.newline, .ignores_quotes = true};
    size_t from = 0, skipped = format->skipped_lines == NOT_STATED ? 0 : format->skipped_lines;
    Row row;
    for (size_t i = 0; i < skipped; i++) {
        if (!sample_read_row(sample, &by_line, from, &row)) return sample->text.len;
        from = row.record.next;
    }
    if ((format->dictionary && !format->ignores_header) ||
        !sample_read_filled_row(sample, &by_line, from, &row))
        return from;
    Str line = sample_text_of(sample, row.record);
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
    measure_rows(sample, &guess, false);
    return guess;
}

static Status name_columns(const Sample *sample, const Guess *guess, FileHead *head, Arena *arena,
                           Error *err) {
    const bool has_header = guess->header.fields.count > 0;
    Str lines = sample->text,
        first_line = has_header ? sample_text_of(sample, guess->header.record) : str_take_line(&lines);
    TRY(records_check_is_text(head, first_line, has_header, err));
    if (guess->header.record.state == RECORD_CUT_OFF)
        return fail(err, "%s ends inside the quotes of its header", head->name);
    const Dictionary *stated = sample->format->dictionary;
    for (size_t i = 0; i < guess->width; i++) {
        const char *name =
            stated ? stated->columns.items[i].name : arena_copy(arena, guess->header.fields.items[i]).ptr;
        schema_add(&head->header, (Field){.name = name[0] ? name : arena_printf(arena, "Column_%zu", i + 1)},
                   arena);
    }
    const char *hint = stated ? NULL : guess_likely_fault(sample, guess);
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
                    head->name, delimiter_shown(guess.dialect.delimiter, sample->arena), rival);
    TRY(name_columns(sample, &guess, head, arena, err));
    if (guess.row_count && !guess.fit_count) return guess_explain_misfit(sample, &guess, head, err);
    if (!is_rereading) TRY(guess_check_header(sample, &guess, head->name, err));
    if (!is_rereading) log_findings(sample->format, &guess, head);

    DelimitedLayout *layout = head->layout = ARENA_NEW(arena, DelimitedLayout);
    *layout = (DelimitedLayout){guess.dialect, guess.blank_surplus};
    layout->dialect.delimiter = arena_copy(arena, guess.dialect.delimiter);
    head->line_count = count_lines(&guess.dialect, (Str){sample->text.ptr, guess.data_start});
    const Str rows = str_skip(sample->text, guess.data_start);
    head->record_bytes = sample->at_end ? 0 : rows.len / (count_lines(&guess.dialect, rows) + 1);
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
