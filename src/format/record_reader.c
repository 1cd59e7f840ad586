#include "format/record_reader.h"

#include "flow/pipeline.h"
#include "format/scan.h"
#include "format/text_source.h"
#include "value/text.h"

/* Narrow rows get smaller morsels, so that a batch's columns stay in the cache beside its text. */
#define MOST_ROWS_PER_MORSEL 4096
#define LEAST_OVERLAP_BYTES (2 * KIB)

typedef struct OpenFile {
    struct OpenFile *next; /* in Reader.files */
    Arena arena;
    ByteSource *source; /* NULL once closed */
    Encoding encoding;
    FileHead head;
    size_t *flow_columns; /* the flow's column for each of the file's */
    bool *is_needed;

    /* For whoever claims. */
    size_t morsel_bytes;
    uint64_t data_offset, next_offset; /* in a source with read_at */
    Buffer recent;                     /* the last bytes taken from any other */

    /* For whoever has the turn. */
    Buffer carry;              /* the start of a record that is not yet whole */
    size_t unsplittable_bytes; /* the carry's length when it last held no whole record */
    uint64_t line_count, row_count;
    bool has_high_bytes, is_not_utf8;
    atomic_bool has_enough;
} OpenFile;

typedef struct {
    OpenFile *file;
    char *bytes;
    size_t overlap_bytes, len; /* len counts the overlap */
    uint64_t offset;           /* of bytes[0], if it is still to be read */
    bool is_read, is_last;
    bool has_failed; /* reading stopped after `len` bytes */
    Error failure;
} Morsel;

typedef struct {
    Flow flow;
    RecordInput input;
    size_t header_width; /* the columns before the file name's */
    const char *first_name;
    size_t next_index;
    OpenFile *files, *current;
    Morsel **morsels; /* by worker */
    atomic_size_t overlap_bytes;
    Turn turn;
    uint64_t row_count;
    RejectCount rejected;
} Reader;

static void close_file(OpenFile *file) {
    source_close(file->source);
    file->source = NULL;
    buffer_free(&file->recent);
    buffer_free(&file->carry);
    arena_free(&file->arena);
}

static void close_files(void *subject) {
    for (OpenFile *file = ((Reader *)subject)->files; file; file = file->next) close_file(file);
}

static Status explain_invalid_text(const OpenFile *file, Str text, size_t valid_bytes, Error *err) {
    encoding_explain_invalid("UTF-8", str_skip(text, valid_bytes), err);
    error_prepend(err, "%s, line %llu: ", file->head.name,
                  (unsigned long long)file->line_count + scan_count_lines((Str){text.ptr, valid_bytes}) + 1);
    return FAILED;
}

/* Notes text that is not ASCII, of which the first valid_bytes are UTF-8. */
static Status note_high_bytes(OpenFile *file, Str text, size_t valid_bytes, Error *err) {
    file->has_high_bytes = true;
    file->is_not_utf8 |= valid_bytes < text.len;
    return file->is_not_utf8 && file->encoding.name ? explain_invalid_text(file, text, valid_bytes, err) : OK;
}

static Status open_file(Reader *reader, size_t index, bool is_rereading, OpenFile **opened, Error *err) {
    Task *task = reader->flow.task;
    const RecordInput *input = &reader->input;
    OpenFile *file = *opened = task_alloc(task, sizeof *file);
    file->next = reader->files;
    reader->files = file;
    file->head.name = input->files->names.items[index];
    file->encoding = task_encoding(task, input->encoding);
    TRY(input->files->open(input->files, index, &file->source, err));
    TRY(text_source_wrap(&file->source, &file->encoding, err));
    TRY(input->format->read_head(input->format, file->source, &file->head, is_rereading, &file->arena, err));
    if (schema_count(&file->head.header) > MOST_COLUMNS)
        return fail(err, "%s has %zu columns; the limit is 65,535", file->head.name,
                    schema_count(&file->head.header));

    file->line_count = file->head.line_count - (file->head.line_count > 0);
    for (size_t i = 0; i < schema_count(&file->head.header); i++) {
        Str name = str_of(file->head.header.fields.items[i].name);
        if (!text_is_ascii(name)) TRY(note_high_bytes(file, name, text_valid_length(name), err));
    }
    file->line_count = file->head.line_count;
    file->data_offset = file->next_offset = file->source->position;
    file->morsel_bytes = task->session->morsel_bytes;
    if (file->head.record_bytes)
        file->morsel_bytes = MIN(file->morsel_bytes, file->head.record_bytes * MOST_ROWS_PER_MORSEL);
    return OK;
}

