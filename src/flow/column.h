/* One column of a batch. It is a view: nothing is parsed, copied or printed until someone asks for its text.
 *
 * A column never changes what it points to, so several may share it, across threads too. It does not know its
 * length; the batch does. */
#pragma once

#include "base/arena.h"
#include "value/value.h"

/* Rows whose fields lie side by side in memory, as in a delimited file. Field f of row r ends at offset
 * ends[firsts[r] + f + 1]. It starts one byte after the offset before that, or gap_bytes after it if f
 * > 0. */
typedef struct FieldRows {
    const char *base;
    const uint32_t *ends;
    const uint32_t *firsts;
    uint32_t gap_bytes;
    char gap; /* the byte between any two fields, or 0 if that is not known */
    /* A field is in quotes from end to end with those inside doubled, or has none; and `clean` is set. */
    bool is_regularly_quoted;
    /* Turns raw fields into values, in place. NULL if they are the values already. */
    void (*clean)(const void *context, Str *cells, size_t count, Arena *arena);
    const void *context;
} FieldRows;

typedef enum {
    COLUMN_TEXT,    /* data is Str[] */
    COLUMN_FIELD,   /* data is a FieldRows */
    COLUMN_NUMBERS, /* data is Number[]; between objects none is a double */
    COLUMN_UNITS,   /* data is int64_t[], the units of exact numbers that share a scale; never a dictionary */
    COLUMN_FLAGS,   /* data is uint8_t[] of 0 and 1 */
    COLUMN_VALUES,  /* data is Value[]; only inside a formula */
} ColumnForm;

typedef struct {
    const void *data;
    const uint32_t *picks; /* if not NULL, row r is data[picks[r]]: a selection, or dictionary codes */
    const Str *text;       /* what column_text last returned */
    union {
        uint32_t field;         /* with COLUMN_FIELD */
        uint32_t dictionary_id; /* if not 0, a code means the same in every batch that has this id */
    };
    /* If not 0, the picks are dictionary codes below this, so work on the values can be done once
     * for each. */
    uint32_t dictionary_size;
    uint8_t form;
    uint8_t scale;    /* with COLUMN_UNITS */
    bool is_constant; /* every row is data[0] */
} Column;

static inline Column column_of(ColumnForm form, const void *data) {
    return (Column){.form = (uint8_t)form, .data = data};
}

static inline Column column_of_field(const FieldRows *rows, size_t field) {
    return (Column){.form = COLUMN_FIELD, .data = rows, .field = (uint32_t)field};
}

static inline bool column_holds_numbers(const Column *column) {
    return column->form == COLUMN_NUMBERS || column->form == COLUMN_UNITS;
}

Column column_blank(void);
/* Every row holds this padded text. */
Column column_constant(Str text, Arena *arena);
size_t column_item_bytes(ColumnForm form);

/* The text of each row. */
const Str *column_text(Column *column, size_t count, Arena *arena);
/* The text of one row, for messages and other rare cases. */
Str column_cell(const Column *column, size_t row, Arena *arena);
/* Leaves the column with no picks and not as COLUMN_FIELD or COLUMN_UNITS, so that data[row] is right unless
 * it is constant. */
void column_flatten(Column *column, size_t count, Arena *arena);

/* The number of each row, or NULL if the column is constant or holds no numbers. */
const Number *column_numbers(Column column, size_t count, Arena *arena);

/* Selects rows from several columns, sharing the work between those with a common source. */
typedef struct {
    const uint32_t *rows;
    size_t count;
    Arena *arena;
    const void *last_source, *last_result;
} Picker;

Column picker_pick(Picker *picker, const Column *column);
/* result[i] = indexes[rows[i]] */
const uint32_t *picks_compose(const uint32_t *indexes, const uint32_t *rows, size_t count, Arena *arena);

/* The bytes from the start of one field to the end of a later one, gaps included. */
static inline Str field_rows_span(const FieldRows *rows, size_t row, size_t field, size_t field_count) {
    const uint32_t *ends = rows->ends + rows->firsts[row] + field;
    uint32_t start = ends[0] + (field ? rows->gap_bytes : 1);
    return (Str){rows->base + start, ends[field_count] - start};
}

/* The same for each row. */
Str *field_rows_cut(const FieldRows *rows, size_t field, size_t field_count, size_t row_count, Arena *arena);
