/* An output whose file goes to a server: uploaded when the task has succeeded, and renamed when
 * it commits. */
#pragma once

#include "objects/remote_login.h"

/* Directs `staging` to the URL in the attribute. Does not connect. */
MUST_USE Status remote_delivery_bind(const Binding *binding, const char *attribute, Staging *staging,
                                     Error *err);
/* Call when the output runs, with a staging that remote_delivery_bind has directed. */
void remote_delivery_begin(Task *task, const Staging *staging);
