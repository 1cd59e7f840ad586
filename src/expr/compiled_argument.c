#include "expr/compiled_argument.h"

#define MOST_REMEMBERED 64

typedef struct {
    const ArgumentLanguage *language;
    Arena arena;
    size_t count;
    struct {
        Str text;
        const void *compiled;
    } entries[MOST_REMEMBERED];
} Cache;

static void forget_all(void *subject) {
    Cache *cache = subject;
    for (size_t i = 0; i < cache->count && cache->language->release; i++)
        cache->language->release((void *)cache->entries[i].compiled);
    cache->count = 0;
    arena_free(&cache->arena);
}

Status compiled_argument_prepare(Program *program, Expr *call, size_t index, const ArgumentLanguage *language,
                                 Error *err) {
    Task *task = program->task;
    CompiledArgument *argument = call->prepared = ARENA_NEW(&task->arena, CompiledArgument);
    argument->language = language;
    if (index >= call->args.count) return OK;
    const Expr *source = call->args.items[index];
    if (source->kind == EXPR_CONSTANT) {
        TRY(language->compile(value_text(&source->constant, &task->arena), &task->arena, &argument->constant,
                              err));
        if (language->release) task_defer(task, language->release, (void *)argument->constant);
        return OK;
    }
    argument->caches = task_per_worker(task, sizeof(Cache));
    for (size_t i = 0; i < task->session->thread_count; i++) {
        ((Cache *)argument->caches[i])->language = language;
        task_defer(task, forget_all, argument->caches[i]);
    }
    return OK;
}

Status compiled_argument_recall(Call *call, Str text, const void **compiled) {
    const CompiledArgument *argument = call->expr->prepared;
    Cache *cache = argument->caches[call_worker_index(call)];
    for (size_t i = cache->count; i-- > 0;) {
        *compiled = cache->entries[i].compiled;
        if (equal_padded(cache->entries[i].text, text)) return OK;
    }
    if (cache->count == MOST_REMEMBERED) forget_all(cache);
    TRY(cache->language->compile(text, &cache->arena, compiled, call->err));
    cache->entries[cache->count].text = arena_copy(&cache->arena, text);
    cache->entries[cache->count++].compiled = *compiled;
    return OK;
}
