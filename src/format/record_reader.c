#include "format/record_reader.h"

#include "flow/pipeline.h"
#include "format/record_file.h"
#include "format/scan.h"
#include "value/text.h"

#define LEAST_OVERLAP_BYTES (2 * KIB)

typedef struct OpenFile {
    struct OpenFile *next; /* in Reader.files */
    RecordFile text;
    size_t *flow_columns; /* the flow's column for each of the file's */
    bool *is_needed;

    /* For whoever has the turn, as is text.carry: the start of a record that is not yet whole. */
    size_t unsplittable_bytes; /* the carry's length when it last held no whole record */
    uint64_t line_count, row_count;
    bool has_high_bytes, is_not_utf8;
    atomic_bool has_enough;
} OpenFile;

typedef struct {
    OpenFile *file;
    Morsel morsel;
} Claim;

typedef struct {
    Flow flow;
    RecordInput input;
    size_t header_width; /* the columns before the file name's */
    const char *first_name;
    size_t next_index;
    OpenFile *files, *current;
    Claim **claims; /* by worker */
    Schema *survey; /* where a survey gathers the columns; NULL when reading rows */
    atomic_size_t overlap_bytes;
    Turn turn;
    uint64_t row_count;
    RejectCount rejected;
} Reader;

static void close_reader(void *subject) {
    Reader *reader = subject;
    for (OpenFile *file = reader->files; file; file = file->next) record_file_close(&file->text);
    for (size_t i = 0; i < reader->flow.task->session->thread_count; i++)
        decoder_close(&reader->claims[i]->morsel.decoder);
}

static Status explain_invalid_text(const OpenFile *file, Str text, size_t valid_bytes, Error *err) {
    encoding_explain_invalid("UTF-8", str_skip(text, valid_bytes), err);
    error_prepend(err, "%s, line %llu: ", file->text.head.name,
                  (unsigned long long)file->line_count + scan_count_lines((Str){text.ptr, valid_bytes}) + 1);
    return FAILED;
}

/* Notes text that is not ASCII, of which the first valid_bytes are UTF-8. */
static Status note_high_bytes(OpenFile *file, Str text, size_t valid_bytes, Error *err) {
    file->has_high_bytes = true;
    file->is_not_utf8 |= valid_bytes < text.len;
    return file->is_not_utf8 && file->text.head.encoding.name
               ? explain_invalid_text(file, text, valid_bytes, err)
               : OK;
}

static Status open_file(Reader *reader, size_t index, bool is_rereading, OpenFile **opened, Error *err) {
    Task *task = reader->flow.task;
    OpenFile *file = *opened = task_alloc(task, sizeof *file);
    file->next = reader->files;
    reader->files = file;
    TRY(record_file_open(&file->text, task, &reader->input, index, is_rereading, err));
    if (schema_count(&file->text.head.header) > MOST_COLUMNS)
        return fail(err, "%s has %zu columns; the limit is 65,535", file->text.head.name,
                    schema_count(&file->text.head.header));

    file->line_count = file->text.head.line_count - (file->text.head.line_count > 0);
    for (size_t i = 0; i < schema_count(&file->text.head.header); i++) {
        Str name = str_of(file->text.head.header.fields.items[i].name);
        if (!text_is_ascii(name)) TRY(note_high_bytes(file, name, text_valid_length(name), err));
    }
    file->line_count = file->text.head.line_count;
    return OK;
}

static Status explain_other_columns(const Reader *reader, const OpenFile *file, const Schema *expected,
                                    Error *err) {
    error_set(err, "%s has the columns ", file->text.head.name);
    schema_append_names(&file->text.head.header, err);
    error_append(err, ", but %s has ", reader->first_name);
    schema_append_names(expected, err);
    error_append(err, "; union = \"true\" reads files with different columns");
    return FAILED;
}

/* The flow's schema, as far as it comes from the files. */
static Schema header_of(const Reader *reader) {
    Schema header = reader->flow.schema;
    header.fields.count = reader->header_width;
    return header;
}

