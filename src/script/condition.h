/* The tests of #if and #elif, over parameters as they are at start-up. */
#pragma once

#include "script/lexer.h"

/* Evaluates all of the lexer's text. */
MUST_USE Status condition_evaluate(Lexer lexer, const Parameters *parameters, bool *holds, Error *err);
