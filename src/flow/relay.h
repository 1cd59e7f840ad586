/* Writes each morsel's bytes to a sink in order. A worker that is early does not wait for its turn, but
 * leaves its bytes for whoever has the turn before it, and goes on to another morsel. */
#pragma once

#include "flow/pipeline.h"
#include "io/sink.h"

typedef struct Relay Relay;

/* It lasts as long as the task. */
Relay *relay_new(Task *task, ByteSink *sink);
/* Where the worker gathers its bytes. Ask again after each relay_send. */
Buffer *relay_buffer(const Relay *relay, const Worker *worker);
/* Sends what the worker has gathered. Like a Turn, it must see every morsel. */
MUST_USE Status relay_send(Relay *relay, Worker *worker, bool has_more, Error *err);
