#include "player/install/attributes.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/io/path.h"

#define ACCESS_ACL "system.posix_acl_access"
#define DEFAULT_ACL "system.posix_acl_default"
#define SAME_OWNER ((uid_t)-1)
#define SAME_GROUP ((gid_t)-1)

bool set_where_allowed(int result)
{
    return result == 0 || errno == EPERM || errno == EACCES || errno == EINVAL ||
           errno == EOPNOTSUPP || errno == ENOSYS;
}

static bool is_absent_or_withheld(void)
{
    return errno == ENODATA || set_where_allowed(-1);
}

bool attributes_hand_down_nothing(int folder)
{
    struct stat status;
    return fstat(folder, &status) == 0 &&
           (!(status.st_mode & S_ISGID) ||
            set_where_allowed(fchmod(folder, status.st_mode & ACCESSPERMS))) &&
           (fremovexattr(folder, DEFAULT_ACL) == 0 || is_absent_or_withheld());
}

static bool copy_attribute(int from, const char *name, int to, const char *new_name, bool *copied)
{
    *copied = false;
    ssize_t size = fgetxattr(from, name, NULL, 0);
    if (size < 0)
        return is_absent_or_withheld();
    void *value = memory_alloc((size_t)size);
    size = fgetxattr(from, name, value, (size_t)size);
    *copied = size >= 0 && fsetxattr(to, new_name, value, (size_t)size, 0) == 0;
    free(value);
    return *copied || is_absent_or_withheld();
}

/* They vouch for the old content, and the kernel drops or renews them at any write. */
static bool is_bound_to_content(const char *name)
{
    return strcmp(name, "security.capability") == 0 || strcmp(name, "security.ima") == 0 ||
           strcmp(name, "security.evm") == 0;
}

/* The ACL comes last, since it may take away the right to set the others. */
static bool copy_attributes(int from, int to)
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
    free(names);
    return ok && copy_attribute(from, ACCESS_ACL, to, ACCESS_ACL, &copied);
}

static bool keep_extended_attributes(const Install *install, const char *path, int file)
{
    Beneath beneath = beneath_start(install->root);
    Place place;
    const int old = beneath_find(&beneath, path, &place)
                        ? openat(place.folder, place.leaf,
                                 O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
                        : -1;
    const bool ok = old >= 0 && copy_attributes(old, file);
    if (old >= 0)
        close(old);
    beneath_close(&beneath);
    return ok;
}

static mode_t mode_with(mode_t mode, bool executable)
{
    const mode_t execute_bits = S_IXUSR | S_IXGRP | S_IXOTH;
    if (executable == ((mode & S_IXUSR) != 0))
        return mode;
    return executable ? mode | S_IXUSR | (mode & (S_IRGRP | S_IROTH)) >> 2 : mode & ~execute_bits;
}

static bool keep_owner_and_mode(const Seen *seen, bool executable, int file)
{
    mode_t mode = mode_with(seen->mode, executable);
    const int result = fchown(file, seen->owner, seen->group);
    if (result != 0) {
        if (!set_where_allowed(result) || !set_where_allowed(fchown(file, SAME_OWNER, seen->group)))
            return false;
        mode &= ~(mode_t)(S_ISUID | S_ISGID);
    }
    return set_where_allowed(fchmod(file, mode));
}

typedef struct {
    uid_t owner;
    gid_t group;
} Ownership;

/* What must change for a new entry in this folder. A folder that cannot tell hands down nothing. */
static Ownership ownership_in(const Install *install, int folder)
{
    struct stat status;
    Ownership wanted = {SAME_OWNER, SAME_GROUP};
    if (install_needs_chown(install))
        wanted = (Ownership){install->owner, install->group};
    if (fstat(folder, &status) == 0 && (status.st_mode & S_ISGID))
        wanted.group = status.st_gid;
    return wanted;
}

static bool is_change(Ownership wanted)
{
    return wanted.owner != SAME_OWNER || wanted.group != SAME_GROUP;
}

static bool give_ownership_at(int folder, const char *name, Ownership wanted)
{
    return !is_change(wanted) || set_where_allowed(fchownat(folder, name, wanted.owner,
                                                            wanted.group, AT_SYMLINK_NOFOLLOW));
}

/* As the kernel does it: the default ACL stands for the umask. */
static bool inherit_acl(int folder, bool executable, int file)
{
    struct stat status;
    bool copied = false;
    const int readable = path_open_folder(folder, ".");
    if (readable < 0)
        return is_absent_or_withheld();
    const bool ok = copy_attribute(readable, DEFAULT_ACL, file, ACCESS_ACL, &copied);
    close(readable);
    return ok && (!copied || executable ||
                  (fstat(file, &status) == 0 &&
                   set_where_allowed(fchmod(file, status.st_mode & DEFFILEMODE))));
}

static bool inherit(const Install *install, const char *path, bool executable, int file)
{
    Beneath beneath = beneath_start(install->root);
    const int folder = beneath_nearest_folder(&beneath, path);
    const Ownership wanted = ownership_in(install, folder);
    const bool ok =
        inherit_acl(folder, executable, file) &&
        (!is_change(wanted) || set_where_allowed(fchown(file, wanted.owner, wanted.group)));
    beneath_close(&beneath);
    return ok;
}

bool attributes_give_file(const Install *install, const char *path, const Seen *seen,
                          bool executable, const FileWriter *file, Error *error)
{
    return (seen->kind == SEEN_FILE ? keep_extended_attributes(install, path, file->descriptor) &&
                                          keep_owner_and_mode(seen, executable, file->descriptor)
                                    : inherit(install, path, executable, file->descriptor)) ||
           error_system(error, errno, "%s: cannot set its owner, permissions and attributes",
                        file->name);
}

bool attributes_give_link(const Install *install, const char *path, int folder, const char *name,
                          Error *error)
{
    Beneath beneath = beneath_start(install->root);
    const Ownership wanted = ownership_in(install, beneath_nearest_folder(&beneath, path));
    beneath_close(&beneath);
    return give_ownership_at(folder, name, wanted) ||
           error_system(error, errno, "%s/%s: cannot set its owner", install->path, path);
}

bool attributes_give_folder(const Install *install, Place place)
{
    return !install_needs_chown(install) ||
           give_ownership_at(place.folder, place.leaf, ownership_in(install, place.folder));
}
