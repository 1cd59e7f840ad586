#include "format/record_format.h"

#include "io/compression.h"
#include "value/text.h"

#define SAMPLE_BYTES (32 * KIB)

Error *records_fail(const Splitting *splitting, Records *records) {
    return records->failure = ARENA_NEW(splitting->arena, Error);
}

bool records_decode_slowly(const Splitting *splitting, Records *records, Str *cell) {
    const Encoding encoding = splitting->head->encoding;
    Str rest;
    if (encoding_converts(encoding)) {
        rest = decoder_convert(splitting->decoder, *cell);
        *cell = arena_copy(splitting->arena, buffer_text(&splitting->decoder->decoded));
    } else {
        rest = str_skip(*cell, text_valid_length(*cell));
    }
    records->is_ascii = records->is_ascii && text_is_ascii(*cell);
    records->is_not_utf8 |= rest.len > 0;
    if (!rest.len || !encoding.name) return true;
    encoding_explain_invalid(encoding.name, rest, records_fail(splitting, records));
    return false;
}

Str **records_add_columns(const Splitting *splitting, Records *records, size_t row_count) {
    const size_t width = schema_count(&splitting->head->header);
    Str **cells = ARENA_ZEROED(splitting->arena, Str *, width);
    records->columns = ARENA_ARRAY(splitting->arena, Column, width);
    for (size_t i = 0; i < width; i++) {
        if (splitting->is_needed[i]) cells[i] = ARENA_ARRAY(splitting->arena, Str, row_count);
        records->columns[i] = cells[i] ? column_of(COLUMN_TEXT, cells[i]) : column_blank();
    }
    return cells;
}

Status records_sample(const RecordFormat *format, ByteSource *source, FileHead *head, Arena *arena,
                      const BadRecord **misfit, Error *err) {
    Splitting splitting = {.head = head, .row_limit = SAMPLE_ROWS, .arena = arena};
    Records records = {0};
    TRY(source_peek(source, SAMPLE_BYTES, &splitting.text, err));
    Str lines = splitting.text;
    TRY(records_check_is_text(head, str_take_line(&lines), false, err));
    splitting.at_end = source->has_ended;
    format->split(format, &splitting, &records);
    head->record_bytes = records.line_count ? records.consumed_bytes / records.line_count : 0;
    bool is_misfit = !records.row_count && records.bad.count && !records.bad.items[0].is_accepted;
    *misfit = is_misfit ? records.bad.items : NULL;
    return OK;
}

Status records_check_is_text(const FileHead *head, Str first_line, bool is_header, Error *err) {
    const char *extension = compression_extension_of_bytes(first_line);
    if (extension)
        return fail(err, "%s is compressed; to be read so, its name must end in %s", head->name, extension);
    if (str_starts_with(first_line, STR("PK\3\4")))
        return fail(err, "%s is a zip archive and not text; a workbook needs input_type = \"excel\"",
                    head->name);
    /* A row may hold a NUL, but in UTF-16 every other byte is one. */
    const char *bytes = first_line.ptr;
    const bool is_like_utf16 =
        first_line.len >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3];
    if (is_header ? !memchr(bytes, '\0', first_line.len) : !is_like_utf16) return OK;
    return fail(err,
                "%s is not plain text: its first line holds NUL bytes. If it is UTF-16 without a signature, "
                "state encoding = \"unicode-le\" or \"unicode-be\"; a dBase table needs file_type = \"DBF\", "
                "and binary records a dictionary with record_size",
                head->name);
}
