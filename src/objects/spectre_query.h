/* Where the Spectre formats meet the objects of scripts. */
#pragma once

#include "store/spectre/dive.h"

/* A query whose text-input tags are read as filein objects are. */
Query *spectre_query_new(Task *task, const char *name);
/* Parses a filter that is written with or without backticks around it. What came from data cannot end a
 * string. */
MUST_USE Status spectre_parse_filter(Task *task, const Filled *text, const Syntax **filter, Error *err);
