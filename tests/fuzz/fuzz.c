/* One libFuzzer program for every parser. FUZZ_TARGET chooses which. Each input is saved as a file, or set
 * into a script, and then previewed, so it meets the whole product but can write and execute nothing. */
#include "base/machine.h"
#include "io/fence.h"
#include "run/preview.h"
#include "studio/request.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TABLE                                                                                            \
    "object 'INPT' \"t\" { input_type = list, columns = { a, \"b c\", d }, values = { { 1.5, \"é x\", " \
    "\"2024/02/29\" }, {}, { -7, 0, \"1,200\" } } };"

typedef struct {
    const char *name;
    const char *file;    /* where the input is saved; if NULL it takes the place of %s, as a string */
    const char *objects; /* one is named "in" */
} FuzzTarget;

static const FuzzTarget targets[] = {
    {"script", NULL, NULL},
    {"studio", NULL, NULL},
    {"calc", NULL,
     TABLE "object 'PROC' \"in\" { process_type = calc, input = t, calcs = { { name = x, value = \"%s\" }, { "
           "name = p, value = x, persistent = true } } };"},
    {"qual", NULL, TABLE "object 'PROC' \"in\" { process_type = qual, input = t, qual_str = \"%s\" };"},
    {"delimited", "in.csv", "object 'INPT' \"in\" { filename = \"in.csv\" };"},
    {"dictionary", "in.dic", "object 'INPT' \"in\" { filename = \"in.dic\", dictfile = \"in.dic\" };"},
    {"dbf", "in.dbf", "object 'INPT' \"in\" { filename = \"in.dbf\", file_type = DBF };"},
    {"jsonl", "in.jsonl", "object 'INPT' \"in\" { filename = \"in.jsonl\", file_type = jsonl };"},
    {"xlsx", "in.xlsx", "object 'INPT' \"in\" { input_type = excel, filename = \"in.xlsx\" };"},
    {"parquet", "in.parquet", "object 'INPT' \"in\" { input_type = parquet, filename = \"in.parquet\" };"},
    {"model", "in.mdl",
     "object 'INPT' \"in\" { input_type = model, model = \"in.mdl\", filter_columns = Title, filter_values = "
     "Emma };"},
    {"spectre", "in.dive", "object 'INPT' \"in\" { input_type = cbase, dive = \"in.dive\" };"},
};

static const FuzzTarget *target;

static void ignore_line(LogLevel level, const char *task, const Error *problem, Str line) {
    (void)level, (void)task, (void)problem, (void)line;
}

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    const char *name = getenv("FUZZ_TARGET");
    Error err;
    (void)argc, (void)argv;
    for (size_t i = 0; name && i < COUNT_OF(targets); i++)
        if (strcmp(name, targets[i].name) == 0) target = &targets[i];
    /* The fence keeps a made-up script from reading anything outside the scratch folder that we run in. */
    if (!target || machine_init(&err) != OK || fence_allow(".", &err) != OK) abort();
    log_set_listener(ignore_line);
    return 0;
}

static void save(const char *path, Str bytes) {
    FILE *file = fopen(path, "wbe");
    if (!file || fwrite(bytes.ptr, 1, bytes.len, file) != bytes.len || fclose(file) != 0) abort();
}

static Str make_script(Str input, Arena *arena) {
    if (!target->objects) return input;
    char *escaped = arena_zeroed(arena, 2 * input.len + 1), *to = escaped;
    for (size_t i = 0; i < input.len && !target->file; i++) {
        if (is_one_of(input.ptr[i], "\"\\")) *to++ = '\\';
        *to++ = input.ptr[i];
    }
    if (target->file) save(target->file, input);
    return str_of(arena_printf(arena, "version \"1\"; %s", arena_printf(arena, target->objects, escaped)));
}

/* Edits a script and outlines it. The studio answers in a child that frees nothing, so this leaks. */
static void ask_studio(Run *run, Str body) {
    Error err;
    const int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (fd < 0 || jansson_load(&err) != OK) abort();
    request_answer(&(Studio){run, "."}, request_type_find("outline"), body, fd);
    close(fd);
    run_free(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Run run;
    Error err;
    const ScriptObject *list;
    run_init(&run);
    if (strcmp(target->name, "studio") == 0) return ask_studio(&run, (Str){(const char *)data, size}), 0;
    run.session.thread_count = 1;
    run.session.morsel_bytes = 8 + size % 500;
    /* A script could name a server, and `check` connects to none. */
    run.session.mode = target->objects ? MODE_PREVIEW : MODE_CHECK;
    Status status =
        run_load_text(&run, "fuzz.int", make_script((Str){(const char *)data, size}, &run.arena), NULL, &err);
    if (status == OK && target->objects) {
        Preview preview;
        status = preview_open(&preview, &run, (PreviewRequest){"in", 1000, SIZE_MAX, false});
        preview_close(&preview);
    } else if (status == OK && run_find(&run, "TSKL", "Main", &list, &err) == OK) {
        status = run_execute(&run, list);
    }
    run_free(&run);
    (void)status;
    return 0;
}
