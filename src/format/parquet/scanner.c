#include "format/parquet/scanner.h"

#include "base/simd_variants.h"
#include "flow/pipeline.h"

/* Enough for a header without long statistics. */
#define USUAL_HEADER_BYTES 256

typedef struct Page {
    PageFacts facts;
    uint64_t offset, first_row, end_row;
    size_t size_bytes;
    size_t header_bytes; /* 0 until the header is read, which gives the facts and the marks */
    size_t marks_offset, marks_bytes;
    bool is_shared;
    atomic_size_t user_count;

    pthread_mutex_t lock; /* guards what follows, until it is decoded */
    atomic_bool is_decoded;
    Column rows; /* of a dictionary: its values, and a blank */
    Arena arena;

    struct Page **spares, *next_spare, *next_made;
} Page;

/* The pages that hold one column of a morsel. */
typedef struct {
    Page *page, *dictionary;
} Pages;

/* Where the scan has got to in one column's chunk. */
typedef struct {
    Pages pages;
    uint64_t offset, end_offset, next_row;
    OffsetIndex index;
} Cursor;

typedef struct {
    Pages *pages; /* for each needed column */
    RowSpan rows;
    uint64_t rows_before;
    Codecs codecs;
} Morsel;

typedef struct {
    Flow *flow;
    const ParquetScan *scan;
    ByteSource *source;
    Indexes columns;
    Morsel **morsels; /* by worker */

    /* For the worker that is claiming. */
    Cursor *cursors;
    Arena index_arena;
    size_t next_span, row_group;
    uint64_t rows_before_group;
    RowSpan rest;

    pthread_mutex_t spare_lock;
    Page **spares; /* a list for each column, whose pages need arenas of like size */
    Page *made;
} Scanner;

static Page *page_new(Scanner *scanner, size_t column) {
    pthread_mutex_lock(&scanner->spare_lock);
    Page **spares = &scanner->spares[column], *page = *spares;
    if (page) {
        *spares = page->next_spare;
    } else {
        page = memory_alloc(sizeof *page);
        *page = (Page){
            .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, .spares = spares, .next_made = scanner->made};
        scanner->made = page;
    }
    pthread_mutex_unlock(&scanner->spare_lock);
    page->user_count = 1;
    page->is_decoded = false;
    page->header_bytes = 0;
    page->is_shared = true;
    return page;
}

static Page *page_keep(Page *page) {
    if (page) page->user_count++;
    return page;
}

static void page_release(Scanner *scanner, Page **held) {
    Page *page = *held;
    *held = NULL;
    if (!page || --page->user_count) return;
    pthread_mutex_lock(&scanner->spare_lock);
    page->next_spare = *page->spares;
    *page->spares = page;
    pthread_mutex_unlock(&scanner->spare_lock);
}

static void pages_release(Scanner *scanner, Pages *pages) {
    page_release(scanner, &pages->page);
    page_release(scanner, &pages->dictionary);
}

static Status name_column(const Scanner *scanner, size_t column, Status status, Error *err) {
    if (status == FAILED)
        error_prepend(err, "%s: column \"%s\": ", scanner->scan->file->location.name,
                      flow_field(scanner->flow, column)->name);
    return status;
}

/* Leaves page->header_bytes as 0 if the bytes do not start with a whole header. */
static Status parse_header(const ParquetFile *file, Str bytes, PagePlace place, Arena *arena, Page *page,
                           Error *err) {
    PageHeader header = {0};
    Wire wire = {bytes};
    thrift_read(&wire, &page_header_shape, &header, arena);
    if (wire.is_broken) return OK;
    bytes.len -= wire.rest.len;
    if (file->is_sealed && !seal_is_intact(bytes, header.seal, place))
        return fail(err, "a page header is damaged: its checksum does not match");
    TRY(page_facts_of(&header, &page->facts, err));
    page->header_bytes = bytes.len;
    page->marks_bytes = file->is_sealed ? header.marks.len : 0;
    page->marks_offset = page->marks_bytes ? (size_t)(header.marks.ptr - bytes.ptr) : 0;
    return OK;
}

