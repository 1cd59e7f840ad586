/* An object's first rows, and the columns for its grid. Why a preview failed goes out as log events. */
#include "run/preview.h"
#include "base/secret.h"
#include "objects/column_shaping.h"
#include "studio/document.h"

#define PREVIEW_ROWS 1000
#define PREVIEW_INPUT_ROWS 100000    /* even a sort of this many answers before a person notices */
#define MOST_PREVIEW_BYTES (8 * MIB) /* wide rows make for fewer */
#define SHOWN_CELL_BYTES 2000

static Status open_preview(Request *request, size_t row_limit, size_t input_row_limit, Preview *preview,
                           Json **result, Error *err) {
    const ScriptObject *object;
    TRY(document_load(request, err));
    TRY(document_find(&request->run->script, json_get(request->body, "id"), &object, err));
    const PreviewRequest wanted = {object->name, row_limit, input_row_limit,
                                   json_flag(request->body, "allowsQueries")};
    const bool is_done = preview_open(preview, request->run, wanted) == OK;
    if (!is_done) preview->columns.count = preview->table.row_count = 0;
    *result = JSON("{s:s}", "state",
                   is_done                     ? "done"
                   : preview->needs_permission ? "needsPermission"
                                               : "failed");
    return OK;
}

static Json *describe_cell(Str cell, Buffer *masked) {
    masked->len = 0;
    secret_mask((Str){cell.ptr, MIN(cell.len, 2 * SHOWN_CELL_BYTES)}, masked);
    if (masked->len > SHOWN_CELL_BYTES) {
        masked->len = SHOWN_CELL_BYTES;
        while (masked->len && (masked->data[masked->len] & 0xC0) == 0x80) masked->len--;
        buffer_add(masked, STR("\u2026"));
    }
    return json_text(buffer_text(masked));
}

Status answer_preview(Request *request, Json **result, Error *err) {
    Preview preview;
    TRY(open_preview(request, PREVIEW_ROWS,
                     json_flag(request->body, "readsAll") ? SIZE_MAX : PREVIEW_INPUT_ROWS, &preview, result,
                     err));
    Json *columns = jansson.json_array(), *rows = jansson.json_array();
    for (size_t i = 0; i < preview.columns.count; i++)
        json_push(columns, json_text(str_of(preview.columns.items[i])));
    Buffer masked = {0};
    size_t row = 0;
    for (size_t bytes = 0; row < preview.table.row_count && bytes < MOST_PREVIEW_BYTES; row++) {
        Json *cells = jansson.json_array();
        for (size_t i = 0; i < preview.columns.count; i++) {
            json_push(cells, describe_cell(table_cell(&preview.table, row, i), &masked));
            bytes += masked.len + sizeof "\"\",";
        }
        json_push(rows, cells);
    }
    json_put(*result, "columns", columns);
    json_put(*result, "rows", rows);
    json_put(*result, "hasMore", JSON("b", preview.has_more || row < preview.table.row_count));
    json_put(*result, "inputRowLimit", JSON("i", preview.is_partial ? PREVIEW_INPUT_ROWS : 0));
    buffer_free(&masked);
    preview_close(&preview);
    return OK;
}

/* Each column's name after the request's "aliases" and "prefix"; blank if an alias drops it. */
static const char **shaped_names(const Request *request, Preview *preview) {
    Task *task = &preview->plan.task;
    const Json *entries = json_get(request->body, "aliases");
    Names aliases = {0};
    for (size_t i = 0; i < json_count(entries); i++)
        if (strchr(json_str(json_at(entries, i)).ptr, '='))
            LIST_PUSH(&task->arena, aliases, arena_copy(&task->arena, json_str(json_at(entries, i))).ptr);
    Flow *flow = flow_new_unknown(task, "");
    for (size_t i = 0; i < preview->columns.count; i++) flow_add_cell_column(flow, preview->columns.items[i]);
    Error clash; /* `check` reports it */
    if (column_shaping_alias("", aliases, json_field(request->body, "prefix"), &flow, &clash) != OK)
        return preview->columns.items;
    const char **names = ARENA_ARRAY(&task->arena, const char *, preview->columns.count);
    for (size_t i = 0; i < preview->columns.count; i++) names[i] = "";
    for (size_t i = 0; i < schema_count(&flow->schema); i++)
        names[flow_field(flow, i)->from_column] = flow_field(flow, i)->name;
    return names;
}

/* For the grid, the request's edits take away the attributes that the grid itself sets. */
Status answer_columns(Request *request, Json **result, Error *err) {
    Preview preview;
    TRY(open_preview(request, 0, 1, &preview, result, err));
    const char **names = shaped_names(request, &preview);
    Json *columns = jansson.json_array();
    for (size_t i = 0; i < preview.columns.count; i++)
        json_push(columns, JSON("{s:o, s:o}", "name", json_text(str_of(preview.columns.items[i])),
                                "shapedName", json_text(str_of(names[i]))));
    json_put(*result, "columns", columns);
    preview_close(&preview);
    return OK;
}
