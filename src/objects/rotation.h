/* What rotate and unrotate share: the labels of the tall layout, and the columns of the wide one that each
 * label stands for. Both come from the script, or from a definition flow. */
#pragma once

#include "objects/object.h"

typedef struct {
    LIST(Str) labels; /* padded, and followed by a NUL */
    Names columns;    /* for each label, one for each value; none if the script does not name them */
    bool is_unknown;  /* under `check`, the definition flow could not be read */
} Rotation;

/* The row for columns_list_input. */
extern const Attribute rotation_attributes[];

/* The names in whichever is given of `one` and `several`. */
MUST_USE Status rotation_value_names(const Settings *settings, const char *one, const char *several,
                                     Names *names, Error *err);
/* Reads horiz_values and the attribute `columns`, or else columns_list_input. */
MUST_USE Status rotation_read(const Binding *binding, const char *columns, Names value_names,
                              Rotation *rotation, Error *err);
