#include "core/os/access.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/os/native_win32.h"

#define KEPT_ATTRIBUTES                                                                            \
    (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM |                     \
     FILE_ATTRIBUTE_NOT_CONTENT_INDEXED)

static bool is_withheld(void)
{
    return errno == EACCES || errno == EPERM || errno == EINVAL || errno == EOPNOTSUPP ||
           errno == EBUSY;
}

/* The caller frees it. */
static PSECURITY_DESCRIPTOR read_acl(Handle folder, const char *name)
{
    const Handle entry = native_open(folder, name, (Opening){.access = READ_CONTROL});
    if (entry == NO_HANDLE)
        return NULL;
    DWORD size = SECURITY_DESCRIPTOR_MIN_LENGTH + UINT16_MAX; /* an ACL's size has 16 bits */
    PSECURITY_DESCRIPTOR acl = memory_alloc(size);
    if (!GetKernelObjectSecurity(native_handle(entry), DACL_SECURITY_INFORMATION, acl, size,
                                 &size)) {
        memory_free(acl);
        acl = NULL;
        native_fail_with_last_error();
    }
    os_close(entry);
    return acl;
}

static bool has_control(PSECURITY_DESCRIPTOR acl, SECURITY_DESCRIPTOR_CONTROL bits)
{
    SECURITY_DESCRIPTOR_CONTROL control = 0;
    DWORD revision = 0;
    return GetSecurityDescriptorControl(acl, &control, &revision) && (control & bits);
}

/* SetSecurityInfo would mix in what the staging folder hands down. */
static bool write_acl(Handle file, PSECURITY_DESCRIPTOR acl)
{
    if (has_control(acl, SE_DACL_AUTO_INHERITED))
        SetSecurityDescriptorControl(acl, SE_DACL_AUTO_INHERIT_REQ, SE_DACL_AUTO_INHERIT_REQ);
    const Handle entry = native_open(file, ".", (Opening){.access = WRITE_DAC});
    const bool ok =
        entry != NO_HANDLE &&
        (SetKernelObjectSecurity(native_handle(entry), DACL_SECURITY_INFORMATION, acl) ||
         native_fail_with_last_error());
    os_close(entry);
    return ok || is_withheld();
}

static bool copy_attributes(Handle folder, const char *name, Handle file)
{
    BY_HANDLE_FILE_INFORMATION old;
    const Handle entry = native_open(folder, name, (Opening){0});
    bool ok = entry != NO_HANDLE && (GetFileInformationByHandle(native_handle(entry), &old) ||
                                     native_fail_with_last_error());
    os_close(entry);
    if (!ok || !(old.dwFileAttributes & KEPT_ATTRIBUTES))
        return ok || is_withheld();
    FILE_BASIC_INFO basic = {.FileAttributes =
                                 (old.dwFileAttributes & KEPT_ATTRIBUTES) | FILE_ATTRIBUTE_ARCHIVE};
    const Handle writable = native_open(file, ".", (Opening){.access = FILE_WRITE_ATTRIBUTES});
    ok =
        writable != NO_HANDLE &&
        (SetFileInformationByHandle(native_handle(writable), FileBasicInfo, &basic, sizeof basic) ||
         native_fail_with_last_error());
    os_close(writable);
    return ok || is_withheld();
}

/* What a staged file inherits is the install's own ACL, until one of the others here replaces it.
 */
bool os_hand_down_nothing(Handle folder)
{
    (void)folder;
    return true;
}

static bool is_same_acl(PSECURITY_DESCRIPTOR left, PSECURITY_DESCRIPTOR right)
{
    const DWORD size = GetSecurityDescriptorLength(left);
    return size == GetSecurityDescriptorLength(right) && memcmp(left, right, size) == 0;
}

/* The ACL comes last, since it may take away the right to set the attributes. */
bool os_take_over_access(Handle file, bool executable, Handle folder, const char *name,
                         OsAccess access)
{
    (void)executable;
    (void)access;
    if (!copy_attributes(folder, name, file))
        return false;
    PSECURITY_DESCRIPTOR acl = read_acl(folder, name);
    PSECURITY_DESCRIPTOR staged = acl ? read_acl(file, ".") : NULL;
    const bool ok = staged ? is_same_acl(acl, staged) || write_acl(file, acl) : is_withheld();
    memory_free(staged);
    memory_free(acl);
    return ok;
}

static bool write_inherited_acl(Handle file, PSECURITY_DESCRIPTOR above)
{
    GENERIC_MAPPING rights = {FILE_GENERIC_READ, FILE_GENERIC_WRITE, FILE_GENERIC_EXECUTE,
                              FILE_ALL_ACCESS};
    PSECURITY_DESCRIPTOR acl = NULL;
    HANDLE token = NULL;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return native_fail_with_last_error() || is_withheld();
    const bool ok = CreatePrivateObjectSecurityEx(above, NULL, &acl, NULL, FALSE,
                                                  SEF_DACL_AUTO_INHERIT, token, &rights)
                        ? write_acl(file, acl)
                        : native_fail_with_last_error() || is_withheld();
    if (acl)
        DestroyPrivateObjectSecurity(&acl);
    CloseHandle(token);
    return ok;
}

/*
 * A rename keeps the ACL that a file got where it was made, so this works out the one that `parent`
 * would give. An ACL that has neither mark was never edited, and gives what the install's does.
 */
bool os_inherit_access(Handle file, bool executable, Handle parent, OsAccess install)
{
    (void)executable;
    (void)install;
    PSECURITY_DESCRIPTOR above = read_acl(parent, ".");
    if (!above)
        return is_withheld();
    const bool ok = !has_control(above, SE_DACL_AUTO_INHERITED | SE_DACL_PROTECTED) ||
                    write_inherited_acl(file, above);
    memory_free(above);
    return ok;
}

/* A folder is made in its place, where it inherits by itself, and a link's ACL guards nothing. */
bool os_inherit_owner(Handle folder, const char *name, Handle parent, OsAccess install)
{
    (void)folder;
    (void)name;
    (void)parent;
    (void)install;
    return true;
}

/* An OsAccess is all 0 here. */
bool os_set_access(Handle handle, OsAccess access)
{
    (void)handle;
    (void)access;
    return true;
}
