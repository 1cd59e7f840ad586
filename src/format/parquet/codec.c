#include "format/parquet/codec.h"

#include "base/library.h"
#include "base/memory.h"
#include "format/parquet/metadata.h"

#include <brotli/decode.h>
#include <inttypes.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

/* Snappy brings the C++ library with it, and Brotli its dictionary. */
#define SNAPPY_FUNCTIONS(X) X(snappy_uncompress)
DECLARE_LIBRARY(snappy, SNAPPY_FUNCTIONS)
DEFINE_LIBRARY(snappy, "libsnappy.so.1", SNAPPY_FUNCTIONS)
#define BROTLI_FUNCTIONS(X) X(BrotliDecoderDecompress)
DECLARE_LIBRARY(brotli, BROTLI_FUNCTIONS)
DEFINE_LIBRARY(brotli, "libbrotlidec.so.1", BROTLI_FUNCTIONS)

/* A page may hold several gzip members. */
static bool gunzip(Str packed, char *into, size_t len) {
    struct inflate_state state;
    do {
        isal_inflate_init(&state);
        state.crc_flag = ISAL_GZIP;
        state.next_in = (uint8_t *)packed.ptr;
        state.avail_in = (uint32_t)packed.len;
        state.next_out = (uint8_t *)into;
        state.avail_out = (uint32_t)len;
        if (isal_inflate(&state) != ISAL_DECOMP_OK || state.block_state != ISAL_BLOCK_FINISH) return false;
        packed = str_skip(packed, packed.len - state.avail_in);
        into += len - state.avail_out;
        len = state.avail_out;
    } while (len && packed.len);
    return !len;
}

Status codecs_decompress(Codecs *codecs, int64_t codec, Str packed, char *into, size_t len, Error *err) {
    size_t got = len;
    bool is_sound;
    switch (codec) {
    case CODEC_SNAPPY:
        TRY(snappy_load(err));
        is_sound = snappy.snappy_uncompress(packed.ptr, packed.len, into, &got) == SNAPPY_OK;
        break;
    case CODEC_BROTLI:
        TRY(brotli_load(err));
        is_sound = brotli.BrotliDecoderDecompress(packed.len, (const uint8_t *)packed.ptr, &got,
                                                  (uint8_t *)into) == BROTLI_DECODER_RESULT_SUCCESS;
        break;
    case CODEC_ZSTD:
        if (!codecs->decompressor && !(codecs->decompressor = ZSTD_createDCtx())) memory_exhausted(len);
        is_sound = ZSTD_decompressDCtx(codecs->decompressor, into, len, packed.ptr, packed.len) == len;
        break;
    case CODEC_GZIP: is_sound = gunzip(packed, into, len); break;
    case CODEC_LZ4:
        is_sound = LZ4_decompress_safe(packed.ptr, into, (int)packed.len, (int)len) == (int)len;
        break;
    case CODEC_LZO: return fail(err, "LZO compression is not supported");
    case CODEC_HADOOP_LZ4: return fail(err, "Hadoop's LZ4 compression is not supported, though LZ4_RAW is");
    default: return fail(err, "compression codec %" PRId64 " is not supported", codec);
    }
    return is_sound && got == len ? OK : fail(err, "a page is damaged: it does not decompress");
}

void codecs_compress(Codecs *codecs, int level, Str bytes, Buffer *out) {
    const size_t room = ZSTD_compressBound(bytes.len);
    if (!codecs->compressor && !(codecs->compressor = ZSTD_createCCtx())) memory_exhausted(room);
    size_t len =
        ZSTD_compressCCtx(codecs->compressor, buffer_reserve(out, room), room, bytes.ptr, bytes.len, level);
    if (ZSTD_isError(len)) memory_exhausted(room);
    out->len += len;
}

void codecs_free(void *subject) {
    Codecs *codecs = subject;
    ZSTD_freeCCtx(codecs->compressor);
    ZSTD_freeDCtx(codecs->decompressor);
    *codecs = (Codecs){0};
}
