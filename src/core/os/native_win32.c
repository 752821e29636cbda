#include "core/os/native_win32.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "core/base/memory.h"
#include "core/os/handles.h"

enum {
    NAME_UNITS = 255,
    PATH_UNITS = 32767
};

static int errno_of(DWORD code)
{
    static const struct {
        DWORD code;
        int value;
    } table[] = {
        {ERROR_FILE_NOT_FOUND, ENOENT},
        {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_INVALID_DRIVE, ENOENT},
        {ERROR_BAD_NET_NAME, ENOENT},
        {ERROR_ACCESS_DENIED, EACCES},
        {ERROR_NETWORK_ACCESS_DENIED, EACCES},
        {ERROR_LOGON_FAILURE, EACCES},
        {ERROR_PRIVILEGE_NOT_HELD, EPERM},
        {ERROR_SHARING_VIOLATION, EBUSY},
        {ERROR_LOCK_VIOLATION, EBUSY},
        {ERROR_USER_MAPPED_FILE, EBUSY},
        {ERROR_FILE_EXISTS, EEXIST},
        {ERROR_ALREADY_EXISTS, EEXIST},
        {ERROR_DIRECTORY, ENOTDIR},
        {ERROR_DIR_NOT_EMPTY, ENOTEMPTY},
        {ERROR_DISK_FULL, ENOSPC},
        {ERROR_HANDLE_DISK_FULL, ENOSPC},
        {ERROR_FILE_TOO_LARGE, EFBIG},
        {ERROR_WRITE_PROTECT, EROFS},
        {ERROR_NOT_SAME_DEVICE, EXDEV},
        {ERROR_INVALID_NAME, EINVAL},
        {ERROR_BAD_PATHNAME, EINVAL},
        {ERROR_INVALID_PARAMETER, EINVAL},
        {ERROR_NOT_A_REPARSE_POINT, EINVAL},
        {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
        {ERROR_NO_UNICODE_TRANSLATION, EILSEQ},
        {ERROR_CANT_RESOLVE_FILENAME, ELOOP},
        {ERROR_INVALID_FUNCTION, EOPNOTSUPP},
        {ERROR_NOT_SUPPORTED, EOPNOTSUPP},
        {ERROR_CALL_NOT_IMPLEMENTED, EOPNOTSUPP},
        {ERROR_INVALID_HANDLE, EBADF},
        {ERROR_TOO_MANY_OPEN_FILES, EMFILE},
        {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
        {ERROR_OUTOFMEMORY, ENOMEM},
        {ERROR_NO_SYSTEM_RESOURCES, ENOMEM},
        {ERROR_BROKEN_PIPE, EPIPE},
        {ERROR_NOT_READY, ENODEV},
        {ERROR_BAD_NETPATH, ENETDOWN},
        {ERROR_NETNAME_DELETED, ENETDOWN},
        {ERROR_UNEXP_NET_ERR, ENETDOWN},
    };
    for (size_t i = 0; i < ARRAYSIZE(table); i++)
        if (table[i].code == code)
            return table[i].value;
    return EIO;
}

bool native_fail(int code)
{
    errno = code;
    return false;
}

bool native_fail_with_last_error(void)
{
    return native_fail(errno_of(GetLastError()));
}

/* Win32's codes are too coarse for those that are named: three become "access denied". */
bool native_succeeded(NTSTATUS status)
{
    if (NT_SUCCESS(status))
        return true;
    if (status == STATUS_FILE_IS_A_DIRECTORY)
        return native_fail(EISDIR);
    if (status == STATUS_DELETE_PENDING)
        return native_fail(EBUSY);
    if (status == STATUS_CANNOT_DELETE)
        return native_fail(ETXTBSY);
    if (status == STATUS_VIRUS_INFECTED)
        return native_fail(EACCES);
    return native_fail(errno_of(RtlNtStatusToDosError(status)));
}

static wchar_t *allocate_units(size_t count)
{
    return memory_zeroed(count, sizeof(wchar_t));
}

wchar_t *native_wide(const char *text)
{
    const int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    if (count <= 0) {
        native_fail_with_last_error();
        return NULL;
    }
    wchar_t *wide = allocate_units((size_t)count);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

static wchar_t *join(const wchar_t *first, const wchar_t *second, const wchar_t *third)
{
    const size_t sizes[] = {wcslen(first), wcslen(second), wcslen(third)};
    wchar_t *joined = allocate_units(sizes[0] + sizes[1] + sizes[2] + 1);
    wmemcpy(joined, first, sizes[0]);
    wmemcpy(joined + sizes[0], second, sizes[1]);
    wmemcpy(joined + sizes[0] + sizes[1], third, sizes[2]);
    return joined;
}

/* `full` starts as C:\, \\server\share, \\?\ or \\.\. Only a drive's root keeps its last slash. */
static wchar_t *with_prefix(const wchar_t *prefix, wchar_t *full)
{
    const size_t size = wcslen(full);
    if (size > 2 && full[size - 1] == L'\\' && full[size - 2] != L':' && full[size - 2] != L'}')
        full[size - 1] = L'\0';
    if (wcsncmp(full, L"\\\\?\\", 4) == 0 || wcsncmp(full, L"\\\\.\\", 4) == 0)
        return join(prefix, L"", full + 4);
    return full[0] == L'\\' ? join(prefix, L"UNC", full + 1) : join(prefix, L"", full);
}

static wchar_t *resolve_users_path(const wchar_t *prefix, const char *path)
{
    wchar_t *wide = native_wide(path);
    wchar_t *full = wide ? allocate_units(PATH_UNITS) : NULL, *resolved = NULL;
    if (full) {
        const DWORD size = GetFullPathNameW(wide, PATH_UNITS, full, NULL);
        if (size >= PATH_UNITS)
            errno = ENAMETOOLONG;
        else if (size == 0)
            errno = *path ? errno_of(GetLastError()) : ENOENT;
        else
            resolved = with_prefix(prefix, full);
    }
    memory_free(full);
    memory_free(wide);
    return resolved;
}

/* Devices and trailing dots mean nothing to the kernel here, so what is listed can be reached. */
static bool is_single_part(const char *name)
{
    return *name && strcmp(name, "..") != 0 && !strpbrk(name, "/\\:*?\"<>|");
}

bool native_name(Handle folder, const char *name, NativeName *native)
{
    const bool is_whole = folder == CURRENT_FOLDER;
    *native = (NativeName){.root = is_whole ? NULL : native_handle(folder)};
    if (!is_whole && !is_single_part(name))
        return native_fail(EINVAL);
    native->text.Buffer = is_whole ? resolve_users_path(L"\\??\\", name)
                                   : native_wide(strcmp(name, ".") == 0 ? "" : name);
    if (!native->text.Buffer)
        return false;
    const size_t units = wcslen(native->text.Buffer);
    if (units > (is_whole ? PATH_UNITS : NAME_UNITS))
        return native_fail(ENAMETOOLONG);
    native->text.Length = native->text.MaximumLength = (USHORT)(units * sizeof(wchar_t));
    return true;
}

void native_name_free(NativeName *native)
{
    memory_free(native->text.Buffer);
}

wchar_t *native_whole_path(Handle folder, const char *name)
{
    if (folder == CURRENT_FOLDER)
        return resolve_users_path(L"\\\\?\\", name);
    NativeName leaf;
    wchar_t *above = native_name(folder, name, &leaf) ? allocate_units(PATH_UNITS) : NULL;
    wchar_t *whole = NULL;
    if (above) {
        const DWORD size = GetFinalPathNameByHandleW(leaf.root, above, PATH_UNITS, 0);
        if (size == 0 || size >= PATH_UNITS)
            errno = size == 0 ? errno_of(GetLastError()) : ENAMETOOLONG;
        else
            whole = join(above, above[size - 1] == L'\\' ? L"" : L"\\", leaf.text.Buffer);
    }
    memory_free(above);
    native_name_free(&leaf);
    return whole;
}

Handle native_open(Handle folder, const char *name, Opening opening)
{
    NativeName native;
    OBJECT_ATTRIBUTES object;
    IO_STATUS_BLOCK result;
    HANDLE handle = NULL;
    bool ok = native_name(folder, name, &native);
    InitializeObjectAttributes(&object, &native.text, OBJ_CASE_INSENSITIVE, native.root, NULL);
    const ULONG sharing =
        opening.is_alone ? 0 : FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    const ULONG options = opening.options | FILE_SYNCHRONOUS_IO_NONALERT |
                          (opening.follows_link ? 0 : FILE_OPEN_REPARSE_POINT);
    ok = ok && native_succeeded(
                   NtCreateFile(&handle, opening.access | FILE_READ_ATTRIBUTES | SYNCHRONIZE,
                                &object, &result, NULL, FILE_ATTRIBUTE_NORMAL, sharing,
                                opening.creates ? FILE_CREATE : FILE_OPEN, options, NULL, 0));
    native_name_free(&native);
    return ok ? handle_opened(HandleToLong(handle)) : NO_HANDLE;
}

/* FAT knows no tags, and may refuse the question. */
static bool query_tag(Handle handle, FILE_ATTRIBUTE_TAG_INFO *tag)
{
    BY_HANDLE_FILE_INFORMATION plain;
    if (GetFileInformationByHandleEx(native_handle(handle), FileAttributeTagInfo, tag, sizeof *tag))
        return true;
    if (!GetFileInformationByHandle(native_handle(handle), &plain))
        return native_fail_with_last_error();
    *tag = (FILE_ATTRIBUTE_TAG_INFO){plain.dwFileAttributes, IO_REPARSE_TAG_SYMLINK};
    return true;
}

/* Wine opens what a host's link to a folder leads to, and admits the link only if asked by path. */
static bool is_link_by_path(Handle folder, const char *name)
{
    wchar_t *path = strcmp(name, ".") == 0 ? NULL : native_whole_path(folder, name);
    const DWORD attributes = path ? GetFileAttributesW(path) : INVALID_FILE_ATTRIBUTES;
    memory_free(path);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT);
}

/* Other reparse points stand for the file itself: one that is compressed, or in the cloud. */
static OsKind kind_by_tag(FILE_ATTRIBUTE_TAG_INFO tag, Handle folder, const char *name)
{
    const bool is_folder = tag.FileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    if (tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT
            ? IsReparseTagNameSurrogate(tag.ReparseTag)
            : is_folder && is_link_by_path(folder, name))
        return OS_LINK;
    return is_folder ? OS_FOLDER : OS_FILE;
}

bool native_kind(Handle handle, Handle folder, const char *name, OsKind *kind)
{
    FILE_ATTRIBUTE_TAG_INFO tag;
    if (!query_tag(handle, &tag))
        return false;
    *kind = kind_by_tag(tag, folder, name);
    return true;
}

static Handle open_patiently(Handle folder, const char *name, Opening opening)
{
    unsigned waited_ms = 0;
    Handle handle;
    do
        handle = native_open(folder, name, opening);
    while (handle == NO_HANDLE && errno == EBUSY && native_wait(&waited_ms));
    return handle;
}

Handle native_open_content(Handle folder, const char *name, Opening opening)
{
    FILE_ATTRIBUTE_TAG_INFO tag;
    const Handle entry = open_patiently(folder, name, opening);
    if (entry == NO_HANDLE || opening.follows_link || strcmp(name, ".") == 0)
        return entry;
    const bool is_content =
        query_tag(entry, &tag) && (kind_by_tag(tag, folder, name) != OS_LINK || native_fail(ELOOP));
    if (is_content && !(tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return entry;
    opening.follows_link = true; /* which lets the driver that owns the tag supply the bytes */
    const Handle content = is_content ? open_patiently(entry, ".", opening) : NO_HANDLE;
    os_close(entry);
    return content;
}

/* Under Wine, a handle for a host's link is one for the folder behind it, which must stay. */
Handle native_open_to_move(Handle folder, const char *name, bool is_alone, OsKind *kind)
{
    FILE_ATTRIBUTE_TAG_INFO tag;
    const Handle entry = native_open(folder, name, (Opening){DELETE, .is_alone = is_alone});
    if (entry != NO_HANDLE && query_tag(entry, &tag)) {
        *kind = kind_by_tag(tag, folder, name);
        if (*kind != OS_LINK || (tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT))
            return entry;
        errno = EACCES;
    }
    os_close(entry);
    return NO_HANDLE;
}
