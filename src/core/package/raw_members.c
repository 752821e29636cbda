#include "core/package/raw_members.h"

#include <string.h>

static bool check_is_file(const char *name, size_t size, Error *error)
{
    return size == 0 || name[size - 1] != '/' ||
           error_format(error, "\"%.*s\" is a folder, and this format holds only files", (int)size,
                        name);
}

bool raw_member_add(Package *package, RawMember raw, PackageBudget *budget, Error *error)
{
    const Member member = {
        .name = raw.name,
        .stored = {.offset = raw.offset,
                   .stored_size = raw.size,
                   .size = raw.size,
                   .codec = CODEC_NONE},
        .start = raw.offset,
        .record = raw.record,
        .offset_field = raw.offset_field,
        .offset_width = raw.offset_width,
        .kind = MEMBER_FILE,
        .mode_unknown = true,
    };
    return check_is_file(raw.name, raw.name_size, error) &&
           package_add(package, member, raw.name_size, budget, error);
}

const Member *raw_pick_member(const Pick *pick)
{
    return pick->package ? &pick->package->members.items[pick->member] : NULL;
}

bool raw_pick_open(const RawPicks *picks, size_t index, Source **content, Error *error)
{
    const Pick *pick = &picks->picks[index];
    if (pick->package && !pick->replaced) {
        *content = package_open_member(pick->package, pick->member);
        return true;
    }
    return (pick->package || check_is_file(pick->name, strlen(pick->name), error)) &&
           picks->contents.open(picks->contents.context, index, content, error);
}

bool raw_pick_copy(const RawPicks *picks, size_t index, uint64_t size, Sink sink, Error *error)
{
    Source *content = NULL;
    const bool ok = raw_pick_open(picks, index, &content, error) &&
                    (content->size == size ||
                     error_set(error, "%s: changed while it was being read", content->name)) &&
                    source_copy(content, sink, picks->work, error);
    source_release(content);
    return ok;
}
