#include "store/spectre/word.h"

#include "base/log.h"
#include "base/suggest.h"

const WordFamily word_families[] = {
    {"Operators", words_operators},     {"References and logic", words_logic},
    {"Conversions", words_conversions}, {"Dates and periods", words_dates},
    {"Mathematics", words_math},        {"Strings", words_strings},
    {"Summaries", words_summaries},     {0},
};

static Signature signature_of(const Word *word) {
    return function_signature(&(Function){.signature = word->signature});
}

bool word_takes(const Word *word, size_t arg_count) {
    const Signature signature = signature_of(word);
    return arg_count >= signature.least && arg_count <= signature.most;
}

char word_arg_kind(const Word *word, size_t index) {
    const Signature signature = signature_of(word);
    return signature.kinds[MIN(index, strlen(signature.kinds) - 1)];
}

static Status explain_unknown(const char *name, Error *err) {
    if (str_in_keywords(str_of(name), "rank|squash|squash_right"))
        return fail(err, "the function %s is not supported", name);
    Suggestion suggestion = suggestion_for(str_of(name));
    for (const WordFamily *family = word_families; family->name; family++)
        for (const Word *word = family->words; word->name; word++)
            if (word->usage) suggestion_offer(&suggestion, str_of(word->name));
    error_set(err, "unknown function \"%s\"", name);
    suggestion_append(&suggestion, err);
    return FAILED;
}

Status word_find(const char *name, size_t arg_count, const Word **found, Error *err) {
    const Word *namesake = NULL;
    for (const WordFamily *family = word_families; family->name; family++) {
        for (const Word *word = family->words; word->name; word++) {
            if ((name[0] | 0x20) != (word->name[0] | 0x20) || !str_is_keyword(str_of(name), word->name))
                continue;
            *found = word;
            if (word_takes(word, arg_count)) return OK;
            if (!namesake) namesake = word;
        }
    }
    if (!namesake) return explain_unknown(name, err);
    return fail(err, "%s does not take %zu argument%s: %s", namesake->name, arg_count, plural(arg_count),
                namesake->usage ? namesake->usage : namesake->name);
}
