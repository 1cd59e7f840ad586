#include "format/xml_reader.h"

#include "flow/pipeline.h"
#include "format/xml_document.h"

/* One worker's own, since evaluating a path writes to both. */
typedef struct {
    xmlXPathContext *context;
    xmlXPathCompExpr **paths; /* for each column, and then the rows' */
} Evaluator;

typedef struct {
    Flow flow;
    XmlInput input;
    Evaluator **evaluators; /* by worker */
    const char *file_name;
    xmlDoc *document;
    xmlXPathObject *rows;
    size_t row_count, morsel_rows;
    uint64_t rows_before;
} XmlReader;

static const char *path_at(const XmlReader *reader, size_t index) {
    return index < reader->input.columns.count ? reader->input.columns.items[index].path
                                               : reader->input.row_path;
}

static void ignore_problem(void *context, xmlError *problem) {
    (void)context, (void)problem;
}

static Status explain_path(const xmlXPathContext *context, const char *path, Error *err) {
    const int code = context->lastError.code;
    return fail(err, "the path \"%s\" %s", path,
                code == XML_XPATH_UNDEF_PREFIX_ERROR
                    ? "has a prefix that neither namespaces nor the root element declares"
                : code == XML_XPATH_UNKNOWN_FUNC_ERROR ? "calls a function that XPath 1.0 lacks"
                : code == XML_ERR_NO_MEMORY || code == XML_XPATH_MEMORY_ERROR
                    ? "passes the limit of 10 million nodes"
                    : "is not valid XPath 1.0");
}

static Status evaluator_open(const XmlReader *reader, Evaluator *evaluator, Error *err) {
    const XmlInput *input = &reader->input;
    xmlXPathContext *context = evaluator->context = libxml.xmlXPathNewContext(reader->document);
    if (!context) memory_exhausted(sizeof *context);
    xml_silence();
    context->error = ignore_problem;
    libxml.xmlXPathContextSetCache(context, 1, -1, 0);
    const xmlNode *root = reader->document ? libxml.xmlDocGetRootElement(reader->document) : NULL;
    for (const xmlNs *declared = root ? root->nsDef : NULL; declared; declared = declared->next)
        if (declared->prefix) libxml.xmlXPathRegisterNs(context, declared->prefix, declared->href);
    for (size_t i = 0; i < input->namespaces.count; i++)
        libxml.xmlXPathRegisterNs(context, BAD_CAST input->namespaces.items[i].prefix,
                                  BAD_CAST input->namespaces.items[i].uri);
    for (size_t i = 0; i <= input->columns.count; i++)
        if (!(evaluator->paths[i] = libxml.xmlXPathCtxtCompile(context, BAD_CAST path_at(reader, i))))
            return explain_path(context, path_at(reader, i), err);
    return OK;
}

static void close_document(void *subject) {
    XmlReader *reader = subject;
    for (size_t worker = 0; worker < reader->flow.task->session->thread_count; worker++) {
        Evaluator *evaluator = reader->evaluators[worker];
        for (size_t i = 0; i <= reader->input.columns.count; i++) {
            libxml.xmlXPathFreeCompExpr(evaluator->paths[i]);
            evaluator->paths[i] = NULL;
        }
        libxml.xmlXPathFreeContext(evaluator->context);
        evaluator->context = NULL;
    }
    libxml.xmlXPathFreeObject(reader->rows);
    libxml.xmlFreeDoc(reader->document);
    reader->rows = NULL;
    reader->document = NULL;
}

static Status evaluate(const XmlReader *reader, Evaluator *evaluator, size_t path, xmlNode *from,
                       xmlXPathObject **found, Error *err) {
    evaluator->context->node = from;
    *found = libxml.xmlXPathCompiledEval(evaluator->paths[path], evaluator->context);
    return *found ? OK : explain_path(evaluator->context, path_at(reader, path), err);
}

static size_t node_count(const xmlXPathObject *found) {
    return found->type == XPATH_NODESET && found->nodesetval ? (size_t)found->nodesetval->nodeNr : 0;
}

static Status read_cell(const XmlReader *reader, Evaluator *evaluator, size_t column, xmlNode *row,
                        Arena *arena, Str *cell, Error *err) {
    xmlXPathObject *found;
    TRY(evaluate(reader, evaluator, column, row, &found, err));
    const size_t count = node_count(found);
    char *text = (char *)libxml.xmlXPathCastToString(found);
    if (!text) memory_exhausted(0);
    *cell = arena_copy(arena, str_trim_white(str_of(text)));
    xml_free(text);
    libxml.xmlXPathFreeObject(found);
    if (count <= 1) return OK;
    return fail(err, "the path \"%s\" selects %zu nodes, and a cell holds one; (%s)[1] picks the first",
                path_at(reader, column), count, path_at(reader, column));
}