static Status match_columns(Reader *reader, OpenFile *file, Error *err) {
    Schema expected = header_of(reader);
    size_t count = schema_count(&file->text.head.header);
    file->flow_columns = schema_match(&reader->flow.schema, &file->text.head.header, &file->text.arena);
    file->is_needed = ARENA_ARRAY(&file->text.arena, bool, count);
    if (count != reader->header_width && !reader->input.unites_columns)
        return explain_other_columns(reader, file, &expected, err);
    for (size_t i = 0; i < count; i++) {
        if (file->flow_columns[i] >= reader->header_width)
            return explain_other_columns(reader, file, &expected, err);
        file->is_needed[i] = flow_field(&reader->flow, file->flow_columns[i])->is_needed;
    }
    return OK;
}

/* Leaves reader->current on the next file that has columns, or NULL. */
static Status advance(Reader *reader, bool is_rereading, Error *err) {
    while (!reader->current && reader->next_index < reader->input.files->names.count) {
        OpenFile *file;
        TRY(open_file(reader, reader->next_index++, is_rereading, &file, err));
        if (file->text.head.header.is_open)
            record_file_close(&file->text);
        else
            reader->current = file;
    }
    return OK;
}

static Status claim_morsel(void *context, Worker *worker, bool *found, Error *err) {
    Reader *reader = context;
    TRY(advance(reader, reader->input.unites_columns, err));
    OpenFile *file = reader->current;
    *found = file != NULL;
    if (!file) return OK;
    if (!file->flow_columns) TRY(match_columns(reader, file, err));
    reader->claims[worker->index]->file = file;
    Morsel *morsel = &reader->claims[worker->index]->morsel;
    record_file_claim(&file->text, !file->has_enough, reader->overlap_bytes, &worker->arena, morsel);
    if (morsel->is_last) reader->current = NULL;
    reader->flow.task->read_bytes += morsel->len - morsel->overlap_bytes;
    return OK;
}

typedef struct {
    Str text;
    Records records;
    size_t valid_bytes; /* how much of what was consumed is UTF-8 */
} Split;

static Split split_text(const Reader *reader, Claim *claim, Str text, size_t row_limit, Arena *arena) {
    const RecordFormat *format = reader->input.format;
    const FileHead *head = &claim->file->text.head;
    Morsel *morsel = &claim->morsel;
    Splitting splitting = {head,
                           text,
                           morsel->is_last && !morsel->has_failed,
                           row_limit,
                           reader->survey ? NULL : claim->file->is_needed,
                           arena,
                           &morsel->decoder};
    Split split = {.text = text};
    format->split(format, &splitting, &split.records);
    Str consumed = {text.ptr, split.valid_bytes = split.records.consumed_bytes};
    if (format->reads_bytes || split.records.is_ascii) return split;
    split.records.is_ascii = text_is_ascii(consumed);
    if (!split.records.is_ascii && !encoding_converts(head->encoding))
        split.valid_bytes = text_valid_length(consumed);
    return split;
}

/* Splits the true start of the record with the morsel's own bytes. A record that spans many morsels is tried
 * again only when it has doubled, which keeps the work linear. */
static Split split_after_carry(const Reader *reader, Claim *claim, size_t row_limit, Arena *arena) {
    const Morsel *morsel = &claim->morsel;
    Buffer *carry = &claim->file->text.carry;
    buffer_add(carry, (Str){morsel->bytes + morsel->overlap_bytes, morsel->len - morsel->overlap_bytes});
    if (!morsel->is_last && !morsel->has_failed &&
        carry->len < MIN(2 * claim->file->unsplittable_bytes, LONGEST_VALUE_BYTES))
        return (Split){.records.is_ascii = true};
    return split_text(reader, claim, arena_copy(arena, buffer_text(carry)), row_limit, arena);
}

static Status set_aside(Reader *reader, const OpenFile *file, const Records *records, Error *err) {
    for (size_t i = 0; i < records->bad.count; i++) {
        const BadRecord *bad = &records->bad.items[i];
        Reject reject = {reader->flow.name, file->text.head.name, file->line_count + bad->lines_before + 1,
                         bad->reason, bad->text};
        if (bad->is_accepted)
            reject_warn(reader->flow.task, &reject);
        else
            TRY(reject_set_aside(reader->flow.task, &reject, &reader->rejected, err));
    }
    return OK;
}

