/* The objects that give a script its structure. Unlike inputs, processes and outputs, they have no types. */
#pragma once

#include "script/attribute.h"

typedef struct {
    const char *name, *script_type, *help;
    const Attribute *attributes;
} Structure;

/* Ends with a zeroed one. */
extern const Structure structures[];
