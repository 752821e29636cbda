/*
 * Unchanged files from which an added one was made, as a new level may be from an old one. Only a
 * few files of about its size are read for each, so a huge tree costs no more than a small one.
 */
#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/build/compact_form.h"
#include "studio/pair/sketch.h"

enum {
    /* For less, a patch is not made to depend on a file that it otherwise leaves alone. */
    LEAST_GAIN_BYTES = 8 << 10,
    LEAST_GAIN_ONE_IN = 4,
    LEAST_SHARED_FEATURES = 4,
    FEATURES = 128,
    MOST_SIZE_RATIO = 4,
    MOST_TRIES = 12, /* for each added file */
    /* What may be read: this much, and a multiple of what is read of the added files. */
    FREE_READ_BYTES = 64 << 20,
    READ_RATIO = 2,
};

typedef struct {
    const char *ending; /* of its name */
    uint64_t size;
    EntryId entry;
    bool is_base, is_sketched;
    Sketch sketch;
} OldFile;

typedef struct {
    PatchBuilder *builder;
    Compact *compact;
    Work *work;
    ARRAY(OldFile) files; /* by ending, then size */
    uint64_t may_read;
} Search;

typedef struct {
    OldFile *items[MOST_TRIES];
    size_t count;
} Neighbours;

static OldFile describe(const Plan *plan, EntryId entry, Side side)
{
    const char *dot = strrchr(plan_name(plan, entry), '.');
    /* A number there, as in data.001, tells siblings apart rather than kinds. */
    const bool names_kind = dot && dot[1 + strspn(dot + 1, "0123456789")];
    return (OldFile){.ending = names_kind ? dot : "",
                     .size = plan_node(plan, entry, side)->size,
                     .entry = entry};
}

static int order_files(const void *left_item, const void *right_item)
{
    const OldFile *left = left_item, *right = right_item;
    const int order = strcmp(left->ending, right->ending);
    if (order != 0)
        return order;
    return left->size != right->size ? ORDER_OF(left->size, right->size)
                                     : ORDER_OF(left->entry, right->entry);
}

static void add_old_file(Search *search, EntryId entry, bool is_base)
{
    OldFile file = describe(search->builder->plan, entry, SIDE_OLD);
    file.is_base = is_base;
    if (file.size >= LEAST_GAIN_BYTES)
        array_push(&search->files, file);
}

static void list_old_files(Search *search)
{
    const PatchBuilder *builder = search->builder;
    for (EntryId id = ROOT_ENTRY; id < builder->plan->entries.count; id++)
        if (compact_form_may_rely_on(plan_entry(builder->plan, id)))
            add_old_file(search, id, false);
    for (size_t i = 0; i < builder->script.actions.count; i++)
        if (search->compact->origins[i].is_base)
            add_old_file(search, builder->entry_of[i], true);
    array_sort(&search->files, order_files);
}

static uint64_t distance_between(const OldFile *file, const OldFile *added)
{
    const uint64_t larger = MAX(file->size, added->size), smaller = MIN(file->size, added->size);
    return strcmp(file->ending, added->ending) == 0 && larger / MOST_SIZE_RATIO <= smaller
               ? larger - smaller
               : UINT64_MAX;
}

/* The files of its kind that are nearest in size. None, unless one of them is no base yet. */
static Neighbours find_neighbours(Search *search, const OldFile *added)
{
    OldFile *files = search->files.items;
    size_t above = 0;
    for (size_t high = search->files.count; above < high;) {
        const size_t middle = above + (high - above) / 2;
        if (order_files(&files[middle], added) < 0)
            above = middle + 1;
        else
            high = middle;
    }
    Neighbours found = {0};
    bool has_unchanged = false;
    for (size_t below = above; found.count < MOST_TRIES;) {
        const uint64_t down = below > 0 ? distance_between(&files[below - 1], added) : UINT64_MAX;
        const uint64_t up =
            above < search->files.count ? distance_between(&files[above], added) : UINT64_MAX;
        if (MIN(down, up) == UINT64_MAX)
            break;
        OldFile *file = down <= up ? &files[--below] : &files[above++];
        has_unchanged |= !file->is_base;
        found.items[found.count++] = file;
    }
    return has_unchanged ? found : (Neighbours){0};
}

