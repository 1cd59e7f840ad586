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
    {"latin1|ascii|iso-8859-1|latin-1|iso8859-1",
     {"ISO-8859-1", {"", 0}, .is_latin1 = true, .unit_bytes = 1, .is_single_byte = true}},
    {"utf-32|utf-32le", {"UTF-32LE", {"\xFF\xFE\0\0", 4}, .is_unicode = true, .is_wide = true}},
    {"utf-32be", {"UTF-32BE", {"\0\0\xFE\xFF", 4}, .is_unicode = true, .is_wide = true}},
    {"unicode|unicode-le|utf-16|utf-16le|utf16|ucs-2|ucs-2le",
     {"UTF-16LE", {"\xFF\xFE", 2}, .is_unicode = true, .is_wide = true, .unit_bytes = 2}},
    {"unicode-be|utf-16be|ucs-2be",
     {"UTF-16BE",
      {"\xFE\xFF", 2},
      .is_unicode = true,
      .is_wide = true,
      .unit_bytes = 2,
      .is_big_endian = true}},
    {"gb18030", {"GB18030", {"\x84\x31\x95\x33", 4}, .is_unicode = true, .unit_bytes = 1}},
    {"auto|", {NULL, {"", 0}, .is_unicode = false}},
};

/* Code pages that extend ASCII a byte at a time. 1255 and 1258 combine accents, so they keep state. */
static const char single_byte_names[] =
    "windows-1250|windows-1251|windows-1252|windows-1253|windows-1254|windows-1257|"
    "cp1250|cp1251|cp1252|cp1253|cp1254|cp1257|cp437|cp850|cp852|cp866|"
    "iso-8859-2|iso-8859-5|iso-8859-7|iso-8859-9|iso-8859-15|koi8-r";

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
        bool is_single_byte = str_in_keywords(str_of(name), single_byte_names);
        *encoding = (Encoding){.name = name,
                               .signature = STR_BLANK,
                               .unit_bytes = is_single_byte,
                               .is_single_byte = is_single_byte};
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

