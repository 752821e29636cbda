#include "studio/audit/reverts.h"

#include <errno.h>
#include <string.h>

#include "studio/audit/line_revert.h"
#include "studio/files/paths.h"
#include "studio/formats/formats.h"
#include "studio/plan/warning_checks.h"
#include "studio/releases/releases.h"
#include "studio/tree/graft.h"

#define DIGITS "0123456789"

enum {
    MOST_VERSIONS_BACK = 3
};

/* The plan, set against one version before its old side. */
typedef struct {
    const Plan *plan;
    const Release *earlier; /* the one after it brought what is taken back */
    bool *settled;          /* by entry: a later version has told all that there is */
    bool folder_gains;      /* a file is added to the folder that is being checked */
    Warnings *findings;
    Work *work;
} Lookback;

/* A file of the earlier version. */
typedef struct {
    bool absent;
    Source *content; /* NULL in a snapshot, and for what is no file */
    Digest digest;   /* a snapshot's */
} EarlierFile;

/* A `tree` of NULL is the version's folder, which is not scanned. */
static bool open_earlier(const Lookback *back, const Tree *tree, EntryId id, EarlierFile *file,
                         Error *error)
{
    char *inner = plan_inner_path_text(back->plan, id);
    char *path = string_format("%s/%s", back->earlier->path, inner);
    const NodeId node = tree ? tree_find(tree, inner) : NO_NODE;
    struct stat status;
    bool ok = true;
    if (!tree && lstat(path, &status) != 0)
        file->absent = errno == ENOENT;
    else if (!tree)
        ok = !S_ISREG(status.st_mode) || source_open(path, &file->content, error);
    else if (node == NO_NODE)
        file->absent = !tree->is_md5_list;
    else if (tree_node(tree, node)->kind == NODE_FILE)
        ok = tree_has_bytes(tree, node) ? tree_open_content(tree, node, &file->content, error)
                                        : tree_digest(tree, node, &file->digest, back->work, error);
    free(inner);
    free(path);
    return ok;
}

static bool is_as_before(const Lookback *back, EntryId id, const EarlierFile *file, bool *equal,
                         Error *error)
{
    const Plan *plan = back->plan;
    if (file->content ? file->content->size != plan_node(plan, id, SIDE_NEW)->size
                      : file->digest.kind == DIGEST_NONE)
        return true;
    Digest new = {0}, earlier = file->digest;
    const bool ok =
        plan_fingerprint(plan, id, &new, back->work, error) &&
        (!file->content || digest_of_source(new.kind, file->content, &earlier, back->work, error));
    *equal = ok && digest_equal(&new, &earlier);
    return ok;
}

static bool lines_are_as_before(const Lookback *back, EntryId id, const EarlierFile *file,
                                bool *reverted, Error *error)
{
    const Plan *plan = back->plan;
    if (!file->content || !plan_has_bytes(plan, id, SIDE_OLD) ||
        !plan_has_bytes(plan, id, SIDE_NEW))
        return true;
    Source *old = NULL, *new = NULL;
    const bool ok = plan_open_content(plan, id, SIDE_OLD, &old, error) &&
                    plan_open_content(plan, id, SIDE_NEW, &new, error) &&
                    line_revert_find(file->content, old, new, reverted, error);
    source_release(old);
    source_release(new);
    return ok;
}

/* As 1.0a and 1.0.1 are of 1.0, while 1.10 is none of 1.1. */
static bool is_hotfix(const Release *base, const Release *release)
{
    const size_t size = strlen(base->version);
    return strncmp(base->version, release->version, size) == 0 &&
           strspn(release->version + size, DIGITS) == 0;
}

/* Deleting is normal, and so is it for a file to give way to one of another name. */
static bool is_lost_from_hotfix(const Lookback *back, EntryId id)
{
    return !back->folder_gains && is_hotfix(back->earlier, back->earlier + 1) &&
           plan_entry(back->plan, id)->partner == NO_ENTRY;
}

static void report(const Lookback *back, EntryId id, const char *how)
{
    back->settled[id] = true;
    warn_at(back->plan, id, back->findings,
            string_format("takes back what %s brought: %s as in %s", back->earlier[1].version, how,
                          back->earlier->version));
}

static bool check_file(const Lookback *back, EntryId id, const EarlierFile *file, Error *error)
{
    const Change change = plan_entry(back->plan, id)->change;
    if (change == CHANGE_DELETE) {
        if (file->absent && is_lost_from_hotfix(back, id))
            report(back, id, "it is absent,");
        back->settled[id] |= file->absent;
        return true;
    }
    bool whole = false, lines = false;
    const bool ok = is_as_before(back, id, file, &whole, error) &&
                    (whole || lines_are_as_before(back, id, file, &lines, error));
    if (whole || lines)
        report(back, id, whole ? "it is again" : "those lines are again");
    return ok;
}

static bool check_children(const Lookback *back, const Tree *tree, EntryId parent, Error *error);