static Status explain_other_columns(const Reader *reader, const OpenFile *file, const Schema *expected,
                                    Error *err) {
    error_set(err, "%s has the columns ", file->head.name);
    schema_append_names(&file->head.header, err);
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
    size_t count = schema_count(&file->head.header);
    file->flow_columns = schema_match(&reader->flow.schema, &file->head.header, &file->arena);
    file->is_needed = ARENA_ARRAY(&file->arena, bool, count);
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
        if (file->head.header.is_open)
            close_file(file);
        else
            reader->current = file;
    }
    return OK;
}

static void take_from_stream(OpenFile *file, Morsel *morsel, size_t overlap_bytes, Arena *arena) {
    Str recent = buffer_text(&file->recent);
    morsel->overlap_bytes = MIN(recent.len, overlap_bytes);
    morsel->bytes = arena_alloc(arena, morsel->overlap_bytes + file->morsel_bytes);
    memcpy(morsel->bytes, str_end(recent) - morsel->overlap_bytes, morsel->overlap_bytes);
    size_t got = 0;
    if (!file->has_enough)
        morsel->has_failed = source_read(file->source, morsel->bytes + morsel->overlap_bytes,
                                         file->morsel_bytes, &got, &morsel->failure) != OK;
    morsel->len = morsel->overlap_bytes + got;
    morsel->is_read = true;
    morsel->is_last = got < file->morsel_bytes;
    size_t kept = MIN(morsel->len, overlap_bytes);
    file->recent.len = 0;
    buffer_add(&file->recent, (Str){morsel->bytes + morsel->len - kept, kept});
    if (!morsel->is_last) return;
    /* A server may need its connection back before the next file can open. */
    source_close(file->source);
    file->source = NULL;
}

static void mark_off(OpenFile *file, Morsel *morsel, size_t overlap_bytes) {
    size_t fresh =
        file->has_enough ? 0 : MIN(file->morsel_bytes, file->source->size_bytes - file->next_offset);
    morsel->overlap_bytes = MIN(file->next_offset - file->data_offset, overlap_bytes);
    morsel->offset = file->next_offset - morsel->overlap_bytes;
    morsel->len = morsel->overlap_bytes + fresh;
    morsel->is_read = false;
    file->next_offset += fresh;
    morsel->is_last = !fresh || file->next_offset == file->source->size_bytes;
}

static Status claim_morsel(void *context, Worker *worker, bool *found, Error *err) {
    Reader *reader = context;
    TRY(advance(reader, reader->input.unites_columns, err));
    OpenFile *file = reader->current;
    *found = file != NULL;
    if (!file) return OK;
    if (!file->flow_columns) TRY(match_columns(reader, file, err));
    Morsel *morsel = reader->morsels[worker->index];
    morsel->file = file;
    morsel->has_failed = false;
    if (file->source->read_at)
        mark_off(file, morsel, reader->overlap_bytes);
    else
        take_from_stream(file, morsel, reader->overlap_bytes, &worker->arena);
    if (morsel->is_last) reader->current = NULL;
    reader->flow.task->read_bytes += morsel->len - morsel->overlap_bytes;
    return OK;
}

typedef struct {
    Str text;
    Records records;
    size_t valid_bytes; /* how much of what was consumed is UTF-8 */
} Split;