static Status keep_leftover(Reader *reader, OpenFile *file, const Split *split, Error *err) {
    if (split->text.ptr) {
        file->text.carry.len = 0;
        buffer_add(&file->text.carry, str_skip(split->text, split->records.consumed_bytes));
        file->unsplittable_bytes = split->records.consumed_bytes ? 0 : file->text.carry.len;
    }
    size_t wanted = MIN(2 * file->text.carry.len, file->text.morsel_bytes);
    if (wanted > reader->overlap_bytes) reader->overlap_bytes = wanted;
    if (file->text.carry.len <= LONGEST_VALUE_BYTES) return OK;
    return fail(
        err,
        "%s, line %llu: a record is longer than the limit of 64 MiB; if a quote opens there by mistake and "
        "never closes, mend it or state ignore_quotes = \"true\"",
        file->text.head.name, (unsigned long long)file->line_count + 1);
}

static Status note_new_columns(Reader *reader, const OpenFile *file, const Records *records, Error *err) {
    Arena *arena = &reader->flow.task->arena;
    for (size_t i = 0; i < records->new_columns.count; i++) {
        Str name = str_of(records->new_columns.items[i]);
        if (schema_find(reader->survey, name) == NOT_FOUND)
            schema_add(reader->survey, (Field){.name = arena_copy(arena, name).ptr}, arena);
    }
    if (schema_count(reader->survey) <= MOST_COLUMNS) return OK;
    return fail(err, "%s has more columns than the limit of 65,535", file->text.head.name);
}

/* The ordered part: confirms the guess, and hands on what the next morsel needs to know. */
static Status settle(Reader *reader, Claim *claim, size_t guessed_carry, Split *split, Arena *arena,
                     Error *err) {
    OpenFile *file = claim->file;
    size_t rows_wanted = reader->input.row_limit - file->row_count;
    if (guessed_carry != file->text.carry.len)
        *split = split_after_carry(reader, claim, rows_wanted, arena);
    else if (split->records.row_count >= rows_wanted)
        *split = split_text(reader, claim, split->text, rows_wanted, arena);

    const Records *records = &split->records;
    if (!records->is_ascii)
        TRY(note_high_bytes(file, (Str){split->text.ptr, records->consumed_bytes}, split->valid_bytes, err));
    file->is_not_utf8 |= records->is_not_utf8;
    TRY(reader->survey ? note_new_columns(reader, file, records, err)
                       : set_aside(reader, file, records, err));
    file->line_count += records->line_count;
    file->row_count += records->row_count;
    file->has_enough = file->row_count == reader->input.row_limit;
    if (file->has_enough) return OK;
    if (!records->failure && !claim->morsel.has_failed) return keep_leftover(reader, file, split, err);
    *err = records->failure ? *records->failure : claim->morsel.failure;
    if (records->failure) error_prepend(err, "%s: ", file->text.head.name);
    error_append(err, " (at %s %llu)", reader->input.format->reads_bytes ? "record" : "line",
                 (unsigned long long)file->line_count + 1);
    return FAILED;
}

static Batch make_batch(const Reader *reader, const OpenFile *file, const Records *records, Worker *worker) {
    Batch batch = flow_new_batch(&reader->flow, worker, records->row_count, reader->row_count);
    if (!records->row_count) return batch;
    for (size_t i = 0; i < schema_count(&file->text.head.header); i++)
        if (file->is_needed[i]) batch.columns[file->flow_columns[i]] = records->columns[i];
    if (reader->input.filename_column)
        batch.columns[reader->header_width] =
            column_constant(arena_copy(&worker->arena, str_of(file->text.head.name)), &worker->arena);
    return batch;
}

