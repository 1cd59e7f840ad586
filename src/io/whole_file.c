#include "io/whole_file.h"

Status whole_file_write(Staging staging, Str bytes, Error *err) {
    StagedFile file;
    Status status = staged_file_open(&file, staging, err);
    if (status == OK) status = sink_write(&file.sink, bytes, err);
    if (status == OK) status = staged_file_sync(&file, err);
    if (status == OK) status = staged_file_commit(&file, err);
    staged_file_close(&file);
    return status;
}
