#include "ui/model/platform_scan.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* A folder that cannot be looked at counts, so that reading it names the cause. */
static bool has_folder(const char *root, const Platform *platform)
{
    struct stat status;
    char *path = string_format("%s/%s", root, platform->name);
    const bool present = lstat(path, &status) == 0 || errno != ENOENT;
    free(path);
    return present;
}

static bool read_platform(void *context, Work *work, Error *error)
{
    PlatformScan *scan = context;
    return bundles_preview(&scan->request, &scan->found, work, error);
}

static void read_next(PlatformScan *scan)
{
    for (size_t i = 0; i < scan->platforms.count; i++)
        if (scan->platforms.items[i].state == SCAN_UNREAD) {
            scan->reading = &scan->platforms.items[i];
            scan->request.platform = scan->reading->platform;
            jobs_start(scan->jobs, &scan->job);
            return;
        }
}

static int order_changes_first(const void *left, const void *right)
{
    static const int ranks[] = {[BUNDLE_REMOVED] = 1, [BUNDLE_SAME] = 2};
    const BundleState *one = left, *other = right;
    const int order = ranks[one->change] - ranks[other->change];
    return order != 0 ? order : strcmp(one->name, other->name);
}

static void take_preview(ScannedPlatform *scanned, BundlePreview *found)
{
    scanned->state = SCAN_KNOWN;
    scanned->preview = *found;
    *found = (BundlePreview){0};
    array_sort(&scanned->preview.bundles, order_changes_first);
    for (size_t i = 0; i < scanned->preview.bundles.count; i++)
        scanned->counts[scanned->preview.bundles.items[i].change]++;
}

static void record(void *context, const Error *error)
{
    PlatformScan *scan = context;
    if (!error) {
        take_preview(scan->reading, &scan->found);
    } else if (error->kind != ERROR_CANCELLED) {
        scan->reading->state = SCAN_TROUBLE;
        scan->reading->trouble = string_copy(error->message);
    }
    platform_scan_pause(scan);
    read_next(scan);
}

static void forget(ScannedPlatform *scanned)
{
    bundle_preview_free(&scanned->preview);
    free(scanned->trouble);
    *scanned = (ScannedPlatform){.platform = scanned->platform};
}

void platform_scan_start(PlatformScan *scan, Jobs *jobs, const BundleJob *request)
{
    *scan = (PlatformScan){
        .jobs = jobs,
        .request = *request,
        .job = {.run = read_platform, .done = record, .context = scan},
    };
    size_t with_folder = 0;
    for (const Platform *platform = platforms; platform->name; platform++) {
        array_push(&scan->platforms, (ScannedPlatform){.platform = platform});
        if (!has_folder(request->root, platform))
            continue;
        ScannedPlatform *place = &scan->platforms.items[with_folder++];
        memmove(place + 1, place, (scan->platforms.count - with_folder) * sizeof *place);
        place->platform = platform;
    }
    platform_scan_refresh(scan, NULL);
}

void platform_scan_pause(PlatformScan *scan)
{
    jobs_drop(scan->jobs, &scan->job);
    bundle_preview_free(&scan->found);
    scan->found = (BundlePreview){0};
}

void platform_scan_refresh(PlatformScan *scan, ScannedPlatform *scanned)
{
    platform_scan_pause(scan);
    for (size_t i = 0; i < scan->platforms.count; i++) {
        ScannedPlatform *each = &scan->platforms.items[i];
        if (scanned && each != scanned)
            continue;
        forget(each);
        if (has_folder(scan->request.root, each->platform))
            each->state = SCAN_UNREAD;
    }
    read_next(scan);
}

void platform_scan_free(PlatformScan *scan)
{
    platform_scan_pause(scan);
    for (size_t i = 0; i < scan->platforms.count; i++)
        forget(&scan->platforms.items[i]);
    array_free(&scan->platforms);
}
