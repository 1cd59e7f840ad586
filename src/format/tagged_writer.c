#include "format/tagged_writer.h"

#include "format/json_string.h"
#include "format/json_value.h"
#include "value/text.h"

static ALWAYS_INLINE uint32_t mark_special(Escaping escaping, Bytes16 bytes) {
    if (escaping == ESCAPING_JSON) return json_mark_special(bytes);
    /* 0xEF starts the two characters above ASCII that XML forbids. */
    return top_bits16((bytes == '&') | (bytes == '<') | (bytes == '>') | (bytes == (signed char)0xEF) |
                      ((bytes & (signed char)0xE0) == 0));
}

/* Copies padded text up to its first byte that may need escaping, and returns the length of that. */
static ALWAYS_INLINE size_t copy_plain(Escaping escaping, char *to, Str text) {
    for (size_t done = 0;; done += 32) {
        copy32(to + done, text.ptr + done);
        uint32_t special = mark_special(escaping, load16(text.ptr + done)) |
                           mark_special(escaping, load16(text.ptr + done + 16)) << 16;
        special &= low_bits(text.len - done);
        if (UNLIKELY(special)) return done + (size_t)__builtin_ctz(special);
        if (LIKELY(done + 32 >= text.len)) return text.len;
    }
}

/* Returns NULL for a character that XML has no way to hold. */
static char *put_xml_escape(char *to, Str text) {
    static const char escaped[] = "&<>\r";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&#13;"};
    const char c = text.ptr[0];
    if (is_one_of(c, escaped)) return stpcpy(to, entities[strchr(escaped, c) - escaped]);
    if ((uint8_t)c < ' '
            ? !is_white(c)
            : str_starts_with(text, STR("\xEF\xBF\xBE")) || str_starts_with(text, STR("\xEF\xBF\xBF")))
        return NULL;
    *to = c;
    return to + 1;
}

static Status add_rest(const TaggedWriter *writer, Str rest, Buffer *out, Error *err) {
    char *to = buffer_reserve(out, 6 * rest.len);
    while (rest.len) {
        to = writer->escaping == ESCAPING_JSON ? json_put_escape(to, rest.ptr[0]) : put_xml_escape(to, rest);
        if (!to) return fail(err, "XML cannot hold the character U+%04X", (unsigned)text_take_char(&rest));
        rest = str_skip(rest, 1);
        size_t plain = copy_plain(writer->escaping, to, rest);
        to += plain;
        rest = str_skip(rest, plain);
    }
    out->len = (size_t)(to - out->data);
    return OK;
}

static ALWAYS_INLINE Status add_cells(const TaggedWriter *writer, Escaping escaping,
                                      const Str *const *columns, size_t row_count, Buffer *out, Error *err) {
    const size_t width = writer->columns.count;
    const Str *tags = writer->tags;
    for (size_t row = 0; row < row_count; row++) {
        size_t room = tags[width].len;
        for (size_t i = 0; i < width; i++) room += tags[i].len + columns[i][row].len;
        char *to = buffer_reserve(out, room);
        for (size_t i = 0; i < width; i++) {
            const Str cell = columns[i][row];
            to = copy_padded(to, tags[i]);
            const size_t plain = copy_plain(escaping, to, cell);
            to += plain;
            if (LIKELY(plain == cell.len)) continue;
            out->len = (size_t)(to - out->data);
            if (add_rest(writer, str_skip(cell, plain), out, err) != OK) {
                error_prepend(err,
                              "column \"%s\": ", flow_field(writer->input, writer->columns.items[i])->name);
                err->row = row;
                return FAILED;
            }
            to = buffer_reserve(out, room);
        }
        out->len = (size_t)(copy_padded(to, tags[width]) - out->data);
    }
    return OK;
}

static Status add_rows(RowWriter *self, const Batch *batch, Buffer *out, Error *err) {
    const TaggedWriter *writer = (TaggedWriter *)self;
    const Str **columns = ARENA_ARRAY(batch_arena(batch), const Str *, writer->columns.count);
    for (size_t i = 0; i < writer->columns.count; i++)
        columns[i] = batch_text(batch, writer->columns.items[i]);
    return writer->escaping == ESCAPING_JSON
               ? add_cells(writer, ESCAPING_JSON, columns, batch->row_count, out, err)
               : add_cells(writer, ESCAPING_XML, columns, batch->row_count, out, err);
}

static Status add_header(RowWriter *self, Buffer *out, Error *err) {
    (void)err;
    buffer_add(out, ((TaggedWriter *)self)->header);
    return OK;
}

static Status add_footer(RowWriter *self, Buffer *out, Error *err) {
    (void)err;
    buffer_add(out, ((TaggedWriter *)self)->footer);
    return OK;
}

TaggedWriter *tagged_writer_new(Flow *input, Indexes columns, Escaping escaping) {
    Arena *arena = &input->task->arena;
    TaggedWriter *writer = ARENA_NEW(arena, TaggedWriter);
    *writer = (TaggedWriter){{add_header, add_footer, add_rows, .newline = STR_BLANK},
                             input,
                             columns,
                             escaping,
                             ARENA_ARRAY(arena, Str, columns.count + 1),
                             STR_BLANK,
                             STR_BLANK};
    for (size_t i = 0; i <= columns.count; i++) writer->tags[i] = STR_BLANK;
    return writer;
}
