#include "store/spectre/aggregates.h"

#include "store/column_type.h"
#include "store/spectre/natural_order.h"

#include <math.h>

const char absent_cell_bytes[1 + PADDING] = "\xFE";

typedef struct {
    Str cell; /* its ptr is NULL until there is one */
    uint64_t position;
} Picked;

/* Offers a cell to a group. The result does not depend on the order of the offers. */
static ALWAYS_INLINE void offer(const AggregateClass *class, Picked *picked, Picked offered, Arena *arena) {
    if (picked->cell.ptr) {
        if (class == &aggregate_agreed) {
            if (equal_padded(picked->cell, offered.cell)) return;
            offered.cell = CELL_UNKNOWN;
        } else if (class == &aggregate_earliest || class == &aggregate_latest) {
            if ((offered.position < picked->position) != (class == &aggregate_earliest)) return;
        } else if (natural_compare(offered.cell, picked->cell, arena) !=
                   (class == &aggregate_natural_min ? -1 : 1)) {
            return;
        }
    }
    aggregate_keep_text(&picked->cell, offered.cell, arena);
    picked->position = offered.position;
}

static ALWAYS_INLINE void update_picked(const AggregateClass *class, const Aggregate *self,
                                        const GroupedRows *rows) {
    const Str *cells = batch_text(rows->batch, self->column);
    const Str skipped =
        class == &aggregate_natural_min || class == &aggregate_natural_max ? STR_BLANK : CELL_ABSENT;
    for (size_t row = 0; row < rows->batch->row_count; row++)
        if (!str_equal(cells[row], skipped))
            offer(class, aggregate_state(self, rows->groups[row]),
                  (Picked){cells[row], rows->first_position + row}, rows->arena);
}

static Column finish_picked(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    Str *cells = ARENA_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++) {
        const Picked *picked = aggregate_state(self, groups[i]);
        cells[i] = picked->cell.ptr ? picked->cell : STR_BLANK;
    }
    return column_of(COLUMN_TEXT, cells);
}

static size_t held_by_picked(void *state, Str **texts) {
    texts[0] = &((Picked *)state)->cell;
    return texts[0]->ptr != NULL;
}

#define PICKER(name)                                                                               \
    static void update_##name(const Aggregate *self, const GroupedRows *rows) {                    \
        update_picked(&aggregate_##name, self, rows);                                              \
    }                                                                                              \
    static void merge_##name(void *state, void *later, Arena *arena) {                             \
        if (((Picked *)later)->cell.ptr) offer(&aggregate_##name, state, *(Picked *)later, arena); \
    }                                                                                              \
    const AggregateClass aggregate_##name = {sizeof(Picked),          .gives_cells = true,         \
                                             .update = update_##name, .merge = merge_##name,       \
                                             .finish = finish_picked, .held_texts = held_by_picked};

PICKER(earliest)
PICKER(latest)
PICKER(agreed)
PICKER(natural_min)
PICKER(natural_max)

static void update_filled(const Aggregate *self, const GroupedRows *rows) {
    const Number *numbers = rows->amounts->numbers;
    char *const *groups = rows->groups;
    for (size_t row = 0, offset = self->offset, count = rows->batch->row_count; row < count; row++)
        *(int64_t *)(void *)(groups[row] + offset) += !numbers || !number_is_blank(numbers[row]);
}

static void merge_filled(void *state, void *later, Arena *arena) {
    aggregate_filled.merge(state, later, arena);
}

const AggregateClass aggregate_filled_numbers = {sizeof(int64_t),       .reads_numbers = true,
                                                 .takes_units = true,   .update = update_filled,
                                                 .merge = merge_filled, .finish = aggregate_finish_integer};

/* Products of doubles depend on their order, but a sum of logarithms in fixed point does not. */
#define LOGARITHM_UNIT 0x1p72L

typedef struct {
    Int128 logarithms;
    uint64_t count, negatives, zeros;
} Product;

/* A cast to 128 bits takes longer than the logarithm. */
static Int128 to_fixed_point(long double logarithm) {
    const long double upper = logarithm * (LOGARITHM_UNIT / 0x1p20L);
    const long long whole = llrintl(upper);
    return (Int128)whole * (1 << 20) + llrintl((upper - whole) * 0x1p20L);
}

static void update_product(const Aggregate *self, const GroupedRows *rows) {
    for (size_t row = 0; row < rows->batch->row_count; row++) {
        const Number number = rows->amounts->numbers[row];
        if (number_is_blank(number)) continue;
        Product *product = aggregate_state(self, rows->groups[row]);
        product->count++;
        product->negatives += number_sign(number) < 0;
        product->zeros += number_sign(number) == 0;
        const long double real = number_is_exact(number)
                                     ? number.units / (long double)wide_power_of_ten((int)number.scale)
                                     : number.real;
        if (number_sign(number)) product->logarithms += to_fixed_point(logl(fabsl(real)));
    }
}

static void merge_product(void *state, void *later, Arena *arena) {
    Product *product = state;
    const Product *other = later;
    (void)arena;
    *product = (Product){product->logarithms + other->logarithms, product->count + other->count,
                         product->negatives + other->negatives, product->zeros + other->zeros};
}

static Column finish_product(const Aggregate *self, char *const *groups, size_t count, Arena *arena) {
    const bool is_mean = self->class == &aggregate_geometric_mean;
    Str *cells = ARENA_ARRAY(arena, Str, count);
    for (size_t i = 0; i < count; i++) {
        const Product *product = aggregate_state(self, groups[i]);
        const long double logarithm =
            (long double)product->logarithms / LOGARITHM_UNIT / (is_mean ? MAX(product->count, 1) : 1);
        const double real = product->zeros ? 0 : (double)expl(logarithm) * (product->negatives % 2 ? -1 : 1);
        cells[i] = !product->count                                      ? STR_BLANK
                   : !isfinite(real) || (is_mean && product->negatives) ? CELL_UNKNOWN
                                                                        : cell_of_double(real, arena);
    }
    return column_of(COLUMN_TEXT, cells);
}

#define PRODUCT                                                                                   \
    {                                                                                             \
        sizeof(Product), .reads_numbers = true, .update = update_product, .merge = merge_product, \
                         .finish = finish_product                                                 \
    }
const AggregateClass aggregate_product = PRODUCT, aggregate_geometric_mean = PRODUCT;
