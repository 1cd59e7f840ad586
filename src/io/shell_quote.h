/* Keeps the data in a shell command from becoming syntax.
 *
 * No value is pasted into the command. Each is assigned to a shell variable ahead of it, in single quotes,
 * and a reference to that variable takes its place; the shell never parses what a variable holds. We follow
 * the command's quoting only to spell that reference, so a command that misleads us can garble a value but
 * cannot run it:
 *
 *   gzip DATA       _penstock0='a b'; gzip ${_penstock0+"$_penstock0"}
 *   echo 'DATA'     _penstock0='a b'; echo ''"$_penstock0"''
 *
 * Arithmetic does parse what it is given, so there a value must be a whole number. */
#pragma once

#include "base/error.h"
#include "value/filled.h"

/* Gives what to pass to sh -c. */
MUST_USE Status shell_quote(const Filled *command, Arena *arena, const char **script, Error *err);