static Split split_text(const Reader *reader, const Morsel *morsel, Str text, size_t row_limit,
                        Arena *arena) {
    const RecordFormat *format = reader->input.format;
    Splitting splitting = {&morsel->file->head,     text, morsel->is_last && !morsel->has_failed, row_limit,
                           morsel->file->is_needed, arena};
    Split split = {.text = text};
    format->split(format, &splitting, &split.records);
    Str consumed = {text.ptr, split.records.consumed_bytes};
    split.records.is_ascii = split.records.is_ascii || text_is_ascii(consumed);
    split.valid_bytes = split.records.is_ascii || encoding_converts(morsel->file->encoding)
                            ? consumed.len
                            : text_valid_length(consumed);
    return split;
}

/* Splits the true start of the record with the morsel's own bytes. A record that spans many morsels is tried
 * again only when it has doubled, which keeps the work linear. */
static Split split_after_carry(const Reader *reader, const Morsel *morsel, size_t row_limit, Arena *arena) {
    OpenFile *file = morsel->file;
    buffer_add(&file->carry,
               (Str){morsel->bytes + morsel->overlap_bytes, morsel->len - morsel->overlap_bytes});
    if (!morsel->is_last && file->carry.len < MIN(2 * file->unsplittable_bytes, LONGEST_VALUE_BYTES))
        return (Split){.records.is_ascii = true};
    return split_text(reader, morsel, arena_copy(arena, buffer_text(&file->carry)), row_limit, arena);
}

