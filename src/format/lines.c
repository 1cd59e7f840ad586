#include "format/lines.h"

#include "format/scan.h"

/* Under this, a record has one field. */
static Dialect dialect_of_lines(Str newline) {
    return (Dialect){
        .delimiter = newline.len ? newline : STR("\n"), .newline = newline, .ignores_quotes = true};
}

static Lines find_plainly(const Splitting *splitting, Str newline) {
    const Dialect dialect = dialect_of_lines(newline);
    Lines lines = {.base = splitting->text.ptr};
    Offsets ends = {0};
    for (;; lines.count++) {
        Record record = dialect_split_record(&dialect, splitting->text, lines.consumed_bytes,
                                             splitting->at_end, &ends, splitting->arena);
        if (record.state == RECORD_NONE) break;
        lines.consumed_bytes = record.next;
    }
    lines.ends = ends.items;
    lines.firsts = ARENA_ARRAY(splitting->arena, uint32_t, lines.count);
    for (size_t i = 0; i < lines.count; i++) lines.firsts[i] = (uint32_t)(2 * i);
    return lines;
}

Lines lines_find(const Splitting *splitting, Str newline) {
    if (newline.len || !splitting->text.len) return find_plainly(splitting, newline);
    const Str text = splitting->text;
    uint32_t *ends = ARENA_ARRAY(splitting->arena, uint32_t, text.len + 2);
    /* A final CR may be half of a CRLF. */
    const size_t to = text.len - (!splitting->at_end && text.ptr[text.len - 1] == '\r');
    bool has_high_bytes;
    const size_t end_count =
        scanner_for(machine_simd())->find_line_ends((Str){text.ptr, to}, ends + 1, &has_high_bytes);
    uint32_t *firsts = ARENA_ARRAY(splitting->arena, uint32_t, end_count + 1);
    Lines lines = {text.ptr, ends, firsts, .is_ascii = !has_high_bytes};
    ends[0] = UINT32_MAX;
    for (uint32_t i = 0; i < end_count; i++) {
        bool is_second_half =
            i > 0 && ends[i + 1] == ends[i] + 1 && text.ptr[ends[i]] == '\r' && text.ptr[ends[i + 1]] == '\n';
        firsts[lines.count] = i;
        lines.count += !is_second_half;
    }
    lines.consumed_bytes = (uint32_t)(ends[end_count] + 1);
    if (splitting->at_end && lines.consumed_bytes < text.len) {
        ends[end_count + 1] = (uint32_t)(lines.consumed_bytes = text.len);
        firsts[lines.count++] = (uint32_t)end_count;
    }
    return lines;
}

void lines_consume(const Lines *lines, size_t count, Records *records) {
    records->line_count = count;
    records->consumed_bytes =
        count < lines->count ? (size_t)(lines_get(lines, count).ptr - lines->base) : lines->consumed_bytes;
    records->is_ascii = lines->is_ascii;
}

size_t lines_start_before(Str newline, Str text, size_t at, size_t boundary) {
    for (; at > 0; at--) {
        char last = text.ptr[at - 1];
        if (newline.len ? str_ends_with((Str){text.ptr, at}, newline)
                        : last == '\n' || (last == '\r' && at < boundary && text.ptr[at] != '\n'))
            break;
    }
    return at;
}

static Status pass_line(ByteSource *source, Str newline, bool *is_filled, Error *err) {
    const Dialect dialect = dialect_of_lines(newline);
    for (size_t wanted = 4 * KIB; wanted <= LONGEST_VALUE_BYTES; wanted *= 4) {
        Str ahead;
        TRY(source_peek(source, wanted, &ahead, err));
        Record record = dialect_split_record(&dialect, ahead, 0, source->has_ended, NULL, NULL);
        if (record.state == RECORD_NONE && !source->has_ended) continue;
        *is_filled = !dialect_is_empty_line(str_between(ahead.ptr + record.start, ahead.ptr + record.end));
        source_skip(source, record.state == RECORD_NONE ? ahead.len : record.next);
        return OK;
    }
    return fail(err, "%s: a line is longer than the limit of 64 MiB", source->name);
}

Status lines_pass_top(ByteSource *source, Str newline, size_t count, bool has_header, FileHead *head,
                      Error *err) {
    while ((has_header || head->line_count < count) && (source->ahead_bytes || !source->has_ended)) {
        bool is_filled;
        TRY(pass_line(source, newline, &is_filled, err));
        if (head->line_count++ >= count && is_filled) break;
    }
    return OK;
}
