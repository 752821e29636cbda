#include "core/os/files.h"

#include <errno.h>
#include <stdio.h>

#include "core/os/handles.h"
#include "core/os/native_win32.h"

enum {
    /* A network drive may refuse more at once. */
    TRANSFER_BYTES = 16 << 20,
    TEMPORARY_NAME_TRIES = 1000
};

/* As an offset to write at. */
#define END_OF_FILE UINT64_MAX

Handle os_open_file(Handle folder, const char *name, OsLinks links)
{
    return native_open_content(
        folder, name, (Opening){FILE_GENERIC_READ, .follows_link = links == OS_FOLLOW_LINK});
}

Handle os_create_file(Handle folder, const char *name, uint32_t mode)
{
    (void)mode;
    return native_open(folder, name,
                       (Opening){FILE_GENERIC_WRITE, FILE_NON_DIRECTORY_FILE, .creates = true});
}

Handle os_open_to_append(Handle folder, const char *name)
{
    return native_open_content(folder, name, (Opening){.access = FILE_GENERIC_WRITE});
}

Handle os_create_scratch(Handle folder, const char *name)
{
    return native_open(
        folder, name,
        (Opening){FILE_GENERIC_WRITE | FILE_READ_DATA | FILE_READ_ATTRIBUTES | DELETE,
                  FILE_NON_DIRECTORY_FILE | FILE_DELETE_ON_CLOSE, .creates = true});
}

Handle os_create_temporary(const char **folder_name)
{
    wchar_t wide[MAX_PATH + 2];
    char folder[3 * ARRAYSIZE(wide)], path[sizeof folder + 48];
    *folder_name = "%TMP%";
    if (!GetTempPathW(ARRAYSIZE(wide), wide) ||
        !WideCharToMultiByte(CP_UTF8, 0, wide, -1, folder, sizeof folder, NULL, NULL)) {
        native_fail_with_last_error();
        return NO_HANDLE;
    }
    for (unsigned tries = 0; tries < TEMPORARY_NAME_TRIES; tries++) {
        LARGE_INTEGER now;
        QueryPerformanceCounter(&now);
        snprintf(path, sizeof path, "%sshipdiff-%lx-%lx", folder, GetCurrentThreadId(),
                 now.LowPart + tries);
        const Handle file = os_create_scratch(CURRENT_FOLDER, path);
        if (file != NO_HANDLE || errno != EEXIST)
            return file;
    }
    return NO_HANDLE;
}

bool os_status_of(Handle handle, OsStatus *status)
{
    BY_HANDLE_FILE_INFORMATION file;
    *status = (OsStatus){.kind = OS_SPECIAL, .names = 1};
    const DWORD type = GetFileType(native_handle(handle));
    if (type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE)
        return true;
    if (!GetFileInformationByHandle(native_handle(handle), &file))
        return native_fail_with_last_error();
    status->kind = file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_FILE;
    status->size = (uint64_t)file.nFileSizeHigh << 32 | file.nFileSizeLow;
    status->identity = (uint64_t)file.nFileIndexHigh << 32 | file.nFileIndexLow;
    status->names = file.nNumberOfLinks;
    return true;
}

static OVERLAPPED position(uint64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

static DWORD transfer_size(size_t size)
{
    return size < TRANSFER_BYTES ? (DWORD)size : TRANSFER_BYTES;
}

bool os_read_at(Handle file, uint64_t offset, void *bytes, size_t size, size_t *got)
{
    *got = 0;
    for (DWORD count = 1; *got < size && count > 0; *got += count) {
        OVERLAPPED at = position(offset + *got);
        if (!ReadFile(native_handle(file), (char *)bytes + *got, transfer_size(size - *got), &count,
                      &at))
            return GetLastError() == ERROR_HANDLE_EOF || native_fail_with_last_error();
    }
    return true;
}

static bool write_all(Handle file, uint64_t offset, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        OVERLAPPED at = position(offset == END_OF_FILE ? offset : offset + done);
        DWORD count = 0;
        if (!WriteFile(native_handle(file), bytes + done, transfer_size(size - done), &count, &at))
            return native_fail_with_last_error();
        if (count == 0)
            return native_fail(ENOSPC);
        done += count;
    }
    return true;
}

/* A read moves the handle's position here, so that is of no use. */
bool os_write(Handle file, const void *bytes, size_t size)
{
    return write_all(file, END_OF_FILE, bytes, size);
}

bool os_write_at(Handle file, uint64_t offset, const void *bytes, size_t size)
{
    return write_all(file, offset, bytes, size);
}

static bool flush(Handle handle)
{
    return FlushFileBuffers(native_handle(handle)) || native_fail_with_last_error() ||
           errno == EOPNOTSUPP || errno == EINVAL;
}

/* A flush takes the right to write, which a folder's handle lacks, and may not be had at all. */
bool os_sync(Handle handle)
{
    if (flush(handle))
        return true;
    if (errno != EACCES)
        return false;
    const Handle writable = native_open(handle, ".", (Opening){.access = FILE_APPEND_DATA});
    const bool ok = (writable != NO_HANDLE && flush(writable)) || errno == EACCES ||
                    errno == EROFS || errno == EBUSY;
    os_close(writable);
    return ok;
}

bool os_close_written(Handle file)
{
    handle_closing(file);
    return CloseHandle(native_handle(file)) || native_fail_with_last_error();
}

void os_close(Handle handle)
{
    if (handle < 0)
        return;
    handle_closing(handle);
    CloseHandle(native_handle(handle));
}
