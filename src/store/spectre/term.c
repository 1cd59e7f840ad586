#include "store/spectre/term.h"

#include "store/calendar.h"
#include "value/real_columns.h"

#include <stdlib.h>

Scope *scope_new(const Relation *relation) {
    Scope *scope = ARENA_NEW(relation_arena(relation), Scope);
    scope->relation = relation;
    scope->program = program_new(relation->flow, relation->query->name);
    scope->program->decimal_mark = MARK_POINT;
    return scope;
}

bool type_fits(DataType type, char kind) {
    switch (kind) {
    case 'x': return true;
    case 'n': return type == DATA_NULL || type_is_numeric(type);
    case 'd': return type == DATA_NULL || type == DATA_DATE || type == DATA_DATETIME;
    case 'c': return type == DATA_STRING;
    default: return type == DATA_NULL || type == type_of_kind(kind);
    }
}

bool types_widen(const ColumnType *a, const ColumnType *b, ColumnType *common) {
    if (type_is_numeric(a->type) && type_is_numeric(b->type)) {
        const bool takes_b =
            a->type != DATA_DOUBLE && (b->type == DATA_DOUBLE || column_type_scale(b) > column_type_scale(a));
        *common = takes_b ? *b : *a;
        return true;
    }
    const bool agree = a->type == b->type && (a->type != DATA_PERIOD || calendar_is_shared(a, b));
    const bool has_null = a->type == DATA_NULL || b->type == DATA_NULL;
    *common = a->type == DATA_NULL ? *b : *a;
    return agree || has_null;
}

const char *type_shown_name(const ColumnType *type, Arena *arena) {
    const char *calendar = properties_get(&type->properties, "calendar"),
               *period_type = properties_get(&type->properties, "period-type");
    if (type->type == DATA_PERIOD && calendar && period_type)
        return arena_printf(arena, "%s %s period", calendar, period_type);
    return type->type == DATA_NULL ? "null" : column_type_name(type, arena);
}

/* Other writers' nan and inf count as unknown. */
HOT_KERNEL(is_unknown_cell, "f:v") {
    if (value_holds_number(&args[0]) || !args[0].text.len) return give_whole(result, false);
    return give_whole(result, cell_is_unknown(args[0].text) ||
                                  (call->expr->prepared && is_letter(str_end(args[0].text)[-1])));
}

/* A stored double has up to 17 digits, of which only 15 count in a comparison. */
HOT_KERNEL(read_double, "n:v") {
    Number number;
    TRY(call_read_number(call, 0, &args[0], &number));
    if (!number_is_exact(number) || llabs(number.units) < powers_of_ten[DOUBLE_DIGITS])
        return give_number(result, number);
    return give_number(result, number_of_double(number_to_double(number)));
}

/* Spares a double the rounding to 15 digits with which a number leaves a formula. */
HOT_KERNEL(write_double, "v:v") {
    *result = args[0];
    if (value_holds_number(&args[0]) && args[0].number.scale == SCALE_DOUBLE)
        *result = value_of_text(cell_of_double(args[0].number.real, call->arena));
    return OK;
}

static Status write_doubles(Call *call, const Operand *args, size_t count, void *results) {
    Operand shortened = args[0];
    if (shortened.form == COLUMN_NUMBERS && shortened.mask) {
        Number *numbers =
            memcpy(ARENA_ARRAY(call->arena, Number, count), shortened.data, count * sizeof *numbers);
        reals_to_numbers(numbers, count);
        shortened.data = numbers;
    }
    return write_double_batch(call, &shortened, count, results);
}

static Term term_of_member(Scope *scope, const Member *member) {
    static const Function is_unknown = {"#is_unknown", "f:v", .row = is_unknown_cell, is_unknown_cell_batch},
                          as_double = {"#double", "n:v", .row = read_double, read_double_batch};
    const bool is_double = member->type.type == DATA_DOUBLE;
    Expr *cell = expr_column(scope->program, member->place);
    Term term = term_of(
        scope, member->type, is_double ? node_call(scope, &as_double, NULL, &cell, 1) : cell,
        member->may_be_unknown ? node_call(scope, &is_unknown, is_double ? member : NULL, &cell, 1) : NULL);
    term.is_never_null = !member->may_be_null && !member->may_be_unknown;
    term.member = member;
    term.cell = cell;
    return term;
}

