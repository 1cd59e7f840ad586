/* Substitutes parameters into the values of a script, and brings their text into the task's encoding. */
#pragma once

#include "script/settings.h"

/* For a node that is not a block. Gives a list if it is just one reference to an array. `flags` are the
 * attribute's. */
MUST_USE Status expand_value(Resolver *resolver, const Node *node, unsigned flags, Setting *value,
                             Error *err);
