#include "core/feed/catalog.h"

#include <string.h>

#include "core/feed/words.h"

typedef struct {
    const char *name;
    size_t place; /* in the order of publishing */
} NamedPlace;

static int order_by_name(const void *left, const void *right)
{
    return strcmp(((const NamedPlace *)left)->name, ((const NamedPlace *)right)->name);
}

static bool check_patch(const FeedPatch *patch, const NamedPlace *sorted, size_t count,
                        Error *error)
{
    const NamedPlace start = {.name = patch->from.text}, end = {.name = patch->to.text};
    const NamedPlace *from = bsearch(&start, sorted, count, sizeof *sorted, order_by_name);
    const NamedPlace *to = bsearch(&end, sorted, count, sizeof *sorted, order_by_name);
    return (from && to && (patch->goes_back ? from->place > to->place : from->place < to->place)) ||
           error_format(error, "its patch from %s to %s does not lead from a version to %s one",
                        start.name, end.name, patch->goes_back ? "an earlier" : "a later");
}

static bool check_names(const Catalog *catalog, Error *error)
{
    const size_t count = catalog->versions.count;
    NamedPlace *sorted = memory_zeroed(count + 1, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (NamedPlace){catalog->versions.items[i].name.text, i};
    sort_items(sorted, count, sizeof *sorted, order_by_name);
    bool ok = true;
    for (size_t i = 1; ok && i < count; i++)
        ok = order_by_name(&sorted[i - 1], &sorted[i]) != 0 ||
             error_format(error, "lists version %s twice", sorted[i].name);
    for (size_t i = 0; ok && i < catalog->patches.count; i++)
        ok = check_patch(&catalog->patches.items[i], sorted, count, error);
    memory_free(sorted);
    return ok;
}

static void read_line(Words *words, Catalog *catalog)
{
    if (words_accept(words, "version")) {
        array_push(&catalog->versions, words_version(words));
        words_end_line(words);
    } else if (words_accept(words, "patch")) {
        array_push(&catalog->patches, words_patch(words));
        words_end_line(words);
    } else if (words_accept(words, "back")) {
        FeedPatch patch = words_patch(words);
        patch.goes_back = true;
        array_push(&catalog->patches, patch);
        words_end_line(words);
    } else if (words_accept(words, "pruned")) {
        const ObjectRef listing = words_object(words), paths = words_object(words);
        array_push(&catalog->pruned, (PrunedVersion){listing, paths});
        words_end_line(words);
    } else if (words_accept(words, "owned")) {
        catalog->owned = words_object(words);
        words_end_line(words);
    } else {
        words_skip_line(words);
    }
}

bool catalog_parse(const uint8_t *bytes, size_t size, Catalog *catalog, Error *error)
{
    Words words = {.bytes = bytes, .size = size};
    if (!words_start(&words, CATALOG_KIND, error))
        return false;
    words_expect(&words, "counter");
    catalog->counter = words_number(&words);
    words_end_line(&words);
    while (words_remain(&words)) {
        read_line(&words, catalog);
        if (catalog->versions.count > CATALOG_VERSIONS ||
            catalog->patches.count > CATALOG_VERSIONS || catalog->pruned.count > CATALOG_VERSIONS)
            return error_format(error, "lists more than the limit of %d versions or patches",
                                CATALOG_VERSIONS);
    }
    return words_check(&words, error) && check_names(catalog, error);
}

void catalog_free(Catalog *catalog)
{
    array_free(&catalog->versions);
    array_free(&catalog->patches);
    array_free(&catalog->pruned);
}

const FeedVersion *catalog_find(const Catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->versions.count; i++)
        if (strcmp(catalog->versions.items[i].name.text, name) == 0)
            return &catalog->versions.items[i];
    return NULL;
}

const FeedPatch *catalog_find_patch(const Catalog *catalog, const char *from, const char *to)
{
    for (size_t i = 0; i < catalog->patches.count; i++) {
        const FeedPatch *patch = &catalog->patches.items[i];
        if (strcmp(patch->from.text, from) == 0 && strcmp(patch->to.text, to) == 0)
            return patch;
    }
    return NULL;
}

const ObjectRef *catalog_find_pruned_paths(const Catalog *catalog, const ObjectRef *listing)
{
    for (size_t i = 0; i < catalog->pruned.count; i++)
        if (object_equal(&catalog->pruned.items[i].listing, listing))
            return &catalog->pruned.items[i].paths;
    return NULL;
}
