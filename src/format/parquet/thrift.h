/* Thrift's compact protocol, in which Parquet writes its footer and page headers. One table for each
 * structure drives both reading and writing.
 *
 * In C a required integer or boolean is an int64_t and an optional one a Maybe. Bytes are a Str, whose ptr is
 * NULL if they are absent; a structure is a pointer; and a list is a LIST of int64_t, Str or structures. */
#pragma once

#include "base/arena.h"
#include "format/parquet/wire.h"

typedef struct {
    int64_t value;
    bool is_set;
} Maybe;

static inline Maybe just(int64_t value) {
    return (Maybe){value, true};
}

/* Numbered as on the wire, where a boolean field's type is also its value. */
typedef enum {
    THRIFT_STOP,
    THRIFT_BOOL,
    THRIFT_FALSE,
    THRIFT_I8,
    THRIFT_I16,
    THRIFT_I32,
    THRIFT_I64,
    THRIFT_DOUBLE,
    THRIFT_BYTES,
    THRIFT_LIST,
    THRIFT_SET,
    THRIFT_MAP,
    THRIFT_STRUCT,
} ThriftType;

enum { THRIFT_OPTIONAL = 0, THRIFT_REQUIRED = 1, THRIFT_REPEATED = 2 };

typedef struct ThriftShape ThriftShape;

typedef struct {
    int id;
    size_t offset;
    ThriftType type; /* of the items, if it is repeated */
    unsigned flags;
    const ThriftShape *shape;
} ThriftField;

struct ThriftShape {
    size_t size_bytes;
    const ThriftField *fields; /* by rising id */
    size_t field_count;
};

/* Fills a zeroed structure, whose bytes then point into the wire's. Unknown fields are skipped. A missing
 * required field breaks the wire. */
void thrift_read(Wire *wire, const ThriftShape *shape, void *structure, Arena *arena);
void thrift_write(Buffer *out, const ThriftShape *shape, const void *structure);
