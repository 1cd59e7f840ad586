/* A Model as it is stored (docs/model-format.md): one Parquet file.
 *
 * Its main table holds the detail rows if there are any, and else the core rows, sorted by the Dimensions.
 * Core rows follow from detail rows, so they are never stored twice. Each column that is not a core Summary
 * has an embedded table of its values; a Dimension's also has its Info Fields and, in a Detail Build, the
 * pages on which each value occurs. Dates are stored as day numbers. */
#pragma once

#include "store/cbase.h"

#define MODEL_PAGE_ROWS 2048
#define MODEL_PAGES_COLUMN "penstock.pages"

typedef enum { LEVEL_CORE, LEVEL_DETAIL, LEVEL_COUNT } ModelLevel;

typedef struct {
    const char *name;
    ColumnRole role;
    size_t column; /* of the main table */
    /* Each of these may be NULL. */
    const char *owner;     /* an Info Field's Dimension */
    const char *data_type; /* as metadata names it */
    const char *format, *sum_types;
    const char *sort_by; /* the Info Field by which a Dimension's values are ordered */
    bool is_date, is_nullable, has_dimcount;
    DecimalMark mark; /* of a Summary's cells, as the main table has them */
} ModelField;

typedef LIST(ModelField) ModelFields;

typedef struct {
    uint64_t offset, size_bytes; /* 0 if the column has none */
    uint64_t row_count;
} ValueTable;

typedef struct {
    ModelFields fields[LEVEL_COUNT]; /* Dimensions, then Summaries, then Info Fields; no detail ones in a
                                        plain build */
    ValueTable *values;              /* for each column of the main table */
    bool is_squashed, is_lookup;
    const char *footer, *comments, *description;
    uint64_t block_factor, elapsed_seconds;
    Cbase *table; /* the main one, once stored */
} Model;

static inline bool model_has_detail(const Model *model) {
    return model->fields[LEVEL_DETAIL].count > 0;
}

/* On failure, *status is what metadata reports as the Model Status. */
MUST_USE Status model_open(Task *task, const char *path, const char *name, Model **model, const char **status,
                           Error *err);
/* The values of a column, and after them any of its Info Fields and its pages. */
MUST_USE Status model_open_values(const Model *model, size_t column, Cbase **values, Error *err);
/* Where in that table an Info Field is. */
MUST_USE Status model_find_info(const Model *model, const Cbase *values, const ModelField *info,
                                size_t *column, Error *err);
/* Adds all that model_open needs to the file's metadata. */
void model_describe(const Model *model, struct ParquetWriter *file);

/* NOT_FOUND if there is none of that name. */
size_t model_fields_find(const ModelFields *fields, const char *name);
