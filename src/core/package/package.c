#include "core/package/package.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/sort.h"
#include "core/io/buffered.h"
#include "core/io/scratch.h"
#include "core/package/format.h"

PackageBudget package_budget(const PackageReading *reading, uint64_t outermost_size)
{
    const ReadingLimits *limits = &reading->limits;
    const uint64_t free_bytes = MIB(limits->expansion_free_mib);
    const bool overflows = outermost_size > (UINT64_MAX - free_bytes) / limits->expansion_ratio;
    return (PackageBudget){
        .members = limits->members,
        .content_bytes =
            overflows ? UINT64_MAX : free_bytes + limits->expansion_ratio * outermost_size,
    };
}

static bool check_name(const PackageReading *reading, const char *name, size_t size, Error *error)
{
    const bool is_folder = size > 1 && name[size - 1] == '/';
    const char *fault = reading->name_fault(name, size - is_folder);
    const int shown = size < 200 ? (int)size : 200;
    return !fault || error_format(error, "the member name \"%.*s\" %s", shown, name, fault);
}

bool package_check_content_size(const PackageReading *reading, uint64_t size,
                                const PackageBudget *budget, Error *error)
{
    const ReadingLimits *limits = &reading->limits;
    return size <= budget->content_bytes ||
           error_format(error, "unpacks past the limit of %u MiB plus %u times the file's size",
                        limits->expansion_free_mib, limits->expansion_ratio);
}

bool package_add(Package *package, Member member, size_t name_size, PackageBudget *budget,
                 Error *error)
{
    if (!check_name(package->reading, member.name, name_size, error))
        return false;
    if (budget->members == 0)
        return error_format(error, "more members than the limit of %u",
                            package->reading->limits.members);
    if (!package_check_content_size(package->reading, member.stored.size, budget, error))
        return false;
    member.name = arena_copy_bytes(&package->names, member.name, name_size);
    const Stored *stored = &member.stored;
    const uint64_t end = package->source->size;
    if (stored->offset > end || stored->stored_size > end - stored->offset)
        return error_format(error, "damaged: \"%s\" runs past the end", member.name);
    if (stored->codec == CODEC_NONE && stored->stored_size != stored->size)
        return error_format(error, "damaged: \"%s\" has two different sizes", member.name);
    if (member.kind == MEMBER_FOLDER && stored->size > 0)
        return error_format(error, "the folder \"%s\" has content", member.name);
    budget->members--;
    budget->content_bytes -= stored->size;
    array_push(&package->members, member);
    return true;
}

bool package_check_frame_size(const PackageReading *reading, uint64_t size, Error *error)
{
    const unsigned most_mib = reading->limits.frame_mib;
    return size <= MIB(most_mib) ||
           error_format(error, "more than the limit of %u MiB besides its members", most_mib);
}

static int order_by_name(uint32_t left, uint32_t right, const void *members)
{
    const Member *all = members;
    return strcmp(all[left].name, all[right].name);
}

static int order_by_name_and_place(uint32_t left, uint32_t right, const void *members)
{
    const int order = order_by_name(left, right, members);
    return order != 0 ? order : ORDER_OF(left, right);
}

static int order_by_offset(uint32_t left, uint32_t right, const void *members)
{
    const Stored *first = &((const Member *)members)[left].stored;
    const Stored *second = &((const Member *)members)[right].stored;
    if (first->offset != second->offset)
        return ORDER_OF(first->offset, second->offset);
    if (first->stored_size != second->stored_size)
        return ORDER_OF(first->stored_size, second->stored_size);
    return ORDER_OF(left, right);
}

static uint32_t *sorted_indices(const Package *package, IndexOrder *order)
{
    const size_t count = package->members.count;
    uint32_t *indices = memory_zeroed(count, sizeof *indices);
    for (size_t i = 0; i < count; i++)
        indices[i] = (uint32_t)i;
    sort_indices(indices, count, order, package->members.items);
    return indices;
}

void package_drop_superseded(Package *package)
{
    Member *members = package->members.items;
    const size_t count = package->members.count;
    uint32_t *sorted = sorted_indices(package, order_by_name_and_place);
    for (size_t rank = 1; rank < count; rank++)
        if (order_by_name(sorted[rank - 1], sorted[rank], members) == 0)
            members[sorted[rank - 1]].name = NULL;
    memory_free(sorted);
    package->members.count = 0;
    for (size_t i = 0; i < count; i++)
        if (members[i].name)
            members[package->members.count++] = members[i];
}

/* The name that is `rank`th in order; "" past the last. */
static const char *ranked_name(const Package *package, size_t rank)
{
    return rank < package->members.count ? package->members.items[package->by_name[rank]].name : "";
}

