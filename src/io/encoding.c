#include "io/encoding.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "value/text.h"

#include <errno.h>
#include <iconv.h>

#define DECODE_STEP_BYTES (64 * KIB)

/* The longer of two signatures that start alike comes first. */
static const struct {
    const char *spellings;
    Encoding encoding;
} known[] = {
    {"utf-8|utf8", {"UTF-8", {"\xEF\xBB\xBF", 3}, .is_unicode = true, .is_utf8 = true}},
    {"latin1|ascii|iso-8859-1|latin-1|iso8859-1", {"ISO-8859-1", {"", 0}, .is_latin1 = true}},
    {"utf-32|utf-32le", {"UTF-32LE", {"\xFF\xFE\0\0", 4}, .is_unicode = true, .is_wide = true}},
    {"utf-32be", {"UTF-32BE", {"\0\0\xFE\xFF", 4}, .is_unicode = true, .is_wide = true}},
    {"unicode|unicode-le|utf-16|utf-16le|utf16|ucs-2|ucs-2le",
     {"UTF-16LE", {"\xFF\xFE", 2}, .is_unicode = true, .is_wide = true}},
    {"unicode-be|utf-16be|ucs-2be", {"UTF-16BE", {"\xFE\xFF", 2}, .is_unicode = true, .is_wide = true}},
    {"gb18030", {"GB18030", {"\x84\x31\x95\x33", 4}, .is_unicode = true}},
    {"auto|", {NULL, {"", 0}, .is_unicode = false}},
};

Encoding encoding_utf8(void) {
    return known[0].encoding;
}

Encoding encoding_latin1(void) {
    return known[1].encoding;
}

static Status open_converter(const char *to, const char *from, void **converter, Error *err) {
    iconv_t opened = iconv_open(to, from);
    *converter = (intptr_t)opened == -1 ? NULL : opened;
    return *converter ? OK : fail_errno(err, "cannot convert from %s to %s", from, to);
}

Status encoding_find(const char *name, Encoding *encoding, Error *err) {
    Suggestion suggestion = suggestion_for(str_of(name));
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        *encoding = known[i].encoding;
        if (str_in_keywords(str_of(name[0] ? name : "auto"), known[i].spellings)) return OK;
        suggestion_offer_keywords(&suggestion, known[i].spellings);
    }
    void *converter;
    /* A slash would start //IGNORE or //TRANSLIT, which lose data. */
    if (!strchr(name, '/') && open_converter("UTF-8", name, &converter, err) == OK) {
        iconv_close(converter);
        *encoding = (Encoding){.name = name, .signature = STR_BLANK};
        return OK;
    }
    error_set(err, "unknown encoding \"%s\"", name);
    suggestion_append(&suggestion, err);
    return FAILED;
}

size_t encoding_of_signature(Str start, Encoding *encoding) {
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        Str signature = known[i].encoding.signature;
        if (!signature.len || !str_starts_with(start, signature)) continue;
        *encoding = known[i].encoding;
        return signature.len;
    }
    return 0;
}

void encoding_explain_invalid(const char *encoding_name, Str bytes, Error *err) {
    error_set(err,
              "the byte 0x%02X is not valid %s here; state the right encoding on the input, as in "
              "encoding = \"latin1\" or encoding = \"windows-1252\", or for all with -encoding NAME",
              (unsigned char)bytes.ptr[0], encoding_name);
}

/* Converts as much of *bytes as it can, and returns the errno that stopped it, or 0. NULL ends the text. */
static int convert(void *converter, Str *bytes, Buffer *out) {
    for (;;) {
        size_t room = (bytes ? 2 * bytes->len : 0) + 16;
        char *to = buffer_reserve(out, room), *from = bytes ? (char *)bytes->ptr : NULL;
        size_t result = iconv(converter, bytes ? &from : NULL, bytes ? &bytes->len : NULL, &to, &room);
        out->len = (size_t)(to - out->data);
        if (bytes) bytes->ptr = from;
        if (result != (size_t)-1) return result ? EILSEQ : 0; /* a count says that some were replaced */
        if (errno != E2BIG) return errno;
    }
}

Status encoding_decode(Encoding encoding, Str bytes, const char *name, Arena *arena, Str *text, Error *err) {
    Str rest = encoding.is_utf8 ? str_skip(bytes, text_valid_length(bytes)) : STR_BLANK;
    *text = bytes;
    if (encoding_converts(encoding)) {
        void *converter;
        Buffer decoded = {0};
        TRY(open_converter("UTF-8", encoding.name, &converter, err));
        rest = bytes;
        if (convert(converter, &rest, &decoded) == 0) convert(converter, NULL, &decoded);
        *text = arena_copy(arena, buffer_text(&decoded));
        buffer_free(&decoded);
        iconv_close(converter);
    }
    if (!rest.len) return OK;
    encoding_explain_invalid(encoding.name, rest, err);
    error_prepend(err, "%s: ", name);
    return FAILED;
}

