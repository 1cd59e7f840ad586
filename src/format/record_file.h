/* One file of the record reader, cut into morsels of text.
 *
 * Call open, then claim (one worker at a time) and load (many at once) for each morsel, then close. Where the
 * encoding allows it, morsels are claimed as bytes, and it is loading that decodes them. */
#pragma once

#include "format/record_reader.h"

typedef struct {
    Arena arena;
    ByteSource *source; /* NULL once closed */
    FileHead head;
    bool decodes_morsels, decodes_cells;
    size_t morsel_bytes;
    uint64_t data_offset, next_offset, end_offset; /* in a source with read_at */
    Buffer recent;                                 /* the last bytes taken from any other */
    Buffer carry;                                  /* text that comes before the next morsel's own */
} RecordFile;

/* One for each worker. A zeroed Morsel is ready. */
typedef struct {
    char *bytes;
    size_t overlap_bytes, len; /* len counts the overlap */
    uint64_t offset;           /* of bytes[0], if it is still to be read */
    bool is_read, is_last;
    bool has_failed; /* reading stopped after `len` bytes */
    Error failure;
    Decoder decoder;
} Morsel;

/* Takes a zeroed file, which must be closed whether or not this succeeds. */
MUST_USE Status record_file_open(RecordFile *file, Task *task, const RecordInput *input, size_t index,
                                 bool is_rereading, Error *err);
/* Notes the next morsel, or an empty last one if no more `is_wanted`. */
void record_file_claim(RecordFile *file, bool is_wanted, size_t overlap_bytes, Arena *arena, Morsel *morsel);
MUST_USE Status record_file_load(const RecordFile *file, Morsel *morsel, Arena *arena, Error *err);
void record_file_close(RecordFile *file);
