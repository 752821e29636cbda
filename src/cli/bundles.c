/* The commands for the four steps. */
#include "studio/bundles/bundles.h"
#include "cli/commands.h"
#include "cli/shared/console.h"
#include "cli/shared/task.h"

static bool run_platform(const Request *request, const BundleJob *job, BundleStep first,
                         BundleStep last, Error *error)
{
    Notes report = {0};
    Task task;
    task_start(&task, request);
    const bool ok = bundles_run(job, first, last, &report, &task.work, error);
    task_finish(&task);
    Error unprinted;
    bool printed = true;
    for (size_t i = 0; printed && !request->quiet && i < report.count; i++)
        printed = console_print_line(ok ? error : &unprinted, "%s: %s", job->platform->name,
                                     report.items[i]);
    notes_free(&report);
    return ok && printed;
}

static bool check_request(const Request *request, BundleStep first, Error *error)
{
    if (request->studio->platforms.count == 0)
        return error_set(error, "%s needs --platform NAME", request->command->name);
    if (!request->studio->resources && first == BUNDLES_PACK)
        return error_set(error, "%s needs --from RESOURCES, the folder to pack",
                         request->command->name);
    Platform platform;
    for (size_t i = 0; i < request->studio->platforms.count; i++)
        if (!platform_find(request->operands.items[0], request->studio->platforms.items[i],
                           &platform, error))
            return false;
    return true;
}

static ExitStatus run_steps(const Request *request, BundleStep first, BundleStep last)
{
    Error error;
    Rules excludes = {0};
    Platform platform;
    const BundleJob job = {.root = request->operands.items[0],
                           .platform = &platform,
                           .resources = request->studio->resources,
                           .excludes = &excludes,
                           .unlisted = request->studio->resources ? NULL : &excludes,
                           .unity = request->studio->unity};
    bool ok =
        check_request(request, first, &error) && request_add_rules(request, &excludes, &error);
    for (size_t i = 0; ok && i < request->studio->platforms.count; i++)
        ok = platform_find(job.root, request->studio->platforms.items[i], &platform, &error) &&
             run_platform(request, &job, first, last, &error);
    rules_free(&excludes);
    return ok ? STATUS_DONE : console_fail(&error);
}

ExitStatus command_bundles_pack(const Request *request)
{
    return run_steps(request, BUNDLES_PACK, BUNDLES_PACK);
}

ExitStatus command_bundles_md5(const Request *request)
{
    return run_steps(request, BUNDLES_MD5, BUNDLES_MD5);
}

ExitStatus command_bundles_number(const Request *request)
{
    return run_steps(request, BUNDLES_NUMBER, BUNDLES_NUMBER);
}

ExitStatus command_bundles_seal(const Request *request)
{
    return run_steps(request, BUNDLES_SEAL, BUNDLES_SEAL);
}

ExitStatus command_bundles_all(const Request *request)
{
    return run_steps(request, request->studio->resources ? BUNDLES_PACK : BUNDLES_MD5,
                     BUNDLES_SEAL);
}
