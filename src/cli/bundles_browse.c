#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bundles/pack.h"
#include "cli/comparison.h"
#include "cli/console.h"
#include "ui/bundles.h"

/* With resources to pack, the root need not exist yet. */
static bool check_root(const BundleJob *job, Error *error)
{
    struct stat status;
    if (stat(job->root, &status) != 0)
        return (errno == ENOENT && job->resources) || error_system(error, errno, "%s", job->root);
    return S_ISDIR(status.st_mode) || error_system(error, ENOTDIR, "%s", job->root);
}

static bool check_terminal(Error *error)
{
    return (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) ||
           error_set(error, "bundles browse needs a terminal; to run the steps, use "
                            "shipdiff bundles all ROOT --platform NAME");
}

ExitStatus command_bundles_browse(const Request *request)
{
    Error error, unprinted;
    Rules excludes = {0};
    Notes done = {0};
    const BundleJob job = {.root = request->operands.items[0],
                           .platform = platforms, /* any will do for the checks */
                           .resources = request->resources,
                           .excludes = &excludes,
                           .unity = request->unity};
    const bool ok = comparison_add_flag_rules(request, &excludes, &error) &&
                    check_root(&job, &error) && pack_check_job(&job, &error) &&
                    check_terminal(&error) && bundles_browse(&job, request->jobs, &done, &error);
    bool printed = true;
    for (size_t i = 0; printed && !request->quiet && i < done.count; i++)
        printed = console_print_line(ok ? &error : &unprinted, "%s", done.items[i]);
    notes_free(&done);
    rules_free(&excludes);
    return ok && printed ? STATUS_DONE : console_fail(&error);
}
