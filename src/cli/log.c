#include <string.h>

#include "cli/commands.h"
#include "cli/reporting.h"
#include "cli/shared/console.h"
#include "cli/shared/task.h"
#include "studio/releases/log.h"

/* As a shell completes it or a rule spells it: "./data/", "/data". The caller frees it. */
static char *tidy_path(const char *typed, Error *error)
{
    Buffer path = {0};
    char *names = string_copy(typed), *rest = names;
    bool leaves = false;
    for (const char *name; (name = strsep(&rest, "/"));) {
        leaves |= strcmp(name, "..") == 0;
        if (*name && strcmp(name, ".") != 0)
            buffer_printf(&path, "%s%s", path.size > 0 ? "/" : "", name);
    }
    char *tidy = leaves || path.size == 0 ? NULL : string_copy(buffer_text(&path));
    if (!tidy)
        error_write(error, ERROR_TROUBLE, 0,
                    "%s: PATH must lie inside a version, as data/weapons.xml does", typed);
    free(names);
    buffer_free(&path);
    return tidy;
}

static bool complete(Trail *trail, const Request *request, Error *error)
{
    Task task;
    Sighting sighting = {0};
    task_start(&task, request);
    while (trail->next != NO_VERSION && trail_look(trail, &sighting, &task.work, error))
        trail_record(trail, &sighting);
    task_finish(&task);
    sighting_free(&sighting);
    return trail->next == NO_VERSION && work_advance(&task.work, 0, 0, error);
}

static bool check_found(const Trail *trail, Error *error)
{
    bool is_found = false;
    for (size_t i = 0; i < trail->releases->versions.count; i++) {
        const Sighting *sighting = &trail->sightings[i];
        const char *name = trail->releases->versions.items[i].name;
        is_found |= sighting->state.present;
        if (sighting->trouble)
            console_say("warning: %s is passed over: %s", name, sighting->trouble);
        if (sighting->unfollowed)
            console_say("warning: no move was looked for in %s: %s", name, sighting->unfollowed);
    }
    return is_found ||
           error_set(error, "%s: no version in %s has it; give its path inside a version",
                     trail->path, trail->releases->path);
}

static bool print(const Trail *trail, const Request *request, Error *error)
{
    Request quiet = *request;
    quiet.quiet = true;
    Task task;
    task_start(&task, &quiet);
    const bool ok = log_write(trail, reporting_options(request), console_sink(), &task.work, error);
    task_finish(&task);
    return ok && work_advance(&task.work, 0, 0, error);
}

ExitStatus command_log(const Request *request)
{
    Error error;
    Releases releases = {0};
    char *path = tidy_path(request->operands.items[1], &error);
    bool ok = path && releases_list(request->operands.items[0], &releases, &error);
    if (ok) {
        Trail trail =
            trail_start(&releases, request_reading(request), path, releases.versions.count - 1);
        ok = complete(&trail, request, &error) && check_found(&trail, &error) &&
             print(&trail, request, &error);
        trail_free(&trail);
    }
    releases_free(&releases);
    free(path);
    return ok ? STATUS_DONE : console_fail(&error);
}
