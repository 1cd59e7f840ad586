/* The tests of #if and #elif, over parameters as they are at start-up. */
#pragma once

#include "script/lexer.h"

/* A condition that is not part of the script's text, so a failure has no place. */
MUST_USE Status condition_evaluate_text(Str text, const Parameters *parameters, bool *holds, Error *err);
/* Evaluates all of the lexer's text. */
MUST_USE Status condition_evaluate(Lexer lexer, const Parameters *parameters, bool *holds, Error *err);