/* Finds the page at the cursor by its header. */
static Status walk(const Scanner *scanner, const Cursor *cursor, size_t column, Arena *arena, Page *page,
                   Error *err) {
    const ParquetFile *file = scanner->scan->file;
    if (cursor->offset >= cursor->end_offset) return fail(err, "it is damaged: its pages hold too few rows");
    const uint64_t room = cursor->end_offset - cursor->offset;
    Str bytes = STR_BLANK;
    for (uint64_t len = USUAL_HEADER_BYTES; !page->header_bytes; len *= 8) {
        if (bytes.len == room || bytes.len > LONGEST_VALUE_BYTES)
            return fail(err, "a page header is damaged");
        TRY(parquet_file_fetch(file, scanner->source, cursor->offset, MIN(len, room), arena, &bytes, err));
        TRY(parse_header(file, bytes, (PagePlace){scanner->row_group, column, cursor->next_row}, arena, page,
                         err));
    }
    page->offset = cursor->offset;
    page->size_bytes = page->header_bytes + page->facts.stored_bytes;
    page->first_row = cursor->next_row;
    page->end_row = page->first_row + (page->facts.type == PAGE_DICTIONARY ? 0 : page->facts.row_count);
    return page->size_bytes <= room ? OK : fail(err, "a page is damaged: it is too long");
}

static Status fail_bad_index(Error *err) {
    return fail(err, "its index of pages is damaged");
}

/* Finds the page that holds the row by the offset index, with no read while other workers wait to claim. The
 * page's seal will show if that was wrong, which is why other writers' files are walked instead. */
static Status jump(Scanner *scanner, Cursor *cursor, const ColumnChunk *chunk, uint64_t row, Page *page,
                   Error *err) {
    if (!cursor->index.page_locations.count) {
        Wire wire = {0};
        TRY(parquet_file_fetch(
            scanner->scan->file, scanner->source, (uint64_t)chunk->offset_index_offset.value,
            (uint64_t)chunk->offset_index_length.value, &scanner->index_arena, &wire.rest, err));
        thrift_read(&wire, &offset_index_shape, &cursor->index, &scanner->index_arena);
        if (wire.is_broken) return fail_bad_index(err);
    }
    const PageLocation *locations = cursor->index.page_locations.items;
    const size_t count = cursor->index.page_locations.count;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if ((uint64_t)locations[middle].first_row_index <= row)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low) return fail_bad_index(err);
    page->offset = (uint64_t)locations[low - 1].offset;
    page->size_bytes = (size_t)locations[low - 1].compressed_page_size;
    page->first_row = (uint64_t)locations[low - 1].first_row_index;
    page->end_row = (uint64_t)(low < count ? locations[low].first_row_index : chunk->meta_data->num_values);
    return page->offset >= cursor->offset && page->offset < cursor->end_offset &&
                   page->size_bytes <= cursor->end_offset - page->offset && page->end_row > row
               ? OK
               : fail_bad_index(err);
}

/* Leaves the cursor's page as the one that holds the row. */
static Status seek(Scanner *scanner, Cursor *cursor, size_t column, uint64_t row, Arena *arena, Error *err) {
    const ParquetFile *file = scanner->scan->file;
    const ColumnChunk *chunk = parquet_chunk(file, scanner->row_group, column);
    const bool has_index = file->is_sealed && chunk->offset_index_offset.is_set;
    Pages *pages = &cursor->pages;
    while (cursor->next_row <= row) {
        page_release(scanner, &pages->page);
        Page *page = pages->page = page_new(scanner, column);
        TRY(has_index && cursor->offset >= (uint64_t)chunk->meta_data->data_page_offset
                ? jump(scanner, cursor, chunk, row, page, err)
                : walk(scanner, cursor, column, arena, page, err));
        cursor->offset = page->offset + page->size_bytes;
        cursor->next_row = page->end_row;
        if (!page->header_bytes || page->facts.type != PAGE_DICTIONARY) continue;
        if (pages->dictionary) return fail(err, "it is damaged: it has two dictionaries");
        pages->dictionary = page_keep(page);
    }
    return cursor->next_row <= (uint64_t)chunk->meta_data->num_values
               ? OK
               : fail(err, "it is damaged: its pages hold too many rows");
}

static void enter_row_group(Scanner *scanner, size_t row_group) {
    const ParquetFile *file = scanner->scan->file;
    for (; scanner->row_group < row_group; scanner->row_group++)
        scanner->rows_before_group += (uint64_t)file->metadata.row_groups.items[scanner->row_group].num_rows;
    arena_reset(&scanner->index_arena);
    for (size_t i = 0; i < scanner->columns.count; i++) {
        const ColumnMetaData *chunk = parquet_chunk(file, row_group, scanner->columns.items[i])->meta_data;
        const uint64_t start = (uint64_t)parquet_chunk_start(chunk);
        pages_release(scanner, &scanner->cursors[i].pages);
        scanner->cursors[i] =
            (Cursor){.offset = start, .end_offset = start + (uint64_t)chunk->total_compressed_size};
    }
}

