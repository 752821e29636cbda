#include "tests/faults/disk_model.h"

#include <stdio.h>
#include <string.h>

#include "core/base/text.h"
#include "core/os/disk.h"
#include "core/os/folders.h"

enum {
    EXECUTE_BITS = 0111
};

bool disk_is(const char *trait)
{
    const char *traits = getenv("FAULT_DISK");
    return traits && strstr(traits, trait);
}

static PathText stripped(const char *name)
{
    PathText bare;
    size_t size = strlen(name);
    while (size > 1 && strchr(". ", name[size - 1]))
        size--;
    snprintf(bare.text, sizeof bare.text, "%.*s", (int)size, name);
    return bare;
}

static bool is_same_name(const char *left, const char *right)
{
    Buffer left_folded = {0}, right_folded = {0};
    text_fold(&left_folded, stripped(left).text);
    text_fold(&right_folded, stripped(right).text);
    const bool same = strcmp(buffer_text(&left_folded), buffer_text(&right_folded)) == 0;
    buffer_free(&left_folded);
    buffer_free(&right_folded);
    return same;
}

PathText disk_name(Handle folder, const char *name)
{
    PathText stored;
    snprintf(stored.text, sizeof stored.text, "%s", name);
    if (!disk_is("blind") || folder == CURRENT_FOLDER || strchr(name, '/') ||
        strcmp(name, ".") == 0)
        return stored;
    if (disk_is("strips"))
        stored = stripped(name);
    Notes listed = {0};
    const bool is_listed = os_list(folder, ".", &listed);
    for (size_t i = 0; is_listed && i < listed.count; i++)
        if (is_same_name(listed.items[i], name))
            snprintf(stored.text, sizeof stored.text, "%s", listed.items[i]);
    notes_free(&listed);
    return stored;
}

uint32_t disk_stored_mode(uint32_t mode)
{
    return disk_is("executable") ? mode & ~(uint32_t)EXECUTE_BITS : mode;
}

static bool show_mode(OsStatus *status)
{
    if (disk_is("executable") && status->kind == OS_FILE)
        status->access.mode |= EXECUTE_BITS;
    return true;
}

WRAP(bool, os_status, (Handle folder, const char *name, OsLinks links, OsStatus *status))
{
    const PathText stored = disk_name(folder, name);
    if (!real_os_status(folder, stored.text, links, status))
        return false;
    if (disk_is("inodes") && strcmp(stored.text, name) != 0)
        status->identity = ~status->identity;
    return show_mode(status);
}

WRAP(bool, os_status_of, (Handle handle, OsStatus *status))
{
    return real_os_status_of(handle, status) && show_mode(status);
}

WRAP(bool, os_disk_of, (Handle folder, OsDisk *disk))
{
    const bool ok = real_os_disk_of(folder, disk);
    if (ok && getenv("FAULT_DISK"))
        disk->is_native = false;
    if (ok && disk_is("running"))
        disk->pins_running_programs = true;
    return ok;
}

WRAP(Handle, os_open_file, (Handle folder, const char *name, OsLinks links))
{
    return real_os_open_file(folder, disk_name(folder, name).text, links);
}

WRAP(Handle, os_open_folder, (Handle folder, const char *name, OsLinks links))
{
    return real_os_open_folder(folder, disk_name(folder, name).text, links);
}

WRAP(Handle, os_enter_folder, (Handle folder, const char *name))
{
    return real_os_enter_folder(folder, disk_name(folder, name).text);
}

WRAP(bool, os_list, (Handle folder, const char *name, Notes *names))
{
    return real_os_list(folder, disk_name(folder, name).text, names);
}

WRAP(bool, os_read_link, (Handle folder, const char *name, Buffer *target))
{
    return real_os_read_link(folder, disk_name(folder, name).text, target);
}

WRAP(bool, os_may_write_in, (Handle folder, const char *name))
{
    return real_os_may_write_in(folder, disk_name(folder, name).text);
}
