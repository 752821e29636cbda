#include "studio/build/folder_form.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/os/folders.h"
#include "core/patch/patch.h"
#include "studio/encode/script_write.h"

typedef struct {
    const PatchBuilder *builder;
    Payloads *payloads;
    Work *work;
    ARRAY(size_t) actions; /* those that are the first to use their payload */
} Copying;

static bool copy_payload(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Copying *copying = context;
    const PatchBuilder *builder = copying->builder;
    const size_t action = copying->actions.items[index];
    Source *content = NULL;
    const bool ok = plan_open_content(builder->plan, builder->entry_of[action],
                                      builder_shipped_side(builder, action), &content, error) &&
                    payloads_write(copying->payloads, builder->script.actions.items[action].payload,
                                   content, copying->work, error);
    source_release(content);
    return ok && work_advance(copying->work, 1, 0, error);
}

static bool write_payloads(PatchBuilder *builder, Payloads *payloads, Work *work, Error *error)
{
    Copying copying = {.builder = builder, .payloads = payloads, .work = work};
    uint64_t bytes = 0;
    bool *is_package_work = memory_zeroed(builder->script.actions.count, sizeof(bool));
    bool ok = folder_form_find_packages(builder, is_package_work, work, error);
    for (size_t i = 0; ok && i < builder->script.actions.count; i++) {
        Action *action = &builder->script.actions.items[i];
        bool is_new = false;
        if (action_has_output(action) && !is_package_work[i])
            action->payload = payloads_name(payloads, &action->new_hash, &is_new);
        if (is_new) {
            array_push(&copying.actions, i);
            bytes += action->new_size;
        }
    }
    work_begin(work, "writing files", copying.actions.count, bytes);
    ok = ok && work_each(work, copying.actions.count, copy_payload, &copying, error);
    array_free(&copying.actions);
    work_begin(work, "writing packages", 0, 0);
    for (size_t i = 0; ok && i < builder->script.actions.count; i++)
        if (is_package_work[i])
            ok = folder_form_add_package(builder, i, payloads, work, error);
    free(is_package_work);
    return ok;
}

static bool write_script(const PatchBuilder *builder, int folder, BuildReport *report, Error *error)
{
    FileWriter writer;
    if (!file_create(&writer, folder, PATCH_SCRIPT_NAME, 0666, builder->options->output, error))
        return false;
    const bool ok = script_write(&builder->script, file_sink(&writer), error);
    report->patch_bytes += (uint64_t)lseek(writer.handle, 0, SEEK_CUR);
    return file_close(&writer, ok, error);
}

bool folder_form_write(PatchBuilder *builder, int folder, BuildReport *report, Work *work,
                       Error *error)
{
    Payloads payloads = {
        .folder = -1, .name = builder->options->output, .strings = &builder->script.strings};
    builder->script.resources = SCRIPT_DEFAULT_RESOURCES;
    if (os_make_folder(folder, SCRIPT_DEFAULT_RESOURCES, 0777))
        payloads.folder =
            openat(folder, SCRIPT_DEFAULT_RESOURCES, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (payloads.folder < 0)
        return error_system(error, errno, "%s: cannot write", payloads.name);
    const bool ok = write_payloads(builder, &payloads, work, error) &&
                    builder_state_digests(builder, work, error) &&
                    write_script(builder, folder, report, error);
    report->patch_bytes += payloads.bytes;
    payloads_free(&payloads);
    close(payloads.folder);
    if (ok)
        builder_note_vocabulary(builder, &report->notes);
    return ok;
}