Status encoding_take_signature(ByteSource *source, Encoding *encoding, Error *err) {
    Str start;
    TRY(source_peek(source, 4, &start, err));
    source_skip(source, encoding_of_signature(start, encoding));
    return OK;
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

Status decoder_open(Decoder *decoder, Encoding encoding, Error *err) {
    *decoder = (Decoder){.encoding = encoding};
    return open_converter("UTF-8", encoding.name, &decoder->converter, err);
}

/* Marks those of the next 16 units that are not ASCII, and gives the low byte of each. */
static ALWAYS_INLINE uint32_t load_units(const char *at, size_t unit_bytes, bool is_big_endian,
                                         Bytes16 *low) {
    Bytes16 front = *low = load16(at);
    if (unit_bytes == 1) return top_bits16(front);
    Bytes16 back = load16(at + 16);
    Bytes16 even =
        __builtin_shufflevector(front, back, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    Bytes16 odd =
        __builtin_shufflevector(front, back, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
    *low = is_big_endian ? odd : even;
    return top_bits16(*low | ((is_big_endian ? even : odd) != 0));
}

/* iconv takes a character at a time, and most are ASCII, so it is given only the stretches that are not. */
static ALWAYS_INLINE Str convert_around_ascii(Decoder *decoder, Str bytes, size_t unit_bytes,
                                              bool is_big_endian) {
    const size_t block_bytes = 16 * unit_bytes;
    Buffer *out = &decoder->decoded;
    Bytes16 low;
    uint32_t others = 0;
    while (bytes.len) {
        char *to = buffer_reserve(out, bytes.len);
        for (; bytes.len >= block_bytes; bytes = str_skip(bytes, block_bytes), to += 16) {
            others = load_units(bytes.ptr, unit_bytes, is_big_endian, &low);
            store16(to, low);
            if (others) break;
        }
        size_t ascii_count = bytes.len >= block_bytes ? (size_t)__builtin_ctz(others) : 0, at = 0, len = 0;
        out->len = (size_t)(to - out->data) + ascii_count;
        bytes = str_skip(bytes, ascii_count * unit_bytes);
        for (; at + block_bytes <= bytes.len &&
               (others = load_units(bytes.ptr + at, unit_bytes, is_big_endian, &low));
             at += block_bytes)
            len = at + (size_t)(32 - __builtin_clz(others)) * unit_bytes;
        /* The last three bytes of a GB18030 character may look like ASCII. */
        len += encoding_splits_anywhere(decoder->encoding) ? 0 : 3;
        Str stretch = {bytes.ptr, at + block_bytes > bytes.len ? bytes.len : len};
        int problem = convert(decoder->converter, &stretch, out);
        bytes = str_between(stretch.ptr, str_end(bytes));
        if (problem) break;
    }
    return bytes;
}

Str decoder_add(Decoder *decoder, Str bytes) {
    if (decoder->encoding.unit_bytes == 1) return convert_around_ascii(decoder, bytes, 1, false);
    if (decoder->encoding.is_big_endian) return convert_around_ascii(decoder, bytes, 2, true);
    if (decoder->encoding.unit_bytes == 2) return convert_around_ascii(decoder, bytes, 2, false);
    convert(decoder->converter, &bytes, &decoder->decoded);
    return bytes;
}

Str decoder_convert(Decoder *decoder, Str bytes) {
    decoder->decoded.len = 0;
    Str rest = decoder_add(decoder, bytes);
    if (!decoder->encoding.unit_bytes) convert(decoder->converter, NULL, &decoder->decoded);
    return rest;
}

void decoder_close(Decoder *decoder) {
    if (decoder->converter) iconv_close(decoder->converter);
    buffer_free(&decoder->decoded);
    *decoder = (Decoder){0};
}

size_t encoding_char_start(Encoding encoding, const char *bytes, size_t at) {
    bool is_inside_pair =
        encoding.unit_bytes == 2 && at >= 2 && (bytes[at - 1 - encoding.is_big_endian] & 0xFC) == 0xD8;
    return is_inside_pair ? at - 2 : at;
}

Status encoding_decode(Encoding encoding, Str bytes, const char *name, Arena *arena, Str *text, Error *err) {
    Str rest = encoding.is_utf8 ? str_skip(bytes, text_valid_length(bytes)) : STR_BLANK;
    *text = bytes;
    if (encoding_converts(encoding)) {
        Decoder decoder;
        TRY(decoder_open(&decoder, encoding, err));
        rest = decoder_convert(&decoder, bytes);
        *text = arena_copy(arena, buffer_text(&decoder.decoded));
        decoder_close(&decoder);
    }
    if (!rest.len) return OK;
    encoding_explain_invalid(encoding.name, rest, err);
    error_prepend(err, "%s: ", name);
    return FAILED;
}

typedef struct {
    ByteSource source;
    ByteSource *raw;
    Decoder decoder;
    size_t given_bytes; /* of decoder.decoded */
} DecodingSource;

static Status decode_more(DecodingSource *decoding, Error *err) {
    Decoder *decoder = &decoding->decoder;
    decoder->decoded.len = decoding->given_bytes = 0;
    while (!decoder->decoded.len) {
        Str ahead;
        TRY(source_peek(decoding->raw, DECODE_STEP_BYTES, &ahead, err));
        if (!ahead.len) {
            convert(decoder->converter, NULL, &decoder->decoded);
            break;
        }
        Str rest = decoder_add(decoder, ahead);
        /* Bad bytes are reported only once the text before them has been given out. */
        if (rest.len == ahead.len) {
            encoding_explain_invalid(decoder->encoding.name, rest, err);
            error_prepend(err, "%s, byte %llu: ", decoding->source.name,
                          (unsigned long long)decoding->raw->position + 1);
            return FAILED;
        }
        source_skip(decoding->raw, ahead.len - rest.len);
    }
    return OK;
}

static Status read_decoded(ByteSource *self, char *into, size_t capacity, size_t *got, Error *err) {
    DecodingSource *decoding = (DecodingSource *)self;
    if (decoding->given_bytes == decoding->decoder.decoded.len) TRY(decode_more(decoding, err));
    Str ready = str_skip(buffer_text(&decoding->decoder.decoded), decoding->given_bytes);
    *got = MIN(capacity, ready.len);
    memcpy(into, ready.ptr, *got);
    decoding->given_bytes += *got;
    return OK;
}

static void close_decoding(ByteSource *self) {
    DecodingSource *decoding = (DecodingSource *)self;
    source_close(decoding->raw);
    decoder_close(&decoding->decoder);
    memory_free(decoding, sizeof *decoding);
}

Status encoding_decode_source(ByteSource **source, Encoding *encoding, Error *err) {
    TRY(encoding_take_signature(*source, encoding, err));
    if (!encoding_converts(*encoding)) return OK;
    DecodingSource *decoding = memory_alloc(sizeof *decoding);
    *decoding = (DecodingSource){
        .source = {.read_some = read_decoded, .close = close_decoding, .name = (*source)->name},
        .raw = *source};
    *source = &decoding->source;
    return decoder_open(&decoding->decoder, *encoding, err);
}

void encoding_unwrap_source(ByteSource **source, Buffer *text) {
    DecodingSource *decoding = (DecodingSource *)*source;
    assert(decoding->source.read_some == read_decoded);
    buffer_add(text, source_ahead(&decoding->source));
    buffer_add(text, str_skip(buffer_text(&decoding->decoder.decoded), decoding->given_bytes));
    *source = decoding->raw;
    decoding->raw = NULL;
    source_close(&decoding->source);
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
    if (encoder->encoding.unit_bytes == 1 && text_is_ascii(text)) return sink_write(encoder->next, text, err);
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

const EncodingSink *encoding_sink_if_stateless(const ByteSink *sink) {
    const EncodingSink *encoder = (const EncodingSink *)sink;
    return sink->write == write_encoded && encoder->encoding.unit_bytes ? encoder : NULL;
}

Status encoding_encode(Encoding encoding, Str text, const char *name, Buffer *out, Error *err) {
    if (!encoding_converts(encoding)) {
        buffer_add(out, text);
        return OK;
    }
    BufferSink encoded = buffer_sink(name);
    EncodingSink encoder;
    Status status = encoding_sink_open(&encoder, encoding, &encoded.sink, err);
    if (status == OK) status = sink_write(&encoder.sink, text, err);
    if (status == OK) status = sink_finish(&encoder.sink, err);
    buffer_add(out, buffer_text(&encoded.bytes));
    buffer_free(&encoded.bytes);
    encoding_sink_close(&encoder);
    return status;
}
