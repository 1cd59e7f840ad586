/* Files in the script language that an object names: dictionaries, Build Descriptions and DivePlans. */
#pragma once

#include "objects/object.h"

/* Under `check`, a file that is not there gives a warning and a NULL *path, since an earlier task may write
 * it. */
MUST_USE Status companion_read(const Binding *binding, const char *name, const char **path, Str *bytes,
                               Error *err);
/* The script lasts as long as the task. `parameters` may be NULL. */
MUST_USE Status companion_parse(Task *task, const char *name, Str bytes, Parameters *parameters,
                                const Script **script, Error *err);
/* Under `check`, *settings is NULL if a parameter's value is not known yet. */
MUST_USE Status companion_resolve(Task *task, const Script *script, const ScriptObject *object,
                                  const Parameters *parameters, const Attribute *table,
                                  const Settings **settings, Error *err);
