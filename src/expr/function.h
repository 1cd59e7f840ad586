/* Functions of formulas. Each file in functions/ defines one family as a table named after the file, such as
 * functions_numeric, and the build finds it. The tables drive parsing, did-you-mean, help and the reference.
 *
 * A function is written once, for one row. The evaluator loops it over a batch; BATCH_KERNEL compiles that
 * same loop with the function inlined, for those that are hot.
 *
 * A signature is the result's ExprType, a colon, and a letter for each argument. "[" comes before the
 * optional ones, and a final "*" repeats the last.
 *
 *   t  text               n  number; blank text is 0    i  whole number, in number.units
 *   v  any value, as is   o  number, or blank           f  truth: number.units is 0 or 1
 *
 * The converter for a letter is the hidden function named "#" and that letter, so a family can add its own.
 * If an argument of any letter but t, v, o or f comes out blank, the result is blank and the function is not
 * called. */
#pragma once

#include "expr/expr.h"
#include "value/number_print.h"

typedef struct {
    const Expr *expr;
    const Program *program;
    Arena *arena; /* for results */
    Error *err;
    size_t arg_count;
    /* These mean nothing while a constant is folded. */
    const Batch *batch;
    const uint32_t *batch_rows; /* which of the batch's rows are being evaluated; NULL for all */
    size_t index;               /* among those */
    uint64_t rows_before;       /* with TRAIT_COUNTS_ROWS */
} Call;

/* A column made ready for a loop. */
typedef struct {
    const void *data;
    size_t mask; /* 0 for a constant, else all ones */
    ColumnForm form;
    ValueKind kind;
} Operand;

/* Sets the member of *result that the signature's type calls for; all of it for TYPE_ANY. Text must be
 * padded. */
typedef Status RowKernel(Call *call, const Value *args, Value *result);
/* Fills an array of the form that column_form_of gives. On failure, call->index is the row at fault. */
typedef Status BatchKernel(Call *call, const Operand *args, size_t count, void *results);

typedef struct Function {
    const char *name;
    const char *signature;
    const char *usage; /* as help shows it */
    const char *help;
    RowKernel *row;
    BatchKernel *batch;  /* may be NULL */
    const char *aliases; /* such as "pow|power" */
    unsigned traits;
    /* Work done once, at binding, such as compiling a constant pattern. May be NULL. */
    Status (*prepare)(Program *program, Expr *call, Error *err);
    /* For a function that is only a spelling of other nodes. Its arguments arrive unconverted. */
    Status (*build)(Program *program, Exprs args, Expr **expr, Error *err);
    /* Tried before `batch` when the arguments are COLUMN_UNITS and a constant. False if it cannot. May be
     * NULL. */
    bool (*on_units)(const int64_t *units, int scale, size_t count, Value constant, void *results);
} Function;

typedef struct {
    const char *name;
    const Function *functions; /* ends with a zeroed one */
} FunctionFamily;

/* Ends with a zeroed one. */
extern const FunctionFamily function_families[];

/* By name or alias, in any case; NULL if there is none. */
const Function *function_find(Str name);
COLD void function_explain_unknown(Str name, Error *err);

static inline bool function_is_hidden(const Function *function) {
    return function->name[0] == '#';
}

typedef struct {
    ExprType result;
    char kinds[16];
    size_t least, most; /* arguments */
} Signature;

Signature function_signature(const Function *function);

static inline ValueKind value_kind_of(ExprType type) {
    return type == TYPE_TEXT ? VALUE_TEXT : type == TYPE_STRING ? VALUE_STRING : VALUE_NUMBER;
}

static inline ColumnForm column_form_of(ExprType type) {
    return type == TYPE_NUMBER ? COLUMN_NUMBERS
           : type == TYPE_FLAG ? COLUMN_FLAGS
           : type == TYPE_ANY  ? COLUMN_VALUES
                               : COLUMN_TEXT;
}

static inline Str value_text(const Value *value, Arena *arena) {
    return value_holds_number(value) ? number_print(value->number, arena) : value->text;
}

static inline Value value_blank_of(ExprType type) {
    if (type == TYPE_NUMBER || type == TYPE_FLAG)
        return value_of_number(type == TYPE_FLAG ? number_exact(0, 0) : NUMBER_BLANK);
    return (Value){.text = STR_BLANK, .kind = type == TYPE_STRING ? VALUE_STRING : VALUE_TEXT};
}

static inline bool kind_spreads_blank(char kind) {
    return kind != 't' && kind != 'v' && kind != 'o' && kind != 'f';
}

static inline size_t call_batch_row(const Call *call) {
    return call->batch_rows ? call->batch_rows[call->index] : call->index;
}

/* Calls the function for one row, with arguments that the nodes below gave. */
static inline MUST_USE Status call_row(Call *call, Value *args, Value *result) {
    const Expr *expr = call->expr;
    for (size_t i = 0; i < call->arg_count; i++) {
        char kind = expr->arg_kinds[i];
        if (kind == 't') args[i] = value_of_text(value_text(&args[i], call->arena));
        if (kind_spreads_blank(kind) && number_is_blank(args[i].number)) {
            *result = value_blank_of(expr->type);
            return OK;
        }
    }
    result->kind = value_kind_of(expr->type);
    return expr->function->row(call, args, result);
}

