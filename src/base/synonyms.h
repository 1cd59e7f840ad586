/* Other spellings for the names of attributes, functions and object types, which a user supplies for scripts
 * that were written for another product. Names are looked up only while binding, so on one thread. */
#pragma once

#include "base/suggest.h"

typedef enum { SYNONYM_ATTRIBUTE, SYNONYM_FUNCTION, SYNONYM_TYPE } SynonymKind;

/* Takes lines such as "function strlen = length". `path` is for messages. */
MUST_USE Status synonyms_load(Str text, const char *path, Error *err);
/* Our name for one that is not ours; empty if there is none. */
Str synonyms_find(SynonymKind kind, Str name);
/* Remembers a name that could not be resolved, with the nearest that could. */
void synonyms_note_unknown(SynonymKind kind, const Suggestion *suggestion);
/* A file to start from, with a line for each unknown name; empty if there were none. */
Str synonyms_draft(void);
