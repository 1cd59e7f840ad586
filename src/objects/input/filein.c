#include "objects/local_files.h"
#include "objects/text_input.h"

static const Attribute attributes[] = {
    {.includes = file_naming_attributes}, {.includes = text_input_attributes}, {0}};

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    LocalFiles *files;
    TRY(local_files_bind(binding, ".txt", &files, err));
    return text_input_bind(binding, &files->files, flow, err);
}

const ObjectType input_filein = {"filein",
                                 "Reads local files, one after another, as one flow.",
                                 attributes,
                                 bind,
                                 .counts_first = true,
                                 .handles_unicode = text_input_handles_unicode};
