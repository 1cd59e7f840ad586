/* Splits morsels of delimited text into rows. The scanner finds the field ends as far as the quoting is
 * regular; the plain splitter takes the records in which it is not, and hands back. Either way each record is
 * then held to the header's shape. Fields stay raw until their column is asked for. */
#include "format/delimited.h"

#include "format/lines.h"
#include "format/scan.h"

#define NOT_COUNTED SIZE_MAX
#define MOST_GUESSES 16
#define RECORDS_PER_GUESS 3

typedef struct {
    const DelimitedFormat *format;
    const Splitting *splitting;
    const DelimitedLayout *layout;
    size_t width;
    Records *records;
    Offsets ends, firsts;
    uint32_t *lines;     /* the scanner's */
    size_t record_count; /* good, bad and empty */
    size_t counted_bytes, counted_lines;
    size_t quoted_lines; /* line breaks inside the records, or NOT_COUNTED */
    bool needs_cleaning, has_quotes, has_irregular_quotes, may_have_quoted_breaks, has_padded_rows;
} Splitter;

static void reserve(Offsets *offsets, size_t more, Arena *arena) {
    if (offsets->capacity - offsets->count >= more) return;
    offsets->capacity = MAX(2 * offsets->capacity, offsets->count + more);
    uint32_t *grown = ARENA_ARRAY(arena, uint32_t, offsets->capacity);
    offsets->items = offsets->count ? memcpy(grown, offsets->items, offsets->count * sizeof *grown) : grown;
}

static size_t lines_before(Splitter *splitter, size_t offset) {
    if (splitter->layout->dialect.newline.len || !splitter->may_have_quoted_breaks)
        return splitter->record_count;
    const char *text = splitter->splitting->text.ptr;
    splitter->counted_lines += scan_count_lines(str_between(text + splitter->counted_bytes, text + offset));
    splitter->counted_bytes = offset;
    return splitter->counted_lines;
}

static Str record_text(const Splitter *splitter, size_t first, size_t field_count) {
    uint32_t start = splitter->ends.items[first] + 1;
    return (Str){splitter->splitting->text.ptr + start, splitter->ends.items[first + field_count] - start};
}

static void add_bad(Splitter *splitter, Str text, const char *reason, bool is_accepted) {
    size_t line = lines_before(splitter, (size_t)(text.ptr - splitter->splitting->text.ptr));
    LIST_PUSH(splitter->splitting->arena, splitter->records->bad,
              (BadRecord){text, reason, line, is_accepted});
}

static void add_padded_row(Splitter *splitter, size_t first, size_t field_count) {
    Offsets *ends = &splitter->ends;
    reserve(ends, splitter->width + 1, splitter->splitting->arena);
    LIST_PUSH(splitter->splitting->arena, splitter->firsts, (uint32_t)ends->count);
    uint32_t *padded =
        memcpy(ends->items + ends->count, ends->items + first, (field_count + 1) * sizeof *padded);
    for (size_t i = field_count; i < splitter->width; i++)
        padded[i + 1] = padded[i] + (uint32_t)splitter->layout->dialect.delimiter.len;
    ends->count += splitter->width + 1;
    splitter->has_padded_rows = true;
}

static bool has_usual_surplus(const Splitter *splitter, size_t first, size_t field_count) {
    if (field_count != splitter->width + splitter->layout->blank_surplus) return false;
    const Splitting *splitting = splitter->splitting;
    for (size_t i = splitter->width; i < field_count; i++)
        if (dialect_field(&splitter->layout->dialect, splitting->text.ptr, splitter->ends.items + first, i,
                          splitting->arena)
                .len)
            return false;
    return true;
}

static void add_short_record(Splitter *splitter, size_t first, size_t field_count) {
    ShortRows choice = splitter->format->short_rows;
    if (choice == SHORT_ROWS_PADDED)
        add_padded_row(splitter, first, field_count);
    else
        add_bad(splitter, record_text(splitter, first, field_count), "Too few fields",
                choice == SHORT_ROWS_SKIPPED);
}

/* Decides what becomes of the record whose ends follow ends[first]. */
static void add_record(Splitter *splitter, size_t first, size_t field_count) {
    const DelimitedFormat *format = splitter->format;
    Str text = record_text(splitter, first, field_count);
    if (field_count == splitter->width ||
        (field_count > splitter->width &&
         (format->drops_surplus || has_usual_surplus(splitter, first, field_count))))
        LIST_PUSH(splitter->splitting->arena, splitter->firsts, (uint32_t)first);
    else if (field_count > splitter->width)
        add_bad(splitter, text, "Too many fields", false);
    else if (field_count > 1 || !dialect_is_empty_line(text))
        add_short_record(splitter, first, field_count);
    splitter->record_count++;
}

static bool has_enough(const Splitter *splitter) {
    return splitter->firsts.count >= splitter->splitting->row_limit;
}

/* Whether two ends in a row are the halves of a CRLF. */
static inline bool ends_crlf(const char *text, const uint32_t *ends) {
    return ends[1] == ends[0] + 1 && memcmp(text + ends[0], "\r\n", 2) == 0;
}

