#include "format/record_file.h"

#include "io/compression.h"
#include "io/seekable.h"

/* Narrow rows get smaller morsels, so that a batch's columns stay in the cache beside its text. */
#define MOST_ROWS_PER_MORSEL 4096

static Status open_source(RecordFile *file, const RecordInput *input, size_t index, Error *err) {
    TRY(input->files->open(input->files, index, &file->source, err));
    TRY(compression_decode_source(&file->source, err));
    if (input->format->needs_seeking) TRY(source_make_seekable(&file->source, err));
    if (input->format->reads_bytes) return OK;
    TRY(encoding_decode_source(&file->source, &file->head.encoding, err));
    file->decodes_morsels = encoding_splits_anywhere(file->head.encoding) && !input->trailer.line_count;
    return trailer_drop(&file->source, input->trailer, err);
}

static size_t choose_morsel_bytes(const RecordFile *file, size_t bytes) {
    const size_t record_bytes = file->head.record_bytes;
    const size_t unit_bytes = file->decodes_morsels ? file->head.encoding.unit_bytes : 1;
    if (record_bytes) bytes = MIN(bytes, record_bytes * MOST_ROWS_PER_MORSEL);
    if (record_bytes && file->decodes_cells) return MAX(bytes / record_bytes, 1) * record_bytes;
    return bytes * unit_bytes;
}

Status record_file_open(RecordFile *file, Task *task, const RecordInput *input, size_t index,
                        bool is_rereading, Error *err) {
    FileHead *head = &file->head;
    *head = (FileHead){input->files->names.items[index], input->files, index,
                       task_encoding(task, input->encoding)};
    TRY(open_source(file, input, index, err));
    TRY(input->format->read_head(input->format, file->source, head, is_rereading, &file->arena, err));
    if (file->decodes_morsels) encoding_unwrap_source(&file->source, &file->carry);
    file->decodes_cells = input->format->reads_bytes;
    file->data_offset = file->next_offset = file->source->position;
    file->end_offset = file->source->size_bytes - head->unread_bytes;
    file->morsel_bytes = choose_morsel_bytes(file, task->session->morsel_bytes);
    return OK;
}

static void take_from_stream(RecordFile *file, bool is_wanted, size_t overlap_bytes, Arena *arena,
                             Morsel *morsel) {
    Str recent = buffer_text(&file->recent);
    morsel->overlap_bytes = MIN(recent.len, overlap_bytes);
    morsel->bytes = arena_alloc(arena, morsel->overlap_bytes + file->morsel_bytes);
    memcpy(morsel->bytes, str_end(recent) - morsel->overlap_bytes, morsel->overlap_bytes);
    size_t got = 0;
    if (is_wanted)
        morsel->has_failed = source_read(file->source, morsel->bytes + morsel->overlap_bytes,
                                         file->morsel_bytes, &got, &morsel->failure) != OK;
    morsel->len = morsel->overlap_bytes + got;
    morsel->is_read = true;
    morsel->is_last = got < file->morsel_bytes;
    size_t kept = MIN(morsel->len, overlap_bytes);
    file->recent.len = 0;
    buffer_add(&file->recent, (Str){morsel->bytes + morsel->len - kept, kept});
    if (!morsel->is_last) return;
    /* A server may need its connection back before the next file can open. */
    source_close(file->source);
    file->source = NULL;
}

static void mark_off(RecordFile *file, bool is_wanted, size_t overlap_bytes, Morsel *morsel) {
    size_t fresh = is_wanted ? MIN(file->morsel_bytes, file->end_offset - file->next_offset) : 0;
    morsel->overlap_bytes = MIN(file->next_offset - file->data_offset, overlap_bytes);
    morsel->offset = file->next_offset - morsel->overlap_bytes;
    morsel->len = morsel->overlap_bytes + fresh;
    morsel->is_read = false;
    file->next_offset += fresh;
    morsel->is_last = !fresh || file->next_offset == file->end_offset;
}

void record_file_claim(RecordFile *file, bool is_wanted, size_t overlap_bytes, Arena *arena, Morsel *morsel) {
    morsel->has_failed = false;
    if (file->decodes_morsels) overlap_bytes *= file->head.encoding.unit_bytes;
    if (file->decodes_cells) overlap_bytes = 0;
    if (file->source->read_at)
        mark_off(file, is_wanted, overlap_bytes, morsel);
    else
        take_from_stream(file, is_wanted, overlap_bytes, arena, morsel);
}

/* A character that straddles two morsels belongs to the later. */
static void decode(const RecordFile *file, Morsel *morsel) {
    const Encoding encoding = file->head.encoding;
    const char *bytes = morsel->bytes;
    const size_t boundary = encoding_char_start(encoding, bytes, morsel->overlap_bytes);
    const size_t end = morsel->is_last ? morsel->len : encoding_char_start(encoding, bytes, morsel->len);
    Decoder *decoder = &morsel->decoder;
    /* The overlap may start inside a character. Any other fault in it is an earlier morsel's to report. */
    Str rest = decoder_convert(decoder, (Str){bytes, boundary});
    if (rest.len) decoder_convert(decoder, str_skip(rest, encoding.unit_bytes));
    morsel->overlap_bytes = decoder->decoded.len;
    rest = decoder_add(decoder, str_between(bytes + boundary, bytes + end));
    morsel->bytes = buffer_reserve(&decoder->decoded, 0) - decoder->decoded.len;
    morsel->len = decoder->decoded.len;
    if (!rest.len || morsel->has_failed) return;
    morsel->has_failed = true;
    encoding_explain_invalid(encoding.name, rest, &morsel->failure);
    error_prepend(&morsel->failure, "%s: ", file->head.name);
}

Status record_file_load(const RecordFile *file, Morsel *morsel, Arena *arena, Error *err) {
    const Encoding encoding = file->head.encoding;
    if (!morsel->is_read) {
        /* AMD processors copy at a third of their speed if the target's place in its page is 1 to 31 bytes
         * past the source's. Keeping the bytes' places in their cache lines rules that out. */
        morsel->bytes = arena_alloc(arena, morsel->len + CACHE_LINE_BYTES);
        morsel->bytes += (morsel->offset - (uintptr_t)morsel->bytes) % CACHE_LINE_BYTES;
        TRY(source_read_at(file->source, morsel->bytes, morsel->len, morsel->offset, err));
    }
    bool needs_decoder = file->decodes_morsels || (file->decodes_cells && encoding_converts(encoding));
    if (needs_decoder && morsel->decoder.encoding.name != encoding.name) {
        decoder_close(&morsel->decoder);
        TRY(decoder_open(&morsel->decoder, encoding, err));
    }
    if (file->decodes_morsels) decode(file, morsel);
    return OK;
}

void record_file_close(RecordFile *file) {
    source_close(file->source);
    source_close(file->head.companion);
    file->source = file->head.companion = NULL;
    buffer_free(&file->recent);
    buffer_free(&file->carry);
    arena_free(&file->arena);
}
