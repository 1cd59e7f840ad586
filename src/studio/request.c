#include "studio/request.h"

#include "base/machine.h"
#include "io/descriptor.h"
#include "io/fence.h"
#include "studio/edit.h"
#include "studio/outline.h"

#include <unistd.h>

static const RequestType types[] = {
    {"catalog", answer_catalog, MODE_CHECK},   {"list", answer_list, MODE_CHECK},
    {"open", answer_open, MODE_CHECK},         {"save", answer_save, MODE_CHECK},
    {"outline", answer_outline, MODE_CHECK},   {"check", answer_check, MODE_CHECK},
    {"columns", answer_columns, MODE_PREVIEW}, {"remote", answer_remote, MODE_PREVIEW},
    {"preview", answer_preview, MODE_PREVIEW}, {"run", answer_run, MODE_RUN},
};

/* A child answers one request. */
static Request current;
static int current_events_fd;

const RequestType *request_type_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(types[i].name, name) == 0) return &types[i];
    return NULL;
}

void request_send(const char *event, Json *value) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    Buffer line = {0};
    Error err;
    json_add_line(JSON("{s:o}", event, value), &line);
    pthread_mutex_lock(&lock);
    if (descriptor_write(current_events_fd, buffer_text(&line), "the studio", &err) != OK) _exit(1);
    pthread_mutex_unlock(&lock);
    buffer_free(&line);
}

static void send_log_line(LogLevel level, const char *task, const Error *problem, Str line) {
    if (level == LOG_WARNING || level == LOG_ERROR) str_take_until(&line, ' '); /* the level, in words */
    Json *entry =
        problem ? outline_problem(&current.syntax, problem) : JSON("{s:o}", "message", json_text(line));
    json_put(entry, "level",
             JSON("s", level == LOG_ERROR     ? "error"
                       : level == LOG_WARNING ? "warning"
                                              : "info"));
    if (task) json_put(entry, "task", json_text(str_of(task)));
    request_send("log", entry);
}

Status request_path(const Request *request, const char **path, Error *err) {
    const char *name = json_field(request->body, "path");
    *path = path_join(request->studio->root, name, request->arena);
    return fence_check(*path, name, err);
}

static Status answer(Request *request, const RequestType *type, Str body, Json **result, Error *err) {
    TRY(machine_init(err)); /* so that "today" is not the day on which the server started */
    json_error_t fault;
    request->body = jansson.json_loadb(body.ptr, body.len, JSON_ALLOW_NUL, &fault);
    if (!request->body) return fail(err, "the request is not JSON: %s", fault.text);
    request->text = arena_copy(request->arena, json_str(json_get(request->body, "text")));
    request->run->session.mode = type->mode;
    request->run->session.on_progress = NULL;
    const Json *edits = json_get(request->body, "edits");
    for (size_t i = 0; i < json_count(edits); i++) TRY(edit_apply(request, json_at(edits, i), err));
    return type->answer(request, result, err);
}

void request_answer(const Studio *studio, const RequestType *type, Str body, int events_fd) {
    current = (Request){studio, studio->run, &studio->run->arena};
    current_events_fd = events_fd;
    log_set_listener(send_log_line);
    Json *result = jansson.json_object();
    Error err;
    if (answer(&current, type, body, &result, &err) == OK)
        request_send("result", result);
    else
        request_send("error", outline_problem(&current.syntax, &err));
}
