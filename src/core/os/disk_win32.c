#include "core/os/disk.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "core/os/folders.h"
#include "core/os/handles.h"
#include "core/os/native_win32.h"

bool os_disk_of(Handle folder, OsDisk *disk)
{
    FILE_FS_SIZE_INFORMATION room;
    IO_STATUS_BLOCK result;
    *disk = (OsDisk){.pins_running_programs = true, .block_bytes = 1, .available = UINT64_MAX};
    if (!native_succeeded(NtQueryVolumeInformationFile(native_handle(folder), &result, &room,
                                                       sizeof room, FileFsSizeInformation)))
        return errno == EOPNOTSUPP || errno == EINVAL;
    const uint32_t block = room.SectorsPerAllocationUnit * room.BytesPerSector;
    if (block > 0 && room.TotalAllocationUnits.QuadPart > 0) {
        disk->block_bytes = block;
        disk->available = (uint64_t)room.AvailableAllocationUnits.QuadPart * block;
    }
    return true;
}

/* Only an administrator may flush a volume. No disk is native here, so each file was flushed. */
bool os_sync_disk(Handle folder)
{
    (void)folder;
    return true;
}

/*
 * A folder cannot be locked, so an object that is named after it stands in: whoever made that holds
 * the lock. Global\ spans the machine's users, and one that another user made cannot be opened.
 */
Handle os_lock_folder(Handle folder)
{
    BY_HANDLE_FILE_INFORMATION file;
    char name[64];
    if (!GetFileInformationByHandle(native_handle(folder), &file)) {
        native_fail_with_last_error();
        return NO_HANDLE;
    }
    snprintf(name, sizeof name, "Global\\shipdiff-%08lx-%08lx%08lx", file.dwVolumeSerialNumber,
             file.nFileIndexHigh, file.nFileIndexLow);
    SetLastError(ERROR_SUCCESS);
    HANDLE lock = CreateMutexA(NULL, FALSE, name);
    const DWORD code = GetLastError();
    if (lock && code != ERROR_ALREADY_EXISTS)
        return handle_opened(HandleToLong(lock));
    if (lock || code == ERROR_ACCESS_DENIED)
        errno = EWOULDBLOCK;
    else
        native_fail_with_last_error();
    if (lock)
        CloseHandle(lock);
    return NO_HANDLE;
}

bool os_volume_of(Handle folder, const char *name, OsVolume *volume)
{
    BY_HANDLE_FILE_INFORMATION file;
    const Handle entry = native_open(folder, name, (Opening){0});
    const bool ok =
        entry != NO_HANDLE &&
        (GetFileInformationByHandle(native_handle(entry), &file) || native_fail_with_last_error());
    if (ok)
        *volume = (OsVolume){.device = file.dwVolumeSerialNumber};
    os_close(entry);
    return ok;
}

/* The ACL decides. A folder's read-only attribute only tells Explorer that it has an icon. */
bool os_may_write_in(Handle folder, const char *name)
{
    const Handle writable = native_open(
        folder, name,
        (Opening){FILE_ADD_FILE | FILE_ADD_SUBDIRECTORY, .options = FILE_DIRECTORY_FILE});
    os_close(writable);
    return writable != NO_HANDLE || errno == EBUSY;
}

/*
 * Even a holder that lets a file be moved is in the way, since the folder that it is moved to is
 * renamed next. A running program is no holder: Windows keeps its image without a handle.
 */
OsObstacle os_obstacle_to_moving(Handle folder, const char *name, unsigned *waited_ms)
{
    OsStatus status;
    const bool is_folder =
        os_status(folder, name, OS_STOP_AT_LINK, &status) && status.kind == OS_FOLDER;
    Handle entry;
    do
        entry = native_open_to_move(folder, name, !is_folder, &status.kind);
    while (entry == NO_HANDLE && errno == EBUSY && native_wait(waited_ms));
    os_close(entry);
    if (entry != NO_HANDLE)
        return OBSTACLE_NONE;
    if (errno == EBUSY)
        return OBSTACLE_IN_USE;
    return errno == EACCES ? OBSTACLE_NO_RIGHT : OBSTACLE_NONE;
}

/* No writer may share a mapped image. Of a read-only file that cannot be asked. */
bool os_is_running(Handle folder, const char *name)
{
    const Handle file = native_open(
        folder, name, (Opening){.access = FILE_WRITE_DATA, .options = FILE_NON_DIRECTORY_FILE});
    const bool is_refused = file == NO_HANDLE && (errno == EBUSY || errno == EACCES);
    OsStatus status;
    os_close(file);
    return is_refused && os_status(folder, name, OS_STOP_AT_LINK, &status) &&
           status.kind == OS_FILE;
}

static bool is_word(const char *text, size_t size, const char *word)
{
    for (size_t i = 0; i < size; i++)
        if ((text[i] >= 'a' && text[i] <= 'z' ? text[i] - 'a' + 'A' : text[i]) != word[i] ||
            !word[i])
            return false;
    return word[size] == '\0';
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* Windows counts the superscripts of Latin-1 as digits. */
static bool is_port_number(const char *text, size_t size)
{
    return (size == 1 && text[0] >= '1' && text[0] <= '9') || is_word(text, size, "\xc2\xb9") ||
           is_word(text, size, "\xc2\xb2") || is_word(text, size, "\xc2\xb3");
}

/* `stem` is all before the first dot. */
static bool is_device(const char *stem, size_t size)
{
    static const char *const devices[] = {"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"};
    while (size > 0 && stem[size - 1] == ' ')
        size--;
    for (size_t i = 0; i < ARRAYSIZE(devices); i++)
        if (is_word(stem, size, devices[i]))
            return true;
    return size > 3 && (is_word(stem, 3, "COM") || is_word(stem, 3, "LPT")) &&
           is_port_number(stem + 3, size - 3);
}

static size_t count_letters(const char *text, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += ((uint8_t)text[i] & 0xc0) != 0x80;
    return count;
}

/* Up to 8 letters that end in a tilde and digits, and at most one dot with up to 3 more. */
static bool is_short_alias(const char *name, size_t stem, size_t size)
{
    size_t digits = stem;
    while (digits > 0 && is_digit(name[digits - 1]))
        digits--;
    return digits > 0 && digits < stem && name[digits - 1] == '~' &&
           count_letters(name, stem) <= 8 && count_letters(name + stem, size - stem) <= 4 &&
           (stem == size || !memchr(name + stem + 1, '.', size - stem - 1));
}

const char *os_name_fault(const char *name, size_t size)
{
    if (size == 0)
        return NULL;
    if (memchr(name, '\\', size))
        return "holds a backslash, which Windows takes for a separator";
    if (memchr(name, ':', size))
        return "holds a colon, which on Windows names a drive or a stream";
    for (size_t i = 0; i < size; i++)
        if ((uint8_t)name[i] < ' ' || strchr("*?\"<>|", name[i]))
            return "holds a character that Windows does not allow in a name";
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, name, (int)size, NULL, 0) == 0)
        return "is not UTF-8, so Windows has no spelling for it";
    if (name[size - 1] == '.' || name[size - 1] == ' ')
        return "has a name that ends in a dot or a space, which Windows drops";
    const char *dot = memchr(name, '.', size);
    const size_t stem = dot ? (size_t)(dot - name) : size;
    if (is_device(name, stem))
        return "has a name that Windows takes for a device";
    if (is_short_alias(name, stem, size))
        return "has a name that Windows may take for the short name of another file";
    return NULL;
}
