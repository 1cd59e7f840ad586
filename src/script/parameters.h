/* A script's parameters: what the PARM object declares, and the value that each has at this moment of the
 * run. */
#pragma once

#include "io/path.h"
#include "script/attribute.h"
#include "script/script.h"

typedef enum {
    PARAMETER_STRING,
    PARAMETER_INT,
    PARAMETER_DOUBLE,
    PARAMETER_BOOLEAN,
    PARAMETER_ARRAY
} ParameterType;

typedef enum {
    FROM_SCRIPT,
    FROM_OUTSIDE, /* the command line or the environment */
    FROM_DATA,    /* a row, which must never become syntax */
} Origin;

typedef LIST(Str) Texts;

/* An array has its elements, or else `text` names the file that holds them; if that is blank too, it has no
 * value. */
typedef struct {
    Origin origin;
    Str text;
    bool has_elements;
    Texts elements;
    bool is_unknown; /* under `check`: rows will supply it, and no default stands in for them */
    Arena arena;     /* holds the text and the elements, so that replacing a value frees it */
} ParameterValue;

typedef struct {
    const char *name;
    ParameterType type;
    ParameterValue value;
} Parameter;

typedef struct {
    Str name, value;
} Definition;

struct Parameters {
    /* The caller sets these before the script is parsed. Of two definitions of a name, the later wins. */
    LIST(Definition) definitions;
    const PathRules *paths;
    bool ignores_unknown;

    Arena arena;
    LIST(Parameter *) declared;
    NameMap by_name, by_alias;
};

extern const Attribute parm_attributes[];

MUST_USE Status parameters_declare(Parameters *parameters, const Script *script, Error *err);
void parameters_free(Parameters *parameters);

/* By alias or name, in any case; NULL if there is none. */
Parameter *parameters_find(const Parameters *parameters, Str name);
COLD void parameters_explain_unknown(const Parameters *parameters, Str name, Error *err);
/* For text that starts with "$" and is followed by a NUL: the length of the $name or $(name) there, or 0. */
size_t parameter_reference_length(Str text, Str *name);

/* Checks the text against the parameter's type, and copies it. For an array it names a file. */
MUST_USE Status parameter_value_of_text(const Parameter *parameter, Str text, Origin origin,
                                        ParameterValue *value, Error *err);
/* Copies the elements. */
ParameterValue parameter_value_of_elements(Texts elements, Origin origin);
/* Takes the value over, and frees the one that the parameter had. */
void parameter_replace(Parameter *parameter, ParameterValue *value);
/* Hands over the value and leaves a blank one. The taker gives it to parameter_replace, or frees
 * its arena. */
ParameterValue parameter_value_take(ParameterValue *value);
/* parameter_value_of_text, then parameter_replace. */
MUST_USE Status parameter_set(Parameter *parameter, Str text, Origin origin, Error *err);
/* What #if sees. An array is blank if it is empty. */
Str parameter_tested_text(const Parameters *parameters, const Parameter *parameter, Arena *arena);
