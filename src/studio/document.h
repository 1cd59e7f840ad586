/* A script between its bytes on disk and its text in the page.
 *
 * The page has UTF-8 text, and a "storage" that it hands back unread: the file's encoding, and whether it
 * starts with a signature. Decoding and encoding again gives the same bytes. */
#pragma once

#include "studio/request.h"

MUST_USE Status document_decode(Request *request, Str bytes, Str *text, Json **storage, Error *err);
/* The bytes that saving request->text would write. */
MUST_USE Status document_encode(Request *request, Str *bytes, Error *err);
/* Fills request->syntax, whose spans are offsets in request->text. */
MUST_USE Status document_parse(Request *request, Error *err);
/* Also loads request->run with the script as it would be saved, and with the request's "parameters". */
MUST_USE Status document_load(Request *request, Error *err);
/* Whether the text has #if sections, which make it more than its syntax tree. */
bool document_has_directives(Request *request);

/* The page knows an object by an id such as "INPT:sales". */
Json *document_id(const ScriptObject *object, Arena *arena);
MUST_USE Status document_find(const Script *script, const Json *id, const ScriptObject **object, Error *err);