Expr *term_cell(Scope *scope, const Term *term) {
    static const Function in_full = {"#in_full", "v:v", .row = write_double, write_doubles};
    if (term->cell) return term->cell;
    Expr *cell =
        term->type.type == DATA_DOUBLE ? node_call(scope, &in_full, NULL, &term->value, 1) : term->value;
    return node_if(scope, term->unknown, expr_text(scope->program, CELL_UNKNOWN, TYPE_TEXT), cell);
}

static Status compile_number(Scope *scope, const Syntax *syntax, Term *term, Error *err) {
    Expr *number = expr_literal_number(scope->program, str_of(syntax->text));
    const bool is_double = strpbrk(syntax->text, ".eE");
    if (!number || number_is_blank(number->constant.number))
        return syntax_fail(syntax, err, "this number is too large");
    /* Past 18 digits an integer stays exact only as text. */
    if (!is_double && !number_is_exact(number->constant.number))
        number = expr_text(scope->program, str_of(syntax->text), TYPE_TEXT);
    *term = term_of(scope, (ColumnType){is_double ? DATA_DOUBLE : DATA_INTEGER}, number, NULL);
    return OK;
}

static bool word_fits(const Word *word, const Term *args, size_t count) {
    for (size_t i = 0; i < count && word_takes(word, count); i++)
        if (!type_fits(args[i].type.type, word_arg_kind(word, i))) return false;
    return word_takes(word, count);
}

Status word_refuse_types(WordCall *call) {
    error_set(call->err, "%s cannot take ", word_shown_name(call->word));
    for (size_t i = 0; i < call->count; i++)
        error_append(call->err, "%s%s",
                     !i                    ? ""
                     : i + 1 < call->count ? ", "
                                           : " and ",
                     type_shown_name(&call->args[i].type, scope_arena(call->scope)));
    if (call->syntax->word->usage) error_append(call->err, ": %s", call->syntax->word->usage);
    return FAILED;
}

static Status choose_word(WordCall *call) {
    const Word *word = call->word;
    for (; !word_fits(word, call->args, call->count); word++)
        if (!word[1].name || strcmp(word[1].name, word->name) != 0) return word_refuse_types(call);
    call->word = word;
    for (size_t i = 0; i < call->count; i++) {
        Term *arg = &call->args[i];
        const char kind = word_arg_kind(word, i);
        if (kind == 'c' && arg->value->kind != EXPR_CONSTANT)
            return fail(call->err, "argument %zu of %s must be the same in every row", i + 1,
                        word_shown_name(word));
        if (kind == 'd' && arg->type.type == DATA_DATETIME)
            TRY(word_formula(call, "#day_of($1)", arg, 1, arg));
    }
    return OK;
}

static Status lower_word(WordCall *call, Term *result) {
    TRY(choose_word(call));
    const Word *word = call->word;
    Scope *scope = call->scope;
    if (word->lower) return word->lower(call, result);
    if (word->means) return word_formula(call, word->means, call->args, call->count, result);
    *result = word_apply(call, word->calc ? function_find(str_of(word->calc)) : &word->kernel, NULL,
                         call->args, call->count, (ColumnType){type_of_kind(word->signature[0])});
    if (!word->is_partial) return OK;
    Expr *has_null = NULL, *is_blank = term_is_blank(scope, result);
    for (size_t i = 0; i < call->count; i++)
        has_null = node_or(scope, has_null, term_is_blank(scope, &call->args[i]));
    if (has_null) is_blank = node_and(scope, is_blank, node_apply(scope, "not", has_null, NULL));
    result->unknown = node_or(scope, result->unknown, is_blank);
    return OK;
}

static Status compile_call(Scope *scope, const Syntax *syntax, Term *term, Error *err) {
    WordCall call = {scope,
                     syntax->word,
                     syntax,
                     ARENA_ARRAY(scope_arena(scope), Term, syntax->args.count),
                     syntax->args.count,
                     err};
    for (size_t i = 0; i < call.count; i++)
        TRY(term_compile(scope, syntax->args.items[i], &call.args[i], err));
    /* A word's own formula is reported as the word is. */
    scope->word_depth++;
    Status status = lower_word(&call, term);
    if (status == OK && scope->status != OK) {
        *err = scope->failure;
        status = FAILED;
    }
    return --scope->word_depth ? status : syntax_blame(syntax, status, err);
}

