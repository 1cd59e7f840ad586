#include "store/spectre/cbases.h"

#include "flow/table.h"
#include "ops/concat.h"
#include "store/typed_text.h"
#include "value/text.h"

/* A filter sees null in a column that only other cBases have. */
static void add_missing_columns(Relation *rows, Cbases cbases, const Syntax *filter) {
    for (size_t i = 0; i < filter->args.count; i++) add_missing_columns(rows, cbases, filter->args.items[i]);
    for (size_t i = 0; i < cbases.count && filter->kind == SYNTAX_VALUE && !relation_find(rows, filter->text);
         i++) {
        const Cbase *other = cbases.items[i];
        for (size_t k = 0; k < other->column_count; k++)
            if (names_equal(other->column_names[k], filter->text))
                LIST_PUSH(relation_arena(rows), rows->members,
                          relation_compute_null(rows, (Member){filter->text, other->types[k]}));
    }
}

Status cbases_rows(Query *query, Cbases cbases, const DiveRequest *request, size_t row_limit, Flow **text,
                   Error *err) {
    Flow **parts = ARENA_ARRAY(&query->task->arena, Flow *, cbases.count);
    const Tag *source = tag_new(query->task, "input", NULL);
    for (size_t i = 0; i < cbases.count; i++) {
        Relation rows = relation_of_cbase(query, cbases.items[i]);
        for (size_t k = 0; k < request->filters.count; k++)
            add_missing_columns(&rows, cbases, request->filters.items[k]);
        for (size_t k = 0; k < request->wanted_columns.count; k++)
            add_missing_columns(&rows, cbases,
                                syntax_of_tag(source, SYNTAX_VALUE, request->wanted_columns.items[k]));
        if (dive_narrow(request, (Relations){&rows, 1, 1}, NULL, source, err) != OK) {
            error_prepend(err, "%s: ", cbases.items[i]->name);
            return FAILED;
        }
        rows.members.count = cbases.items[i]->column_count;
        relation_limit(&rows, row_limit);
        TRY(typed_render(query->name, relation_finish(&rows), DOUBLES_ROUNDED, &parts[i], err));
    }
    *text = concat_new(query->task, query->name, parts, cbases.count);
    return OK;
}

/* Counts the different values of every string column, in one row. */
static Status count_values(Query *query, const Cbase *cbase, Table *counts, Error *err) {
    Arena *arena = &query->task->arena;
    const Syntax *place = syntax_of_tag(tag_new(query->task, "input", NULL), SYNTAX_STRING, "");
    Relation rows = relation_of_cbase(query, cbase);
    Indexes places = {0};
    for (size_t i = 0; i < cbase->column_count; i++) rows.members.items[i].name = query_hidden_name(query);
    SummaryPlan summary = {records_of_relation(&rows), .place = place};
    for (size_t i = 0; i < cbase->column_count; i++) {
        Item count = item_of_column(place, rows.members.items[i].name);
        TRY(SYNTAX_FILL(place, &count.syntax, err,
                        cbase->types[i].type == DATA_STRING ? "dimcount($1)" : "null", count.syntax));
        LIST_PUSH(arena, summary.columns, count);
    }
    TRY(summary_open(&summary, &rows, err));
    for (size_t i = 0; i < cbase->column_count; i++) LIST_PUSH(arena, places, rows.members.items[i].place);
    return table_read(rows.flow, places, 1, counts, err);
}

Status cbases_metadata(Query *query, Cbases cbases, Flow **text, Error *err) {
    static const char *const names[] = {"Build Description", "Build Time", "Build Version", "cBase Size",
                                        "cBase Status",      "Data Type",  "Field Name",    "Field Number",
                                        "Field Type",        "Filename",   "Format",        "Nullable",
                                        "Number Values"};
    static const char *const roles[] = {
        [ROLE_DIMENSION] = "Dimension", [ROLE_SUMMARY] = "Summary", [ROLE_INFO] = "Info"};
    Arena *arena = &query->task->arena;
    Table table = {.column_count = COUNT_OF(names)};
    for (size_t file = 0; file < cbases.count; file++) {
        const Cbase *cbase = cbases.items[file];
        Table counts = {0};
        if (query->task->session->mode != MODE_CHECK) TRY(count_values(query, cbase, &counts, err));
        for (size_t i = 0; i < cbase->column_count; i++, table.row_count++) {
            const ColumnType *type = &cbase->types[i];
            const char *const cells[COUNT_OF(names)] = {
                properties_get(&cbase->properties, CBASE_BUILD_DESCRIPTION),
                properties_get(&cbase->properties, CBASE_BUILD_TIME),
                properties_get(&cbase->properties, CBASE_BUILD_VERSION),
                arena_printf(arena, "%llu", (unsigned long long)cbase->size_bytes),
                "Built",
                column_type_name(type, arena),
                cbase->column_names[i],
                arena_printf(arena, "%zu", i + 1),
                roles[column_type_role(type)],
                cbase->name,
                properties_get(&type->properties, "format"),
                cbase->has_nulls[i] ? "true" : "false",
                counts.row_count ? table_cell(&counts, 0, i).ptr : NULL,
            };
            for (size_t k = 0; k < COUNT_OF(cells); k++)
                LIST_PUSH(arena, table.cells, arena_copy(arena, str_of(cells[k] ? cells[k] : "")));
        }
    }
    *text = table_flow_new(query->task, query->name, table);
    for (size_t i = 0; i < COUNT_OF(names); i++) flow_add_column(*text, names[i], MARK_POINT);
    return OK;
}
