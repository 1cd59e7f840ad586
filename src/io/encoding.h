/* Character encodings. Inside the engine, text is UTF-8, or bytes that nobody asked us to interpret. All
 * conversion is iconv's, with no guessing: what does not convert is an error. */
#pragma once

#include "io/sink.h"
#include "io/source.h"

typedef struct {
    const char
        *name; /* iconv's; NULL means "auto" where one is stated, and plain bytes where one is in effect */
    Str signature; /* the byte order mark, if it has one */
    bool is_unicode, is_latin1;
    bool is_utf8;
    bool is_wide; /* a character takes two bytes or more, so a file starts with the signature by default */
    /* 1 or 2 if the encoding keeps no state, and a unit of this size below 128 between characters
     * is ASCII. */
    uint8_t unit_bytes;
    bool is_big_endian;
    bool is_single_byte; /* may be false if not known */
} Encoding;

/* Takes the vendor's names and any of iconv's. The name must outlive the Encoding. */
MUST_USE Status encoding_find(const char *name, Encoding *encoding, Error *err);
Encoding encoding_utf8(void);
Encoding encoding_latin1(void);
/* If `start` begins with a signature, sets the encoding that it stands for and returns its length. */
size_t encoding_of_signature(Str start, Encoding *encoding);
/* The same, and takes the signature off the source. */
MUST_USE Status encoding_take_signature(ByteSource *source, Encoding *encoding, Error *err);

static inline bool encoding_converts(Encoding encoding) {
    return encoding.name && !encoding.is_utf8;
}

/* Converts to UTF-8. One thread at a time. A zeroed Decoder, or one that failed to open, may be closed. */
typedef struct {
    Encoding encoding;
    void *converter;
    Buffer decoded;
} Decoder;

/* For an encoding that converts. */
MUST_USE Status decoder_open(Decoder *decoder, Encoding encoding, Error *err);
/* Adds to `decoded`, and returns the bytes from the first character that is invalid or not whole. */
Str decoder_add(Decoder *decoder, Str bytes);
/* Sets `decoded` to a text that stands alone, and returns the same. */
Str decoder_convert(Decoder *decoder, Str bytes);
void decoder_close(Decoder *decoder);

/* Whether a stretch can be decoded without what came before it, given encoding_char_start. */
static inline bool encoding_splits_anywhere(Encoding encoding) {
    return encoding.is_single_byte || encoding.unit_bytes == 2;
}

/* The nearest offset at or before `at` at which a character starts. `at` is a multiple of the unit. */
size_t encoding_char_start(Encoding encoding, const char *bytes, size_t at);

/* Drops a signature, which overrides *encoding, and puts a decoder in front of *source if it needs one.
 * Closing *source closes both. UTF-8 is passed on unchecked, for its reader to validate in parallel. */
MUST_USE Status encoding_decode_source(ByteSource **source, Encoding *encoding, Error *err);
/* Takes away the decoder that encoding_decode_source put in front, and adds to `text` what it had decoded but
 * not given out. */
void encoding_unwrap_source(ByteSource **source, Buffer *text);
/* Converts a short text to UTF-8, or validates it. `name` is for messages. */
MUST_USE Status encoding_decode(Encoding encoding, Str bytes, const char *name, Arena *arena, Str *text,
                                Error *err);
/* The inverse, which adds to `out`. */
MUST_USE Status encoding_encode(Encoding encoding, Str text, const char *name, Buffer *out, Error *err);
/* The error for bytes that are not valid in the encoding. */
COLD void encoding_explain_invalid(const char *encoding_name, Str bytes, Error *err);

/* Encodes whole UTF-8 characters into another sink. */
typedef struct {
    ByteSink sink;
    ByteSink *next;
    Encoding encoding;
    void *converter;
    Buffer encoded;
} EncodingSink;

/* For an encoding that converts. A zeroed sink, or one that failed to open, may be closed. */
MUST_USE Status encoding_sink_open(EncodingSink *encoder, Encoding encoding, ByteSink *next, Error *err);
void encoding_sink_close(EncodingSink *encoder);
/* The sink, if it is an encoder that keeps no state, so that others like it can share its work. Otherwise
 * NULL. */
const EncodingSink *encoding_sink_if_stateless(const ByteSink *sink);