Status term_compile(Scope *scope, const Syntax *syntax, Term *term, Error *err) {
    const Member *member;
    if (syntax->kind == SYNTAX_CALC || (syntax->kind == SYNTAX_CALL && word_is_summary(syntax->word)))
        return syntax_fail(syntax, err, "%s works on a set of records, but here there is a single one",
                           syntax->word ? word_shown_name(syntax->word) : "calc");
    switch (syntax->kind) {
    case SYNTAX_NUMBER: return compile_number(scope, syntax, term, err);
    case SYNTAX_STRING:
        *term = term_of(scope, (ColumnType){DATA_STRING},
                        expr_text(scope->program, str_of(syntax->text), TYPE_STRING), NULL);
        return OK;
    case SYNTAX_VALUE:
        TRY(syntax_blame(syntax, relation_require(scope->relation, syntax->text, &member, err), err));
        *term = term_of_member(scope, member);
        return OK;
    case SYNTAX_TERM: *term = *syntax->term; return OK;
    default: return compile_call(scope, syntax, term, err);
    }
}

Status term_compile_condition(Scope *scope, const Syntax *syntax, Term *term, Error *err) {
    TRY(term_compile(scope, syntax, term, err));
    if (type_fits(term->type.type, 'b')) return OK;
    return syntax_fail(syntax, err, "a condition must be true or false, but this is of type %s",
                       type_shown_name(&term->type, scope_arena(scope)));
}

Status term_constant_text(const Syntax *syntax, const char *user, const char **text, Error *err) {
    *text = syntax->text;
    if (syntax->kind == SYNTAX_STRING) return OK;
    if (!syntax->has_bare_value && !syntax->has_summary) {
        Query query = {.task = syntax->source->tag->file->task, .name = user};
        const Relation nothing = relation_of_one_row(&query);
        Term term;
        TRY(term_compile(scope_new(&nothing), syntax, &term, err));
        if (term.type.type == DATA_STRING && term.value->kind == EXPR_CONSTANT) {
            *text = word_constant(&(WordCall){.syntax = syntax, .args = &term}, 0);
            return OK;
        }
    }
    return syntax_fail(syntax, err, "%s needs a string that is the same in every row", user);
}

const char *word_constant(const WordCall *call, size_t index) {
    Arena *arena = syntax_arena(call->syntax);
    return arena_copy(arena, value_text(&call->args[index].value->constant, arena)).ptr;
}

Status word_formula(WordCall *call, const char *formula, const Term *terms, size_t count, Term *result) {
    const Syntax **args = ARENA_ARRAY(scope_arena(call->scope), const Syntax *, count), *syntax;
    for (size_t i = 0; i < count; i++) {
        Syntax *arg = syntax_leaf(call->syntax, SYNTAX_TERM, "");
        arg->term = &terms[i];
        args[i] = arg;
    }
    Term compiled; /* since the result may be one of the terms */
    TRY(syntax_fill(call->syntax, formula, args, &syntax, call->err));
    TRY(term_compile(call->scope, syntax, &compiled, call->err));
    *result = compiled;
    return OK;
}

Term word_apply(WordCall *call, const Function *kernel, const void *prepared, const Term *terms, size_t count,
                ColumnType type) {
    Scope *scope = call->scope;
    const Signature signature = function_signature(kernel);
    Expr **args = ARENA_ARRAY(scope_arena(scope), Expr *, count);
    for (size_t i = 0; i < count; i++) {
        const char kind = signature.kinds[MIN(i, strlen(signature.kinds) - 1)];
        args[i] = is_one_of(kind, "nio") ? term_number(scope, &terms[i]) : terms[i].value;
    }
    return term_of(scope, type, node_call(scope, kernel, prepared, args, count),
                   terms_unknown(scope, terms, count));
}

Status word_unify(WordCall *call, Term *const *terms, size_t count, bool reads_literals, ColumnType *type) {
    const Term *model = NULL;
    for (size_t i = 0; i < count; i++) {
        const DataType found = terms[i]->type.type;
        if (found == DATA_DATETIME || (!model && (found == DATA_DATE || found == DATA_PERIOD)))
            model = terms[i];
    }
    *type = (ColumnType){DATA_NULL};
    for (size_t i = 0; i < count; i++) {
        Term *term = terms[i];
        if (model && model->type.type == DATA_DATETIME && term->type.type == DATA_DATE)
            TRY(word_formula(call, "datetime($1, 0)", term, 1, term));
        if (model && reads_literals && term->type.type == DATA_STRING && term->value->kind == EXPR_CONSTANT)
            TRY(word_read_literal(call, model->type, term));
        if (!types_widen(type, &term->type, type)) return word_refuse_types(call);
    }
    return OK;
}
