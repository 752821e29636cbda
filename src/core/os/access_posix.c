#include "core/os/access.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/os/calls_posix.h"
#include "core/os/folders.h"

#define ACCESS_ACL "system.posix_acl_access"
#define DEFAULT_ACL "system.posix_acl_default"
#define SAME_OWNER ((uid_t)-1)
#define SAME_GROUP ((gid_t)-1)

/* Takes the result of a chown, chmod or the like. */
static bool set_where_allowed(int result)
{
    return result == 0 || errno == EPERM || errno == EACCES || errno == EINVAL ||
           errno == EOPNOTSUPP || errno == ENOSYS;
}

static bool is_absent_or_withheld(void)
{
    return errno == ENODATA || set_where_allowed(-1);
}

bool os_hand_down_nothing(Handle folder)
{
    struct stat status;
    return fstat(folder, &status) == 0 &&
           (!(status.st_mode & S_ISGID) ||
            set_where_allowed(fchmod(folder, status.st_mode & ACCESSPERMS))) &&
           (fremovexattr(folder, DEFAULT_ACL) == 0 || is_absent_or_withheld());
}

static bool copy_attribute(Handle from, const char *name, Handle to, const char *new_name,
                           bool *copied)
{
    *copied = false;
    ssize_t size = fgetxattr(from, name, NULL, 0);
    if (size < 0)
        return is_absent_or_withheld();
    void *value = memory_alloc((size_t)size);
    size = fgetxattr(from, name, value, (size_t)size);
    *copied = size >= 0 && fsetxattr(to, new_name, value, (size_t)size, 0) == 0;
    memory_free(value);
    return *copied || is_absent_or_withheld();
}

/* They vouch for the old content, and the kernel drops or renews them at any write. */
static bool is_bound_to_content(const char *name)
{
    return strcmp(name, "security.capability") == 0 || strcmp(name, "security.ima") == 0 ||
           strcmp(name, "security.evm") == 0;
}

/* The ACL comes last, since it may take away the right to set the others. */
static bool copy_attributes(Handle from, Handle to)
{
    ssize_t size = flistxattr(from, NULL, 0);
    if (size <= 0)
        return size == 0 || is_absent_or_withheld();
    char *names = memory_alloc(XATTR_LIST_MAX);
    size = flistxattr(from, names, XATTR_LIST_MAX);
    bool ok = size >= 0, copied = false;
    for (const char *name = names; ok && name < names + size; name += strlen(name) + 1)
        ok = is_bound_to_content(name) || strcmp(name, ACCESS_ACL) == 0 ||
             copy_attribute(from, name, to, name, &copied);
    memory_free(names);
    return ok && copy_attribute(from, ACCESS_ACL, to, ACCESS_ACL, &copied);
}

static mode_t mode_with(mode_t mode, bool executable)
{
    const mode_t execute_bits = S_IXUSR | S_IXGRP | S_IXOTH;
    if (executable == ((mode & S_IXUSR) != 0))
        return mode;
    return executable ? mode | S_IXUSR | (mode & (S_IRGRP | S_IROTH)) >> 2 : mode & ~execute_bits;
}

static bool keep_owner_and_mode(OsAccess old, bool executable, Handle file)
{
    mode_t mode = mode_with(old.mode, executable);
    const int result = fchown(file, old.owner, old.group);
    if (result != 0) {
        if (!set_where_allowed(result) || !set_where_allowed(fchown(file, SAME_OWNER, old.group)))
            return false;
        mode &= ~(mode_t)(S_ISUID | S_ISGID);
    }
    return set_where_allowed(fchmod(file, mode));
}

bool os_take_over_access(Handle file, bool executable, Handle folder, const char *name,
                         OsAccess access)
{
    const Handle old = os_open_file(folder, name, OS_STOP_AT_LINK);
    const bool ok = old != NO_HANDLE && copy_attributes(old, file) &&
                    keep_owner_and_mode(access, executable, file);
    os_close(old);
    return ok;
}

typedef struct {
    uid_t owner;
    gid_t group;
} Ownership;

/* What must change for a new entry in this folder. A folder that cannot tell hands down nothing. */
static Ownership ownership_in(OsAccess install, Handle folder)
{
    struct stat status;
    Ownership wanted = {SAME_OWNER, SAME_GROUP};
    if (install.owner != 0 && geteuid() == 0)
        wanted = (Ownership){install.owner, install.group};
    if (fstat(folder, &status) == 0 && (status.st_mode & S_ISGID))
        wanted.group = status.st_gid;
    return wanted;
}

static bool is_change(Ownership wanted)
{
    return wanted.owner != SAME_OWNER || wanted.group != SAME_GROUP;
}

bool os_inherit_owner(Handle folder, const char *name, Handle parent, OsAccess install)
{
    const Ownership wanted = ownership_in(install, parent);
    return !is_change(wanted) || set_where_allowed(fchownat(folder, name, wanted.owner,
                                                            wanted.group, AT_SYMLINK_NOFOLLOW));
}

/* As the kernel does it: the default ACL stands for the umask. */
static bool inherit_acl(Handle folder, bool executable, Handle file)
{
    struct stat status;
    bool copied = false;
    const Handle readable = os_open_folder(folder, ".", OS_STOP_AT_LINK);
    if (readable == NO_HANDLE)
        return is_absent_or_withheld();
    const bool ok = copy_attribute(readable, DEFAULT_ACL, file, ACCESS_ACL, &copied);
    os_close(readable);
    return ok && (!copied || executable ||
                  (fstat(file, &status) == 0 &&
                   set_where_allowed(fchmod(file, status.st_mode & DEFFILEMODE))));
}

bool os_inherit_access(Handle file, bool executable, Handle parent, OsAccess install)
{
    const Ownership wanted = ownership_in(install, parent);
    return inherit_acl(parent, executable, file) &&
           (!is_change(wanted) || set_where_allowed(fchown(file, wanted.owner, wanted.group)));
}

bool os_set_access(Handle handle, OsAccess access)
{
    return set_where_allowed(fchown(handle, access.owner, access.group)) &&
           set_where_allowed(fchmod(handle, access.mode));
}
