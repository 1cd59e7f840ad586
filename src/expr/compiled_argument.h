/* An argument that is a small language of its own: a pattern or a format.
 *
 * A constant one is compiled at binding, so `check` finds its faults. One that comes from the rows is
 * compiled when a worker first meets it, and the worker remembers the latest few. Call
 * compiled_argument_prepare from Function.prepare, and compiled_argument_get from the kernel. */
#pragma once

#include "expr/function.h"

typedef struct {
    Status (*compile)(Str text, Arena *arena, const void **compiled, Error *err);
    void (*release)(void *compiled); /* may be NULL */
} ArgumentLanguage;

typedef struct {
    const ArgumentLanguage *language;
    const void *constant;
    void **caches; /* for each worker, if there is no constant */
    void *more;    /* the function's own */
} CompiledArgument;

/* Sets call->prepared to a CompiledArgument. The argument's letter must be t; it may have been left out. */
MUST_USE Status compiled_argument_prepare(Program *program, Expr *call, size_t index,
                                          const ArgumentLanguage *language, Error *err);
MUST_USE Status compiled_argument_recall(Call *call, Str text, const void **compiled);

/* The result is valid until the next row. */
static ALWAYS_INLINE MUST_USE Status compiled_argument_get(Call *call, Str text, const void **compiled) {
    *compiled = ((const CompiledArgument *)call->expr->prepared)->constant;
    return LIKELY(*compiled) ? OK : compiled_argument_recall(call, text, compiled);
}

/* Constants are folded before any worker starts, so folding can borrow the first one's state. */
static inline size_t call_worker_index(const Call *call) {
    return call->batch ? call->batch->worker->index : 0;
}
