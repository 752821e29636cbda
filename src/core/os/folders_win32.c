#include "core/os/folders.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/os/native_win32.h"

/* What follows is documented for drivers, and MinGW declares it only for them. */
NTSYSAPI NTSTATUS NTAPI NtQueryDirectoryFile(HANDLE, HANDLE, PIO_APC_ROUTINE, PVOID,
                                             PIO_STATUS_BLOCK, PVOID, ULONG, FILE_INFORMATION_CLASS,
                                             BOOLEAN, PUNICODE_STRING, BOOLEAN);

enum {
    DISPOSITION_EX_CLASS = 64,
    DISPOSITION_DELETE = 0x01,
    DISPOSITION_AT_ONCE = 0x02,
    DISPOSITION_EVEN_READ_ONLY = 0x10,
    LINK_WITHOUT_PRIVILEGE = 0x02
};

/* The reparse data of a symlink or a junction. Offsets and sizes count bytes of the text. */
typedef struct {
    ULONG tag;
    USHORT data_size, reserved;
    USHORT target_offset, target_size, shown_offset, shown_size;
    wchar_t text[MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(wchar_t)]; /* a symlink's flags lead */
} LinkData;

static Handle open_folder(Handle folder, const char *name, ACCESS_MASK access, OsLinks links)
{
    const Handle opened = native_open_content(
        folder, name,
        (Opening){access, FILE_DIRECTORY_FILE, .follows_link = links == OS_FOLLOW_LINK});
    if (opened == NO_HANDLE && errno == ELOOP)
        errno = ENOTDIR;
    return opened;
}

Handle os_open_folder(Handle folder, const char *name, OsLinks links)
{
    return open_folder(folder, name, FILE_LIST_DIRECTORY | FILE_TRAVERSE, links);
}

Handle os_enter_folder(Handle folder, const char *name)
{
    return open_folder(folder, name, 0, OS_STOP_AT_LINK);
}

/* Some network drives give every file one number, which must not make them one file. */
static uint64_t identity_from_name(const char *name)
{
    uint64_t hash = 0;
    for (; *name; name++)
        hash = (hash ^ (uint8_t)*name) * UINT64_C(0x100000001b3);
    return hash;
}

bool os_status(Handle folder, const char *name, OsLinks links, OsStatus *status)
{
    const bool follows = links == OS_FOLLOW_LINK;
    const Handle entry = native_open(folder, name, (Opening){.follows_link = follows});
    const bool ok =
        entry != NO_HANDLE && os_status_of(entry, status) &&
        (follows || status->kind == OS_SPECIAL || native_kind(entry, folder, name, &status->kind));
    if (ok && (status->identity == 0 || status->identity == UINT64_MAX))
        status->identity = identity_from_name(name);
    os_close(entry);
    return ok;
}

static void append_utf8(Buffer *out, const wchar_t *text, size_t bytes)
{
    const int units = (int)(bytes / sizeof *text);
    const int size = WideCharToMultiByte(CP_UTF8, 0, text, units, NULL, 0, NULL, NULL);
    if (size > 0)
        WideCharToMultiByte(CP_UTF8, 0, text, units, (char *)buffer_extend(out, (size_t)size), size,
                            NULL, NULL);
}

static void add_names(const char *batch, Notes *names)
{
    Buffer name = {0};
    for (ULONG step = 1; step > 0; batch += step) {
        const FILE_NAMES_INFORMATION *item = (const void *)batch;
        buffer_truncate(&name, 0);
        append_utf8(&name, item->FileName, item->FileNameLength);
        if (strcmp(buffer_text(&name), ".") != 0 && strcmp(buffer_text(&name), "..") != 0)
            notes_add(names, "%s", buffer_text(&name));
        step = item->NextEntryOffset;
    }
    buffer_free(&name);
}