static bool sketch_old_file(Search *search, OldFile *file, Error *error)
{
    const uint64_t bytes = MIN(file->size, SKETCH_READ_BYTES);
    if (file->is_sketched || bytes > search->may_read)
        return true;
    search->may_read -= bytes;
    file->is_sketched = true;
    return sketch_make(search->builder->plan, file->entry, SIDE_OLD, FEATURES, &file->sketch,
                       search->work, error);
}

/* Counts the features of `added` that only `old` has so far. With `take`, it marks them as had. */
static size_t count_new_features(const Sketch *added, const Sketch *old, bool *had, bool take)
{
    size_t count = 0;
    for (size_t i = 0, j = 0; i < added->features.count && j < old->features.count;) {
        const int order = ORDER_OF(added->features.items[i], old->features.items[j]);
        if (order == 0) {
            count += !had[i];
            had[i] |= take;
        }
        i += order <= 0;
        j += order >= 0;
    }
    return count;
}

static bool is_worth_it(const OldFile *added, const Sketch *old, size_t shared)
{
    size_t comparable = 0;
    while (comparable < added->sketch.features.count &&
           added->sketch.features.items[comparable] <= old->limit)
        comparable++;
    return shared >= LEAST_SHARED_FEATURES && shared * LEAST_GAIN_ONE_IN >= comparable &&
           added->size / MAX(comparable, 1) * shared >= LEAST_GAIN_BYTES;
}

static OldFile *choose(const OldFile *added, const Neighbours *neighbours)
{
    bool had[FEATURES] = {0};
    for (size_t i = 0; i < neighbours->count; i++)
        if (neighbours->items[i]->is_base)
            count_new_features(&added->sketch, &neighbours->items[i]->sketch, had, true);
    OldFile *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < neighbours->count; i++) {
        OldFile *file = neighbours->items[i];
        const size_t shared = count_new_features(&added->sketch, &file->sketch, had, false);
        if (shared > most && is_worth_it(added, &file->sketch, shared)) {
            best = file;
            most = shared;
        }
    }
    return best;
}

static bool make_base(Search *search, OldFile *file, Error *error)
{
    const Plan *plan = search->builder->plan;
    char *path = plan_path_text(plan, file->entry);
    KnownFile base = {.path = arena_copy(&search->builder->script.strings, path)};
    free(path);
    file->is_base = true;
    const bool ok = tree_digest(plan->tree[SIDE_OLD], plan_entry(plan, file->entry)->node[SIDE_OLD],
                                &base.hash, search->work, error);
    array_push(&search->compact->unchanged_bases, base);
    return ok;
}

static bool find_relative(Search *search, EntryId entry, Error *error)
{
    OldFile added = describe(search->builder->plan, entry, SIDE_NEW);
    const Neighbours neighbours = find_neighbours(search, &added);
    if (neighbours.count == 0)
        return true;
    search->may_read += READ_RATIO * MIN(added.size, SKETCH_READ_BYTES);
    bool ok = sketch_make(search->builder->plan, entry, SIDE_NEW, FEATURES, &added.sketch,
                          search->work, error);
    for (size_t i = 0; ok && i < neighbours.count; i++)
        ok = sketch_old_file(search, neighbours.items[i], error);
    OldFile *best = ok ? choose(&added, &neighbours) : NULL;
    array_free(&added.sketch.features);
    return ok && (!best || make_base(search, best, error));
}

bool compact_form_find_relatives(PatchBuilder *builder, Compact *compact, Work *work, Error *error)
{
    Search search = {
        .builder = builder, .compact = compact, .work = work, .may_read = FREE_READ_BYTES};
    bool ok = true, is_listed = false;
    for (size_t i = 0; ok && i < builder->script.actions.count; i++) {
        const Action *action = &builder->script.actions.items[i];
        if (action->kind != ACTION_ADD || compact->origins[i].from != FROM_MAIN_DELTA ||
            action->new_size < LEAST_GAIN_BYTES)
            continue;
        if (!is_listed)
            list_old_files(&search);
        is_listed = true;
        ok = find_relative(&search, builder->entry_of[i], error);
    }
    for (size_t i = 0; i < search.files.count; i++)
        array_free(&search.files.items[i].sketch.features);
    array_free(&search.files);
    return ok;
}
