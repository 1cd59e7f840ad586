/* The spellings of dates and datetimes. Those of periods are in store/calendar.h. */
#include "store/calendar.h"
#include "value/date_read.h"

typedef struct {
    Spelling spelling;
    bool has_time;
    const DateFormat *output; /* NULL for the standard spelling */
    const DateFormat *input;  /* the only spelling read, or NULL */
    const DateFormat *hint;   /* else this one is tried before the usual ones; may be NULL */
    const char *unreadable;   /* why the format cannot be read with, or NULL */
} DateSpelling;

static Status read_in_format(const DateSpelling *self, Str text, int64_t *value, Error *err) {
    if (!date_format_read_padded(self->input, text, value))
        return fail(err, "it is not a real date in the format %.*s", STR_SHOWN(self->input->spelling));
    if (!self->has_time) *value = timestamp_day(*value);
    return OK;
}

static Status read_date(const Spelling *spelling, Str text, int64_t *value, Error *err) {
    const DateSpelling *self = (const DateSpelling *)spelling;
    if (self->unreadable) return fail(err, "%s; state an input format", self->unreadable);
    if (self->input) return read_in_format(self, text, value, err);
    Civil civil;
    if (!self->has_time && !self->hint && date_read_standard(text, &civil) && civil_is_valid(civil)) {
        *value = date_of_civil(civil);
        return OK;
    }
    Moment moment;
    const DateReading reading = moment_read(text, self->hint, &moment);
    *value = self->has_time ? timestamp_of(moment.day, moment.second) : moment.day;
    if (reading == DATE_IMPOSSIBLE || (reading == DATE_READ && !timestamp_is_in_range(*value)))
        return fail(err, "there is no such day");
    if (reading != DATE_READ)
        return fail(err, "only year-first and month-name spellings are read, unless the column has a format");
    if (moment.zone_seconds) return fail(err, "its offset from UTC would be lost");
    if (!self->has_time && (moment.second || moment.nanosecond))
        return fail(err, "its time of day would be lost; the type datetime keeps it");
    return moment.nanosecond ? fail(err, "its fraction of a second would be lost") : OK;
}

static Str print_date(const Spelling *spelling, int64_t value, Arena *arena) {
    const DateSpelling *self = (const DateSpelling *)spelling;
    if (self->output)
        return date_format_print(self->output, self->has_time ? value : timestamp_of((int32_t)value, 0),
                                 arena);
    return self->has_time ? timestamp_print(value, arena) : date_print((int32_t)value, arena);
}

static Status compile_input(DateSpelling *self, const char *format, Arena *arena, Error *err) {
    TRY(date_format_compile(str_of(format), FORMAT_TO_READ, arena, &self->input, err));
    return date_format_has(self->input, PART_DAY) ? OK : fail(err, "the format %s has no day", format);
}

Status spelling_new_with_hint(const ColumnType *type, const char *date_format, Arena *arena,
                              const Spelling **spelling, Error *err) {
    if (type->type == DATA_PERIOD) return period_spelling_new(type, arena, spelling, err);
    const char *format = properties_get(&type->properties, "format");
    const char *input_format = properties_get(&type->properties, "input-format");
    DateSpelling *self = ARENA_NEW(arena, DateSpelling);
    *self = (DateSpelling){{read_date, print_date}, type->type == DATA_DATETIME};
    *spelling = &self->spelling;
    if (format) TRY(date_format_compile(str_of(format), FORMAT_TO_WRITE, arena, &self->output, err));
    if (input_format) return compile_input(self, input_format, arena, err);
    /* A format that is only for printing is no fault until there is something to read. */
    if (format && compile_input(self, format, arena, err) != OK)
        self->unreadable = arena_copy(arena, str_of(err->message)).ptr;
    return date_read_stated_format(date_format, arena, &self->hint, err);
}

Status spelling_new(const ColumnType *type, Arena *arena, const Spelling **spelling, Error *err) {
    return spelling_new_with_hint(type, NULL, arena, spelling, err);
}