bool os_list(Handle folder, const char *name, Notes *names)
{
    const Handle listed = os_open_folder(folder, name, OS_STOP_AT_LINK);
    if (listed == NO_HANDLE)
        return false;
    uint64_t batch[2048];
    IO_STATUS_BLOCK result;
    NTSTATUS status;
    while ((status = NtQueryDirectoryFile(native_handle(listed), NULL, NULL, NULL, &result, batch,
                                          sizeof batch, FileNamesInformation, FALSE, NULL,
                                          FALSE)) == STATUS_SUCCESS)
        add_names((const char *)batch, names);
    os_close(listed);
    return status == STATUS_NO_MORE_FILES || status == STATUS_NO_SUCH_FILE ||
           native_succeeded(status);
}

static bool append_target(const LinkData *link, DWORD size, Buffer *target)
{
    const size_t start = link->target_offset + (link->tag == IO_REPARSE_TAG_SYMLINK ? 4U : 0U);
    if ((link->tag != IO_REPARSE_TAG_SYMLINK && link->tag != IO_REPARSE_TAG_MOUNT_POINT) ||
        offsetof(LinkData, text) + start + link->target_size > size)
        return native_fail(EINVAL);
    const size_t before = target->size;
    append_utf8(target, link->text + start / sizeof(wchar_t), link->target_size);
    for (size_t i = before; i < target->size; i++)
        if (target->bytes[i] == '\\')
            target->bytes[i] = '/';
    return true;
}

bool os_read_link(Handle folder, const char *name, Buffer *target)
{
    LinkData link = {0};
    DWORD size = 0;
    const Handle entry = native_open(folder, name, (Opening){0});
    const bool ok = entry != NO_HANDLE &&
                    (DeviceIoControl(native_handle(entry), FSCTL_GET_REPARSE_POINT, NULL, 0, &link,
                                     MAXIMUM_REPARSE_DATA_BUFFER_SIZE, &size, NULL) ||
                     native_fail_with_last_error()) &&
                    append_target(&link, size, target);
    os_close(entry);
    return ok;
}

bool os_make_folder(Handle folder, const char *name, uint32_t mode)
{
    (void)mode;
    const Handle made = native_open(
        folder, name, (Opening){FILE_LIST_DIRECTORY, FILE_DIRECTORY_FILE, .creates = true});
    os_close(made);
    return made != NO_HANDLE;
}

/* A target that starts at the root, or holds `\` or `:`, would mean something else here. */
bool os_make_link(Handle folder, const char *name, const char *target, bool to_folder)
{
    if (target[0] == '/' || strpbrk(target, "\\:"))
        return native_fail(EINVAL);
    wchar_t *path = native_whole_path(folder, name);
    wchar_t *wide = path ? native_wide(target) : NULL;
    for (wchar_t *unit = wide; unit && *unit; unit++)
        if (*unit == L'/')
            *unit = L'\\';
    const DWORD flags = LINK_WITHOUT_PRIVILEGE | (to_folder ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0U);
    OsStatus made;
    /* Wine reports success, and makes nothing. */
    const bool ok = wide &&
                    (CreateSymbolicLinkW(path, wide, flags) || native_fail_with_last_error()) &&
                    (os_status(folder, name, OS_STOP_AT_LINK, &made) || native_fail(EOPNOTSUPP));
    memory_free(wide);
    memory_free(path);
    return ok;
}

static bool set_information(Handle entry, int class, void *information, size_t size)
{
    IO_STATUS_BLOCK result;
    return native_succeeded(NtSetInformationFile(native_handle(entry), &result, information,
                                                 (ULONG)size, (FILE_INFORMATION_CLASS) class));
}

/* Once the right to move it is granted, a denial means that something in a folder is open. */
static bool try_rename(Handle folder, const char *name, FILE_RENAME_INFORMATION *to, size_t size)
{
    OsKind kind = OS_FILE;
    const Handle entry = native_open_to_move(folder, name, false, &kind);
    const bool ok = entry != NO_HANDLE && set_information(entry, FileRenameInformation, to, size);
    if (!ok && entry != NO_HANDLE && errno == EACCES && kind == OS_FOLDER)
        errno = EBUSY;
    os_close(entry);
    return ok;
}