static bool check_members(const Lookback *back, EntryId id, Source *file, Error *error)
{
    Package *package = NULL;
    Tree *tree = tree_new(file->name, file->name);
    bool ok = formats_open_in_tree(file, back->plan->tree[SIDE_OLD]->reading, NULL, &package,
                                   back->work, error);
    if (ok)
        tree->package = source_retain(package->source);
    ok = ok && package_graft(package, tree, ROOT_NODE, error) &&
         check_children(back, tree, id, error);
    package_free(package);
    tree_free(tree);
    return ok;
}

static bool check_entry(const Lookback *back, const Tree *tree, EntryId id, Error *error)
{
    const Entry *entry = plan_entry(back->plan, id);
    if (entry->kind == NODE_FOLDER)
        return check_children(back, tree, id, error);
    if (entry->kind != NODE_FILE || entry->change == CHANGE_NONE || entry->change == CHANGE_MODE ||
        entry->compared.uncovered || back->settled[id])
        return true;
    EarlierFile file = {0};
    bool ok = work_advance(back->work, 0, 0, error) && open_earlier(back, tree, id, &file, error);
    if (ok && file.content && entry->opened.both_open && !entry->opened.indivisible)
        ok = check_members(back, id, file.content, error);
    else
        ok = ok && (entry->opened.repacked || check_file(back, id, &file, error));
    source_release(file.content);
    return ok || error->kind != ERROR_CANCELLED;
}

static bool check_children(const Lookback *back, const Tree *tree, EntryId parent, Error *error)
{
    const Entry *entry = plan_entry(back->plan, parent);
    Lookback inside = *back;
    inside.folder_gains = false;
    for (uint32_t i = 0; i < entry->child_count; i++)
        inside.folder_gains |= plan_entry(back->plan, entry->first_child + i)->change == CHANGE_ADD;
    for (uint32_t i = 0; i < entry->child_count; i++)
        if (!check_entry(&inside, tree, entry->first_child + i, error))
            return false;
    return true;
}

static bool check_version(const Lookback *back, Error *error)
{
    Tree *tree = NULL;
    const bool ok = (back->earlier->kind == RELEASE_FOLDER ||
                     plan_read_tree(back->earlier->path, back->plan->tree[SIDE_OLD]->reading, &tree,
                                    back->work, error)) &&
                    check_children(back, tree, ROOT_ENTRY, error);
    tree_free(tree);
    return ok || error->kind != ERROR_CANCELLED;
}

/* Any two folders have neighbours. Versions have a number, and the same words before it. */
static bool are_of_one_series(const char *left, const char *right)
{
    const size_t size = strcspn(left, DIGITS);
    return left[size] && strcspn(right, DIGITS) == size && right[size] &&
           strncmp(left, right, size) == 0;
}

static size_t place_of(const Releases *releases, const char *name)
{
    size_t place = 0;
    while (place < releases->versions.count &&
           strcmp(releases->versions.items[place].name, name) != 0)
        place++;
    return place;
}

/* Taking back is what a downgrade is for. Without `new_name`, NEW comes after all versions. */
static bool check_versions(Lookback *back, const Releases *releases, const char *old_name,
                           const char *new_name, Error *error)
{
    const size_t count = releases->versions.count, old = place_of(releases, old_name);
    const size_t new = new_name ? place_of(releases, new_name) : count;
    if (old >= new || (new_name && new == count))
        return true;
    bool ok = true;
    back->settled = memory_zeroed(back->plan->entries.count, sizeof *back->settled);
    for (size_t steps = 1; ok && steps <= old && steps <= MOST_VERSIONS_BACK; steps++) {
        back->earlier = &releases->versions.items[old - steps];
        if (!releases->is_feed && !are_of_one_series(old_name, back->earlier->name))
            break;
        ok = check_version(back, error);
    }
    free(back->settled);
    return ok;
}

static bool check_releases(Lookback back, const char *path, const char *old_name,
                           const char *new_name, Error *error)
{
    Releases releases = {0};
    Error unlisted;
    const bool ok = !releases_list(path, &releases, &unlisted) ||
                    check_versions(&back, &releases, old_name, new_name, error);
    releases_free(&releases);
    return ok;
}

/* A build that is set against a published version is taken to be the next one. */
static bool check_feed(Lookback back, Error *error)
{
    const Tree *old = back.plan->tree[SIDE_OLD], *new = back.plan->tree[SIDE_NEW];
    const bool is_published = new->feed &&strcmp(old->feed, new->feed) == 0;
    return check_releases(back, old->feed, tree_label(old), is_published ? tree_label(new) : NULL,
                          error);
}

bool reverts_find(const Plan *plan, Warnings *findings, Work *work, Error *error)
{
    const Lookback back = {.plan = plan, .findings = findings, .work = work};
    if (plan->tree[SIDE_OLD]->feed)
        return check_feed(back, error);
    const char *old = plan->tree[SIDE_OLD]->real_path, *new = plan->tree[SIDE_NEW]->real_path;
    const size_t size = (size_t)(path_leaf(old) - old);
    if (strncmp(old, new, size) != 0 || path_leaf(new) != new + size ||
        !are_of_one_series(old + size, new + size))
        return true;
    char *folder = string_copy_bytes(old, size);
    const bool ok = check_releases(back, folder, old + size, new + size, error);
    free(folder);
    return ok;
}