static Status claim(void *context, Worker *worker, bool *found, Error *err) {
    Scanner *scanner = context;
    RowSpan *rest = &scanner->rest;
    while (rest->first_row == rest->end_row) {
        if (!(*found = scanner->next_span < scanner->scan->spans.count)) return OK;
        *rest = scanner->scan->spans.items[scanner->next_span++];
        if (scanner->next_span == 1 || rest->row_group != scanner->row_group)
            enter_row_group(scanner, rest->row_group);
    }
    const uint64_t first = rest->first_row;
    uint64_t end = MIN(rest->end_row, first + 2 * pipeline_morsel_rows(scanner->flow->task, 0));
    for (size_t i = 0; i < scanner->columns.count; i++) {
        const size_t column = scanner->columns.items[i];
        TRY(name_column(scanner, column,
                        seek(scanner, &scanner->cursors[i], column, first, &worker->arena, err), err));
        end = MIN(end, scanner->cursors[i].next_row);
    }
    Morsel *morsel = scanner->morsels[worker->index];
    morsel->rows = (RowSpan){rest->row_group, first, end};
    morsel->rows_before = scanner->rows_before_group + first;
    morsel->pages = ARENA_ARRAY(&worker->arena, Pages, scanner->columns.count);
    for (size_t i = 0; i < scanner->columns.count; i++) {
        const Cursor *cursor = &scanner->cursors[i];
        Page *page = cursor->pages.page;
        if (page->first_row == first && cursor->next_row == end) page->is_shared = false;
        morsel->pages[i] = (Pages){page_keep(page), page_keep(cursor->pages.dictionary)};
    }
    rest->first_row = end;
    return OK;
}

/* Gives each row its value's code, or else its value's number; a null gets `null_pick`. */
static const uint32_t *spread(const DecodedPage *decoded, size_t row_count, uint32_t null_pick) {
    uint32_t *picks = decoded->is_present, next = 0;
    if (!picks) return decoded->codes;
    for (size_t row = 0; row < row_count; row++) {
        const uint32_t is_present = picks[row], pick = decoded->codes ? decoded->codes[next] : next;
        picks[row] = is_present ? pick : null_pick;
        next += is_present;
    }
    return picks;
}

SIMD_VARIANTS(bool, codes_are_below, (const uint32_t *codes, size_t count, uint32_t limit),
              (codes, count, limit)) {
    uint32_t greatest = 0;
    for (size_t i = 0; i < count; i++) greatest = MAX(greatest, codes[i]);
    return !count || greatest < limit;
}

/* Units have no blank to follow them. They have room for one more, which becomes it. */
static void add_blank(Column *values, size_t count, Arena *arena) {
    if (values->form != COLUMN_UNITS) return;
    ((int64_t *)values->data)[count] = 0;
    column_flatten(values, count + 1, arena);
    ((Number *)values->data)[count] = NUMBER_BLANK;
}

static void apply_marks(Page *page, const char *marks, Str marked_cell, Arena *arena) {
    const size_t count = page->facts.row_count;
    Str *cells = ARENA_ARRAY(arena, Str, count);
    memcpy(cells, column_text(&page->rows, count, arena), count * sizeof *cells);
    for (size_t row = 0; row < MIN(count, page->marks_bytes * MARKS_PER_BYTE); row++)
        if (marks[row / MARKS_PER_BYTE] >> row % MARKS_PER_BYTE & 1) cells[row] = marked_cell;
    page->rows = column_of(COLUMN_TEXT, cells);
}

static Status decode(const Scanner *scanner, Morsel *morsel, size_t column, Pages pages, Arena *arena,
                     Error *err) {
    const ParquetScan *scan = scanner->scan;
    const int64_t codec = parquet_chunk(scan->file, morsel->rows.row_group, column)->meta_data->codec;
    Page *page = pages.page;
    Str bytes;
    DecodedPage decoded;
    TRY(parquet_file_fetch(scan->file, scanner->source, page->offset, page->size_bytes, arena, &bytes, err));
    if (!page->header_bytes)
        TRY(parse_header(scan->file, bytes, (PagePlace){morsel->rows.row_group, column, page->first_row},
                         arena, page, err));
    if (!page->header_bytes || page->header_bytes + page->facts.stored_bytes != page->size_bytes ||
        (page->facts.type == PAGE_DICTIONARY ? 0 : page->facts.row_count) != page->end_row - page->first_row)
        return fail(err, "a page header is damaged, or the index of pages");
    scanner->flow->task->read_bytes += bytes.len;
    TRY(page_decode(scan->file->columns.items[column].element, codec, &page->facts,
                    str_skip(bytes, page->header_bytes), &morsel->codecs, arena, &decoded, err));
    uint32_t value_count = (uint32_t)decoded.values.count;
    if (decoded.codes) {
        value_count = pages.dictionary ? (uint32_t)pages.dictionary->facts.row_count : 0;
        if (!codes_are_below(decoded.codes, decoded.values.count, value_count))
            return fail(err, "a page is damaged: it refers to a value that its dictionary lacks");
        page->rows = pages.dictionary ? pages.dictionary->rows : column_of(COLUMN_TEXT, column_blank().data);
        page->rows.dictionary_size = value_count + 1;
    } else {
        TRY(scan->present(scan->context, column, decoded.values, arena, &page->rows, err));
        if (decoded.is_present || page->facts.type == PAGE_DICTIONARY)
            add_blank(&page->rows, value_count, arena);
        static atomic_uint_least32_t dictionary_count;
        if (page->facts.type == PAGE_DICTIONARY) page->rows.dictionary_id = ++dictionary_count;
    }
    page->rows.picks = spread(&decoded, page->facts.row_count, value_count);
    if (page->marks_bytes) apply_marks(page, bytes.ptr + page->marks_offset, scan->marked_cell, arena);
    return OK;
}

