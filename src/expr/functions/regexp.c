/* Regular expressions, by PCRE2 and its JIT compiler. Patterns work on characters, and \w and the like know
 * accented letters. */
#include "expr/compiled_argument.h"
#include "expr/functions/characters.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Ends a pattern that backtracks without end within a second or so. */
#define MATCH_LIMIT 10000000
#define MOST_STACK_BYTES (16 * MIB)

typedef struct {
    pcre2_code *code;
    uint32_t group_count;
    bool is_native; /* some systems forbid making code at run time */
} Pattern;

/* One worker's. Its parts are made on first use. */
typedef struct {
    pcre2_match_data *data;
    const PCRE2_SIZE *offsets; /* in data: each group's start and end */
    uint32_t group_room;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    Buffer replaced;
} Matcher;

static void append_reason(int code, Error *err) {
    PCRE2_UCHAR reason[160];
    pcre2_get_error_message(code, reason, sizeof reason);
    error_append(err, ": %s", (const char *)reason);
}

static Status compile(Str text, Arena *arena, const void **compiled, Error *err) {
    int fault;
    PCRE2_SIZE offset;
    Pattern *pattern = ARENA_NEW(arena, Pattern);
    *compiled = pattern;
    pattern->code = pcre2_compile((PCRE2_SPTR)text.ptr, text.len,
                                  PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C, &fault, &offset, NULL);
    if (!pattern->code) {
        error_set(err, "bad regular expression \"%.*s\", after byte %zu", STR_SHOWN(text), offset);
        append_reason(fault, err);
        return FAILED;
    }
    size_t native_bytes = 0;
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_JITSIZE, &native_bytes);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &pattern->group_count);
    pattern->is_native = native_bytes > 0;
    return OK;
}

static void release_pattern(void *pattern) {
    pcre2_code_free(((Pattern *)pattern)->code);
}

static void release_matcher(void *subject) {
    Matcher *matcher = subject;
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    buffer_free(&matcher->replaced);
}

static Status prepare(Program *program, Expr *call, Error *err) {
    static const ArgumentLanguage language = {compile, release_pattern};
    TRY(compiled_argument_prepare(program, call, 1, &language, err));
    void **matchers = task_per_worker(program->task, sizeof(Matcher));
    for (size_t i = 0; i < program->task->session->thread_count; i++)
        task_defer(program->task, release_matcher, matchers[i]);
    ((CompiledArgument *)call->prepared)->more = (void *)matchers;
    return OK;
}

static COLD Status fit_matcher(Matcher *matcher, const Pattern *pattern, Error *err) {
    release_matcher(matcher);
    *matcher = (Matcher){.data = pcre2_match_data_create(pattern->group_count + 1, NULL),
                         .context = pcre2_match_context_create(NULL),
                         .stack = pcre2_jit_stack_create(32 * KIB, MOST_STACK_BYTES, NULL)};
    if (!matcher->data || !matcher->context) return fail(err, "out of memory for a regular expression");
    matcher->offsets = pcre2_get_ovector_pointer(matcher->data);
    matcher->group_room = pattern->group_count + 1;
    pcre2_set_match_limit(matcher->context, MATCH_LIMIT);
    pcre2_set_heap_limit(matcher->context, MOST_STACK_BYTES / KIB);
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    return OK;
}

typedef struct {
    const Pattern *pattern;
    Matcher *matcher;
    Str subject;
    int64_t found_groups; /* of the latest match, with the whole as one; 0 if there was none */
} Search;

static ALWAYS_INLINE Status search_from(Call *call, Search *search, size_t start) {
    const Matcher *matcher = search->matcher;
    int outcome = (search->pattern->is_native ? pcre2_jit_match : pcre2_match)(
        search->pattern->code, (PCRE2_SPTR)search->subject.ptr, search->subject.len, start,
        PCRE2_NO_UTF_CHECK, matcher->data, matcher->context);
    search->found_groups = MAX(outcome, 0);
    if (LIKELY(outcome >= PCRE2_ERROR_NOMATCH)) return OK;
    error_set(call->err, "%s gave up on \"%.*s\"", call->expr->function->name, STR_SHOWN(search->subject));
    append_reason(outcome, call->err);
    return FAILED;
}

