/* The columns of a flow. Names ignore case and may repeat; a repeated name means its leftmost column. */
#pragma once

#include "value/name_map.h"
#include "value/number_read.h"

#define MOST_COLUMNS 65535

typedef struct {
    const char *name;
    Notation *notation; /* how its cells write numbers; shared by every flow that passes the column on */
    struct Flow *from;  /* the input whose column `from_column` this is, unchanged; NULL if it starts here */
    size_t from_column;
    bool is_needed; /* something downstream reads it; other columns may be left blank in a batch */
} Field;

typedef struct {
    LIST(Field) fields;
    NameMap by_name;
    /* The columns cannot be known: a file without a header, or one that `check` did not find. Any name then
     * refers to a blank column. */
    bool is_open;
    const char *hint; /* the likely reason why a column is missing, or NULL */
} Schema;

/* Returns the new column's index. The name must outlive the schema. */
size_t schema_add(Schema *schema, Field field, Arena *arena);
/* The index of the column, or NOT_FOUND. */
size_t schema_find(const Schema *schema, Str name);
/* For each column of `other`, the index of its namesake here or NOT_FOUND. The k-th of a repeated name
 * matches the k-th. */
size_t *schema_match(const Schema *schema, const Schema *other, Arena *arena);
/* Adds the names, as in "a", "b", "c", to the message. */
COLD void schema_append_names(const Schema *schema, Error *err);
/* The error for a name that is not here: a did-you-mean, the columns found and the hint. */
COLD void schema_explain_missing(const Schema *schema, Str name, const char *flow_name, Error *err);

static inline size_t schema_count(const Schema *schema) {
    return schema->fields.count;
}
