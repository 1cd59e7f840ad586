/* The top of a delimited file, as delimited_head.c reads it and delimited_doubts.c questions it. */
#pragma once

#include "format/delimited.h"

typedef struct {
    const DelimitedFormat *format;
    Str text;
    bool at_end;
    bool is_too_short; /* some reading needed more text */
    Arena *arena;
} Sample;

typedef struct {
    Record record;
    LIST(Str) fields;
    size_t filled_count; /* fields that are not blank */
} Row;

/* One way to read the top of the file. */
typedef struct {
    Dialect dialect;
    Row header; /* has no fields if the file has none */
    size_t width, data_start, title_count;
    size_t row_count, fit_count;
    size_t blank_surplus;
    size_t first_width; /* of the first row */
} Guess;

bool sample_read_row(Sample *sample, const Dialect *dialect, size_t from, Row *row);
/* Passes rows whose fields are all blank. */
bool sample_read_filled_row(Sample *sample, const Dialect *dialect, size_t from, Row *row);
Str sample_text_of(const Sample *sample, Record record);
bool sample_has_numbers_below(Sample *sample, const Dialect *dialect, const Row *header);
bool cell_is_numeric(Str text);
/* Two or more fields, none blank or numeric. */
bool row_holds_only_names(const Row *row);
/* Whether the line holds the delimiter outside any field that some delimiter would have quoted. */
bool line_holds_outside_quotes(Str line, char delimiter, bool ignores_quotes);

/* As a script would spell it. */
const char *delimiter_shown(Str delimiter, Arena *arena);
/* Why the header may not be what the script's author expects, or NULL. */
const char *guess_likely_fault(const Sample *sample, const Guess *guess);
MUST_USE Status guess_explain_misfit(const Sample *sample, const Guess *guess, const FileHead *head,
                                     Error *err);
/* Refuses a header that shows signs of being something else, unless the script has settled the matter. */
MUST_USE Status guess_check_header(Sample *sample, const Guess *guess, const char *name, Error *err);