static Status set_aside(Reader *reader, const OpenFile *file, const Records *records, Error *err) {
    for (size_t i = 0; i < records->bad.count; i++) {
        const BadRecord *bad = &records->bad.items[i];
        Reject reject = {reader->flow.name, file->head.name, file->line_count + bad->lines_before + 1,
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
        file->carry.len = 0;
        buffer_add(&file->carry, str_skip(split->text, split->records.consumed_bytes));
        file->unsplittable_bytes = split->records.consumed_bytes ? 0 : file->carry.len;
    }
    size_t wanted = MIN(2 * file->carry.len, file->morsel_bytes);
    if (wanted > reader->overlap_bytes) reader->overlap_bytes = wanted;
    if (file->carry.len <= LONGEST_VALUE_BYTES) return OK;
    return fail(
        err,
        "%s, line %llu: a record is longer than the limit of 64 MiB; if a quote opens there by mistake and "
        "never closes, mend it or state ignore_quotes = \"true\"",
        file->head.name, (unsigned long long)file->line_count + 1);
}

/* The ordered part: confirms the guess, and hands on what the next morsel needs to know. */
static Status settle(Reader *reader, const Morsel *morsel, size_t guessed_carry, Split *split, Arena *arena,
                     Error *err) {
    OpenFile *file = morsel->file;
    size_t rows_wanted = reader->input.row_limit - file->row_count;
    if (guessed_carry != file->carry.len)
        *split = split_after_carry(reader, morsel, rows_wanted, arena);
    else if (split->records.row_count >= rows_wanted)
        *split = split_text(reader, morsel, split->text, rows_wanted, arena);

    const Records *records = &split->records;
    if (!records->is_ascii)
        TRY(note_high_bytes(file, (Str){split->text.ptr, records->consumed_bytes}, split->valid_bytes, err));
    TRY(set_aside(reader, file, records, err));
    file->line_count += records->line_count;
    file->row_count += records->row_count;
    file->has_enough = file->row_count == reader->input.row_limit;
    if (file->has_enough) return OK;
    if (!morsel->has_failed) return keep_leftover(reader, file, split, err);
    *err = morsel->failure;
    error_append(err, " (at line %llu)", (unsigned long long)file->line_count + 1);
    return FAILED;
}

static Batch make_batch(const Reader *reader, const OpenFile *file, const Records *records, Worker *worker) {
    Batch batch = flow_new_batch(&reader->flow, worker, records->row_count, reader->row_count);
    if (!records->row_count) return batch;
    for (size_t i = 0; i < schema_count(&file->head.header); i++)
        if (file->is_needed[i]) batch.columns[file->flow_columns[i]] = records->columns[i];
    if (reader->input.filename_column)
        batch.columns[reader->header_width] =
            column_constant(arena_copy(&worker->arena, str_of(file->head.name)), &worker->arena);
    return batch;
}

static Status produce_morsel(void *context, Worker *worker, Error *err) {
    Reader *reader = context;
    Morsel *morsel = reader->morsels[worker->index];
    OpenFile *file = morsel->file;
    if (!morsel->is_read) {
        morsel->bytes = arena_alloc(&worker->arena, morsel->len);
        TRY(source_read_at(file->source, morsel->bytes, morsel->len, morsel->offset, err));
    }
    Str text = {morsel->bytes, morsel->len};
    const RecordFormat *format = reader->input.format;
    size_t start =
        morsel->overlap_bytes ? format->guess_start(format, &file->head, text, morsel->overlap_bytes) : 0;
    Split split = split_text(reader, morsel, str_skip(text, start), reader->input.row_limit, &worker->arena);

    TRY(turn_enter(&reader->turn, worker));
    if (file->has_enough)
        split.records.row_count = 0;
    else
        TRY(settle(reader, morsel, morsel->overlap_bytes - start, &split, &worker->arena, err));
    Batch batch = make_batch(reader, file, &split.records, worker);
    reader->row_count += batch.row_count;
    if (morsel->is_last) {
        if (file->has_high_bytes)
            TRY(task_note_text(reader->flow.task, file->head.name, !file->is_not_utf8, err));
        close_file(file);
    }
    turn_leave(&reader->turn, worker, false);
    return flow_emit(&reader->flow, &batch, err);
}

static Status run_reader(Flow *self, Error *err) {
    Reader *reader = (Reader *)self;
    self->task->expected_bytes += reader->input.files->total_bytes;
    reader->morsels = (Morsel **)task_per_worker(self->task, sizeof(Morsel));
    TRY(pipeline_run(self, (Morsels){claim_morsel, produce_morsel, reader}, err));
    return reject_check_limit(self->task, &reader->rejected, reader->row_count + reader->rejected.count, err);
}

static void add_new_columns(Reader *reader, OpenFile *file) {
    const Schema *header = &file->head.header;
    const size_t *known = schema_match(&reader->flow.schema, header, &file->arena);
    for (size_t i = 0; i < schema_count(header); i++)
        if (known[i] == NOT_FOUND) flow_add_cell_column(&reader->flow, header->fields.items[i].name);
}

static Status unite_later_files(Reader *reader, Error *err) {
    OpenFile *first = reader->current;
    size_t first_index = reader->next_index - 1;
    if (reader->next_index == reader->input.files->names.count) return OK;
    close_file(first);
    for (;;) {
        reader->current = NULL;
        TRY(advance(reader, false, err));
        if (!reader->current) break;
        add_new_columns(reader, reader->current);
        close_file(reader->current);
    }
    reader->next_index = first_index;
    return OK;
}

Status record_reader_new(Task *task, const char *name, const RecordInput *input, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run_reader};
    Reader *reader = FLOW_NEW(Reader, task, &class, name, NULL);
    *flow = &reader->flow;
    reader->flow.verb = "read";
    reader->input = *input;
    reader->overlap_bytes = LEAST_OVERLAP_BYTES;
    reader->rejected.limit = input->reject_limit;
    task_defer(task, close_files, reader);

    TRY(advance(reader, false, err));
    reader->flow.schema.is_open = !reader->current;
    if (reader->current) {
        const FileHead *head = &reader->current->head;
        reader->first_name = head->name;
        if (head->header.hint)
            reader->flow.schema.hint = arena_copy(&task->arena, str_of(head->header.hint)).ptr;
        add_new_columns(reader, reader->current);
        if (input->unites_columns) TRY(unite_later_files(reader, err));
    }
    reader->header_width = flow_width(&reader->flow);
    if (input->filename_column) flow_add_cell_column(&reader->flow, input->filename_column);
    return OK;
}
