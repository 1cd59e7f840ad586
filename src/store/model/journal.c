#include "store/model/journal.h"

#include "base/machine.h"
#include "base/secret.h"
#include "io/whole_file.h"
#include "value/date.h"

#include <inttypes.h>

static void add_fields(const Journal *journal, ModelLevel level, Buffer *text) {
    static const char *const roles[] = {"Dimension", "Summary", "Info Field"};
    const Model *model = journal->model;
    for (size_t i = 0; i < model->fields[level].count; i++) {
        const ModelField *field = &model->fields[level].items[i];
        buffer_printf(text, "%s%s: %s", level == LEVEL_DETAIL ? "Detail " : "", roles[field->role],
                      field->name);
        if (field->owner) buffer_printf(text, ", of %s", field->owner);
        if (field->data_type) buffer_printf(text, ", %s", field->data_type);
        if (field->role == ROLE_DIMENSION && !journal->failure)
            buffer_printf(text, ", %" PRIu64 " distinct", model->values[field->column].row_count);
        buffer_add_char(text, '\n');
    }
}

void model_journal_write(const char *path, const Journal *journal) {
    Task *task = journal->output->task;
    Buffer text = {0}, masked = {0};
    buffer_printf(&text, "Model: %s\nDescription: %s\nStarted: %.*s\nElapsed: %.*s\n", journal->model_name,
                  journal->model->description,
                  STR_SHOWN(timestamp_print(timestamp_of_local_clock(machine_start_time()), &task->arena)),
                  STR_SHOWN(time_print((int64_t)journal->model->elapsed_seconds, &task->arena)));
    for (ModelLevel level = 0; level < LEVEL_COUNT; level++) add_fields(journal, level, &text);
    if (!journal->failure)
        buffer_printf(&text, "Rows read: %" PRIu64 "\nRows stored: %" PRIu64 "\n", journal->rows_read,
                      (uint64_t)journal->output->row_count);
    for (size_t i = 0; i < task->logged_warnings.count; i++)
        buffer_printf(&text, "Warning: %s\n", task->logged_warnings.items[i]);
    if (journal->failure) buffer_printf(&text, "Error: %s\n", journal->failure->message);
    secret_mask(buffer_text(&text), &masked);
    Error err;
    if (whole_file_write((Staging){.path = path, .name = path}, buffer_text(&masked), &err) == FAILED)
        task_warn(task, journal->output->name, "the journal was not written: %s", err.message);
    buffer_free(&text);
    buffer_free(&masked);
}
