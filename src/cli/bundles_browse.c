#include <errno.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/screen.h"
#include "cli/shared/console.h"
#include "studio/bundles/pack.h"
#include "ui/bundles.h"

/* With resources to pack, the root need not exist yet. */
static bool check_root(const BundleJob *job, Error *error)
{
    struct stat status;
    if (stat(job->root, &status) != 0)
        return (errno == ENOENT && job->resources) || error_system(error, errno, "%s", job->root);
    return S_ISDIR(status.st_mode) || error_system(error, ENOTDIR, "%s", job->root);
}

ExitStatus command_bundles_browse(const Request *request)
{
    Error error, unprinted;
    Rules excludes = {0};
    Notes done = {0};
    const BundleJob job = {.root = request->operands.items[0],
                           .platform = platforms, /* any will do for the checks */
                           .resources = request->studio->resources,
                           .excludes = &excludes,
                           .unlisted = request->studio->resources ? NULL : &excludes,
                           .unity = request->studio->unity};
    const bool ok =
        request_add_rules(request, &excludes, &error) && check_root(&job, &error) &&
        pack_check_job(&job, &error) &&
        screen_require("to run the steps, use shipdiff bundles all ROOT --platform NAME", &error) &&
        bundles_browse(&job, request->jobs, &done, &error);
    const bool printed = request->quiet || console_print_lines(&done, ok ? &error : &unprinted);
    notes_free(&done);
    rules_free(&excludes);
    return ok && printed ? STATUS_DONE : console_fail(&error);
}
