#include "studio/explain/repacked.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/io/buffered.h"
#include "core/io/scratch.h"
#include "studio/explain/frame.h"
#include "studio/formats/formats.h"

static const struct {
    const PackageFormat *format;
    FrameReader *read;
} readers[] = {
    {&asar_format, frame_read_asar}, {&godot_executable_format, frame_read_godot_executable},
    {&pak_format, frame_read_pak},   {&pck_format, frame_read_pck},
    {&tar_format, frame_read_tar},   {&unity_format, frame_read_unity},
    {&zip_format, frame_read_zip},
};

/* One side. */
typedef struct {
    Package *package;
    Frame frame;
} Packed;

static FrameReader *find_reader(const PackageFormat *format)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (readers[i].format == format)
            return readers[i].read;
    return NULL;
}

static int order_parts(const void *left, const void *right)
{
    return ORDER_OF(((const FramePart *)left)->start, ((const FramePart *)right)->start);
}

static bool take_padding(void *state, const void *bytes, size_t size, Error *error)
{
    bool *is_padding = state;
    (void)error;
    *is_padding = *is_padding && frame_is_padding(bytes, size);
    return true;
}

/* What stands before or after a package, as a stub does, matters unless it is padding. */
static bool keep_outside(Frame *frame, uint64_t start, uint64_t end, Error *error)
{
    bool is_padding = true;
    Hasher hasher;
    const Sink sink = hasher_start(&hasher, DIGEST_SHA256, (Sink){take_padding, &is_padding});
    const bool ok = source_copy_range(frame->file, start, end - start, sink, frame->work, error);
    const Digest digest = hasher_finish(&hasher);
    frame_keep(frame, digest.bytes, is_padding ? 0 : sizeof digest.bytes);
    return ok;
}

/* Other bytes within it, as an APK's signature is, may depend on the packing: there is no proof. */
static bool keep_unaccounted(Frame *frame, Error *error)
{
    array_sort(&frame->accounted, order_parts);
    if (frame->accounted.count == 0)
        return frame_not_understood(error);
    const uint64_t start = frame->accounted.items[0].start;
    uint64_t end = start;
    bool is_padding = true;
    for (size_t i = 0; i < frame->accounted.count; i++) {
        const FramePart part = frame->accounted.items[i];
        if (part.start > end &&
            !source_copy_range(frame->file, end, part.start - end,
                               (Sink){take_padding, &is_padding}, frame->work, error))
            return false;
        end = MAX(end, part.end);
    }
    return (is_padding || frame_not_understood(error)) && keep_outside(frame, 0, start, error) &&
           keep_outside(frame, end, frame->file->size, error);
}

static bool read_frame(Frame *frame, Error *error)
{
    const Package *package = frame->package;
    FrameReader *read = find_reader(package->format);
    for (size_t i = 0; i < package->members.count; i++) {
        const Member *member = frame_member(frame, i);
        frame_keep(frame, member->name, strlen(member->name));
        if (!member->stored.wrapped)
            frame_account(frame, member->stored.offset, member->stored.stored_size);
    }
    return (read ? read(frame, error) : frame_not_understood(error)) &&
           keep_unaccounted(frame, error);
}

static bool open_side(Source *content, const PackageReading *reading, Packed *side, Work *work,
                      Error *error)
{
    Source *file = NULL;
    if (!scratch_make_seekable(content, &file, work, error))
        return false;
    const bool ok = formats_open_in_tree(file, reading, NULL, &side->package, work, error);
    side->frame = (Frame){.file = window_open(file), .package = side->package, .work = work};
    source_release(file);
    return ok && read_frame(&side->frame, error);
}

static bool frames_are_equal(const Frame *old, const Frame *new)
{
    const Buffer *left = &old->kept, *right = &new->kept;
    return old->package->format == new->package->format &&
           old->package->members.count == new->package->members.count &&
           left->size == right->size &&memcmp(buffer_text(left), buffer_text(right), left->size) ==
               0;
}

static bool compare_members(const Package *old, const Package *new, bool *equal, Work *work,
                            Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && *equal && i < old->members.count; i++) {
        Source *left = package_open_member(old, old->by_name[i]);
        Source *right = package_open_member(new, new->by_name[i]);
        ok = source_equal(left, right, equal, work, error);
        source_release(left);
        source_release(right);
    }
    return ok;
}

bool repacked_prove_package(Source *const sides[SIDE_COUNT], const PackageReading *reading,
                            bool *proved, Work *work, Error *error)
{
    Packed packed[SIDE_COUNT] = {0};
    Packed *old = &packed[SIDE_OLD], *new = &packed[SIDE_NEW];
    bool ok = open_side(sides[SIDE_OLD], reading, old, work, error) &&
              open_side(sides[SIDE_NEW], reading, new, work, error);
    bool equal = ok && frames_are_equal(&old->frame, &new->frame);
    ok = ok && compare_members(old->package, new->package, &equal, work, error);
    *proved = ok && equal;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        buffer_free(&packed[side].frame.kept);
        array_free(&packed[side].frame.accounted);
        source_release(packed[side].frame.file);
        package_free(packed[side].package);
    }
    return ok;
}
