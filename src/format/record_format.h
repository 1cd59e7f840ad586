/* What a file format supplies to the record reader (record_reader.h), and the help that it gets from it. */
#pragma once

#include "flow/flow.h"

#define NOT_STATED SIZE_MAX
/* A file in which none of this many first rows fits is refused. */
#define SAMPLE_ROWS 100

/* What a format learns from the top of one file. */
typedef struct {
    const char *name;
    FileSet *files; /* this is file `index` of them */
    size_t index;
    Encoding encoding;   /* in effect; a format that reads bytes may change it */
    Schema header;       /* the file's columns; is_open if it turns out to have none */
    uint64_t line_count; /* lines taken from the source so far */
    size_t
        record_bytes; /* the typical size of a record, or 0 if not known; exact if the format reads bytes */
    uint64_t unread_bytes; /* at the end of a source that has read_at, which are no records */
    ByteSource *companion; /* another file that the records need; it is closed with this one */
    void *layout;          /* the format's own */
} FileHead;

typedef enum {
    SHORT_ROWS_SET_ASIDE,
    SHORT_ROWS_SKIPPED, /* with a warning */
    SHORT_ROWS_PADDED,
} ShortRows;

typedef struct {
    Str text; /* the record, less its line end */
    const char *reason;
    size_t lines_before; /* within the text that was split */
    bool is_accepted;    /* the script chose to skip such rows, so it draws only the warning */
} BadRecord;

typedef struct {
    size_t consumed_bytes, line_count; /* of the whole records found */
    size_t row_count;
    Column *columns; /* one for each of the file's; those not needed may be left blank */
    LIST(BadRecord) bad;
    bool is_ascii;     /* may be false if not known, unless the format reads bytes */
    bool is_not_utf8;  /* set by records_decode */
    Error *failure;    /* why the record after these fails the task, or NULL */
    Names new_columns; /* in a survey: names that may not have been seen before */
} Records;

typedef struct {
    const FileHead *head;
    Str text;              /* padded, and starts where a record does */
    bool at_end;           /* the file ends here, so all of the text must be consumed */
    size_t row_limit;      /* stop after this many rows */
    const bool *is_needed; /* for each of the file's columns; NULL if no cells are wanted */
    Arena *arena;
    Decoder *decoder; /* for records_decode */
} Splitting;

typedef struct RecordFormat RecordFormat;

struct RecordFormat {
    /* Takes the header, if any, off the source. The arena lasts until the file is done. `is_rereading` says
     * that the file's head was read before, so nothing need be logged. */
    Status (*read_head)(const RecordFormat *self, ByteSource *source, FileHead *head, bool is_rereading,
                        Arena *arena, Error *err);
    /* Where the last record that is not whole within text[0, boundary) probably starts. It may look beyond.
     * NULL if the format reads bytes. */
    size_t (*guess_start)(const RecordFormat *self, const FileHead *head, Str text, size_t boundary);
    void (*split)(const RecordFormat *self, const Splitting *splitting, Records *records);
    /* The records are a fixed number of bytes, so it is the cells that are decoded, and not the file. */
    bool reads_bytes;
    bool needs_seeking;
};

MUST_USE bool records_decode_slowly(const Splitting *splitting, Records *records, Str *cell);

/* Turns a padded cell of a format that reads bytes into text. If it cannot, it sets records->failure. */
static inline MUST_USE bool records_decode(const Splitting *splitting, Records *records, Str *cell) {
    const Encoding *encoding = &splitting->head->encoding;
    return ((encoding->unit_bytes == 1 || !encoding_converts(*encoding)) && is_ascii_padded(*cell)) ||
           records_decode_slowly(splitting, records, cell);
}

/* A blank Error, as records->failure. */
Error *records_fail(const Splitting *splitting, Records *records);
/* Columns of text for those that are needed, with room for `row_count` cells; the others are blank. Returns
 * each one's cells, or NULL. */
Str **records_add_columns(const Splitting *splitting, Records *records, size_t row_count);

/* Splits the top of a file of lines without taking it, and sets head->record_bytes. If there are rows and
 * none of the first fits, *misfit is the first of them; otherwise it is NULL. */
MUST_USE Status records_sample(const RecordFormat *format, ByteSource *source, FileHead *head, Arena *arena,
                               const BadRecord **misfit, Error *err);
/* Refuses a first line that no text file would have, and says what the file probably is. */
MUST_USE Status records_check_is_text(const FileHead *head, Str first_line, bool is_header, Error *err);
