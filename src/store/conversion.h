/* A flow that converts some of its input's columns, each on its own, and passes on the rest. */
#pragma once

#include "store/typed_text.h"

typedef struct Converter Converter;

struct Converter {
    /* Replaces the column. A failure sets err->row. NULL passes the column on. */
    Status (*convert)(const Converter *self, Column *column, size_t count, Arena *arena, Error *err);
    DecimalMark mark; /* of the result */
    const Field *field;
    ColumnType type;
    const Spelling *spelling; /* if the type has one */
    Names nulls;
};

/* A converter for each column, with its field, type and spelling, and a point as its mark. */
MUST_USE Status converters_new(TypedFlow typed, Converter **converters, Error *err);
Flow *conversion_new(const char *name, Flow *input, const Converter *converters);
