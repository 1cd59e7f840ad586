/* The attributes that an object type takes. One table drives validation, did-you-mean, help, the reference
 * pages and the studio's forms. A table ends with a zeroed row. */
#pragma once

#include "base/arena.h"

typedef enum {
    AS_STRING,
    AS_INTEGER,
    AS_BOOLEAN,
    AS_CHOICE,
    AS_ENCODING,
    AS_STRINGS, /* nested arrays are spliced in */
    AS_NESTED,  /* an array whose elements may be arrays */
    AS_OBJECT,
    AS_OBJECTS,
} AttributeType;

typedef enum {
    IS_REQUIRED = 1 << 0,
    IS_PATH = 1 << 1,    /* its bytes go to the system as written */
    IS_LINK = 1 << 2,    /* names an INPT or PROC whose rows this object reads */
    IS_NAME = 1 << 3,    /* names some other object */
    IS_COMMAND = 1 << 4, /* a shell command: a $name that is no parameter stays as written */
    IS_UNNAMED = 1 << 5, /* may be given without its name; in an array of objects, a plain string sets it */
    IS_FORMULA = 1 << 6, /* a calc formula */
    IGNORES_OTHER_KEYS = 1 << 7, /* on a table's first row: unknown names in its block mean nothing */
} AttributeFlag;

typedef struct Attribute Attribute;

struct Attribute {
    const char *name;
    AttributeType type;
    const char *help;
    unsigned flags;
    const char *aliases;  /* such as "summaries|summary_columns" */
    const char *label;    /* in the vendor's editor, where that is not the name; also accepted in a script */
    const char *fallback; /* the default, as a script would spell it */
    const char *choices;  /* such as "inner, left outer|left": choices part at commas, and synonyms at bars */
    const Attribute *members;  /* of a sub-object */
    const Attribute *includes; /* a row with only this stands for all of another table's */
};

typedef LIST(const Attribute *) Attributes;

/* Adds the table's rows, with those that it includes. A name that is there already is passed over. */
void attributes_collect(const Attribute *table, Attributes *attributes, Arena *arena);
bool attribute_is_named(const Attribute *attribute, Str name);
/* Whether editors store things under this name that mean nothing to a run. */
bool attribute_is_editor_note(Str name);
