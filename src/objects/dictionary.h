/* Dictionaries as scripts give them: DICT objects, and files in the object language or the
 * original format. */
#pragma once

#include "format/dictionary.h"
#include "objects/object.h"

/* Those of a DICT object. */
extern const Attribute dictionary_attributes[];

/* The DICT object that the attribute `dictobj` names. */
MUST_USE Status dictionary_of_object(const Binding *binding, Dictionary *dictionary, Error *err);
/* The encoding that that object states in plain text, or auto. For those who have no task yet. */
Encoding dictionary_object_encoding(const Settings *settings);
/* The file that `dictfile` names. Under `check`, one that is not there gives a warning and no columns. */
MUST_USE Status dictionary_of_file(const Binding *binding, Dictionary *dictionary, Error *err);

/* In the object language. `is_utf8` says that the names are known to be. */
void dictionary_print(const Dictionary *dictionary, bool is_utf8, Buffer *out);

/* The original format, from dictionary_original.c. */
bool dictionary_is_original(Str text);
/* The encoding of the names, if the first line states one; otherwise *encoding is left. */
MUST_USE Status dictionary_original_encoding(Str text, Arena *arena, Encoding *encoding, Error *err);
MUST_USE Status dictionary_parse_original(const Binding *binding, const char *name, Str text,
                                          Dictionary *dictionary, Error *err);
/* Fails if the format has no way to say something. */
MUST_USE Status dictionary_print_original(const Dictionary *dictionary, bool is_utf8, Buffer *out,
                                          Error *err);
