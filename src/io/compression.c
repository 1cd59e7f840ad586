#include "io/compression.h"

#include "base/memory.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#define STEP_BYTES (256 * KIB)

/* One call to a codec, which advances `in` and `out`. */
typedef struct {
    Str in;
    char *out;
    size_t room;
    bool is_last;        /* when packing: no input follows */
    bool is_member_done; /* the codec's answer */
} Step;

typedef struct {
    void *(*open)(void);
    /* Returns what is wrong, or NULL. */
    const char *(*step)(void *state, Step *step);
    void (*close)(void *state);
} Direction;

struct Codec {
    const char *extension, *name;
    Str mark;
    Direction unpack, pack;
};

static void advance(Step *step, size_t taken, size_t given) {
    step->in = str_skip(step->in, taken);
    step->out += given;
    step->room -= given;
}

/* isal_inflate forgets a header that is cut in two by the end of its input, so we keep that ourselves. */
typedef struct {
    struct inflate_state state;
    struct isal_gzip_header header;
    bool is_past_header;
} Inflater;

static void start_member(Inflater *inflater) {
    isal_inflate_init(&inflater->state);
    inflater->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    inflater->header = (struct isal_gzip_header){0};
    inflater->is_past_header = false;
}

static void *open_inflater(void) {
    Inflater *inflater = memory_alloc(sizeof *inflater);
    start_member(inflater);
    return inflater;
}

static const char *inflate_step(void *subject, Step *step) {
    Inflater *inflater = subject;
    struct inflate_state *state = &inflater->state;
    state->next_in = (uint8_t *)step->in.ptr;
    state->avail_in = (uint32_t)step->in.len;
    state->next_out = (uint8_t *)step->out;
    state->avail_out = (uint32_t)MIN(step->room, UINT32_MAX);
    int result = inflater->is_past_header ? ISAL_DECOMP_OK : isal_read_gzip_header(state, &inflater->header);
    inflater->is_past_header = result == ISAL_DECOMP_OK;
    if (inflater->is_past_header) result = isal_inflate(state);
    if (result == ISAL_INCORRECT_CHECKSUM) return "its checksum is wrong";
    if (result == ISAL_INVALID_WRAPPER) return "a member does not start with gzip's mark";
    if (result < 0) return "its data is corrupt";
    advance(step, step->in.len - state->avail_in, (size_t)((char *)state->next_out - step->out));
    step->is_member_done = state->block_state == ISAL_BLOCK_FINISH;
    if (step->is_member_done) start_member(inflater);
    return NULL;
}

static void close_inflater(void *inflater) {
    memory_free(inflater, sizeof(Inflater));
}

typedef struct {
    struct isal_zstream stream;
    uint8_t scratch[ISAL_DEF_LVL2_DEFAULT];
} Deflater;

static void *open_deflater(void) {
    Deflater *deflater = memory_alloc_zeroed(sizeof *deflater);
    isal_deflate_init(&deflater->stream);
    deflater->stream.gzip_flag = IGZIP_GZIP;
    deflater->stream.level = 2;
    deflater->stream.level_buf = deflater->scratch;
    deflater->stream.level_buf_size = sizeof deflater->scratch;
    return deflater;
}

static const char *deflate_step(void *deflater, Step *step) {
    struct isal_zstream *stream = deflater;
    stream->next_in = (uint8_t *)step->in.ptr;
    stream->avail_in = (uint32_t)step->in.len;
    stream->next_out = (uint8_t *)step->out;
    stream->avail_out = (uint32_t)step->room;
    stream->end_of_stream = step->is_last;
    if (isal_deflate(stream) != COMP_OK) return "ISA-L refused the call";
    advance(step, step->in.len - stream->avail_in, step->room - stream->avail_out);
    step->is_member_done = stream->internal_state.state == ZSTATE_END;
    return NULL;
}

static void close_deflater(void *deflater) {
    memory_free(deflater, sizeof(Deflater));
}

static const char *note_zstd_result(Step *step, size_t result, ZSTD_inBuffer in, ZSTD_outBuffer out) {
    if (ZSTD_isError(result)) return ZSTD_getErrorName(result);
    advance(step, in.pos, out.pos);
    step->is_member_done = result == 0;
    return NULL;
}

static void *open_zstd_reader(void) {
    return ZSTD_createDCtx();
}

static const char *zstd_read_step(void *state, Step *step) {
    ZSTD_inBuffer in = {step->in.ptr, step->in.len, 0};
    ZSTD_outBuffer out = {step->out, step->room, 0};
    size_t result = ZSTD_decompressStream(state, &out, &in);
    return note_zstd_result(step, result, in, out);
}

static void close_zstd_reader(void *state) {
    ZSTD_freeDCtx(state);
}

