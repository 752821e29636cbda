#include "player/install/running.h"

#include <errno.h>
#include <string.h>

#include "core/io/path.h"
#include "core/os/access.h"
#include "player/install/swap.h"

#define RUNNING "running"

static const char *const slot_folders[] = {SLOTS_STAGED, SLOTS_SAVED};

/* One folder of slots. A copy for one of them is made in `update`, as FOLDER-SLOT. */
typedef struct {
    Handle state, update, slots;
    const char *name;
} Slots;

static bool move_to_running(const Slots *from, const char *slot)
{
    const Handle running = path_make_and_open_folder(from->state, RUNNING);
    OsStatus taken;
    uint32_t number = 0;
    while (running != NO_HANDLE &&
           os_status(running, slot_name(number).text, OS_STOP_AT_LINK, &taken))
        number++;
    const bool ok =
        running != NO_HANDLE && os_rename(from->slots, slot, running, slot_name(number).text);
    os_close(running);
    return ok;
}

static bool fill_copy(const Slots *from, const char *slot, FileWriter *copy, Error *error)
{
    Source *program = NULL;
    OsStatus status;
    const bool ok =
        source_open_at(from->slots, slot, slot, &program, error) &&
        source_copy(program, file_sink(copy), NULL, error) &&
        ((os_status(from->slots, slot, OS_STOP_AT_LINK, &status) &&
          os_take_over_access(copy->handle, (status.access.mode & OS_MODE_EXECUTABLE) != 0,
                              from->slots, slot, status.access) &&
          os_sync(copy->handle)) ||
         error_system(error, errno, "%s", slot));
    source_release(program);
    return ok;
}

/* The copy is whole before the slot is empty, so an empty slot means that it is to go there. */
static bool replace_with_copy(const Slots *from, const char *slot)
{
    char *name = string_format("%s-%s", from->name, slot);
    FileWriter copy;
    Error error;
    bool ok = file_create(&copy, from->update, name, 0666, name, &error) &&
              file_close(&copy, fill_copy(from, slot, &copy, &error), &error);
    if (!ok)
        errno = error.system_code != 0 ? error.system_code : EIO;
    ok = ok && os_sync(from->update) && move_to_running(from, slot) &&
         os_rename(from->update, name, from->slots, slot) && os_sync(from->slots);
    memory_free(name);
    return ok;
}

static bool move_out_of(Slots from, RunningLeave leave)
{
    Notes slots = {0};
    from.slots = os_open_folder(from.update, from.name, OS_STOP_AT_LINK);
    bool ok = from.slots == NO_HANDLE ? errno == ENOENT : os_list(from.slots, ".", &slots);
    for (size_t i = 0; ok && i < slots.count; i++)
        if (os_is_running(from.slots, slots.items[i]))
            ok = leave == RUNNING_LEAVE_COPY ? replace_with_copy(&from, slots.items[i])
                                             : move_to_running(&from, slots.items[i]);
    notes_free(&slots);
    os_close(from.slots);
    return ok;
}

bool running_move_out(Handle state, const char *update, RunningLeave leave)
{
    const Handle folder = os_open_folder(state, update, OS_STOP_AT_LINK);
    bool ok =
        folder != NO_HANDLE && (leave == RUNNING_LEAVE_NOTHING || running_finish_move(folder));
    for (size_t i = 0; ok && i < COUNT_OF(slot_folders); i++)
        ok = move_out_of((Slots){.state = state, .update = folder, .name = slot_folders[i]}, leave);
    os_close(folder);
    return ok;
}

static bool finish_copy(Handle update, const char *name, const char *folder)
{
    const size_t size = strlen(folder);
    if (strncmp(name, folder, size) != 0 || name[size] != '-')
        return true;
    const char *slot = name + size + 1;
    const Handle slots = os_enter_folder(update, folder);
    OsStatus status;
    const bool ok =
        slots != NO_HANDLE && (os_status(slots, slot, OS_STOP_AT_LINK, &status)
                                   ? os_remove_file(update, name)
                                   : errno == ENOENT && os_rename(update, name, slots, slot));
    os_close(slots);
    return ok;
}

bool running_finish_move(Handle update)
{
    Notes names = {0};
    bool ok = os_list(update, ".", &names);
    for (size_t i = 0; ok && i < names.count; i++)
        for (size_t j = 0; ok && j < COUNT_OF(slot_folders); j++)
            ok = finish_copy(update, names.items[i], slot_folders[j]);
    notes_free(&names);
    return ok;
}

void running_clear(Handle state)
{
    Error harmless;
    OsStatus status;
    if (state != NO_HANDLE && os_status(state, RUNNING, OS_STOP_AT_LINK, &status))
        (void)!path_remove_tree(state, RUNNING, &harmless);
}