static Status emit_rows(void *context, Worker *worker, size_t index, Error *err) {
    XmlReader *reader = context;
    Evaluator *evaluator = reader->evaluators[worker->index];
    if (!evaluator->context) TRY(evaluator_open(reader, evaluator, err));
    const size_t first = index * reader->morsel_rows;
    Batch batch = flow_new_batch(&reader->flow, worker, MIN(reader->morsel_rows, reader->row_count - first),
                                 reader->rows_before + first);
    Str *cells = ARENA_ARRAY(&worker->arena, Str, batch.row_count * batch.column_count);
    for (size_t row = 0; row < batch.row_count; row++) {
        evaluator->context->contextSize = (int)node_count(reader->rows);
        evaluator->context->proximityPosition = (int)(first + row + 1);
        for (size_t i = 0; i < batch.column_count; i++) {
            if (!flow_field(&reader->flow, i)->is_needed) continue;
            batch.columns[i] = column_of(COLUMN_TEXT, cells + i * batch.row_count);
            if (read_cell(reader, evaluator, i, reader->rows->nodesetval->nodeTab[first + row],
                          &worker->arena, &cells[i * batch.row_count + row], err) == OK)
                continue;
            error_prepend(err, "%s, row %zu, column \"%s\": ", reader->file_name, first + row + 1,
                          reader->input.columns.items[i].name);
            return FAILED;
        }
    }
    return flow_emit(&reader->flow, &batch, err);
}

static void warn_of_no_rows(const XmlReader *reader) {
    const xmlNs *space = libxml.xmlDocGetRootElement(reader->document)->ns;
    Task *task = reader->flow.task;
    task_warn(task, reader->flow.name, "match selects nothing in %s%s", reader->file_name,
              space && !space->prefix
                  ? arena_printf(&task->arena,
                                 "; its elements have a default namespace, so state namespaces = { \"d=%s\" "
                                 "} and put d: before their names",
                                 space->href)
                  : "");
}

static Status run_reader(Flow *self, Error *err) {
    XmlReader *reader = (XmlReader *)self;
    const XmlInput *input = &reader->input;
    for (size_t i = 0; i < input->files->names.count; i++) {
        ByteSource *source;
        reader->file_name = input->files->names.items[i];
        TRY(input->files->open(input->files, i, &source, err));
        TRY(xml_document_read(source, input->encoding, task_limit_for_whole(self->task), &reader->document,
                              err));
        libxml.xmlXPathOrderDocElems(reader->document);
        TRY(evaluator_open(reader, reader->evaluators[0], err));
        TRY(evaluate(reader, reader->evaluators[0], input->columns.count, (xmlNode *)reader->document,
                     &reader->rows, err));
        if (reader->rows->type != XPATH_NODESET)
            return fail(err, "match gives a value, but must select nodes");
        if (!node_count(reader->rows) && input->warns_if_empty) warn_of_no_rows(reader);
        reader->row_count = MIN(node_count(reader->rows), input->row_limit);
        TRY(pipeline_run_each(self, (reader->row_count + reader->morsel_rows - 1) / reader->morsel_rows,
                              emit_rows, reader, err));
        reader->rows_before += reader->row_count;
        close_document(reader);
    }
    return OK;
}

Status xml_reader_new(Task *task, const char *name, const XmlInput *input, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run_reader};
    TRY(xml_start(err));
    XmlReader *reader = FLOW_NEW(XmlReader, task, &class, name, NULL);
    *flow = &reader->flow;
    reader->flow.verb = "read";
    reader->input = *input;
    reader->morsel_rows = pipeline_morsel_rows(task, 32 * input->columns.count);
    reader->evaluators = (Evaluator **)task_per_worker(task, sizeof(Evaluator));
    for (size_t i = 0; i < task->session->thread_count; i++)
        reader->evaluators[i]->paths =
            ARENA_ZEROED(&task->arena, xmlXPathCompExpr *, input->columns.count + 1);
    for (size_t i = 0; i < input->columns.count; i++)
        flow_add_cell_column(*flow, input->columns.items[i].name);
    task_defer(task, close_document, reader);
    TRY(evaluator_open(reader, reader->evaluators[0], err));
    close_document(reader);
    return OK;
}