static Status decode_once(const Scanner *scanner, Worker *worker, size_t column, Pages pages, Error *err) {
    Page *page = pages.page;
    Status status = OK;
    if (page->is_decoded) return OK;
    pthread_mutex_lock(&page->lock);
    if (!page->is_decoded) {
        arena_reset(&page->arena);
        status = decode(scanner, scanner->morsels[worker->index], column, pages,
                        page->is_shared ? &page->arena : &worker->arena, err);
        page->is_decoded = status == OK;
    }
    pthread_mutex_unlock(&page->lock);
    return name_column(scanner, column, status, err);
}

static Status produce(void *context, Worker *worker, Error *err) {
    Scanner *scanner = context;
    const Morsel *morsel = scanner->morsels[worker->index];
    const size_t count = scanner->columns.count;
    Batch batch = flow_new_batch(scanner->flow, worker, morsel->rows.end_row - morsel->rows.first_row,
                                 morsel->rows_before);
    batch.source_name = scanner->scan->file->location.name;
    for (size_t i = 0; i < count; i++) {
        const size_t column = scanner->columns.items[i];
        const Pages pages = morsel->pages[i];
        if (pages.dictionary) TRY(decode_once(scanner, worker, column, (Pages){pages.dictionary}, err));
        TRY(decode_once(scanner, worker, column, pages, err));
        Column *rows = &batch.columns[column];
        const size_t skipped = morsel->rows.first_row - pages.page->first_row;
        *rows = pages.page->rows;
        if (rows->picks)
            rows->picks += skipped;
        else
            rows->data = (const char *)rows->data + skipped * column_item_bytes(rows->form);
    }
    TRY(flow_emit(scanner->flow, &batch, err));
    for (size_t i = 0; i < count; i++) pages_release(scanner, &morsel->pages[i]);
    return OK;
}

static uint64_t expected_bytes(const Scanner *scanner) {
    const ParquetScan *scan = scanner->scan;
    double bytes = 0;
    for (size_t at = 0; at < scan->spans.count; at++) {
        const RowSpan span = scan->spans.items[at];
        for (size_t i = 0; i < scanner->columns.count && span.end_row; i++) {
            const ColumnMetaData *chunk =
                parquet_chunk(scan->file, span.row_group, scanner->columns.items[i])->meta_data;
            bytes += (double)chunk->total_compressed_size * (double)(span.end_row - span.first_row) /
                     (double)chunk->num_values;
        }
    }
    return (uint64_t)bytes;
}

Status parquet_scan(Flow *source, const ParquetScan *scan, Error *err) {
    Task *task = source->task;
    Arena arena = {0};
    Scanner scanner = {.flow = source, .scan = scan, .spare_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    for (size_t column = 0; column < scan->file->columns.count; column++)
        if (flow_field(source, column)->is_needed) LIST_PUSH(&arena, scanner.columns, column);
    scanner.spares = ARENA_ZEROED(&arena, Page *, scan->file->columns.count);
    scanner.cursors = ARENA_ZEROED(&arena, Cursor, scanner.columns.count);
    scanner.morsels = (Morsel **)task_per_worker(task, sizeof(Morsel));
    task->expected_bytes += expected_bytes(&scanner);

    Status status = parquet_file_reopen(scan->file, &arena, &scanner.source, err);
    if (status == OK) status = pipeline_run(source, (Morsels){claim, produce, &scanner}, err);

    source_close(scanner.source);
    for (size_t i = 0; i < task->session->thread_count; i++) codecs_free(&scanner.morsels[i]->codecs);
    for (Page *page = scanner.made, *next; page; page = next) {
        next = page->next_made;
        arena_free(&page->arena);
        memory_free(page, sizeof *page);
    }
    arena_free(&scanner.index_arena);
    arena_free(&arena);
    return status;
}