typedef struct {
    ByteSource source;
    ByteSource *raw;
    const char *encoding_name;
    void *converter;
    Buffer decoded;
    size_t given_bytes; /* of `decoded` */
} DecodingSource;

static Status decode_more(DecodingSource *decoder, Error *err) {
    decoder->decoded.len = decoder->given_bytes = 0;
    while (!decoder->decoded.len) {
        Str ahead;
        TRY(source_peek(decoder->raw, DECODE_STEP_BYTES, &ahead, err));
        Str rest = ahead;
        convert(decoder->converter, ahead.len ? &rest : NULL, &decoder->decoded);
        if (!ahead.len) break;
        /* Bad bytes are reported only once the text before them has been given out. */
        if (rest.len == ahead.len) {
            encoding_explain_invalid(decoder->encoding_name, rest, err);
            error_prepend(err, "%s, byte %llu: ", decoder->source.name,
                          (unsigned long long)decoder->raw->position + 1);
            return FAILED;
        }
        source_skip(decoder->raw, ahead.len - rest.len);
    }
    return OK;
}

static Status read_decoded(ByteSource *self, char *into, size_t capacity, size_t *got, Error *err) {
    DecodingSource *decoder = (DecodingSource *)self;
    if (decoder->given_bytes == decoder->decoded.len) TRY(decode_more(decoder, err));
    *got = MIN(capacity, decoder->decoded.len - decoder->given_bytes);
    memcpy(into, decoder->decoded.data + decoder->given_bytes, *got);
    decoder->given_bytes += *got;
    return OK;
}

static void close_decoder(ByteSource *self) {
    DecodingSource *decoder = (DecodingSource *)self;
    source_close(decoder->raw);
    iconv_close(decoder->converter);
    buffer_free(&decoder->decoded);
    memory_free(decoder, sizeof *decoder);
}

Status encoding_decode_source(ByteSource **source, Encoding *encoding, Error *err) {
    Str start;
    TRY(source_peek(*source, 4, &start, err));
    source_skip(*source, encoding_of_signature(start, encoding));
    if (!encoding_converts(*encoding)) return OK;
    void *converter;
    TRY(open_converter("UTF-8", encoding->name, &converter, err));
    DecodingSource *decoder = memory_alloc(sizeof *decoder);
    *decoder = (DecodingSource){
        .source = {.read_some = read_decoded, .close = close_decoder, .name = (*source)->name},
        .raw = *source,
        .encoding_name = encoding->name,
        .converter = converter};
    *source = &decoder->source;
    return OK;
}

static Status explain_unencodable(const EncodingSink *encoder, Str text, Str rest, Error *err) {
    if (!rest.len)
        return fail(err, "cannot write %s: %s has no exact form of some character", encoder->sink.name,
                    encoder->encoding.name);
    const char *line_start = memrchr(text.ptr, '\n', text.len - rest.len);
    Str lines = str_between(line_start ? line_start + 1 : text.ptr, str_end(text)),
        line = str_take_line(&lines), after = rest;
    int32_t character = text_take_char(&after);
    if (character >= TEXT_RAW_BYTE)
        encoding_explain_invalid("UTF-8", rest, err);
    else
        error_set(err, "%s has no character \"%.*s\" (U+%04X); encoding = \"utf-8\" has them all",
                  encoder->encoding.name, (int)(rest.len - after.len), rest.ptr, (unsigned)character);
    error_prepend(err, "cannot write the line \"%.*s\" to %s: ", STR_SHOWN(line), encoder->sink.name);
    return FAILED;
}

static Status write_encoded(ByteSink *self, Str text, Error *err) {
    EncodingSink *encoder = (EncodingSink *)self;
    if (encoder->encoding.is_latin1 && text_is_ascii(text)) return sink_write(encoder->next, text, err);
    Str rest = text;
    encoder->encoded.len = 0;
    if (convert(encoder->converter, &rest, &encoder->encoded) != 0)
        return explain_unencodable(encoder, text, rest, err);
    return sink_write(encoder->next, buffer_text(&encoder->encoded), err);
}

static Status finish_encoded(ByteSink *self, Error *err) {
    EncodingSink *encoder = (EncodingSink *)self;
    encoder->encoded.len = 0;
    convert(encoder->converter, NULL, &encoder->encoded);
    TRY(sink_write(encoder->next, buffer_text(&encoder->encoded), err));
    return sink_finish(encoder->next, err);
}

Status encoding_sink_open(EncodingSink *encoder, Encoding encoding, ByteSink *next, Error *err) {
    *encoder = (EncodingSink){
        .sink = {write_encoded, finish_encoded, next->name}, .next = next, .encoding = encoding};
    return open_converter(encoding.name, "UTF-8", &encoder->converter, err);
}

void encoding_sink_close(EncodingSink *encoder) {
    if (encoder->converter) iconv_close(encoder->converter);
    encoder->converter = NULL;
    buffer_free(&encoder->encoded);
}