/* Takes lines for as long as they have the header's shape, and returns their count. *before is the count of
 * the ends before the next. */
static size_t add_usual_records(Splitter *splitter, const uint32_t *lines, size_t count, uint32_t origin,
                                uint32_t *before) {
    const uint32_t width = (uint32_t)splitter->width;
    if (width < 2 || has_enough(splitter)) return 0;
    const char *text = splitter->splitting->text.ptr;
    const uint32_t *ends = splitter->ends.items + origin;
    uint32_t *const start = splitter->firsts.items + splitter->firsts.count, *firsts = start, last = *before;
    size_t i = 0;
    for (count = MIN(count, splitter->splitting->row_limit - splitter->firsts.count); i < count;
         last = lines[i++]) {
        if (LIKELY(lines[i] - last == width))
            *firsts++ = origin + last;
        else if (lines[i] - last != 1 || !last || !ends_crlf(text, ends + last))
            break;
    }
    splitter->firsts.count += (size_t)(firsts - start);
    splitter->record_count += (size_t)(firsts - start);
    *before = last;
    return i;
}

/* Adds the records that the scanner can find from `from` on. Returns the offset at which it gave up. */
static size_t split_fast(Splitter *splitter, size_t *from) {
    const Splitting *splitting = splitter->splitting;
    const char *text = splitting->text.ptr;
    /* A final CR may be half of a CRLF. */
    size_t to = splitting->text.len - (!splitting->at_end && text[splitting->text.len - 1] == '\r');
    reserve(&splitter->ends, splitting->text.len - *from + PADDING + 1, splitting->arena);
    const size_t origin = splitter->ends.count;
    splitter->ends.items[origin] = (uint32_t)*from - 1;
    Scan scan = {text,
                 *from,
                 to,
                 splitter->layout->dialect.delimiter.ptr[0],
                 !splitter->layout->dialect.ignores_quotes,
                 splitter->ends.items + origin + 1,
                 splitter->lines};
    ScanResult found = scanner_for(machine_simd())->scan(&scan);
    splitter->needs_cleaning |= found.needs_cleaning;
    splitter->has_quotes |= found.has_quotes;
    splitter->may_have_quoted_breaks |= found.quoted_break_count > 0;
    splitter->records->is_ascii &= !found.has_high_bytes;
    if (!found.line_count) return found.regular_until;
    splitter->ends.count += scan.lines[found.line_count - 1] + 1;
    reserve(&splitter->firsts, found.line_count, splitting->arena);

    const uint32_t *ends = scan.ends - 1; /* stays readable even if padded rows make the list move */
    uint32_t before = 0;
    for (size_t i = 0; i < found.line_count; i++) {
        i += add_usual_records(splitter, scan.lines + i, found.line_count - i, (uint32_t)origin, &before);
        if (i == found.line_count) break;
        const uint32_t field_count = scan.lines[i] - before;
        if (!(field_count == 1 && i > 0 && ends_crlf(text, ends + before))) {
            if (has_enough(splitter)) break;
            add_record(splitter, origin + before, field_count);
        }
        before = scan.lines[i];
    }
    const bool is_whole_text = *from == 0 && found.regular_until == to && !has_enough(splitter);
    *from = (uint32_t)(ends[before] + 1);
    if (is_whole_text && !found.has_quoted_pairs)
        splitter->quoted_lines =
            found.quoted_break_count - scan_count_lines(str_between(text + *from, text + to));
    return found.regular_until < to ? found.regular_until : splitting->text.len;
}

/* Adds records until one ends past `until`. Returns false if the text ends first. */
static bool split_plainly(Splitter *splitter, size_t *from, size_t until) {
    const Splitting *splitting = splitter->splitting;
    while (*from <= until && !has_enough(splitter)) {
        size_t first = splitter->ends.count;
        Record record = dialect_split_record(&splitter->layout->dialect, splitting->text, *from,
                                             splitting->at_end, &splitter->ends, splitting->arena);
        if (record.state == RECORD_NONE) return false;
        Str text = {splitting->text.ptr + record.start, record.end - record.start};
        const bool has_quotes = memchr(text.ptr, '"', text.len);
        splitter->needs_cleaning |= has_quotes || memchr(text.ptr, ' ', text.len);
        splitter->may_have_quoted_breaks |= has_quotes;
        splitter->has_irregular_quotes |= has_quotes;
        splitter->quoted_lines = NOT_COUNTED;
        splitter->records->is_ascii = false;
        if (record.state == RECORD_CUT_OFF)
            add_bad(splitter, text, "Unclosed quote", false);
        else
            add_record(splitter, first, record.field_count);
        *from = record.next;
    }
    return true;
}

