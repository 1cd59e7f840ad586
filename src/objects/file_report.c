#include "objects/file_report.h"

#include "base/secret.h"
#include "objects/text_format.h"

#include <inttypes.h>

const Attribute file_report_attributes[] = {
    {"reportfile", AS_STRING,
     "Also writes a tab-delimited file with the Filename and Record Count of each file.", IS_PATH},
    {0},
};

Status file_report_bind(const Binding *binding, Staging *staging, Error *err) {
    const char *spelling = settings_string(binding->settings, "reportfile");
    *staging = (Staging){.create_directory = settings_boolean(binding->settings, "create_directory")};
    if (!spelling || !spelling[0]) return OK;
    return settings_blame(binding->settings, "reportfile",
                          text_format_name_file(binding->task, spelling, "", staging, err), err);
}

Status file_report_write(Task *task, Staging staging, const WrittenFile *files, size_t count, Error *err) {
    if (!staging.name) return OK;
    const DelimitedStyle style = delimited_style_default();
    Buffer *text = task_new_buffer(task), *name = task_new_buffer(task);
    delimited_add_row(&style, (Str[]){STR("Filename"), STR("Record Count")}, 2, text);
    for (size_t i = 0; i < count; i++) {
        name->len = 0;
        secret_mask(str_of(files[i].name), name);
        const char *rows = arena_printf(&task->arena, "%" PRIu64, files[i].row_count);
        delimited_add_row(&style, (Str[]){buffer_text(name), str_of(rows)}, 2, text);
    }
    RowWriter *plain = ARENA_NEW(&task->arena, RowWriter);
    ByteSink *sink;
    TRY(text_file_open(task, (TextTarget){staging}, plain, &sink, err));
    TRY(sink_write(sink, buffer_text(text), err));
    return text_file_finish(plain, sink, err);
}