static ALWAYS_INLINE Status search_first(Call *call, const Value *args, Search *search) {
    const void *pattern;
    Chars chars;
    TRY(compiled_argument_get(call, args[1].text, &pattern));
    TRY(chars_of(call, args[0].text, &chars));
    void *const *matchers = ((const CompiledArgument *)call->expr->prepared)->more;
    *search = (Search){pattern, matchers[call_worker_index(call)], args[0].text};
    if (UNLIKELY(search->matcher->group_room <= search->pattern->group_count))
        TRY(fit_matcher(search->matcher, pattern, call->err));
    return search_from(call, search, 0);
}

static ALWAYS_INLINE Status find_group(Call *call, const Search *search, int64_t group, Str *text) {
    if (group < 0 || group > search->pattern->group_count)
        return fail(call->err, "%s: the pattern has no group %lld", call->expr->function->name,
                    (long long)group);
    const PCRE2_SIZE *offsets = search->matcher->offsets + 2 * group;
    bool is_set = group < search->found_groups && offsets[0] != PCRE2_UNSET;
    *text = is_set ? (Str){search->subject.ptr + offsets[0], offsets[1] - offsets[0]} : STR_BLANK;
    return OK;
}

HOT_KERNEL(matches, "f:tt") {
    Search search;
    TRY(search_first(call, args, &search));
    return give_whole(result, search.found_groups > 0);
}

HOT_KERNEL(matched_value, "t:tti") {
    Search search;
    TRY(search_first(call, args, &search));
    return find_group(call, &search, call->arg_count > 2 ? args[2].number.units : 0, &result->text);
}

static ALWAYS_INLINE void add_padded(Buffer *buffer, Str text) {
    copy_padded(buffer_reserve(buffer, text.len), text);
    buffer->len += text.len;
}

static Status add_replacement(Call *call, const Search *search, Str new, Buffer *out) {
    for (size_t i = 0; i < new.len && out->len <= LONGEST_VALUE_BYTES; i++) {
        bool is_escape = new.ptr[i] == '\\' && i + 1 < new.len;
        if (is_escape && is_digit(new.ptr[i + 1])) {
            Str group;
            TRY(find_group(call, search, new.ptr[++i] - '0', &group));
            add_padded(out, group);
        } else {
            i += is_escape && new.ptr[i + 1] == '\\';
            buffer_add_char(out, new.ptr[i]);
        }
    }
    return OK;
}

HOT_KERNEL(replace_matches, "t:ttt") {
    Search search;
    TRY(search_first(call, args, &search));
    if (!search.found_groups) return give_text(result, search.subject);
    Buffer *out = &search.matcher->replaced;
    const PCRE2_SIZE *offsets = search.matcher->offsets;
    size_t copied = out->len = 0;
    while (search.found_groups && out->len <= LONGEST_VALUE_BYTES) {
        add_padded(out, (Str){search.subject.ptr + copied, offsets[0] - copied});
        TRY(add_replacement(call, &search, args[2].text, out));
        copied = offsets[1];
        Str rest = str_skip(search.subject, copied);
        if (offsets[0] == copied) {
            if (!rest.len) break;
            rest = str_skip(rest, first_char(rest).len);
        }
        TRY(search_from(call, &search, search.subject.len - rest.len));
    }
    add_padded(out, str_skip(search.subject, copied));
    char *start;
    TRY(call_reserve(call, out->len, 1, &start));
    return give_written(call, result, copy_padded(start, buffer_text(out)));
}

const Function functions_regexp[] = {
    {"regexp", "f:tt", "regexp(s, pattern)",
     "Whether the PCRE2 pattern matches anywhere in s. A pattern that starts with (?i) ignores case.",
     matches, matches_batch, "regexp_match", .prepare = prepare},
    {"regexp_value", "t:tt[i", "regexp_value(s, pattern [, group])",
     "The first match, or that group of it; blank if there is none.", matched_value, matched_value_batch,
     .prepare = prepare},
    {"regexp_replace", "t:ttt", "regexp_replace(s, pattern, new)",
     "s with every match replaced by new, in which \\0 is the match and \\1 to \\9 are its groups.",
     replace_matches, replace_matches_batch, .prepare = prepare},
    {0},
};
