/* The command line. Options take one dash or two, may come before or after operands, and end at "--". */
#pragma once

#include "run/run.h"

typedef struct {
    const char *type, *name;
} Target;

typedef struct {
    Run run;
    Names operands;
    LIST(Target) targets; /* from -task and -tasklist */
    const char *rejects_path;
    size_t parmfile_definition_count; /* these come first, so that -define wins */
    LIST(struct GivenOption) given;
    bool is_done; /* an option did all that was asked */
    const struct Command *command;
} Invocation;

typedef struct Option Option;

struct Option {
    const char *name;
    const char *argument; /* what help calls it; NULL if it takes none */
    const char *help;
    /* May be NULL, for an option that its command reads with options_given. */
    Status (*apply)(Invocation *invocation, const char *value, Error *err);
    const char *aliases;
    const Option *includes; /* a row with only this stands for all of another table's */
};

/* Those of every command that reads rows, and those of every command that loads a script. */
extern const Option session_options[], script_options[];

/* A failure is a mistake in the command line. */
MUST_USE Status options_parse(Invocation *invocation, const Option *options, int argc, char **argv,
                              Error *err);
/* The values given for an option, in order; "" for one that takes none. */
Names options_given(Invocation *invocation, const char *name);
/* The last of them, or NULL. */
const char *options_last(Invocation *invocation, const char *name);
/* Reads a whole number from `least` to `most`, for the option `name`. */
MUST_USE Status options_read_count(const char *name, const char *value, size_t least, size_t most,
                                   size_t *count, Error *err);
/* Option.apply for NAME=VALUE. */
MUST_USE Status options_define(Invocation *invocation, const char *value, Error *err);
