/* dBase and FoxPro tables as a format for the record reader. dbf_head.c reads the header and opens the memo
 * file; dbf.c turns records into text. */
#pragma once

#include "format/record_format.h"

/* A stated encoding overrides the table's code page. */
const RecordFormat *dbf_format_new(bool states_encoding, Arena *arena);

typedef struct {
    RecordFormat format;
    bool states_encoding;
} DbfFormat;

typedef enum {
    DBF_UNKNOWN,
    DBF_TEXT, /* characters, and numbers and logicals spelt in them */
    DBF_DATE,
    DBF_TIMESTAMP,
    DBF_INTEGER,
    DBF_CURRENCY,
    DBF_DOUBLE,
    DBF_BINARY,
    DBF_MEMO,
    DBF_BINARY_MEMO,
} DbfKind;

#define DBF_NO_BIT UINT32_MAX

typedef struct {
    DbfKind kind;
    char type; /* the header's letter */
    uint32_t offset, len;
    /* In the record's flags: that the value is null, and that the field's last byte gives its length. */
    uint32_t null_bit, short_bit;
} DbfField;

/* FileHead.layout */
typedef struct {
    LIST(DbfField) fields; /* one for each column */
    uint32_t flags_offset, flags_len;
    bool is_foxpro, is_level7;
    size_t memo_block_bytes;
    const Error *memo_problem; /* why there is no memo file, which matters only if a memo is needed */
} DbfLayout;

MUST_USE Status dbf_read_head(const RecordFormat *self, ByteSource *source, FileHead *head, bool is_rereading,
                              Arena *arena, Error *err);
