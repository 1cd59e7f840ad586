/* The time-series tag: a calc for each of its summaries, in each range of dates around its anchor. */
#include "store/spectre/cplan.h"

typedef struct {
    const char *name, *suffix, *period_type;
    bool ends_at_anchor;
} Range;

static const Range ranges[] = {
    {"year-to-date", "YTD", "year", true},        {"quarter-to-date", "QTD", "year-quarter", true},
    {"month-to-date", "MTD", "year-month", true}, {"current-year", "Y", "year"},
    {"current-quarter", "Q", "year-quarter"},     {"current-month", "M", "year-month"},
};

#define RANGE_TAGS "year-to-date|quarter-to-date|month-to-date|current-year|current-quarter|current-month"

typedef struct {
    Cplan *plan;
    const Syntax *date, *anchor;
    const Tag *previous_year; /* or NULL */
    const char *label;        /* with a space after it, or empty */
    Names sets;
} Series;

static void add(const Series *series, const char *name, const char *suffix, const Syntax *syntax) {
    Arena *arena = syntax_arena(syntax);
    LIST_PUSH(arena, series->plan->calcs,
              (Calc){{arena_printf(arena, "%s%s", name, suffix), syntax}, series->sets});
}

static Status restrict_to(const Series *series, const Syntax *summary, const Range *range,
                          const Syntax *anchor, const Syntax **restricted, Error *err) {
    const Syntax *period;
    TRY(SYNTAX_FILL(summary, &period, err, "period(\"standard\", $1, $2)",
                    syntax_leaf(summary, SYNTAX_STRING, range->period_type), anchor));
    return SYNTAX_FILL(summary, restricted, err,
                       range->ends_at_anchor ? "filter($1, between($2, period_start($3), $4))"
                                             : "filter($1, between($2, period_start($3), period_end($3)))",
                       summary, series->date, period, anchor);
}

static Status add_range(const Series *series, const Syntax *summary, const Range *range, Error *err) {
    const char *name =
        arena_printf(syntax_arena(summary), "%s%s %s", series->label, summary->text, range->suffix);
    const Syntax *now, *before, *change;
    TRY(restrict_to(series, summary, range, series->anchor, &now, err));
    add(series, name, "", now);
    if (!series->previous_year) return OK;
    TRY(SYNTAX_FILL(summary, &before, err, "offset($1, \"year\", -1)", series->anchor));
    TRY(restrict_to(series, summary, range, before, &before, err));
    add(series, name, " LY", before);
    FOR_EACH_TAG (variation, series->previous_year->children) {
        const bool is_percentage = tag_is(variation, "percent-difference");
        if (!is_percentage && !tag_is(variation, "difference")) continue;
        TRY(tag_expect(variation, "", NULL, NULL, err));
        TRY(SYNTAX_FILL(summary, &change, err, is_percentage ? "($1 - $2) * 100 / $2" : "$1 - $2", now,
                        before));
        add(series, name, is_percentage ? " TY % Diff" : " TY Diff", change);
    }
    return OK;
}

static Status read_series(const Tag *tag, Series *series, Error *err) {
    const char *date = tag_setting(tag, "date"), *anchor = tag_setting(tag, "anchor"),
               *label = tag_setting(tag, "label");
    if (!date || !tag_child(tag, "summary") || !tag_child(tag, "ranges"))
        return tag_fail(tag, err, "time-series needs a date, a summary and ranges");
    series->label = label ? arena_printf(tag_arena(tag), "%s ", label) : "";
    const Syntax *column = syntax_of_tag(tag, SYNTAX_VALUE, date);
    TRY(SYNTAX_FILL(column, &series->date, err, "date($1)", column));
    TRY(syntax_parse(tag, anchor ? anchor : "today()", &series->anchor, err));
    /* An anchor such as the latest date is the same in every row of a window. */
    TRY(SYNTAX_FILL(series->anchor, &series->anchor, err,
                    series->anchor->has_summary ? "date(top($1))" : "date($1)", series->anchor));
    FOR_EACH_TAG (child, tag->children) {
        if (tag_is(child, "summary")) TRY(tag_expect(child, "s*", NULL, NULL, err));
        if (tag_is(child, "ranges")) TRY(tag_expect(child, "", NULL, RANGE_TAGS, err));
        if (tag_is(child, "calc-set")) {
            TRY(tag_expect(child, "s", NULL, NULL, err));
            LIST_PUSH(tag_arena(tag), series->sets, tag_text(child, 0));
        } else if (tag_is(child, "variations")) {
            TRY(tag_expect(child, "", NULL, "previous-year", err));
            series->previous_year = tag_child(child, "previous-year");
            if (series->previous_year)
                TRY(tag_expect(series->previous_year, "", NULL, "difference|percent-difference", err));
        }
    }
    return OK;
}

static Status add_summary(const Series *series, const Tag *tag, const Syntax *summary, Error *err) {
    FOR_EACH_TAG (list, tag->children) {
        for (size_t i = 0; i < list->children.count * COUNT_OF(ranges) && tag_is(list, "ranges"); i++) {
            const Tag *written = list->children.items[i / COUNT_OF(ranges)];
            const Range *range = &ranges[i % COUNT_OF(ranges)];
            if (!tag_is(written, range->name)) continue;
            TRY(tag_expect(written, "", NULL, NULL, err));
            TRY(add_range(series, summary, range, err));
        }
    }
    return OK;
}

Status time_series_add(Cplan *plan, const Tag *tag, Error *err) {
    Series series = {plan};
    TRY(tag_expect(tag, "", "date|anchor|label", "summary|ranges|variations|calc-set", err));
    TRY(read_series(tag, &series, err));
    FOR_EACH_TAG (summary, tag->children) {
        for (size_t i = 0; i < summary->values.count && tag_is(summary, "summary"); i++)
            TRY(add_summary(&series, tag, syntax_of_tag(summary, SYNTAX_CALC, tag_text(summary, i)), err));
    }
    return OK;
}
