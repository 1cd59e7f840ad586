/* The compression of pages, by each codec's own library. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Keeps what the libraries allocate from one page to the next. A zeroed one is ready. One thread at
 * a time. */
typedef struct {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
} Codecs;

/* Fails unless the result has exactly `len` bytes. */
MUST_USE Status codecs_decompress(Codecs *codecs, int64_t codec, Str packed, char *into, size_t len,
                                  Error *err);
/* With zstd. */
void codecs_compress(Codecs *codecs, int level, Str bytes, Buffer *out);
/* Takes a Codecs. */
void codecs_free(void *codecs);
