/* Pack checks every resource and every bundle in its way, then writes drafts, then renames them. */
#include "studio/bundles/pack.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/io/file.h"
#include "core/os/disk.h"
#include "core/os/folders.h"
#include "core/package/unity_objects.h"
#include "studio/bundles/origin.h"
#include "studio/bundles/resources.h"
#include "studio/bundles/text_bundle.h"
#include "studio/files/drafts.h"
#include "studio/files/paths.h"
#include "studio/formats/formats.h"
#include "studio/tree/ledger.h"

#define SEAL_PROJECT_PATH "Assets/VersionNum/VersionNum.xml"
#define SEAL_NAME "VersionNum" BUNDLE_EXTENSION

typedef enum {
    OUTCOME_UNCHANGED,
    OUTCOME_ADDED,
    OUTCOME_REWRITTEN
} PackOutcome;

typedef struct {
    char *path, *draft; /* `draft` is set while that file exists */
    PackOutcome outcome;
} BundleFile;

typedef struct {
    const BundleJob *job;
    const char *folder;
    UnityProfile profile;
    Resources resources;
    BundleFile *outputs; /* one for each resource */
    Notes orphans;       /* the names of bundles whose resource is gone */
    DraftClaim claim;    /* the folder of the drafts */
    Work *work;
} Packer;

/* The bundle for one file. It points into itself, so it must stay in place. */
typedef struct {
    TextBundle bundle;
    TextAsset asset;
    Arena strings;
} Wrapping;

static const char *lower_case(Arena *strings, const char *text)
{
    char *copy = arena_copy(strings, text);
    for (char *letter = copy; *letter != '\0'; letter++)
        *letter = (char)tolower((uint8_t)*letter);
    return copy;
}

static void wrapping_start(Wrapping *wrapping, const UnityProfile *profile,
                           const Platform *platform, const Resource *resource, Source *content)
{
    *wrapping = (Wrapping){0};
    Arena *strings = &wrapping->strings;
    const char *leaf = path_leaf(resource->project_path);
    wrapping->asset = (TextAsset){.name = arena_copy_bytes(strings, leaf, resource_stem_size(leaf)),
                                  .path = lower_case(strings, resource->project_path),
                                  .id = BUNDLE_OBJECT_ID + 1,
                                  .content = source_retain(content)};
    wrapping->bundle = (TextBundle){.profile = profile,
                                    .build_target = platform->build_target,
                                    .name = lower_case(strings, resource->bundle),
                                    .assets = &wrapping->asset,
                                    .asset_count = 1,
                                    .has_main_asset = true};
}

static bool wrapping_open(Wrapping *wrapping, const Packer *packer, size_t index, Error *error)
{
    const Resource *resource = &packer->resources.list.items[index];
    Source *content = NULL;
    if (!source_open(resource->file, &content, error))
        return false;
    wrapping_start(wrapping, &packer->profile, packer->job->platform, resource, content);
    source_release(content);
    return true;
}

static void wrapping_free(Wrapping *wrapping)
{
    source_release(wrapping->asset.content);
    arena_free(&wrapping->strings);
}

/* Finds the orphans, and refuses a bundle that a client would take for one of the new ones. */
static bool check_folder(Packer *packer, Error *error)
{
    DIR *listing = opendir(packer->folder);
    if (!listing)
        return error_system(error, errno, "%s: cannot list", packer->folder);
    bool ok = true;
    for (const struct dirent *item = NULL; ok && (item = path_next_item(listing));) {
        const Resource *resource = resources_find(&packer->resources, item->d_name);
        if (resource && strcmp(resource->bundle, item->d_name) != 0)
            ok = error_set(error,
                           "%s/%s: many clients cannot tell it from %s, the bundle of %s; remove "
                           "it, or give the resource its old spelling",
                           packer->folder, item->d_name, resource->bundle, resource->file);
        else if (!resource && resources_could_name(&packer->resources, item->d_name))
            notes_add(&packer->orphans, "%s", item->d_name);
    }
    if (ok && errno != 0)
        ok = error_system(error, errno, "%s: cannot list", packer->folder);
    closedir(listing);
    array_sort(&packer->orphans, order_texts);
    return ok;
}

/*
 * Compares what the blocks decode to. That is far quicker than compressing again, and a new liblz4
 * then makes no player download anything.
 */
