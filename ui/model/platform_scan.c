#include "ui/model/platform_scan.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "studio/files/paths.h"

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
            scan->request.platform = &scan->reading->platform;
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

static bool is_usual(const char *name)
{
    for (const Platform *platform = platforms; platform->name; platform++)
        if (strcmp(platform->name, name) == 0)
            return true;
    return false;
}

static void list_other_folders(const char *root, Notes *names)
{
    DIR *listing = opendir(root);
    if (!listing)
        return;
    struct stat status;
    for (const struct dirent *item; (item = path_next_item(listing));)
        if (item->d_name[0] != '.' && !is_usual(item->d_name) &&
            fstatat(dirfd(listing), item->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode))
            notes_add(names, "%s", item->d_name);
    closedir(listing);
    array_sort(names, order_texts);
}

static void add_usual(PlatformScan *scan, bool with_folder)
{
    for (const Platform *platform = platforms; platform->name; platform++)
        if (platform_has_folder(scan->request.root, platform->name) == with_folder)
            array_push(&scan->platforms, (ScannedPlatform){.platform = *platform});
}

void platform_scan_start(PlatformScan *scan, Jobs *jobs, const BundleJob *request)
{
    *scan = (PlatformScan){
        .jobs = jobs,
        .request = *request,
        .job = {.run = read_platform, .done = record, .context = scan},
    };
    list_other_folders(request->root, &scan->folders);
    add_usual(scan, true);
    for (size_t i = 0; i < scan->folders.count; i++)
        array_push(&scan->platforms,
                   (ScannedPlatform){.platform = platform_of_folder(scan->folders.items[i])});
    add_usual(scan, false);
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
        if (platform_has_folder(scan->request.root, each->platform.name))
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
    notes_free(&scan->folders);
}
