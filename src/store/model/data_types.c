#include "store/model/data_types.h"

#include "flow/table.h"
#include "ops/squash.h"
#include "value/number_print.h"

enum { LEAST, GREATEST, DECIMALS, EXTENT_PARTS };
#define ANY_DECIMALS (-1)

/* A Summary takes the first that holds it. */
typedef struct {
    const char *name;
    int decimals;
    const char *least, *greatest;
} NumericType;

static const NumericType numeric_types[] = {
    {"Integer", 0, "-2147483648", "2147483647"},
    {"Long Integer", 0, "-9223372036854775808", "9223372036854775807"},
    {"Decimal Integer", 2, "-21474836.48", "21474836.47"},
    {"Decimal Long Integer", 2, "-92233720368547758.08", "92233720368547758.07"},
    {"Double", ANY_DECIMALS, "-1.797693134862315e308", "1.797693134862315e308"},
    {"Float", ANY_DECIMALS, "-3.402823e38", "3.402823e38"},
    {"Byte", 0, "-128", "127"},
    {"Short", 0, "-32768", "32767"},
    {"Unsigned Byte", 0, "0", "255"},
    {"Unsigned Short", 0, "0", "65535"},
    {"Unsigned Integer", 0, "0", "4294967295"},
};

static const NumericType *find_numeric(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(numeric_types); i++)
        if (str_is_keyword(str_of(name), numeric_types[i].name)) return &numeric_types[i];
    return NULL;
}

Status model_data_type_find(const char *spelling, const char **name, Error *err) {
    const NumericType *type = find_numeric(spelling);
    *name = type ? type->name : "String";
    if (type || str_is_keyword(str_of(spelling), "String")) return OK;
    error_set(err, "unknown data type \"%s\"; the types are String", spelling);
    for (size_t i = 0; i < COUNT_OF(numeric_types); i++) error_append(err, ", %s", numeric_types[i].name);
    return FAILED;
}

static void update_decimals(const Aggregate *self, const GroupedRows *rows) {
    for (size_t row = 0; row < rows->batch->row_count; row++) {
        int64_t *most = aggregate_state(self, rows->groups[row]), scale = rows->amounts->numbers[row].scale;
        if (scale > *most || scale == SCALE_DOUBLE)
            *most = MAX(*most, wide_reduce(amounts_wide(rows->amounts, row)).scale);
    }
}

static void merge_decimals(void *state, void *later, Arena *arena) {
    (void)arena;
    *(int64_t *)state = MAX(*(int64_t *)state, *(int64_t *)later);
}

static const AggregateClass most_decimals = {sizeof(int64_t), .reads_numbers = true,
                                             .update = update_decimals, .merge = merge_decimals,
                                             .finish = aggregate_finish_integer};

Measurement *model_measurement_new(Model *model, Flow *core_rows) {
    static const AggregateClass *const classes[EXTENT_PARTS] = {&aggregate_min, &aggregate_max,
                                                                &most_decimals};
    Arena *arena = &core_rows->task->arena;
    const ModelFields *fields = &model->fields[LEVEL_CORE];
    Measurement *measurement = ARENA_NEW(arena, Measurement);
    *measurement = (Measurement){.model = model, .types = ARENA_ZEROED(arena, ColumnType, fields->count)};
    SquashPlan plan = {0};
    LIST_PUSH(arena, plan.aggregates, (Aggregate){&aggregate_count, "rows", NOT_FOUND});
    for (size_t i = 0; i < fields->count; i++) {
        if (fields->items[i].role != ROLE_SUMMARY && !find_numeric(fields->items[i].data_type)) continue;
        LIST_PUSH(arena, measurement->fields, i);
        for (size_t part = 0; part < EXTENT_PARTS; part++)
            LIST_PUSH(arena, plan.aggregates,
                      (Aggregate){classes[part], arena_printf(arena, "%zu.%zu", i, part), i});
    }
    measurement->extents = squash_new(core_rows, core_rows->name, &plan);
    flow_need_all(measurement->extents);
    return measurement;
}

/* Blank is 0, which every type holds. */
static Wide wide_of_text(Str text) {
    Wide value;
    return number_read_plain(text, &value) ? value : (Wide){0, 0};
}

/* The part of the extent that the type cannot hold, or EXTENT_PARTS. */
static size_t find_misfit(const NumericType *type, const Wide *extent) {
    if (wide_compare(extent[LEAST], wide_of_text(str_of(type->least))) < 0) return LEAST;
    if (wide_compare(extent[GREATEST], wide_of_text(str_of(type->greatest))) > 0) return GREATEST;
    return type->decimals != ANY_DECIMALS && extent[DECIMALS].units > type->decimals ? DECIMALS
                                                                                     : EXTENT_PARTS;
}

/* What 18 digits cannot hold is stored as its decimal text, so nothing is ever rounded. */
static ColumnType storage_for(const Wide *extent) {
    const int decimals = (int)extent[DECIMALS].units;
    for (size_t end = LEAST; end <= GREATEST; end++) {
        int64_t units;
        if (decimals > NUMBER_DIGITS || !wide_to_units(extent[end], decimals, &units) || !number_fits(units))
            return (ColumnType){DATA_STRING};
    }
    return (ColumnType){decimals ? DATA_DECIMAL : DATA_INTEGER, decimals};
}

static Status settle_field(ModelField *field, const Wide *extent, Arena *arena, Error *err) {
    const NumericType *type = find_numeric(field->data_type);
    if (!type) {
        for (type = numeric_types;
             type->decimals != ANY_DECIMALS && find_misfit(type, extent) != EXTENT_PARTS;)
            type++;
        field->data_type = type->name;
        return OK;
    }
    const size_t misfit = find_misfit(type, extent);
    if (misfit == EXTENT_PARTS) return OK;
    return fail(err, "the type %s cannot hold field \"%s\", which has %s%.*s%s", type->name, field->name,
                misfit == DECIMALS ? "a value with " : "the value ",
                STR_SHOWN(wide_print(extent[misfit], arena)), misfit == DECIMALS ? " decimals" : "");
}

Status model_measure(void *context, Error *err) {
    Measurement *measurement = context;
    Table table;
    TRY(table_read(measurement->extents, flow_needed_columns(measurement->extents), SIZE_MAX, &table, err));
    measurement->row_count = table.row_count ? (uint64_t)wide_of_text(table_cell(&table, 0, 0)).units : 0;
    for (size_t i = 0; i < measurement->fields.count; i++) {
        const size_t index = measurement->fields.items[i];
        Wide extent[EXTENT_PARTS];
        for (size_t part = 0; part < EXTENT_PARTS; part++)
            extent[part] = wide_of_text(table.row_count ? table_cell(&table, 0, 1 + i * EXTENT_PARTS + part)
                                                        : STR_BLANK);
        TRY(settle_field(&measurement->model->fields[LEVEL_CORE].items[index], extent,
                         &measurement->extents->task->arena, err));
        measurement->types[index] = storage_for(extent);
    }
    return OK;
}
