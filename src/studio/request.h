/* What the page can ask. A request is a POST of a JSON object to the request's name. Its answer is a line for
 * each event: any number of "log", "counts" and "output", then one "result" or "error". web/src/api.ts has
 * the shapes.
 *
 * The server keeps no state. A request about a script carries the script's whole text as the page has it, and
 * may carry "edits" to apply first. */
#pragma once

#include "run/run.h"
#include "studio/json.h"

typedef struct {
    Run *run;           /* as the command line set it up; each child works on its own copy */
    const char *root;   /* the project's directory */
    const char *script; /* the one to open first, or NULL */
} Studio;

typedef struct {
    const Studio *studio;
    Run *run;
    Arena *arena;
    const Json *body;
    Str text;      /* the script, in UTF-8 */
    Script syntax; /* of `text`, once document_parse has been called */
} Request;

typedef Status Answer(Request *request, Json **result, Error *err);

typedef struct {
    const char *name;
    Answer *answer;
    RunMode mode;
} RequestType;

Answer answer_catalog;                        /* catalog.c */
Answer answer_list, answer_open, answer_save; /* project.c */
Answer answer_outline;                        /* outline.c */
Answer answer_check, answer_remote;           /* inspect.c */
Answer answer_preview, answer_columns;        /* preview.c */
Answer answer_run;                            /* execute.c */

/* NULL if there is none. */
const RequestType *request_type_find(const char *name);
/* Only in a child, which then ends without freeing anything. */
void request_answer(const Studio *studio, const RequestType *type, Str body, int events_fd);
/* Sends {event: value} at once. Safe from any thread. */
void request_send(const char *event, Json *value);
/* The file that the request's "path" names, which must be in the project. */
MUST_USE Status request_path(const Request *request, const char **path, Error *err);
