#include "studio/bundles/resources.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "studio/bundles/text_bundle.h"
#include "studio/files/paths.h"

#define ASSETS "Assets"

typedef struct {
    const BundleJob *job;
    Resources *resources;
    struct stat platform_folder;
    const char *base;  /* the project path of the resources' folder */
    bool under_assets; /* `base` starts at an Assets folder */
} Lister;

/* With no "." or ".." part. Symlinks stay, so that names follow the path as it was typed. */
static char *spell_absolute(const char *path, Error *error)
{
    char *start = path[0] == '/' ? string_copy("") : path_resolve(".", error);
    if (!start)
        return NULL;
    char *whole = string_format("%s/%s", start, path), *rest = NULL;
    Buffer out = {0};
    for (char *part = strtok_r(whole, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        if (strcmp(part, "..") == 0 && out.size > 0)
            buffer_truncate(&out, out.size - strlen(path_leaf(buffer_text(&out))) - 1);
        else if (strcmp(part, "..") != 0 && strcmp(part, ".") != 0)
            buffer_printf(&out, "/%s", part);
    }
    free(whole);
    free(start);
    return buffer_take_text(&out);
}

/* Without symlinks, as far as the path exists. */
static char *resolve_existing_part(const char *path, Error *error)
{
    char *whole = spell_absolute(path, error);
    if (!whole)
        return NULL;
    char *existing = string_copy(whole), *real = NULL;
    while (existing[0] != '\0' && !(real = realpath(existing, NULL)))
        existing[path_leaf(existing) - existing - 1] = '\0';
    char *resolved = string_format("%s%s", real ? real : "", whole + strlen(existing));
    free(real);
    free(existing);
    free(whole);
    return resolved;
}

static bool refuse_overlap(const char *resources, const char *platform_folder, Error *error)
{
    return error_set(error, "%s overlaps the platform folder %s; keep resources and bundles apart",
                     resources, platform_folder);
}

bool resources_check_folder(const BundleJob *job, Error *error)
{
    struct stat status;
    if (stat(job->resources, &status) != 0)
        return error_system(error, errno, "%s", job->resources);
    if (!S_ISDIR(status.st_mode))
        return error_set(error, "%s: not a folder of resources", job->resources);
    char *folder = string_format("%s/%s", job->root, job->platform->name);
    char *from = resolve_existing_part(job->resources, error);
    char *to = from ? resolve_existing_part(folder, error) : NULL;
    bool ok = to != NULL;
    if (ok && (path_is_within(from, to) || path_is_within(to, from)))
        ok = refuse_overlap(job->resources, folder, error);
    free(folder);
    free(from);
    free(to);
    return ok;
}

/* The rest of `path` from its first part that is called Assets, or NULL. */
static const char *from_assets_on(const char *path)
{
    for (const char *part = path; *part != '\0';) {
        const size_t size = strcspn(part, "/");
        if (size == strlen(ASSETS) && strncmp(part, ASSETS, size) == 0)
            return part;
        part += size + (part[size] == '/');
    }
    return NULL;
}

/* Of several Assets folders, the project's has ProjectSettings beside it; else take the nearest. */
static const char *find_project_assets(const char *absolute)
{
    const char *found = NULL;
    bool certain = false;
    for (const char *next = from_assets_on(absolute); next && !certain;
         next = from_assets_on(next + strlen(ASSETS))) {
        char *settings = string_format("%.*sProjectSettings", (int)(next - absolute), absolute);
        certain = access(settings, F_OK) == 0;
        found = next;
        free(settings);
    }
    return found;
}

static const char *dotted(Arena *strings, const char *path, size_t size, const char *end)
{
    char *joined = string_format("%.*s%s", (int)size, path, end);
    char *name = arena_copy(strings, joined);
    free(joined);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
        *slash = '.';
    return name;
}

static bool find_base(Lister *lister, Error *error)
{
    Resources *resources = lister->resources;
    char *absolute = spell_absolute(lister->job->resources, error);
    if (!absolute)
        return false;
    const char *assets = find_project_assets(absolute);
    lister->under_assets = assets != NULL;
    lister->base = arena_copy(&resources->strings, assets ? assets : path_leaf(absolute));
    array_push(&resources->prefixes,
               dotted(&resources->strings, lister->base, strlen(lister->base), "."));
    free(absolute);
    return true;
}

/* Compares from the last name up. After a mismatch, the latest two stars take one more name. */
static bool pattern_matches_entry(const Pattern *pattern, const FTSENT *entry)
{
    const PatternSegment *segments = pattern->segments.items;
    if (pattern->containers_only && entry->fts_info != FTS_D)
        return false;
    if (!pattern->anchored)
        return segment_matches(&segments[0], entry->fts_name);
    size_t left = pattern->segments.count, left_at_stars = 0;
    const FTSENT *at_stars = NULL;
    while (entry->fts_level > FTS_ROOTLEVEL) {
        if (left > 0 && segments[left - 1].kind == SEGMENT_ANY_DEPTH) {
            left_at_stars = --left;
            at_stars = entry;
        } else if (left > 0 && segment_matches(&segments[left - 1], entry->fts_name)) {
            left--;
            entry = entry->fts_parent;
        } else if (at_stars) {
            left = left_at_stars;
            entry = at_stars = at_stars->fts_parent;
        } else {
            return false;
        }
    }
    while (left > 0 && segments[left - 1].kind == SEGMENT_ANY_DEPTH)
        left--;
    return left == 0;
}

static bool is_excluded(const Rules *rules, const FTSENT *entry)
{
    for (size_t i = rules ? rules->list.count : 0; i > 0; i--)
        if (pattern_matches_entry(&rules->list.items[i - 1]->pattern, entry))
            return rules->list.items[i - 1]->kind == RULE_EXCLUDE;
    return false;
}

/* What the editor does not import. */
static bool unity_ignores(const FTSENT *entry)
{
    const char *name = entry->fts_name;
    return name[0] == '.' || text_ends_with(name, "~") || strcasecmp(name, "cvs") == 0 ||
           (entry->fts_info != FTS_D &&
            (text_ends_with(name, ".meta") || text_ends_with(name, ".tmp")));
}

size_t resource_stem_size(const char *path)
{
    const char *dot = strrchr(path_leaf(path), '.');
    return dot ? (size_t)(dot - path) : strlen(path);
}

static bool check_bundle_name(const Resource *resource, Error *error)
{
    if (text_needs_encoding(resource->bundle))
        return error_set(error, "%s: the ledger's XML cannot carry this name; rename or exclude it",
                         resource->file);
    if (strlen(resource->bundle) > NAME_MAX)
        return error_set(error, "%s: its bundle's name would be longer than %d bytes",
                         resource->file, NAME_MAX);
    return true;
}

static const char *project_path_of(const Lister *lister, const FTSENT *entry)
{
    const FTSENT *top = entry;
    while (top->fts_level > FTS_ROOTLEVEL + 1)
        top = top->fts_parent;
    const char *within = entry->fts_path + top->fts_pathlen - top->fts_namelen;
    const char *assets = lister->under_assets ? NULL : from_assets_on(within);
    char *path = assets && strchr(assets, '/') ? string_copy(assets)
                                               : string_format("%s/%s", lister->base, within);
    const char *kept = arena_copy(&lister->resources->strings, path);
    free(path);
    return kept;
}

static bool add_resource(const Lister *lister, const FTSENT *entry, Error *error)
{
    Arena *strings = &lister->resources->strings;
    Resource resource = {.file = arena_copy(strings, entry->fts_path),
                         .project_path = project_path_of(lister, entry),
                         .size = (uint64_t)entry->fts_statp->st_size};
    resource.bundle = dotted(strings, resource.project_path,
                             resource_stem_size(resource.project_path), BUNDLE_EXTENSION);
    Buffer folded = {0};
    text_fold(&folded, resource.bundle);
    resource.folded = arena_copy(strings, buffer_text(&folded));
    buffer_free(&folded);
    array_push(&lister->resources->list, resource);
    return check_bundle_name(&resource, error) &&
           text_bundle_check_size(resource.file, resource.size, error);
}

static bool enter_folder(const Lister *lister, const FTSENT *entry, Error *error)
{
    if (entry->fts_statp->st_dev == lister->platform_folder.st_dev &&
        entry->fts_statp->st_ino == lister->platform_folder.st_ino)
        return refuse_overlap(entry->fts_path, lister->job->platform->name, error);
    if (!lister->under_assets && strcmp(entry->fts_name, ASSETS) == 0)
        array_push(&lister->resources->prefixes, ASSETS ".");
    return true;
}

static bool visit(const Lister *lister, FTS *walk, FTSENT *entry, Error *error)
{
    if (entry->fts_level > FTS_ROOTLEVEL &&
        (unity_ignores(entry) || is_excluded(lister->job->excludes, entry)))
        return fts_set(walk, entry, FTS_SKIP) == 0 ||
               error_system(error, errno, "%s", entry->fts_path);
    switch (entry->fts_info) {
    case FTS_F:
        return add_resource(lister, entry, error);
    case FTS_D:
        return enter_folder(lister, entry, error);
    case FTS_DC:
        return error_set(error, "%s: a symlink to a folder that holds it", entry->fts_path);
    case FTS_SLNONE:
        return error_set(error, "%s: a symlink that leads nowhere", entry->fts_path);
    case FTS_DEFAULT:
        return error_set(error, "%s: not a regular file; remove or exclude it", entry->fts_path);
    default:
        return error_system(error, entry->fts_errno, "%s: cannot read", entry->fts_path);
    }
}

static int order_entries(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool walk_resources(const Lister *lister, Work *work, Error *error)
{
    const char *folder = lister->job->resources;
    char *roots[] = {arena_copy(&lister->resources->strings, folder), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, order_entries);
    if (!walk)
        return error_system(error, errno, "%s: cannot read", folder);
    bool ok = true;
    for (FTSENT *entry = NULL; ok && (entry = fts_read(walk));)
        if (entry->fts_info != FTS_DP)
            ok = visit(lister, walk, entry, error) && work_advance(work, 1, 0, error);
    if (ok && errno != 0)
        ok = error_system(error, errno, "%s: cannot read", folder);
    fts_close(walk);
    return ok;
}

static int order_by_folded(const void *left, const void *right)
{
    return strcmp(((const Resource *)left)->folded, ((const Resource *)right)->folded);
}

static int order_resources(const void *left, const void *right)
{
    const int order = order_by_folded(left, right);
    return order != 0 ? order
                      : strcmp(((const Resource *)left)->file, ((const Resource *)right)->file);
}

bool resources_list(const BundleJob *job, const char *platform_folder, Resources *resources,
                    Work *work, Error *error)
{
    Lister lister = {.job = job, .resources = resources};
    if (stat(platform_folder, &lister.platform_folder) != 0)
        return error_system(error, errno, "%s", platform_folder);
    work_begin(work, "listing", 0, 0);
    if (!find_base(&lister, error) || !walk_resources(&lister, work, error))
        return false;
    array_sort(&resources->list, order_resources);
    for (size_t i = 1; i < resources->list.count; i++) {
        const Resource *first = &resources->list.items[i - 1], *second = first + 1;
        if (order_by_folded(first, second) == 0)
            return error_set(
                error, "%s and %s would both become %s%s; rename or exclude one", first->file,
                second->file, first->bundle,
                strcmp(first->bundle, second->bundle) == 0 ? "" : " where letter case is ignored");
    }
    return true;
}

void resources_free(Resources *resources)
{
    array_free(&resources->list);
    array_free(&resources->prefixes);
    arena_free(&resources->strings);
}

const Resource *resources_find(const Resources *resources, const char *bundle)
{
    if (resources->list.count == 0)
        return NULL;
    Buffer folded = {0};
    text_fold(&folded, bundle);
    const Resource key = {.folded = buffer_text(&folded)};
    const Resource *found =
        bsearch(&key, resources->list.items, resources->list.count, sizeof key, order_by_folded);
    buffer_free(&folded);
    return found;
}

bool resources_could_name(const Resources *resources, const char *bundle)
{
    for (size_t i = 0; i < resources->prefixes.count; i++) {
        const char *prefix = resources->prefixes.items[i];
        if (strncmp(bundle, prefix, strlen(prefix)) == 0)
            return text_ends_with(bundle, BUNDLE_EXTENSION);
    }
    return false;
}