/* Reads argument `index` as a number, by the notation of its column. Blank stays blank. */
static ALWAYS_INLINE Status call_read_number(Call *call, size_t index, const Value *arg, Number *number) {
    if (value_holds_number(arg)) {
        *number = arg->number;
        return OK;
    }
    const Expr *from = call->expr->args.items[index];
    Reading reading = number_read(arg->text, from->notation, number);
    if (LIKELY(reading <= READ_BLANK)) return OK;
    number_read_explain(reading, arg->text, from->column_name, call->err);
    return FAILED;
}

MUST_USE Status call_check_utf8(Call *call, Str text);

/* Room for a result of `count` pieces of `piece_bytes`, which arena_claim then takes. Enforces the limit. */
static inline MUST_USE Status call_reserve(Call *call, size_t count, size_t piece_bytes, char **room) {
    size_t bytes;
    bool is_too_long = __builtin_mul_overflow(count, piece_bytes, &bytes) || bytes > LONGEST_VALUE_BYTES;
    *room = arena_reserve(call->arena, is_too_long ? 0 : bytes);
    return is_too_long ? fail(call->err, "the result of %s is longer than the limit of 64 MiB",
                              call->expr->function->name)
                       : OK;
}

/* A load that spans two recent stores must wait for both to reach the cache. So a value is written in one
 * piece, for whatever reads it next, and a result is read word by word. */
static ALWAYS_INLINE void operand_load(const Operand *operand, size_t row, Value *value) {
    row &= operand->mask;
    if (operand->form == COLUMN_VALUES) {
        *value = ((const Value *)operand->data)[row];
        return;
    }
    typedef int64_t Words __attribute__((vector_size(sizeof(Number))));
    store16(value, operand->form == COLUMN_FLAGS ? (Bytes16)(Words){((const uint8_t *)operand->data)[row], 0}
                                                 : load16((const Str *)operand->data + row));
    value->kind = operand->kind;
}

static ALWAYS_INLINE Value operand_value(const Operand *operand, size_t row) {
    Value value;
    operand_load(operand, row, &value);
    return value;
}

static ALWAYS_INLINE void results_store(void *results, ExprType type, size_t row, const Value *value) {
    if (type == TYPE_FLAG) {
        ((uint8_t *)results)[row] = (uint8_t)value->number.units;
    } else if (type == TYPE_NUMBER || type == TYPE_ANY) {
        Number *to = type == TYPE_ANY ? &((Value *)results)[row].number : (Number *)results + row;
        to->units = value->number.units;
        to->scale = value->number.scale;
        if (type == TYPE_ANY) ((Value *)results)[row].kind = value->kind;
    } else {
        ((Str *)results)[row] = (Str){value->text.ptr, value->text.len};
    }
}

#define MOST_INLINED_ARGS 3

static ALWAYS_INLINE Status map_inlined(Call *call, const Operand *operands, size_t count, void *results,
                                        RowKernel *kernel, const char *signature) {
    const ExprType type = (ExprType)signature[0];
    const size_t width = __builtin_strlen(signature) - 2, arg_count = call->arg_count;
    Operand in[MOST_INLINED_ARGS];
    for (size_t i = 0; i < width; i++) in[i] = operands[MIN(i, arg_count - 1)];
    for (size_t row = 0; row < count; row++) {
        Value args[MOST_INLINED_ARGS], result = value_blank_of(type);
        bool is_blank = false;
#pragma GCC unroll 3
        for (size_t i = 0; i < width; i++) {
            char kind = signature[2 + i];
            if (kind == 't')
                args[i] = value_of_text(((const Str *)in[i].data)[row & in[i].mask]);
            else if (kind_spreads_blank(kind))
                args[i] = value_of_number(number_at(in[i].data, row & in[i].mask));
            else
                operand_load(&in[i], row, &args[i]);
            is_blank |=
                kind_spreads_blank(kind) && UNLIKELY(number_is_blank(args[i].number)) && i < arg_count;
        }
        if (LIKELY(!is_blank) && UNLIKELY(kernel(call, args, &result) != OK)) {
            call->index = row;
            return FAILED;
        }
        results_store(results, type, row, &result);
    }
    return OK;
}

/* Defines kernel_batch from an ALWAYS_INLINE row kernel of one to three arguments. The signature is the
 * function's, without "[". An optional argument that is left out holds garbage. */
#define BATCH_KERNEL(kernel, signature)                                                          \
    static Status kernel##_batch(Call *call, const Operand *args, size_t count, void *results) { \
        return map_inlined(call, args, count, results, kernel, signature);                       \
    }

/* The head of a row kernel. */
#define KERNEL(name)                                                                                  \
    static Status name(__attribute__((unused)) Call *call, __attribute__((unused)) const Value *args, \
                       Value *result)
/* The head of one that also gets a name_batch. */
#define HOT_KERNEL(name, signature) \
    ALWAYS_INLINE KERNEL(name);     \
    BATCH_KERNEL(name, signature)   \
    ALWAYS_INLINE KERNEL(name)

static inline Status give_text(Value *result, Str text) {
    result->text = text;
    return OK;
}

static inline Status give_number(Value *result, Number number) {
    result->number = number;
    return OK;
}

/* Also for flags. */
static inline Status give_whole(Value *result, int64_t whole) {
    return give_number(result, number_exact(whole, 0));
}

/* Gives the text that was written, up to `end`, in the room last reserved in the call's arena. */
static inline Status give_written(Call *call, Value *result, const char *end) {
    return give_text(result, arena_claim(call->arena, (size_t)(end - call->arena->next)));
}
