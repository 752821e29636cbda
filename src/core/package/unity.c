/* Unity bundles as packages, whose members are objects and raw nodes. They are only read. */
#include "core/package/unity.h"

#include <inttypes.h>
#include <string.h>

#include "core/package/format.h"
#include "core/package/unity_objects.h"

#define NODE_PREFIX "CAB"

typedef struct {
    Package *package;
    PackageBudget *budget;
    Work *work;
    UnityClassNamer *namer; /* or NULL */
    size_t stem_size;       /* of the "CAB-hash" that all nodes start with, else 0 */
    bool several_files;     /* path ids are unique only within one serialized node */
    Buffer path;            /* of the member that is being added */
} Listing;

static bool recognise(Source *source, const PackageReading *reading,
                      const uint8_t peek[FORMAT_PEEK_BYTES], bool *recognised, Error *error)
{
    (void)source, (void)reading, (void)error;
    *recognised = unity_has_signature(peek, FORMAT_PEEK_BYTES);
    return true;
}

/* Makes any name one part of a path, which no other name and no path id can spell. */
static void append_part(Buffer *path, const char *name)
{
    const bool only_dots = name[strspn(name, ".")] == '\0';
    for (; *name; name++)
        if (only_dots || strchr("/#%", *name))
            buffer_printf(path, "%%%02X", (unsigned)*name);
        else
            buffer_append_byte(path, (uint8_t)*name);
}

/* The hash in a node's name may differ between builds, so it is left out where it tells nothing. */
static size_t common_stem_size(const UnityArchive *archive)
{
    const char *first = archive->nodes.count > 0 ? archive->nodes.items[0].name : "";
    if (strncmp(first, NODE_PREFIX "-", strlen(NODE_PREFIX "-")) != 0)
        return 0;
    const size_t size = strcspn(first, ".");
    for (size_t i = 1; i < archive->nodes.count; i++) {
        const char *name = archive->nodes.items[i].name;
        if (strcspn(name, ".") != size || strncmp(name, first, size) != 0)
            return 0;
    }
    return size;
}

static void append_node_name(Listing *listing, const UnityNode *node)
{
    buffer_append_text(&listing->path, listing->stem_size > 0 ? NODE_PREFIX : "");
    append_part(&listing->path, node->name + listing->stem_size);
}

static bool add_member(Listing *listing, uint64_t offset, uint64_t size, Error *error)
{
    const Member member = {
        .name = buffer_text(&listing->path),
        .stored = {.offset = offset, .stored_size = size, .size = size, .wrapped = true},
        .start = offset,
        .kind = MEMBER_FILE,
        .mode_unknown = true,
    };
    const bool ok =
        package_add(listing->package, member, listing->path.size, listing->budget, error);
    buffer_truncate(&listing->path, 0);
    return ok;
}

static int order_by_name(const void *left_item, const void *right_item)
{
    const UnityObject *left = left_item, *right = right_item;
    return left->class_id != right->class_id ? ORDER_OF(left->class_id, right->class_id)
                                             : strcmp(left->name, right->name);
}

static bool add_object(Listing *listing, const UnityNode *node, const UnityObject *object,
                       bool has_namesake, Error *error)
{
    Buffer *path = &listing->path;
    if (listing->several_files) {
        append_node_name(listing, node);
        buffer_append_byte(path, '/');
    }
    const char *class_name = object->class_name;
    if (!class_name && listing->namer)
        class_name = listing->namer(object->class_id);
    if (class_name)
        append_part(path, class_name);
    else
        buffer_printf(path, "Class%" PRId32, object->class_id);
    buffer_append_byte(path, '/');
    append_part(path, object->name);
    if (has_namesake || !*object->name)
        buffer_printf(path, "#%" PRId64, object->path_id);
    return add_member(listing, object->offset, object->size, error);
}

static bool add_node(Listing *listing, const UnityNode *node, Error *error)
{
    if (!node->serialized) {
        append_node_name(listing, node);
        return add_member(listing, node->offset, node->size, error);
    }
    UnityObjects objects = {0};
    bool ok = unity_objects_read(listing->package->source, listing->package->reading, node,
                                 &objects, listing->work, error);
    array_sort(&objects.list, order_by_name);
    for (size_t i = 0; ok && i < objects.list.count; i++) {
        const UnityObject *object = &objects.list.items[i];
        const bool has_namesake =
            (i > 0 && order_by_name(object - 1, object) == 0) ||
            (i + 1 < objects.list.count && order_by_name(object, object + 1) == 0);
        ok = add_object(listing, node, object, has_namesake, error);
    }
    unity_objects_free(&objects);
    return ok;
}

bool unity_add_objects(Package *package, UnityClassNamer *namer, PackageBudget *budget, Work *work,
                       Error *error)
{
    Listing listing = {.package = package, .budget = budget, .work = work, .namer = namer};
    const UnityNode whole = {
        .name = "SerializedFile", .size = package->source->size, .serialized = true};
    const bool ok = add_node(&listing, &whole, error);
    buffer_free(&listing.path);
    return ok;
}

static bool add_nodes(Listing *listing, const UnityArchive *archive, Error *error)
{
    size_t files = 0;
    for (size_t i = 0; i < archive->nodes.count; i++)
        files += archive->nodes.items[i].serialized;
    listing->several_files = files > 1;
    listing->stem_size = common_stem_size(archive);
    bool ok = true;
    for (size_t i = 0; ok && i < archive->nodes.count; i++)
        ok = add_node(listing, &archive->nodes.items[i], error);
    buffer_free(&listing->path);
    return ok;
}

static bool read_directory(Package *package, PackageBudget *budget, Work *work, Error *error)
{
    UnityArchive archive;
    Source *stream = NULL;
    bool ok = unity_archive_open(package->source, package->reading, budget, &archive, &stream, work,
                                 error);
    if (ok) {
        /* All that is decoded is charged, not only the members. */
        const uint64_t left = budget->content_bytes - archive.plain_size;
        source_release(package->source);
        package->source = stream;
        ok = add_nodes(&(Listing){.package = package, .budget = budget, .work = work}, &archive,
                       error);
        budget->content_bytes = left;
    }
    unity_archive_free(&archive);
    return ok;
}

static bool unwrap(Source *file, const PackageReading *reading, Source **stream, Error *error)
{
    UnityArchive archive;
    const PackageBudget already_checked = {.content_bytes = UINT64_MAX};
    const bool ok =
        unity_archive_open(file, reading, &already_checked, &archive, stream, NULL, error);
    unity_archive_free(&archive);
    return ok;
}

const PackageFormat unity_format = {
    .name = "Unity",
    .recognise = recognise,
    .read_directory = read_directory,
    .unwrap = unwrap,
    .linked_members = true,
};
