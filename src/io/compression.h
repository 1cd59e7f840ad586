/* Files whose names end in .gz or .zst. Reading takes every member or frame, and fails on one that is damaged
 * or cut short. Writing gives one member, whose bytes do not depend on how the writes were cut. */
#pragma once

#include "io/sink.h"
#include "io/source.h"

typedef struct Codec Codec;

/* The codec that a file's name or URL calls for, or NULL. */
const Codec *compression_of_name(const char *name);
/* The extension, such as ".gz", of the codec whose mark `start` begins with, or NULL. For messages. */
const char *compression_extension_of_bytes(Str start);

/* Puts a decompressor in front of *source if its name calls for one. Closing *source closes both. */
MUST_USE Status compression_decode_source(ByteSource **source, Error *err);

typedef struct {
    ByteSink sink;
    ByteSink *next;
    const Codec *codec;
    void *state; /* made for the first block, so that a small file holds none until it ends */
    Buffer block, packed;
} CompressingSink;

/* Finishing the sink ends the member; writing after that starts another. A zeroed sink may be closed. */
void compressing_sink_open(CompressingSink *compressor, const Codec *codec, ByteSink *next);
void compressing_sink_close(CompressingSink *compressor);
