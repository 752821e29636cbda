#include "studio/encode/layout_write.h"

#include "core/io/buffered.h"
#include "core/package/member_map.h"
#include "core/package/skeleton.h"
#include "studio/encode/prefixed_compress.h"
#include "studio/encode/recipe_find.h"

static bool write_description(const Package *old, const Package *target, const Step *steps,
                              Sink sink, Error *error)
{
    Buffer prefix = {0}, description = {0}, packed = {0}, header = {0};
    bool ok = skeleton_write(old, &prefix, error) && skeleton_write(target, &description, error);
    recipe_write(steps, target->members.count, &description);
    ok = ok && prefixed_compress(&prefix, &description, &packed, error);
    buffer_append(&header, LAYOUT_MAGIC, LAYOUT_MAGIC_BYTES);
    buffer_append_byte(&header, LAYOUT_VERSION);
    binary_append_le(&header, 8, target->source->size);
    binary_append_le(&header, 4, packed.size);
    ok = ok && sink_write(sink, header.bytes, header.size, error) &&
         sink_write(sink, packed.bytes, packed.size, error);
    buffer_free(&prefix);
    buffer_free(&description);
    buffer_free(&packed);
    buffer_free(&header);
    return ok;
}

static bool write_literals(const Package *target, const Step *steps, Sink sink, Work *work,
                           Error *error)
{
    Source *window = window_open(target->source);
    bool ok = true;
    for (size_t place = 0; ok && place < target->members.count; place++) {
        const Stored *stored = &target->members.items[target->by_offset[place]].stored;
        if (steps[place].kind == STEP_LITERAL)
            ok = source_copy_range(window, stored->offset, stored->stored_size, sink, work, error);
    }
    source_release(window);
    return ok;
}

bool layout_write(const Package *old, const Package *target, const MemberEdits *edits,
                  bool recompress, Sink sink, Work *work, Error *error)
{
    Step *steps = memory_zeroed(target->members.count, sizeof *steps);
    Gatherer out = {.next = sink};
    const bool ok = recipe_find(old, target, edits, recompress, steps, work, error) &&
                    write_description(old, target, steps, gatherer_sink(&out), error) &&
                    write_literals(target, steps, gatherer_sink(&out), work, error);
    free(steps);
    return gatherer_finish(&out, ok, error);
}

static void append_map(const Package *old, Buffer *map)
{
    uint64_t end = 0, field = 0;
    binary_append_varint(map, old->members.count);
    for (size_t i = 0; i < old->members.count; i++) {
        const Member *member = &old->members.items[i];
        const Stored *stored = &member->stored;
        binary_append_signed(map, (int64_t)(stored->offset - end));
        binary_append_varint(map, stored->stored_size);
        buffer_append_byte(map, stored->codec == CODEC_DEFLATE ? MAPPED_DEFLATED : MAPPED_AS_IT_IS);
        if (stored->codec == CODEC_DEFLATE)
            binary_append_varint(map, stored->size);
        buffer_append_byte(map, member->offset_width);
        end = stored->offset + stored->stored_size;
        if (member->offset_width > 0) {
            binary_append_signed(map, (int64_t)(member->offset_field - field));
            field = member->offset_field;
        }
    }
}

bool layout_write_map(const Package *old, Sink sink, Error *error)
{
    Buffer map = {0}, packed = {0}, header = {0};
    append_map(old, &map);
    bool ok = prefixed_compress(&(Buffer){0}, &map, &packed, error);
    buffer_append(&header, LAYOUT_MAGIC, LAYOUT_MAGIC_BYTES);
    buffer_append_byte(&header, MAPPED_LAYOUT_VERSION);
    binary_append_le(&header, MAP_SIZE_BYTES, packed.size);
    ok = ok && sink_write(sink, header.bytes, header.size, error) &&
         sink_write(sink, packed.bytes, packed.size, error);
    buffer_free(&map);
    buffer_free(&packed);
    buffer_free(&header);
    return ok;
}
