#include "objects/remote_delivery.h"

Status remote_delivery_bind(const Binding *binding, const char *attribute, Staging *staging, Error *err) {
    const Settings *settings = binding->settings;
    Task *task = binding->task;
    RemoteServer server = {0};
    RemoteUrl url;
    TRY(settings_blame(
        settings, attribute,
        remote_url_parse(settings_string(settings, attribute), &task->arena, &server, &url, err), err));
    if (server.protocol == PROTOCOL_HTTPS)
        return settings_fail(settings, attribute, err,
                             "files are delivered by ftp, ftps or sftp, not by https");
    if (!url.name[0]) return settings_fail(settings, attribute, err, "the URL names a directory, not a file");
    if (staging->append)
        return settings_fail(
            settings, "append", err,
            "cannot append to a file on a server, since a failure there could not be undone");
    RemoteClient *client;
    TRY(remote_login_bind(task, settings, remote_encoding(task, (Encoding){0}), server, &client, err));
    Upload *upload = ARENA_NEW(&task->arena, Upload);
    staging->name = arena_printf(&task->arena, "%s%s", url.shown_directory, url.name);
    staging->elsewhere = &upload->sink;
    upload_init(upload, client, url, staging->name, staging->create_directory);
    return OK;
}

static Status send_upload(void *upload, Error *err) {
    return upload_send(upload, err);
}

static Status commit_upload(void *upload, Error *err) {
    return upload_commit(upload, err);
}

static void close_upload(void *upload) {
    upload_close(upload);
}

void remote_delivery_begin(Task *task, const Staging *staging) {
    task_at_end(task, (Ending){send_upload, commit_upload, close_upload, staging->elsewhere});
}