static Status produce_morsel(void *context, Worker *worker, Error *err) {
    Reader *reader = context;
    Claim *claim = reader->claims[worker->index];
    Morsel *morsel = &claim->morsel;
    OpenFile *file = claim->file;
    TRY(record_file_load(&file->text, morsel, &worker->arena, err));
    Str text = {morsel->bytes, morsel->len};
    const RecordFormat *format = reader->input.format;
    size_t start = morsel->overlap_bytes
                       ? format->guess_start(format, &file->text.head, text, morsel->overlap_bytes)
                       : 0;
    Split split = split_text(reader, claim, str_skip(text, start), reader->input.row_limit, &worker->arena);

    TRY(turn_enter(&reader->turn, worker));
    const bool is_wanted = !file->has_enough;
    if (is_wanted) TRY(settle(reader, claim, morsel->overlap_bytes - start, &split, &worker->arena, err));
    if (!is_wanted || reader->survey) split.records.row_count = 0;
    Batch batch = make_batch(reader, file, &split.records, worker);
    reader->row_count += batch.row_count;
    if (morsel->is_last) {
        if (file->has_high_bytes)
            TRY(task_note_text(reader->flow.task, file->text.head.name, !file->is_not_utf8, err));
        record_file_close(&file->text);
    }
    turn_leave(&reader->turn, worker, false);
    return reader->survey ? OK : flow_emit(&reader->flow, &batch, err);
}

static Status run_reader(Flow *self, Error *err) {
    Reader *reader = (Reader *)self;
    self->task->expected_bytes += reader->input.files->total_bytes;
    TRY(pipeline_run(self, (Morsels){claim_morsel, produce_morsel, reader}, err));
    return reject_check_limit(self->task, &reader->rejected, reader->row_count + reader->rejected.count, err);
}

static void add_new_columns(Reader *reader, OpenFile *file) {
    const Schema *header = &file->text.head.header;
    const size_t *known = schema_match(&reader->flow.schema, header, &file->text.arena);
    for (size_t i = 0; i < schema_count(header); i++)
        if (known[i] == NOT_FOUND) flow_add_cell_column(&reader->flow, header->fields.items[i].name);
}

static Status unite_later_files(Reader *reader, Error *err) {
    OpenFile *first = reader->current;
    size_t first_index = reader->next_index - 1;
    if (reader->next_index == reader->input.files->names.count) return OK;
    record_file_close(&first->text);
    for (;;) {
        reader->current = NULL;
        TRY(advance(reader, false, err));
        if (!reader->current) break;
        add_new_columns(reader, reader->current);
        record_file_close(&reader->current->text);
    }
    reader->next_index = first_index;
    return OK;
}

static Status open_reader(Task *task, const char *name, const RecordInput *input, Reader **opened,
                          Error *err) {
    static const FlowClass class = {.run = run_reader};
    Reader *reader = *opened = FLOW_NEW(Reader, task, &class, name, NULL);
    reader->input = *input;
    reader->overlap_bytes = LEAST_OVERLAP_BYTES;
    reader->rejected.limit = input->reject_limit;
    reader->claims = (Claim **)task_per_worker(task, sizeof(Claim));
    task_defer(task, close_reader, reader);

    TRY(advance(reader, false, err));
    reader->flow.schema.is_open = !reader->current;
    if (reader->current) {
        const FileHead *head = &reader->current->text.head;
        reader->first_name = head->name;
        if (head->header.hint)
            reader->flow.schema.hint = arena_copy(&task->arena, str_of(head->header.hint)).ptr;
        add_new_columns(reader, reader->current);
        if (input->unites_columns) TRY(unite_later_files(reader, err));
    }
    reader->header_width = flow_width(&reader->flow);
    return OK;
}

Status record_reader_new(Task *task, const char *name, const RecordInput *input, Flow **flow, Error *err) {
    Reader *reader;
    TRY(open_reader(task, name, input, &reader, err));
    *flow = &reader->flow;
    reader->flow.verb = "read";
    if (input->filename_column) flow_add_cell_column(&reader->flow, input->filename_column);
    return OK;
}

Status record_reader_survey(Task *task, const char *name, const RecordInput *input, Schema *columns,
                            Error *err) {
    Reader *reader;
    TRY(open_reader(task, name, input, &reader, err));
    reader->survey = columns;
    reader->input.row_limit = SIZE_MAX;
    return run_reader(&reader->flow, err);
}
