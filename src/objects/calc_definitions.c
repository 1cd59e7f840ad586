#include "objects/calc_definitions.h"

#include "expr/calc_parser.h"
#include "expr/evaluate.h"
#include "flow/table.h"
#include "objects/dirty_cells.h"
#include "ops/compute.h"

enum { NAME, VALUE, PERSISTENT, INITIAL_VALUE, UPDATE, PART_COUNT };

const Attribute calc_definition_attributes[] = {
    [NAME] = {"name", AS_STRING, "The column to define.", IS_REQUIRED, "column"},
    [VALUE] = {"value", AS_STRING, "Its formula.", IS_REQUIRED | IS_FORMULA, "calc_str"},
    [PERSISTENT] = {"persistent", AS_BOOLEAN,
                    "Within this object, the name means its value in the row before.", .label = "Persist",
                    .fallback = "false"},
    [INITIAL_VALUE] = {"initial_value", AS_STRING, "What a persistent name means in the first row.",
                       .fallback = ""},
    [UPDATE] =
        {"update", AS_BOOLEAN,
         "Replaces the input column of this name. Within this object, the name still means the old value.",
         .fallback = "false"},
    {0},
};

typedef struct {
    Filled text;
    const Settings *settings; /* NULL if it came from a flow */
    bool is_compiling;
    Expr *previous_value;
} Source;

typedef struct {
    CalcNames names;
    const Binding *binding;
    Program *program;
    Schema defined;
    LIST(Formula) formulas;
    LIST(Source) sources;
    Indexes order;
} Definitions;

static Status blame(const Definitions *definitions, size_t index, const char *attribute, Error *err) {
    const Settings *settings = definitions->sources.items[index].settings;
    if (err->place[0]) return FAILED; /* the fault is in a calc that this one uses */
    error_prepend(err, "calc \"%s\": ", definitions->formulas.items[index].name);
    settings_locate(settings ? settings : definitions->binding->settings,
                    settings ? attribute : "calc_list_input", err);
    return FAILED;
}

static Status define(Definitions *definitions, Formula formula, Source source, Error *err) {
    Arena *arena = &definitions->program->task->arena;
    size_t index = definitions->formulas.count;
    LIST_PUSH(arena, definitions->formulas, formula);
    LIST_PUSH(arena, definitions->sources, source);
    schema_add(&definitions->defined, (Field){.name = formula.name}, arena);
    if (formula.name[0] && schema_find(&definitions->defined, str_of(formula.name)) == index) return OK;
    error_set(err, formula.name[0] ? "it is defined twice" : "a calc needs a name");
    return blame(definitions, index, "name", err);
}

static Status define_from_script(Definitions *definitions, Error *err) {
    const Settings *settings = definitions->binding->settings;
    for (size_t i = 0; i < settings_count(settings, "calcs"); i++) {
        const Settings *calc = settings_item(settings, "calcs", i)->object;
        Formula formula = {.name = settings_string(calc, "name"),
                           .replaces = settings_boolean(calc, "update"),
                           .is_persistent = settings_boolean(calc, "persistent"),
                           .initial = str_of(settings_string(calc, "initial_value"))};
        TRY(define(definitions, formula, (Source){settings_get(calc, "value")->filled, calc}, err));
    }
    return OK;
}

static Status read_flag(const Str *parts, size_t part, bool *flag, Error *err) {
    if (!parts[part].len || str_to_boolean(parts[part], flag)) return OK;
    return fail(err, "calc \"%s\": %s is true or false, not \"%.*s\"", parts[NAME].ptr,
                calc_definition_attributes[part].name, STR_SHOWN(parts[part]));
}

static Status define_from_flow(Definitions *definitions, Flow *list, Error *err) {
    Indexes columns = {0};
    size_t places[PART_COUNT];
    for (size_t part = 0; part < PART_COUNT; part++) {
        const Attribute *attribute = &calc_definition_attributes[part];
        size_t column = 0;
        while (column < schema_count(&list->schema) &&
               !attribute_is_named(attribute, str_of(flow_field(list, column)->name)))
            column++;
        if (column == schema_count(&list->schema) && attribute->flags & IS_REQUIRED)
            TRY(flow_find_column(list, attribute->name, &column, err));
        places[part] = column < schema_count(&list->schema) ? columns.count : NOT_FOUND;
        if (places[part] != NOT_FOUND) LIST_PUSH(&list->task->arena, columns, column);
    }
    Table table;
    TRY(table_read(list, columns, MOST_COLUMNS + 1, &table, err));
    for (size_t row = 0; row < table.row_count; row++) {
        Str parts[PART_COUNT];
        for (size_t part = 0; part < PART_COUNT; part++)
            parts[part] = places[part] == NOT_FOUND ? STR_BLANK : table_cell(&table, row, places[part]);
        Formula formula = {.name = parts[NAME].ptr, .initial = parts[INITIAL_VALUE]};
        TRY(read_flag(parts, PERSISTENT, &formula.is_persistent, err));
        TRY(read_flag(parts, UPDATE, &formula.replaces, err));
        TRY(define(definitions, formula, (Source){.text.text = parts[VALUE]}, err));
    }
    return OK;
}