static void *open_zstd_writer(void) {
    ZSTD_CCtx *state = ZSTD_createCCtx();
    if (!state) return NULL;
    ZSTD_CCtx_setParameter(state, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(state, ZSTD_c_checksumFlag, 1);
    return state;
}

static const char *zstd_write_step(void *state, Step *step) {
    ZSTD_inBuffer in = {step->in.ptr, step->in.len, 0};
    ZSTD_outBuffer out = {step->out, step->room, 0};
    size_t result = ZSTD_compressStream2(state, &out, &in, step->is_last ? ZSTD_e_end : ZSTD_e_continue);
    return note_zstd_result(step, result, in, out);
}

static void close_zstd_writer(void *state) {
    ZSTD_freeCCtx(state);
}

static const Codec codecs[] = {
    {".gz",
     "gzip",
     {"\x1F\x8B", 2},
     {open_inflater, inflate_step, close_inflater},
     {open_deflater, deflate_step, close_deflater}},
    {".zst",
     "zstd",
     {"\x28\xB5\x2F\xFD", 4},
     {open_zstd_reader, zstd_read_step, close_zstd_reader},
     {open_zstd_writer, zstd_write_step, close_zstd_writer}},
};

const Codec *compression_of_name(const char *name) {
    bool has_query = strncmp(name, "http", 4) == 0 && strstr(name, "://");
    size_t len = has_query ? strcspn(name, "?#") : strlen(name);
    for (const Codec *codec = codecs; codec < codecs + COUNT_OF(codecs); codec++) {
        size_t ending = MIN(len, strlen(codec->extension));
        if (str_is_keyword((Str){name + len - ending, ending}, codec->extension)) return codec;
    }
    return NULL;
}

const char *compression_extension_of_bytes(Str start) {
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        if (str_starts_with(start, codecs[i].mark)) return codecs[i].extension;
    return NULL;
}

static void *open_state(const Direction *direction) {
    void *state = direction->open();
    if (!state) memory_exhausted(STEP_BYTES);
    return state;
}

typedef struct {
    ByteSource source;
    ByteSource *packed;
    const Codec *codec;
    void *state;
    Str pending; /* peeked from `packed`, and not yet given to the codec */
    size_t peeked_bytes;
    bool is_inside_member;
} UnpackingSource;

static Status refill(UnpackingSource *unpacker, Error *err) {
    for (;;) {
        /* Tapes and block devices pad a file with zeros. */
        while (!unpacker->is_inside_member && unpacker->pending.len && !unpacker->pending.ptr[0] &&
               unpacker->source.given_bytes)
            unpacker->pending = str_skip(unpacker->pending, 1);
        if (unpacker->pending.len) return OK;
        source_skip(unpacker->packed, unpacker->peeked_bytes);
        unpacker->peeked_bytes = 0;
        TRY(source_peek(unpacker->packed, STEP_BYTES, &unpacker->pending, err));
        unpacker->peeked_bytes = unpacker->pending.len;
        if (!unpacker->pending.len) return OK;
    }
}

static Status read_unpacked(ByteSource *self, char *into, size_t capacity, size_t *got, Error *err) {
    UnpackingSource *unpacker = (UnpackingSource *)self;
    for (*got = 0; !*got;) {
        TRY(refill(unpacker, err));
        const bool has_input = unpacker->pending.len > 0;
        if (!has_input && !unpacker->is_inside_member) break;
        Step step = {unpacker->pending, into, capacity};
        const char *problem = unpacker->codec->unpack.step(unpacker->state, &step);
        if (!problem && !has_input && step.out == into && !step.is_member_done) problem = "it is cut short";
        if (problem)
            return fail(err, "%s is damaged, or is not a %s file: %s", self->name, unpacker->codec->name,
                        problem);
        unpacker->pending = step.in;
        unpacker->is_inside_member = !step.is_member_done;
        *got = (size_t)(step.out - into);
    }
    return OK;
}

static void close_unpacker(ByteSource *self) {
    UnpackingSource *unpacker = (UnpackingSource *)self;
    source_close(unpacker->packed);
    unpacker->codec->unpack.close(unpacker->state);
    memory_free(unpacker, sizeof *unpacker);
}

Status compression_decode_source(ByteSource **source, Error *err) {
    const Codec *codec = compression_of_name((*source)->name);
    if (!codec) return OK;
    UnpackingSource *unpacker = memory_alloc(sizeof *unpacker);
    *unpacker = (UnpackingSource){
        .source = {.read_some = read_unpacked, .close = close_unpacker, .name = (*source)->name},
        .packed = *source,
        .codec = codec,
        .state = open_state(&codec->unpack),
        .pending = STR_BLANK};
    *source = &unpacker->source;
    return refill(unpacker, err);
}

static Status pack_block(CompressingSink *compressor, bool is_last, Error *err) {
    const Direction *pack = &compressor->codec->pack;
    if (!compressor->state) compressor->state = open_state(pack);
    Step step = {.in = buffer_text(&compressor->block), .is_last = is_last};
    const size_t room = MAX(step.in.len, 4 * KIB);
    do {
        char *start = step.out = buffer_reserve(&compressor->packed, step.room = room);
        const char *problem = pack->step(compressor->state, &step);
        if (problem) return fail(err, "cannot compress %s: %s", compressor->sink.name, problem);
        TRY(sink_write(compressor->next, str_between(start, step.out), err));
    } while (step.in.len || (is_last && !step.is_member_done));
    compressor->block.len = 0;
    return OK;
}

/* The codec sees only blocks of one size, so the size of a morsel cannot show in its output. */
static Status write_packed(ByteSink *self, Str bytes, Error *err) {
    CompressingSink *compressor = (CompressingSink *)self;
    while (bytes.len) {
        if (compressor->block.len == STEP_BYTES) TRY(pack_block(compressor, false, err));
        size_t len = MIN(bytes.len, STEP_BYTES - compressor->block.len);
        buffer_add(&compressor->block, (Str){bytes.ptr, len});
        bytes = str_skip(bytes, len);
    }
    return OK;
}

static Status finish_packed(ByteSink *self, Error *err) {
    CompressingSink *compressor = (CompressingSink *)self;
    TRY(pack_block(compressor, true, err));
    compressing_sink_close(compressor);
    return sink_finish(compressor->next, err);
}

void compressing_sink_open(CompressingSink *compressor, const Codec *codec, ByteSink *next) {
    *compressor =
        (CompressingSink){.sink = {write_packed, finish_packed, next->name}, .next = next, .codec = codec};
}

void compressing_sink_close(CompressingSink *compressor) {
    if (compressor->state) compressor->codec->pack.close(compressor->state);
    compressor->state = NULL;
    buffer_free(&compressor->block);
    buffer_free(&compressor->packed);
}
