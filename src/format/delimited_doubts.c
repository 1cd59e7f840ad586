/* What may be wrong with the reading of a delimited file's top, and how to say it. */
#include "base/log.h"
#include "format/delimited_sample.h"

const char *delimiter_shown(Str delimiter, Arena *arena) {
    return delimiter.ptr[0] == '\t' ? "\\t" : arena_copy(arena, delimiter).ptr;
}

const char *guess_likely_fault(const Sample *sample, const Guess *guess) {
    Str line = sample_text_of(sample, guess->header.record);
    for (const char *c = DETECTED_DELIMITERS; *c && guess->header.fields.count == 1; c++)
        if (*c != guess->dialect.delimiter.ptr[0] && line_holds_outside_quotes(line, *c, false))
            return arena_printf(sample->arena, "The delimiter is probably wrong: try delimiter = \"%s\".",
                                delimiter_shown((Str){c, 1}, sample->arena));
    if (guess->header.filled_count == 1 || guess->first_width > guess->width)
        return "If the first line is a title and not the header, state skip_lines; otherwise check the "
               "delimiter and the spelling.";
    for (size_t i = 0; i < guess->header.fields.count; i++)
        if (cell_is_numeric(guess->header.fields.items[i]))
            return "The first line looks like data: the file may have no header.";
    return NULL;
}

Status guess_explain_misfit(const Sample *sample, const Guess *guess, const FileHead *head, Error *err) {
    error_set(err,
              "no row at the top of %s fits its %s: with the delimiter \"%s\" that has %zu field%s, but the "
              "first row has %zu. ",
              head->name, sample->format->dictionary ? "dictionary" : "header",
              delimiter_shown(guess->dialect.delimiter, sample->arena), guess->width, plural(guess->width),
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

/* Three runs of digits, parted by one of / - . */
static bool is_like_date(Str cell) {
    size_t at = 0, run_count = 0;
    for (char mark = 0; at < cell.len && is_digit(cell.ptr[at]); at++) {
        while (at < cell.len && is_digit(cell.ptr[at])) at++;
        if (++run_count == 3 || at == cell.len || !is_one_of(cell.ptr[at], "/-.") ||
            (mark && cell.ptr[at] != mark))
            break;
        mark = cell.ptr[at];
    }
    return run_count == 3;
}

/* Names may be dates or numbers, but hardly both, each above another of its kind. */
static bool is_like_row_below(const Row *header, const Row *below) {
    bool has_date = false, has_number = false;
    for (size_t i = 0; i < header->fields.count; i++) {
        const Str name = header->fields.items[i], cell = below->fields.items[i];
        if (is_like_date(name))
            has_date |= is_like_date(cell);
        else
            has_number |= name.len && cell.len && cell_is_numeric(name) && cell_is_numeric(cell);
    }
    return has_date && has_number;
}

/* The row repeats the header, or the header has the gaps that merged cells leave. */
static bool continues_header(Sample *sample, const Guess *guess, const Row *below) {
    const Row *header = &guess->header;
    bool is_same = true, has_gap = false;
    for (size_t i = 0; i < header->fields.count; i++) {
        is_same &= str_equal(header->fields.items[i], below->fields.items[i]);
        has_gap |= i > 0 && !header->fields.items[i].len;
    }
    return (is_same || has_gap) && row_holds_only_names(below) &&
           sample_has_numbers_below(sample, &guess->dialect, below);
}

/* Spaces alone prove nothing, but no single name has quotes around two of its words. */
static bool is_parted_by_spaces(Sample *sample, const Guess *guess) {
    Dialect by_spaces = guess->dialect;
    by_spaces.delimiter = STR(" ");
    const Str line = sample_text_of(sample, guess->header.record);
    Offsets ends = {0};
    Record record = dialect_split_record(&by_spaces, line, 0, true, &ends, sample->arena);
    size_t quoted_count = 0;
    for (size_t i = 0; i < record.field_count; i++)
        quoted_count += ends.items[i] + 1 < ends.items[i + 1] && line.ptr[ends.items[i] + 1] == '"';
    return quoted_count >= 2 && !record.has_stray_quote;
}

Status guess_check_header(Sample *sample, const Guess *guess, const char *name, Error *err) {
    const DelimitedFormat *format = sample->format;
    if (format->dictionary) return OK;
    if (guess->width == 1 && !format->dialect.delimiter.len && is_parted_by_spaces(sample, guess))
        return fail(err,
                    "the fields of %s seem to be parted by spaces; state delimiter = \" \", or \"\\t\" if it "
                    "has one column",
                    name);
    Row below;
    if (format->skipped_lines != NOT_STATED || guess->width < 2 ||
        !sample_read_row(sample, &guess->dialect, guess->data_start, &below) ||
        below.fields.count != guess->width)
        return OK;
    if (is_like_row_below(&guess->header, &below))
        return fail(
            err,
            "%s seems to have no header: its first line holds a date and a number, as its second does. Name "
            "the columns in a dictionary, or state skip_lines = 0 if that line is the header",
            name);
    if (!continues_header(sample, guess, &below)) return OK;
    return fail(err,
                "the header of %s seems to take two lines. State skip_lines = 1 to use the second, or "
                "skip_lines = 0 to read it as a row",
                name);
}