static Status compile(Definitions *definitions, size_t index, Error *err) {
    Formula *formula = &definitions->formulas.items[index];
    Source *source = &definitions->sources.items[index];
    Program *program = definitions->program;
    if (formula->expr) return OK;
    if (source->is_compiling)
        return fail(err,
                    "it depends on itself through \"%s\"; to use the row before, make that calc persistent",
                    formula->name);
    source->is_compiling = true;
    size_t nesting = program->nesting;
    Status status = calc_parse(program, &source->text, &definitions->names, &formula->expr, err);
    program->nesting = nesting;
    /* A stand-in lets `check` go on to the other calcs. */
    if (status != OK) formula->expr = expr_text(program, STR_BLANK, TYPE_TEXT);
    formula->expr->depth =
        0; /* it is evaluated before those that use it, so it adds nothing to their depth */
    LIST_PUSH(&program->task->arena, definitions->order, index);
    return status == OK ? OK : blame(definitions, index, "value", err);
}

static Status resolve(CalcNames *self, Str name, Expr **expr, Error *err) {
    Definitions *definitions = (Definitions *)self;
    const Schema *input = &definitions->program->input->schema;
    size_t index = schema_find(&definitions->defined, name);
    if (index == NOT_FOUND || schema_find(input, name) != NOT_FOUND) return OK;
    const Formula *formula = &definitions->formulas.items[index];
    Source *source = &definitions->sources.items[index];
    if (input->is_open && (formula->replaces || (source->is_compiling && !formula->is_persistent))) return OK;
    if (formula->is_persistent) {
        if (!source->previous_value)
            source->previous_value = expr_state(definitions->program, index, formula->name);
        *expr = source->previous_value;
        return OK;
    }
    TRY(compile(definitions, index, err));
    *expr = formula->expr;
    return OK;
}

/* What on_error tries on each row: all that is sure to be evaluated, and does not depend on the
 * rows before. */
typedef struct {
    const Program *program;
    Exprs parts;
} CalcTrial;

static void collect_parts(CalcTrial *trial, Expr *expr, bool *is_seen) {
    if (is_seen[expr->id]) return;
    is_seen[expr->id] = true;
    if (!(expr->traits & (TRAIT_IN_ORDER | TRAIT_COUNTS_ROWS))) {
        LIST_PUSH(&trial->program->task->arena, trial->parts, expr);
        return;
    }
    for (size_t i = 0; i < (expr->kind == EXPR_CHOICE ? 1 : expr->args.count); i++)
        collect_parts(trial, expr->args.items[i], is_seen);
}

static Status try_parts(void *context, Batch *batch, Error *err) {
    const CalcTrial *trial = context;
    Evaluation evaluation = evaluation_begin(trial->program, batch);
    Column ignored;
    for (size_t i = 0; i < trial->parts.count; i++)
        TRY(evaluate(&evaluation, trial->parts.items[i], &ignored, err));
    return OK;
}

Status calc_definitions_bind(const Binding *binding, Flow *list, Flow **flow, Error *err) {
    Arena *arena = &binding->task->arena;
    CalcTrial *trial = ARENA_NEW(arena, CalcTrial);
    TRY(dirty_cells_bind(binding, try_parts, trial, flow, err));
    Definitions definitions = {
        .names.resolve = resolve, .binding = binding, .program = program_new(*flow, binding->name)};
    definitions.names.defined = &definitions.defined;
    TRY(define_from_script(&definitions, err));
    if (list)
        TRY(settings_blame(binding->settings, "calc_list_input", define_from_flow(&definitions, list, err),
                           err));
    bool is_unknown = list && list->schema.is_open && binding->task->session->mode == MODE_CHECK;
    if (!definitions.formulas.count && !is_unknown)
        return settings_fail(binding->settings, "calcs", err, "at least one calc must be defined");
    if (is_unknown) (*flow)->schema.is_open = true;
    for (size_t i = 0; i < definitions.formulas.count; i++)
        TRY(binding_tolerate(binding, compile(&definitions, i, err), err));
    trial->program = definitions.program;
    bool *is_seen = ARENA_ZEROED(arena, bool, definitions.program->nodes.count);
    for (size_t i = 0; i < definitions.order.count && dirty_cells_are_set_aside(binding->settings); i++)
        collect_parts(trial, definitions.formulas.items[definitions.order.items[i]].expr, is_seen);
    *flow = compute_new(definitions.program, definitions.formulas.items, definitions.order);
    return OK;
}
