/* The types of object that a script can use. Each is one file in input/, process/ or output/, which defines
 * an ObjectType named after its folder and itself, such as process_squash; the build finds it. The file holds
 * the type's attribute table and a binding: a function that turns settings into a Flow. */
#pragma once

#include "flow/flow.h"
#include "script/parameters.h"
#include "script/settings.h"

typedef enum { KIND_INPUT, KIND_PROCESS, KIND_OUTPUT, KIND_COUNT } ObjectKind;

/* What an object may ask of the run around it. */
typedef struct Host Host;

struct Host {
    const Script *script;
    Parameters *parameters;
    /* Runs a TASK or a TSKL, whose errors it logs itself. Under `check` it checks it instead, once. Not from
     * within a pipeline. */
    Status (*run)(Host *self, const ScriptObject *task_or_list);
    /* Logs a failure at once, and lets the run end with status 1. */
    void (*report)(Host *self, const Task *task, const Error *problem);
    bool is_too_deep; /* `run` has refused for nesting, so no iteration should go on */
};

typedef struct {
    Task *task;
    Host *host;
    const char *name;
    const Settings *settings; /* each link's Setting.flow is bound */
    Flow *input;              /* what `input` names, if it names just one */
} Binding;

typedef struct {
    const char *name;
    const char *help;
    /* Those that all of its kind have are added; see object_attributes. */
    const Attribute *attributes;
    /* An output or an action gives a flow that emits nothing, and does its work in `run`. Binding must write
     * and execute nothing, since `check` and `preview` bind too. */
    Status (*bind)(const Binding *binding, Flow **flow, Error *err);
    const char *aliases;
    bool is_action;    /* a process without rows, which runs before the task's flow is opened */
    bool counts_first; /* an input that applies `first` itself */
    /* Whether the object makes the task's text UTF-8, unless it states an encoding. May be NULL. */
    bool (*handles_unicode)(const Settings *settings);
} ObjectType;

typedef struct {
    const char *script_type;  /* "INPT" */
    const char *selector;     /* "input_type" */
    const char *default_type; /* or NULL */
    const char *noun;
    const ObjectType *const *types; /* ends with NULL */
} ObjectKindInfo;

extern const ObjectKindInfo object_kinds[KIND_COUNT];

/* By name or alias, in any case; NULL if there is none. */
const ObjectType *object_type_find(ObjectKind kind, const char *name);
COLD void object_type_explain_unknown(ObjectKind kind, const char *name, Error *err);
/* A table of the type's own attributes, followed by those common to its kind. */
const Attribute *object_attributes(ObjectKind kind, const ObjectType *type, Arena *arena);
/* Binds the object, with what its common attributes ask for before and after it. */
MUST_USE Status object_bind(ObjectKind kind, const ObjectType *type, Binding binding, Flow **flow,
                            Error *err);

/* For ObjectType.handles_unicode. */
bool object_always_unicode(const Settings *settings);

/* These find the columns that an attribute names, mark them as needed, and point any error at
 * the attribute. */
MUST_USE Status binding_use_column(const Binding *binding, const char *attribute, Flow *flow, size_t *column,
                                   Error *err);
MUST_USE Status binding_use_columns(const Binding *binding, const char *attribute, Flow *flow,
                                    Indexes *columns, Error *err);
/* The columns that an output is to write: `columns`, less `remove_columns`. */
MUST_USE Status binding_output_columns(const Binding *binding, Indexes *columns, Error *err);
/* An input's `first`; SIZE_MAX for no limit. */
size_t binding_row_limit(const Binding *binding);
/* Under `check`, reports the failure and yields OK, so that the binding can go on to find more. */
MUST_USE Status binding_tolerate(const Binding *binding, Status status, Error *err);

/* The row for a single `input`, for tables to include. */
extern const Attribute single_input_attributes[];