static bool rename_to(Handle folder, const char *name, const NativeName *to)
{
    const size_t size = sizeof(FILE_RENAME_INFORMATION) + to->text.Length;
    FILE_RENAME_INFORMATION *request = memory_zeroed(1, size);
    request->RootDirectory = to->root;
    request->FileNameLength = to->text.Length;
    memcpy((char *)request + offsetof(FILE_RENAME_INFORMATION, FileName), to->text.Buffer,
           to->text.Length);
    unsigned waited_ms = 0;
    bool ok;
    do
        ok = try_rename(folder, name, request, size);
    while (!ok && errno == EBUSY && native_wait(&waited_ms));
    memory_free(request);
    return ok;
}

bool os_rename(Handle from_folder, const char *from, Handle to_folder, const char *to)
{
    NativeName native;
    const bool ok = native_name(to_folder, to, &native) && rename_to(from_folder, from, &native);
    native_name_free(&native);
    return ok;
}

static bool set_attributes(Handle entry, DWORD attributes)
{
    const Handle writable = native_open(entry, ".", (Opening){.access = FILE_WRITE_ATTRIBUTES});
    FILE_BASIC_INFORMATION basic = {.FileAttributes = attributes | FILE_ATTRIBUTE_NORMAL};
    const bool ok = writable != NO_HANDLE &&
                    set_information(writable, FileBasicInformation, &basic, sizeof basic);
    os_close(writable);
    return ok;
}

/* For older systems, and disks such as FAT. What then stays after all is read-only as before. */
static bool delete_on_close(Handle entry)
{
    FILE_DISPOSITION_INFORMATION request = {TRUE};
    BY_HANDLE_FILE_INFORMATION file;
    if (set_information(entry, FileDispositionInformation, &request, sizeof request))
        return true;
    if (errno != ETXTBSY || !GetFileInformationByHandle(native_handle(entry), &file) ||
        !(file.dwFileAttributes & FILE_ATTRIBUTE_READONLY) ||
        !set_attributes(entry, file.dwFileAttributes & ~(DWORD)FILE_ATTRIBUTE_READONLY))
        return false;
    if (set_information(entry, FileDispositionInformation, &request, sizeof request))
        return true;
    const int cause = errno;
    set_attributes(entry, file.dwFileAttributes);
    return native_fail(cause);
}

static bool delete_entry(Handle entry)
{
    ULONG flags = DISPOSITION_DELETE | DISPOSITION_AT_ONCE | DISPOSITION_EVEN_READ_ONLY;
    return set_information(entry, DISPOSITION_EX_CLASS, &flags, sizeof flags) ||
           ((errno == EINVAL || errno == EOPNOTSUPP) && delete_on_close(entry));
}

static bool try_remove(Handle folder, const char *name, bool is_folder)
{
    OsKind kind = OS_FILE;
    const Handle entry = native_open_to_move(folder, name, false, &kind);
    const bool ok =
        entry != NO_HANDLE &&
        ((kind == OS_FOLDER) == is_folder || native_fail(is_folder ? ENOTDIR : EISDIR)) &&
        delete_entry(entry);
    os_close(entry);
    return ok;
}

/* A folder may be some program's current one for long; if it holds something, that is the cause. */
static bool holds_something(Handle folder, const char *name)
{
    Notes names = {0};
    const bool holds = os_list(folder, name, &names) && names.count > 0;
    notes_free(&names);
    errno = holds ? ENOTEMPTY : EBUSY;
    return holds;
}

bool os_remove_file(Handle folder, const char *name)
{
    unsigned waited_ms = 0;
    while (!try_remove(folder, name, false))
        if (errno != EBUSY || !native_wait(&waited_ms))
            return false;
    return true;
}

bool os_remove_folder(Handle folder, const char *name)
{
    unsigned waited_ms = 0;
    while (!try_remove(folder, name, true))
        if (errno != EBUSY || holds_something(folder, name) || !native_wait(&waited_ms))
            return false;
    return true;
}

size_t os_path_folder_size(const char *path)
{
    size_t size = path[0] && path[1] == ':' ? 2 : 0;
    for (size_t i = size; path[i]; i++)
        if (path[i] == '/' || path[i] == '\\')
            size = i + 1;
    return size;
}
