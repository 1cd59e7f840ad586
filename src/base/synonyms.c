#include "base/synonyms.h"

#include "base/arena.h"
#include "base/buffer.h"

#define MOST_UNKNOWN 1000

typedef struct {
    SynonymKind kind;
    Str theirs, ours;
} Synonym;

typedef LIST(Synonym) Synonyms;

static const char *const kind_names[] = {"attribute", "function", "type"};
static Arena arena;
static Synonyms known, unknown;

static const Synonym *find(const Synonyms *synonyms, SynonymKind kind, Str name) {
    for (size_t i = 0; i < synonyms->count; i++)
        if (synonyms->items[i].kind == kind && str_is_keyword(name, synonyms->items[i].theirs.ptr))
            return &synonyms->items[i];
    return NULL;
}

static void add(Synonyms *synonyms, SynonymKind kind, Str theirs, Str ours) {
    LIST_PUSH(&arena, *synonyms, (Synonym){kind, arena_copy(&arena, theirs), arena_copy(&arena, ours)});
}

Status synonyms_load(Str text, const char *path, Error *err) {
    for (size_t number = 1; text.len; number++) {
        Str whole = str_take_line(&text), ours = str_trim_white(str_take_until(&whole, '#'));
        if (!ours.len) continue;
        Str left = str_take_until(&ours, '='), word = {left.ptr, 0};
        while (word.len < left.len && !is_white(word.ptr[word.len])) word.len++;
        Str theirs = str_trim_white(str_skip(left, word.len));
        SynonymKind kind = 0;
        while (kind < COUNT_OF(kind_names) && !str_is_keyword(word, kind_names[kind])) kind++;
        if (kind == COUNT_OF(kind_names) || !theirs.len || !str_trim_white(ours).len)
            return fail(err, "%s:%zu: expected attribute, function or type, and then THEIRS = OURS", path,
                        number);
        if (find(&known, kind, theirs))
            return fail(err, "%s:%zu: \"%.*s\" is listed twice", path, number, STR_SHOWN(theirs));
        add(&known, kind, theirs, str_trim_white(ours));
    }
    return OK;
}

Str synonyms_find(SynonymKind kind, Str name) {
    const Synonym *synonym = find(&known, kind, name);
    return synonym ? synonym->ours : STR_BLANK;
}

void synonyms_note_unknown(SynonymKind kind, const Suggestion *suggestion) {
    if (suggestion->unknown.len && unknown.count < MOST_UNKNOWN && !find(&unknown, kind, suggestion->unknown))
        add(&unknown, kind, suggestion->unknown, suggestion->best);
}

/* The lines are comments, since a guess must not take effect until someone has checked it. */
Str synonyms_draft(void) {
    if (!unknown.count) return STR_BLANK;
    Buffer text = {0};
    buffer_add(&text, STR("# For -synonyms FILE. Complete or correct each line, and remove its #.\n"));
    FOR_EACH (each, unknown)
        buffer_printf(&text, "# %s %s =%s%s\n", kind_names[each->kind], each->theirs.ptr,
                      each->ours.len ? " " : "", each->ours.ptr);
    Str draft = arena_copy(&arena, buffer_text(&text));
    buffer_free(&text);
    return draft;
}