static bool holds_same_file(const TextBundle *bundle, Source *existing, bool *same, Work *work,
                            Error *error)
{
    UnityArchive archive = {0};
    Source *wanted = NULL, *stream = NULL;
    bool ok = text_bundle_serialize(bundle, &wanted, error) &&
              unity_archive_read(existing, &current_reading, &archive, error);
    if (ok && archive.version == bundle->profile->layout.archive_version &&
        archive.nodes.count == 1 && archive.plain_size == wanted->size)
        ok = unity_archive_decode(&archive, &stream, work, error) &&
             source_equal(wanted, stream, same, work, error);
    source_release(stream);
    source_release(wanted);
    unity_archive_free(&archive);
    return ok;
}

/* Fails unless the bundle is the same, or holds nothing that replacing it would lose. */
static bool compare_existing(const TextBundle *bundle, Source *existing, bool *same, Work *work,
                             Error *error)
{
    size_t texts = 0, others = 0;
    if (!holds_same_file(bundle, existing, same, work, error) ||
        (!*same && !unity_count_assets(existing, &current_reading, &texts, &others, work, error)))
        return error->kind == ERROR_FORMAT &&
               error_prefix(error,
                            "%s is not understood, so it is not overwritten (remove it, or "
                            "exclude %s)",
                            existing->name, bundle->assets[0].content->name);
    return (texts <= 1 && others == 0) ||
           error_set(error,
                     "%s holds more than a TextAsset, so it is not overwritten; remove it, or "
                     "exclude %s",
                     existing->name, bundle->assets[0].content->name);
}

static bool decide_outcome(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Packer *packer = context;
    BundleFile *output = &packer->outputs[index];
    output->path =
        string_format("%s/%s", packer->folder, packer->resources.list.items[index].bundle);
    Wrapping wrapping;
    if (!wrapping_open(&wrapping, packer, index, error))
        return false;
    struct stat status;
    Source *existing = NULL;
    bool ok = true, same = false;
    if (lstat(output->path, &status) != 0 && errno == ENOENT) {
        output->outcome = OUTCOME_ADDED;
    } else {
        ok = source_open(output->path, &existing, error) &&
             compare_existing(&wrapping.bundle, existing, &same, packer->work, error);
        output->outcome = same ? OUTCOME_UNCHANGED : OUTCOME_REWRITTEN;
    }
    source_release(existing);
    wrapping_free(&wrapping);
    return ok && work_advance(packer->work, 1, 0, error);
}

static bool write_draft(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Packer *packer = context;
    BundleFile *output = &packer->outputs[index];
    if (output->outcome == OUTCOME_UNCHANGED)
        return true;
    Wrapping wrapping;
    if (!wrapping_open(&wrapping, packer, index, error))
        return false;
    char *inside = string_format("%s/", packer->claim.path);
    output->draft = path_draft_beside(inside);
    free(inside);
    FileWriter writer;
    bool ok = file_create(&writer, AT_FDCWD, output->draft, 0666, output->path, error);
    if (ok) {
        ok = text_bundle_write(&wrapping.bundle, file_sink(&writer), packer->work, error);
        ok = file_close(&writer, ok, error);
    }
    wrapping_free(&wrapping);
    return ok && work_advance(packer->work, 1, 0, error);
}

static bool rename_drafts(const Packer *packer, Notes *report, Error *error)
{
    for (size_t i = 0; i < packer->resources.list.count; i++) {
        BundleFile *output = &packer->outputs[i];
        if (!output->draft)
            continue;
        if (!os_rename(CURRENT_FOLDER, output->draft, CURRENT_FOLDER, output->path))
            return error_system(error, errno, "%s: cannot replace", output->path);
        free(output->draft);
        output->draft = NULL;
        notes_add(report, "pack: %s %s", output->outcome == OUTCOME_ADDED ? "added" : "rewrote",
                  path_leaf(output->path));
    }
    return true;
}

static bool sync_each_draft(const Packer *packer)
{
    bool ok = true;
    for (size_t i = 0; ok && i < packer->resources.list.count; i++) {
        if (!packer->outputs[i].draft)
            continue;
        const int draft = open(packer->outputs[i].draft, O_RDONLY | O_CLOEXEC);
        ok = draft >= 0 && os_sync(draft);
        if (draft >= 0)
            close(draft);
    }
    return ok;
}

