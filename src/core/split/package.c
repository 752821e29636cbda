/* Packages whose members lie in the file itself: zip, PAK and PCK. */
#include <string.h>

#include "core/io/buffered.h"
#include "core/package/format.h"
#include "core/split/splitters.h"

/* Sums that come first make a collapse spool the member, which is not worth it for a large one. */
#define LARGEST_SUMMED_BYTES MIB(64)

enum {
    ZIP_LOCAL_SUMS = 14,
    ZIP_CENTRAL_SUMS = 16,
    ZIP_SIGNATURE_BYTES = 4,
    ZIP_SUMS_BYTES = 12,
};

static void mark_sums_if_there(Frame *frame, Gap *gap, const Stored *stored, uint64_t position)
{
    uint8_t sums[ZIP_SUMS_BYTES];
    binary_store_le(sums, 4, stored->crc);
    binary_store_le(sums + 4, 4, stored->stored_size);
    binary_store_le(sums + 8, 4, stored->size);
    if (position + sizeof sums <= frame->bytes.size &&
        memcmp(frame->bytes.bytes + position, sums, sizeof sums) == 0)
        frame_mark(frame, gap, MARK_ZIP_SUMS, position);
}

static void mark_member(Split *split, Gap *gap, const Member *member, bool is_zip)
{
    Frame *frame = &split->frame;
    const Stored *stored = &member->stored;
    if (is_zip && stored->stored_size > 0 && stored->size <= LARGEST_SUMMED_BYTES) {
        const uint64_t places[] = {
            split_position_in_frame(split, member->start + ZIP_LOCAL_SUMS),
            gap->end, /* a data descriptor may have a signature or not */
            gap->end + ZIP_SIGNATURE_BYTES,
            split_position_in_frame(split, member->record + ZIP_CENTRAL_SUMS),
        };
        for (size_t i = 0; i < COUNT_OF(places); i++)
            mark_sums_if_there(frame, gap, stored, places[i]);
    }
    if (member->offset_width > 0)
        frame_mark(frame, gap, member->offset_width,
                   split_position_in_frame(split, member->offset_field));
}

static bool split_members(const Package *package, Split *split, Error *error)
{
    Source *window = window_open(package->source);
    bool ok = true;
    for (size_t i = 0; ok && i < package->members.count; i++) {
        const Stored *stored = &package->members.items[package->by_offset[i]].stored;
        const SplitSpan span = {.offset = stored->offset,
                                .stored_size = stored->stored_size,
                                .size = stored->size,
                                .tag = stored->codec == CODEC_DEFLATE ? TAG_DEFLATE : TAG_STORED};
        ok = split_add(split, window, span, error);
    }
    ok = ok && split_end(split, window, error);
    source_release(window);
    for (size_t i = 0; ok && i < package->members.count; i++)
        mark_member(split, &split->frame.gaps.items[i],
                    &package->members.items[package->by_offset[i]], package->format == &zip_format);
    return ok;
}

bool package_split(Source *file, const uint8_t *peek, Split *split, Work *work, Error *error)
{
    (void)peek;
    const PackageFormat *format = NULL;
    if (!package_recognise(file, &format_1_reading, &format, error))
        return false;
    if (!format || format->unwrap)
        return true;
    PackageBudget budget = package_budget(&format_1_reading, file->size);
    budget.members = FRAME_LIMIT_SPANS;
    Package *package = NULL;
    const bool ok = package_open(file, &format_1_reading, &budget, &package, work, error) &&
                    split_members(package, split, error);
    package_free(package);
    return ok;
}
