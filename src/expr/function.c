#include "expr/function.h"

#include "base/synonyms.h"
#include "value/text.h"

#define FAMILY(name) extern const Function functions_##name[];
#include "function_families.inc"
#undef FAMILY

const FunctionFamily function_families[] = {
#define FAMILY(name) {#name, functions_##name},
#include "function_families.inc"
    {0}};

static const Function *find_ours(Str name) {
    for (const FunctionFamily *family = function_families; family->name; family++)
        for (const Function *function = family->functions; function->name; function++)
            if (str_is_keyword(name, function->name) || str_in_keywords(name, function->aliases))
                return function;
    return NULL;
}

const Function *function_find(Str name) {
    const Function *function = find_ours(name);
    Str synonym = synonyms_find(SYNONYM_FUNCTION, name);
    return function || !synonym.len ? function : find_ours(synonym);
}

void function_explain_unknown(Str name, Error *err) {
    Suggestion suggestion = suggestion_for(name);
    for (const FunctionFamily *family = function_families; family->name; family++)
        for (const Function *function = family->functions; function->name; function++) {
            if (function_is_hidden(function)) continue;
            suggestion_offer(&suggestion, str_of(function->name));
            suggestion_offer_keywords(&suggestion, function->aliases);
        }
    error_set(err, "unknown function \"%.*s\"", STR_SHOWN(name));
    suggestion_append(&suggestion, err);
    synonyms_note_unknown(SYNONYM_FUNCTION, &suggestion);
}

Signature function_signature(const Function *function) {
    Signature signature = {.result = (ExprType)function->signature[0], .least = SIZE_MAX};
    size_t count = 0;
    const char *letter = function->signature + 2;
    for (; *letter && *letter != '*'; letter++) {
        if (*letter == '[')
            signature.least = count;
        else
            signature.kinds[count++] = *letter;
    }
    signature.least = MIN(signature.least, count);
    signature.most = *letter == '*' ? SIZE_MAX : count;
    return signature;
}

Status call_check_utf8(Call *call, Str text) {
    size_t valid = text_valid_length(text);
    if (valid == text.len) return OK;
    encoding_explain_invalid("UTF-8", str_skip(text, valid), call->err);
    error_prepend(call->err, "%s needs text, but ", call->expr->function->name);
    return FAILED;
}