/* Where it reaches the disk, one sync of the file system stands for an fsync of each draft. */
static bool commit_drafts(const Packer *packer, Notes *report, Error *error)
{
    const int folder = open(packer->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return error_system(error, errno, "%s", packer->folder);
    OsDisk disk;
    const bool ok =
        ((os_disk_of(folder, &disk) && disk.is_native ? os_sync_disk(folder)
                                                      : sync_each_draft(packer)) ||
         error_system(error, errno, "%s: cannot sync", packer->folder)) &&
        rename_drafts(packer, report, error) &&
        (os_sync(folder) || error_system(error, errno, "%s: cannot sync", packer->folder));
    close(folder);
    return ok;
}

static bool claim_drafts(Packer *packer, Error *error)
{
    char *inside = string_format("%s/", packer->folder);
    const bool ok = drafts_claim(&packer->claim, inside, DRAFT_FOLDER, packer->folder, error);
    free(inside);
    return ok;
}

static bool write_bundles(Packer *packer, Notes *report, Error *error)
{
    const size_t count = packer->resources.list.count;
    size_t totals[OUTCOME_REWRITTEN + 1] = {0};
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        totals[packer->outputs[i].outcome]++;
        if (packer->outputs[i].outcome != OUTCOME_UNCHANGED)
            bytes += packer->resources.list.items[i].size;
    }
    const size_t due = count - totals[OUTCOME_UNCHANGED];
    work_begin(packer->work, "packing", due, bytes);
    if (due > 0 && !(claim_drafts(packer, error) &&
                     work_each(packer->work, count, write_draft, packer, error) &&
                     commit_drafts(packer, report, error)))
        return false;
    for (size_t i = 0; i < packer->orphans.count; i++)
        notes_add(report, "pack: kept %s, whose resource is gone or excluded",
                  packer->orphans.items[i]);
    notes_add(report, "pack: %zu added, %zu rewritten, %zu unchanged, %zu without a resource",
              totals[OUTCOME_ADDED], totals[OUTCOME_REWRITTEN], totals[OUTCOME_UNCHANGED],
              packer->orphans.count);
    return true;
}

/* Also removes the drafts that a failure left. */
static void packer_free(Packer *packer)
{
    for (size_t i = 0; packer->outputs && i < packer->resources.list.count; i++) {
        free(packer->outputs[i].draft);
        free(packer->outputs[i].path);
    }
    drafts_release(&packer->claim);
    free(packer->outputs);
    notes_free(&packer->orphans);
    resources_free(&packer->resources);
}

bool pack_check_job(const BundleJob *job, Error *error)
{
    UnityProfile profile;
    return unity_profile_find(job->unity, &profile, error) &&
           (!job->resources || resources_check_folder(job, error));
}

bool pack_find_version(const BundleJob *job, const char *folder, Arena *strings,
                       const char **version, Work *work, Error *error)
{
    Resources resources = {0};
    UnityProfile profile;
    const bool ok = !job->resources || resources_list(job, folder, &resources, work, error);
    bool found = false;
    for (size_t i = 0; ok && !found && i < resources.list.count; i++)
        found = origin_profile(folder, resources.list.items[i].bundle, &profile);
    if (ok && (found || origin_profile(folder, LEDGER_SEAL_PATH, &profile)))
        *version = arena_copy(strings, profile.version);
    resources_free(&resources);
    return ok;
}

bool pack_resources(const BundleJob *job, const char *folder, Notes *report, Work *work,
                    Error *error)
{
    Packer packer = {.job = job, .folder = folder, .work = work};
    bool ok = unity_profile_find(job->unity, &packer.profile, error) &&
              resources_list(job, folder, &packer.resources, work, error) &&
              check_folder(&packer, error);
    if (ok) {
        const size_t count = packer.resources.list.count;
        packer.outputs = memory_zeroed(count, sizeof(BundleFile));
        work_begin(work, "comparing", count, 0);
        ok = work_each(work, count, decide_outcome, &packer, error) &&
             write_bundles(&packer, report, error);
    }
    packer_free(&packer);
    return ok;
}

bool pack_seal(const BundleJob *job, Source *numbers, Buffer *bundle, Error *error)
{
    UnityProfile profile;
    if (!unity_profile_find(job->unity, &profile, error))
        return false;
    const Resource resource = {.project_path = SEAL_PROJECT_PATH, .bundle = SEAL_NAME};
    Wrapping wrapping;
    wrapping_start(&wrapping, &profile, job->platform, &resource, numbers);
    const bool ok = text_bundle_write(&wrapping.bundle, sink_to_buffer(bundle), NULL, error);
    wrapping_free(&wrapping);
    return ok;
}
