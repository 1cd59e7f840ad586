/* The edits that the page can make to a script's text:
 *
 *     {op: "set", id, attribute, value}   a null value removes the attribute
 *     {op: "add", id}                     an object with no attributes
 *     {op: "rename", id, name}            and wherever other objects name it
 *     {op: "delete", id}                  likewise
 */
#pragma once

#include "studio/request.h"

/* Replaces request->text. Fails, and changes nothing, unless the result parses. */
MUST_USE Status edit_apply(Request *request, const Json *edit, Error *err);
