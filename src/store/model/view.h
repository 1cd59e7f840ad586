/* What a model input sees: one or more Models as a single list of fields, with the Info Fields that lookups
 * add.
 *
 * Add the Models, then the lookups, and then ask for flows; each call makes a new one. In those flows dates
 * are day numbers, until model_view_render. */
#pragma once

#include "flow/table.h"
#include "store/model/model.h"

typedef struct {
    const Model *model;
    ModelFields fields; /* the Model's at the view's level, as aliased; one that is left out has no name */
} ViewPart;

/* Info Fields for one Dimension, from a Lookup Model or else from a file's rows. */
typedef struct {
    const char *dimension;
    ModelFields infos;
    const Model *model;
    size_t column; /* of the Dimension in that Model */
    Table table;   /* the Dimension, and then the infos */
} Supplement;

typedef struct {
    Task *task;
    const char *name; /* of the object */
    ModelLevel level;
    bool is_multilevel; /* a Summary comes only from the first Model that has it */
    LIST(ViewPart) parts;
    LIST(Supplement) supplements;
    ModelFields fields; /* merged; `column` means nothing here */
} ModelView;

/* `aliases` are "old=new". */
MUST_USE Status model_view_add(ModelView *view, const Model *model, Names aliases, Error *err);
MUST_USE Status model_view_add_lookup_model(ModelView *view, const Model *model, Error *err);
/* The first column of `rows` has the Dimension's values. It is run at once. */
MUST_USE Status model_view_add_lookup_rows(ModelView *view, const char *dimension, Flow *rows, Error *err);

/* One Model's rows, with a column for each of its fields that has a name. */
Flow *model_view_scan(const ModelView *view, const ViewPart *part, CbaseScan scan);
/* A column for each merged field. `filtered`, if not NULL, stands for the scan of the only Model. */
MUST_USE Status model_view_rows(const ModelView *view, Flow *filtered, Flow **rows, Error *err);
/* Applies the lookups whose Dimension the flow has. */
MUST_USE Status model_view_supplement(const ModelView *view, Flow **flow, Error *err);
/* Whether a lookup supplies the field. */
bool model_view_is_supplied(const ModelView *view, const char *name);
/* The named columns of the flow, in that order. */
Flow *model_view_select(Flow *flow, const ModelFields *fields);
/* Prints the columns that are date fields in their formats. */
MUST_USE Status model_view_render(const ModelView *view, Flow **flow, Error *err);

/* Finds a Dimension or an Info Field. */
MUST_USE Status model_view_find(const ModelView *view, const char *name, const ModelField **field,
                                Error *err);
