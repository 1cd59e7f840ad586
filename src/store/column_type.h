/* The types of stored columns, and how their values travel in a flow.
 *
 * Sorters, spools and lookups keep only a cell's printed text, so that text defines a typed value:
 *
 *   string             itself, in UTF-8
 *   integer            its digits
 *   fixed100, decimal  the exact number, without trailing zeros
 *   double             the shortest text that reads back the same; nan, inf or -inf from other writers
 *   boolean            0 or 1
 *   date               days since 1899/12/30
 *   datetime           seconds since 1899/12/30 00:00:00; other writers' timestamps may have decimals
 *   period             its ordinal
 *   null               blank
 *   unknown            the byte 0xFF, which no UTF-8 text holds
 *
 * Any batch may hold any column in any form that prints so. Sources give numbers or units where they can, and
 * text for a page that holds an unknown, or a number of more than 18 digits. */
#pragma once

#include "flow/flow.h"
#include "value/text.h"

typedef enum {
    DATA_STRING,
    DATA_INTEGER,
    DATA_FIXED100,
    DATA_DOUBLE,
    DATA_BOOLEAN,
    DATA_DATE,
    DATA_DATETIME,
    DATA_PERIOD,
    DATA_DECIMAL,
    /* These two are settled by the writer, or by typed_detect. */
    DATA_UNDECIDED,        /* travels as the text that was read */
    DATA_UNDECIDED_NUMBER, /* any spelling of a number, and the narrowest type that holds them all */
} DataType;

typedef struct {
    const char *name, *value;
} Property;

typedef LIST(Property) Properties;

/* NULL if there is none of that name. */
const char *properties_get(const Properties *properties, const char *name);
/* Adds or replaces one. Copies of the list are not affected. Both texts must outlive it. */
void properties_set(Properties *properties, const char *name, const char *value, Arena *arena);

typedef struct {
    DataType type;
    int decimals; /* with DATA_DECIMAL */
    /* Named as in a build script: "format", "calendar", "required-dimension" and so on. All are stored. */
    Properties properties;
} ColumnType;

/* A flow whose values travel as described above. `types` has an entry for each of its columns. */
typedef struct {
    Flow *flow;
    ColumnType *types;
} TypedFlow;

typedef enum { ROLE_DIMENSION, ROLE_SUMMARY, ROLE_INFO } ColumnRole;

/* Reads a type's name, such as "date" or "decimal(4)". Leaves the properties as they are. */
MUST_USE Status column_type_read(Str name, ColumnType *type, Error *err);
const char *column_type_name(const ColumnType *type, Arena *arena);
ColumnRole column_type_role(const ColumnType *type);

static inline bool type_is_numeric(DataType type) {
    return type == DATA_INTEGER || type == DATA_FIXED100 || type == DATA_DOUBLE || type == DATA_DECIMAL ||
           type == DATA_UNDECIDED_NUMBER;
}

static inline bool type_has_spelling(DataType type) {
    return type == DATA_DATE || type == DATA_DATETIME || type == DATA_PERIOD;
}

static inline bool type_is_undecided(DataType type) {
    return type == DATA_UNDECIDED || type == DATA_UNDECIDED_NUMBER;
}

/* How many decimals an exact type has. */
static inline int column_type_scale(const ColumnType *type) {
    return type->type == DATA_DECIMAL ? type->decimals : type->type == DATA_FIXED100 ? 2 : 0;
}

extern const char unknown_cell_bytes[1 + PADDING];
#define CELL_UNKNOWN ((Str){unknown_cell_bytes, 1})

static inline bool cell_is_unknown(Str cell) {
    return cell.len == 1 && cell.ptr[0] == '\xFF';
}

/* Whether a padded cell of a string column is UTF-8, or unknown. */
static inline bool cell_is_storable(Str cell) {
    return is_ascii_padded(cell) || cell_is_unknown(cell) || text_valid_length(cell) == cell.len;
}

/* A double as it travels, and back. The cell is padded, and neither blank nor unknown. */
Str cell_of_double(double real, Arena *arena);
double cell_to_double(Str cell);

/* A number as a count of 10^-scale. False if that is not whole, or does not fit 64 bits. */
MUST_USE bool wide_to_units(Wide value, int scale, int64_t *units);

static ALWAYS_INLINE MUST_USE bool number_to_units(Number exact, int scale, int64_t *units) {
    if (UNLIKELY(exact.scale > scale)) return wide_to_units(wide_of_number(exact), scale, units);
    return !__builtin_mul_overflow(exact.units, powers_of_ten[scale - exact.scale], units);
}