static void make_columns(const Splitter *splitter) {
    const Splitting *splitting = splitter->splitting;
    /* The batch may outlive the file's own memory. */
    Dialect *dialect = ARENA_ARRAY(splitting->arena, Dialect, 2);
    *dialect = splitter->layout->dialect;
    FieldRows *rows = ARENA_ARRAY(splitting->arena, FieldRows, 2);
    *rows = (FieldRows){.base = splitting->text.ptr,
                        .ends = splitter->ends.items,
                        .firsts = splitter->firsts.items,
                        .gap_bytes = (uint32_t)dialect->delimiter.len,
                        .gap = dialect->delimiter.ptr[0],
                        .is_regularly_quoted = splitter->has_quotes && !splitter->has_irregular_quotes,
                        .clean = splitter->needs_cleaning ? dialect_clean_fields : NULL,
                        .context = dialect};
    if (splitter->has_padded_rows) { /* their blank fields lie past the record's end, and perhaps past the
                                        text's */
        char *roomy =
            arena_alloc(splitting->arena, splitting->text.len + splitter->width * dialect->delimiter.len);
        rows->base = memcpy(roomy, splitting->text.ptr, splitting->text.len);
        rows->gap = 0;
    }
    splitter->records->columns = ARENA_ARRAY(splitting->arena, Column, splitter->width);
    /* The second of each is for the columns that keep their spaces. */
    dialect[1] = dialect[0], rows[1] = rows[0];
    dialect[1].keeps_spaces = true;
    rows[1].context = &dialect[1];
    const Dictionary *dictionary = splitter->format->dictionary;
    for (size_t i = 0; i < splitter->width; i++)
        splitter->records->columns[i] =
            column_of_field(&rows[dictionary && dictionary->columns.items[i].keeps_spaces], i);
}

static void split(const RecordFormat *self, const Splitting *splitting, Records *records) {
    Splitter splitter = {.format = (const DelimitedFormat *)self,
                         .splitting = splitting,
                         .layout = splitting->head->layout,
                         .width = schema_count(&splitting->head->header),
                         .records = records,
                         .quoted_lines = NOT_COUNTED};
    const Dialect *dialect = &splitter.layout->dialect;
    const size_t len = splitting->text.len;
    bool can_scan = dialect->delimiter.len == 1 && !dialect->newline.len;
    if (can_scan) {
        splitter.lines = ARENA_ARRAY(splitting->arena, uint32_t, len + PADDING);
        reserve(&splitter.ends, len + len / 8 + 2 * (size_t)PADDING, splitting->arena);
    }
    records->is_ascii = true;
    size_t from = 0;
    while (from < len && !has_enough(&splitter)) {
        size_t until = can_scan ? split_fast(&splitter, &from) : len;
        if ((can_scan && until == len && !splitting->at_end) || !split_plainly(&splitter, &from, until))
            break;
    }
    records->consumed_bytes = from;
    records->line_count = splitter.quoted_lines == NOT_COUNTED
                              ? lines_before(&splitter, from)
                              : splitter.record_count + splitter.quoted_lines;
    records->row_count = splitter.firsts.count;
    make_columns(&splitter);
}

/* How much the text at `start` looks like the start of a record that runs up to the boundary or across it. */
static size_t plausibility(const FileHead *head, Str text, size_t start, size_t boundary) {
    const DelimitedLayout *layout = head->layout;
    size_t score = 0, width = schema_count(&head->header);
    for (size_t i = 0; i < RECORDS_PER_GUESS; i++) {
        Record record = dialect_split_record(&layout->dialect, text, start, false, NULL, NULL);
        if (record.state == RECORD_NONE) return score + 2 * (RECORDS_PER_GUESS - i);
        if (i == 0 && record.next < boundary) return 0;
        score += (record.field_count == width || record.field_count == width + layout->blank_surplus) +
                 !record.has_stray_quote;
        start = record.next;
    }
    return score;
}

/* The last line break before the boundary may lie inside quotes, so earlier ones are tried as well. */
static size_t guess_start(const RecordFormat *self, const FileHead *head, Str text, size_t boundary) {
    const Dialect *dialect = &((const DelimitedLayout *)head->layout)->dialect;
    (void)self;
    size_t best = lines_start_before(dialect->newline, text, boundary, boundary), best_score = 0;
    if (dialect->ignores_quotes || !memchr(text.ptr, '"', MIN(text.len, 2 * boundary))) return best;
    for (size_t tried = 0, start = best; tried < MOST_GUESSES; tried++) {
        size_t score = plausibility(head, text, start, boundary);
        if (score > best_score) best = start, best_score = score;
        if (score == 2 * (size_t)RECORDS_PER_GUESS || start == 0) break;
        start = lines_start_before(dialect->newline, text, start - 1, boundary);
    }
    return best;
}

DelimitedFormat *delimited_format_new(Task *task, const char *object) {
    DelimitedFormat *format = task_alloc(task, sizeof *format);
    *format = (DelimitedFormat){.format = {delimited_read_head, guess_start, split},
                                .task = task,
                                .object = object,
                                .dialect = {.delimiter = STR_BLANK, .newline = STR_BLANK},
                                .skipped_lines = NOT_STATED};
    return format;
}
