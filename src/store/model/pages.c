#include "store/model/pages.h"

#include "ops/growing.h"
#include "store/model/model.h"
#include "value/number_print.h"

static void update(const Aggregate *self, const GroupedRows *rows) {
    const Batch *batch = rows->batch;
    assert(!batch->parent);
    for (size_t row = 0; row < batch->row_count; row++) {
        Growing *pages = aggregate_state(self, rows->groups[row]);
        const uint32_t page = (uint32_t)((batch->rows_before + row) / MODEL_PAGE_ROWS);
        if (!pages->block.len || load32(str_end(pages->block) - sizeof page) != page)
            store32(growing_extend(pages, sizeof page, rows->arena), page);
    }
}

/* Most lists are a few pages long. A long one is marked in a bitmap, and read back. Returns the new count. */
static size_t sort_pages(uint32_t *pages, size_t count, Arena *scratch) {
    enum { MOST_FOR_INSERTION = 16 };
    if (count <= MOST_FOR_INSERTION) {
        for (size_t i = 1; i < count; i++) {
            const uint32_t page = pages[i];
            size_t at = i;
            for (; at && pages[at - 1] > page; at--) pages[at] = pages[at - 1];
            pages[at] = page;
        }
        return count;
    }
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++) last = MAX(last, pages[i]);
    uint64_t *words = ARENA_ZEROED(scratch, uint64_t, last / 64 + 1);
    for (size_t i = 0; i < count; i++) words[pages[i] / 64] |= (uint64_t)1 << pages[i] % 64;
    count = 0;
    for (uint32_t word = 0; word <= last / 64; word++)
        for (uint64_t bits = words[word]; bits; bits &= bits - 1)
            pages[count++] = 64 * word + (uint32_t)__builtin_ctzll(bits);
    return count;
}

static char *put_page(char *to, uint32_t page, char after, Arena *scratch) {
    to = copy_padded(to, number_print(number_exact(page, 0), scratch));
    *to = after;
    return to + 1;
}

static Str print_pages(Str block, Arena *arena, Arena *scratch) {
    uint32_t *pages = memcpy(arena_alloc(scratch, block.len), block.ptr, block.len);
    const size_t count = sort_pages(pages, block.len / sizeof *pages, scratch);
    char *start = arena_reserve(arena, count * sizeof "4294967295"), *to = start;
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && pages[last + 1] <= pages[last] + 1) last++;
        if (pages[last] > pages[first]) to = put_page(to, pages[first], '-', scratch);
        to = put_page(to, pages[last], ' ', scratch);
    }
    return arena_claim(arena, (size_t)(to - 1 - start));
}

static Column finish(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    Str *lists = ARENA_ARRAY(arena, Str, count);
    Arena scratch = {0};
    for (size_t i = 0; i < count; i++) {
        lists[i] = print_pages(((Growing *)aggregate_state(self, groups[i]))->block, arena, &scratch);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return column_of(COLUMN_TEXT, lists);
}

const AggregateClass aggregate_pages = {sizeof(Growing), .update = update, .merge = growing_merge,
                                        .finish = finish, .held_texts = growing_hold};

static size_t page_of(Str digits) {
    size_t page = 0;
    for (size_t i = 0; i < digits.len; i++) page = page * 10 + (size_t)(digits.ptr[i] - '0');
    return page;
}

void pages_mark(Str list, bool *is_listed, size_t page_count) {
    while (list.len) {
        Str last = str_take_until(&list, ' '), first = str_take_until(&last, '-');
        for (size_t page = page_of(first), end = page_of(last.len ? last : first);
             page <= end && page < page_count; page++)
            is_listed[page] = true;
    }
}