/* The rank of the first name that is not below `name`. */
static size_t rank_of(const Package *package, const char *name)
{
    size_t low = 0, high = package->members.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(ranked_name(package, middle), name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_names_beneath(const Package *package, const char *name)
{
    char *folder = string_format("%s/", name);
    const char *first = ranked_name(package, rank_of(package, folder));
    const bool found = strncmp(first, folder, strlen(folder)) == 0;
    memory_free(folder);
    return found;
}

static bool index_names(Package *package, Error *error)
{
    package->by_name = sorted_indices(package, order_by_name);
    for (size_t rank = 0; rank < package->members.count; rank++) {
        const char *name = ranked_name(package, rank), *next = ranked_name(package, rank + 1);
        const size_t size = strlen(name);
        if (strncmp(name, next, size) != 0)
            continue;
        if (next[size] == '\0')
            return error_format(error, "duplicate name \"%s\"", name);
        if (has_names_beneath(package, name))
            return error_format(error, "\"%s\" is both a file and a folder", name);
    }
    return true;
}

bool package_index_offsets(Package *package, Error *error)
{
    package->by_offset = sorted_indices(package, order_by_offset);
    uint64_t end = 0, frame_size = package->source->size;
    for (size_t i = 0; i < package->members.count; i++) {
        const Member *member = &package->members.items[package->by_offset[i]];
        if (member->start < end)
            return error_format(error, "\"%s\" overlaps another member", member->name);
        end = member->stored.offset + member->stored.stored_size;
        frame_size -= member->stored.stored_size;
    }
    return package_check_frame_size(package->reading, frame_size, error);
}

bool package_open(Source *source, const PackageReading *reading, PackageBudget *budget,
                  Package **package, Work *work, Error *error)
{
    const PackageFormat *format = NULL;
    if (!package_recognise(source, reading, &format, error))
        return false;
    if (!format)
        return error_format(error, "not a package");
    PackageBudget left = budget ? *budget : package_budget(reading, source->size);
    Package *opened = memory_zeroed(1, sizeof *opened);
    opened->format = format;
    opened->reading = reading;
    if (!scratch_make_seekable(source, &opened->source, work, error) ||
        !format->read_directory(opened, &left, work, error) || !index_names(opened, error) ||
        !package_index_offsets(opened, error)) {
        package_free(opened);
        return false;
    }
    if (budget)
        *budget = left;
    *package = opened;
    return true;
}

bool package_list_names(Source *source, const PackageReading *reading, NameVisitor visitor,
                        Work *work, Error *error)
{
    const PackageFormat *format = NULL;
    Source *seekable = NULL;
    if (!package_recognise(source, reading, &format, error))
        return false;
    if (!format || !format->list_names)
        return error_format(error, "has no directory of names");
    if (!scratch_make_seekable(source, &seekable, work, error))
        return false;
    Source *window = window_open(seekable);
    const bool ok = format->list_names(window, reading, visitor, error);
    source_release(window);
    source_release(seekable);
    return ok;
}

void package_free(Package *package)
{
    if (!package)
        return;
    source_release(package->source);
    array_free(&package->members);
    memory_free(package->by_name);
    memory_free(package->by_offset);
    arena_free(&package->names);
    memory_free(package);
}

uint32_t package_find(const Package *package, const char *name)
{
    const size_t rank = rank_of(package, name);
    return rank < package->members.count && strcmp(ranked_name(package, rank), name) == 0
               ? package->by_name[rank]
               : NO_MEMBER;
}

Source *package_open_member_through(const Package *package, uint32_t member, Source *container)
{
    const Member *found = &package->members.items[member];
    char *name = string_format("%s/%s", package->source->name, found->name);
    Source *content = stored_open(container, &found->stored, name);
    memory_free(name);
    return content;
}

Source *package_open_member(const Package *package, uint32_t member)
{
    return package_open_member_through(package, member, package->source);
}

/* Refuses picks that would make a package that package_open refuses for its names. */
static bool check_picks(const Package *model, const Pick *picks, size_t count, Error *error)
{
    Package *named = memory_zeroed(1, sizeof *named);
    named->reading = model->reading;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const Package *owner = picks[i].package;
        const char *name = owner ? owner->members.items[picks[i].member].name : picks[i].name;
        array_push(&named->members, (Member){.name = name});
        if (owner && owner->format != model->format)
            ok = error_format(error, "\"%s\" cannot move from a %s package to a %s package", name,
                              owner->format->name, model->format->name);
        else
            ok = check_name(model->reading, name, strlen(name), error);
    }
    ok = ok && index_names(named, error);
    package_free(named);
    return ok;
}

bool package_compose(const Package *model, const Pick *picks, size_t count, ContentOpener contents,
                     Sink sink, Work *work, Error *error)
{
    if (!model->format->compose)
        return error_format(error, "%s packages can be read, but not written", model->format->name);
    return check_picks(model, picks, count, error) &&
           model->format->compose(model, picks, count, contents, sink, work, error);
}
