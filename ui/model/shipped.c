#include "ui/model/shipped.h"

#include <string.h>
#include <sys/stat.h>

#include "core/io/path.h"

static size_t length_without_end_slashes(const char *path)
{
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/')
        size--;
    return size;
}

static bool is_taken(const char *path, const char *output)
{
    struct stat status;
    return lstat(path, &status) == 0 || strcmp(path, output) == 0;
}

char *shipped_propose(const Session *session)
{
    const BuildOptions *build = &session->build;
    const Tree *old = session->plan->tree[SIDE_OLD];
    /* An MD5 list tells too little of a held file to write it down. */
    if (build->shipped || session->declines_shipped || old->is_md5_list ||
        plan_tally(session->plan, ROOT_ENTRY).held == 0)
        return NULL;
    char *output = string_copy_bytes(build->output, length_without_end_slashes(build->output));
    const int folder = (int)(path_leaf(output) - output);
    char *stem = string_format("%.*sshipped-%s", folder, output, build->new_version);
    for (char *slash; (slash = strchr(stem + folder, '/'));)
        *slash = '-';
    const char *ending = tree_is_listed(old) ? ".snapshot" : "";
    char *path = string_format("%s%s", stem, ending);
    for (unsigned number = 2; is_taken(path, output); number++) {
        free(path);
        path = string_format("%s-%u%s", stem, number, ending);
    }
    free(stem);
    free(output);
    return path;
}
