/* The files in the resource folder: finding them, and checking their hashes. */
#include <errno.h>
#include <string.h>

#include "core/io/beneath.h"
#include "core/io/path.h"
#include "core/os/folders.h"
#include "core/package/member_map.h"
#include "core/patch/folder.h"

typedef struct {
    Patch *patch;
    Beneath *beneath; /* by thread */
    bool is_signed;
    Work *work;
} PayloadSearch;

typedef struct {
    const Action *action;
    uint64_t size;
} Payload;

typedef struct {
    const Patch *patch;
    Work *work;
    ARRAY(Payload) payloads;
} PayloadCheck;

bool folder_open_payload(const Patch *patch, const Action *action, Source **payload, Work *work,
                         Error *error)
{
    const Digest *expected =
        action->kind == ACTION_PACKAGE ? &action->layout_hash : &action->new_hash;
    Beneath beneath = beneath_start(patch->resources);
    Source *opened = NULL;
    Digest found;
    const bool ok =
        beneath_open(&beneath, patch->resources_path, action->payload, &opened, error) &&
        (expected->kind == DIGEST_NONE ||
         (digest_of_source(DIGEST_SHA256, opened, &found, work, error) &&
          (digest_equal(&found, expected) || patch_refuse_hash(opened->name, action, error))));
    beneath_close(&beneath);
    if (ok)
        *payload = opened;
    else
        source_release(opened);
    return ok;
}

static bool stat_payload(const Patch *patch, Beneath *beneath, const Action *action,
                         OsStatus *status, Error *error)
{
    const char *fault = path_fault_on_disk(action->payload);
    if (fault)
        return error_format(error, "%s: line %u: the path \"%.200s\" %s", patch->script_path,
                            action->line, action->payload, fault);
    Place place;
    fault = "is missing";
    int cause = 0;
    if (patch->resources != NO_HANDLE && beneath_find(beneath, action->payload, &place) &&
        os_status(place.folder, place.leaf, OS_STOP_AT_LINK, status)) {
        if (status->kind == OS_FILE)
            return true;
        fault = status->kind == OS_LINK ? "is a symlink" : "is not a regular file";
    } else if (patch->resources != NO_HANDLE && errno != ENOENT) {
        cause = errno == ENOTDIR ? 0 : errno;
        fault = cause ? "cannot be read" : "leads through a symlink or a file";
    }
    return error_system(error, cause, "%s: line %u: the payload %s/%s %s", patch->script_path,
                        action->line, patch->resources_path, action->payload, fault);
}

static bool read_package_size(const Patch *patch, Beneath *beneath, Action *action, Error *error)
{
    Source *file = NULL, *layout = NULL;
    const bool ok = beneath_open(beneath, patch->resources_path, action->payload, &file, error) &&
                    member_map_skip(file, &layout, error) &&
                    layout_target_size(layout, &action->new_size, error);
    source_release(file);
    source_release(layout);
    return ok;
}

/* The signature reaches a payload only through its hash. */
static bool check_signed_payload(const PayloadSearch *search, const Action *action, Error *error)
{
    const bool is_layout = action->kind == ACTION_PACKAGE;
    if ((is_layout ? action->layout_hash : action->new_hash).kind == DIGEST_NONE)
        return error_format(
            error, "%s: line %u: the signature does not cover the payload %s, as it has no %s",
            search->patch->script_path, action->line, action->payload,
            is_layout ? "LayoutHash" : "NewHash");
    Source *payload = NULL;
    const bool ok = folder_open_payload(search->patch, action, &payload, search->work, error);
    source_release(payload);
    return ok;
}

static bool find_payload(void *context, size_t index, unsigned thread, Error *error)
{
    const PayloadSearch *search = context;
    const Patch *patch = search->patch;
    const Actions *actions = &patch->script.actions, *members = &patch->script.members;
    Action *action =
        index < actions->count ? &actions->items[index] : &members->items[index - actions->count];
    if (!action->payload)
        return true;
    OsStatus status;
    if (!stat_payload(patch, &search->beneath[thread], action, &status, error))
        return false;
    if (search->is_signed && !check_signed_payload(search, action, error))
        return false;
    if (action->kind == ACTION_PACKAGE)
        return read_package_size(patch, &search->beneath[thread], action, error);
    action->new_size = status.size;
    return true;
}

bool folder_find_payloads(Patch *patch, bool is_signed, Work *work, Error *error)
{
    PayloadSearch search = {.patch = patch,
                            .beneath = beneath_for_threads(patch->resources, work),
                            .is_signed = is_signed,
                            .work = work};
    const bool ok = work_each(work, patch->script.actions.count + patch->script.members.count,
                              find_payload, &search, error);
    beneath_free_all(search.beneath);
    return ok;
}

static int order_payloads(const void *left, const void *right)
{
    return strcmp(((const Payload *)left)->action->payload,
                  ((const Payload *)right)->action->payload);
}

static void gather_payloads(PayloadCheck *check, const Actions *actions)
{
    for (size_t i = 0; i < actions->count; i++)
        if (actions->items[i].payload)
            array_push(&check->payloads, (Payload){.action = &actions->items[i]});
}

static bool check_payload(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const PayloadCheck *check = context;
    Payload *payload = &check->payloads.items[index];
    Source *content = NULL;
    if (!folder_open_payload(check->patch, payload->action, &content, check->work, error))
        return false;
    payload->size = content->size;
    source_release(content);
    return work_advance(check->work, 1, 0, error);
}

bool folder_check_payloads(const Patch *patch, uint64_t *bytes, Work *work, Error *error)
{
    PayloadCheck check = {.patch = patch, .work = work};
    gather_payloads(&check, &patch->script.actions);
    gather_payloads(&check, &patch->script.members);
    array_sort(&check.payloads, order_payloads);
    work_begin(work, "checking payloads", check.payloads.count, 0);
    const bool ok = work_each(work, check.payloads.count, check_payload, &check, error);
    for (size_t i = 0; i < check.payloads.count; i++)
        if (i == 0 || order_payloads(&check.payloads.items[i - 1], &check.payloads.items[i]) != 0)
            *bytes += check.payloads.items[i].size;
    array_free(&check.payloads);
    return ok;
}
