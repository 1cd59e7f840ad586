/* The commands of an execute process or an execrows output, which run once for each row of a table.
 *
 * A failure ends the series, unless the command starts with "-". One that starts or ends with "&" runs in the
 * background, and its failure counts when it is noticed. All are waited for, and then error_command runs. */
#pragma once

#include "flow/table.h"
#include "io/shell.h"
#include "objects/object.h"

extern const Attribute command_attributes[];

typedef struct {
    Filled text; /* less its "-" and "&" */
    bool may_fail, is_background;
} ShellCommand;

typedef struct {
    Task *task;
    const char *object;
    LIST(ShellCommand) series;
    ShellCommand on_error; /* blank if there is none */
    ShellOptions options;
    bool echoes;
    Schema columns; /* the names that $name and $(name) may take from a row, in the table's order */
} Commands;

MUST_USE Status commands_bind(const Binding *binding, Commands *commands, Error *err);
/* Whether a command refers to this name. */
bool commands_mention(const Commands *commands, const char *name);
/* `source` names the flow that the rows came from, for messages; it may be NULL. */
MUST_USE Status commands_run(const Commands *commands, const Table *rows, const char *source, Error *err);
