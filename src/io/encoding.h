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
} Encoding;

/* Takes the vendor's names and any of iconv's. The name must outlive the Encoding. */
MUST_USE Status encoding_find(const char *name, Encoding *encoding, Error *err);
Encoding encoding_utf8(void);
Encoding encoding_latin1(void);
/* If `start` begins with a signature, sets the encoding that it stands for and returns its length. */
size_t encoding_of_signature(Str start, Encoding *encoding);

static inline bool encoding_converts(Encoding encoding) {
    return encoding.name && !encoding.is_utf8;
}

/* Drops a signature, which overrides *encoding, and puts a decoder in front of *source if it needs one.
 * Closing *source closes both. UTF-8 is passed on unchecked, for its reader to validate in parallel. */
MUST_USE Status encoding_decode_source(ByteSource **source, Encoding *encoding, Error *err);
/* Converts a short text to UTF-8, or validates it. `name` is for messages. */
MUST_USE Status encoding_decode(Encoding encoding, Str bytes, const char *name, Arena *arena, Str *text,
                                Error *err);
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
