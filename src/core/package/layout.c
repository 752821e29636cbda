/* The Layout file: a header, the target's skeleton and recipe, then literal stored bytes. */
#include "core/package/layout.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/io/buffered.h"
#include "core/package/prefixed.h"
#include "core/package/recipe.h"
#include "core/package/skeleton.h"

enum {
    HEADER_BYTES =
        LAYOUT_MAGIC_BYTES + 1 + 8 + 4, /* the version, the target's size, the packed size */
    /* The largest frame, and more for each member than its extent and its step can take. */
    DESCRIPTION_LIMIT = (FORMAT_1_FRAME_MIB << 20) + 48 * FORMAT_1_MEMBERS,
};

typedef struct {
    const Package *old;
    Source *old_window, *layout;
    ContentOpener payloads;
    Work *work;
    Skeleton skeleton;
    Step *steps;
    uint64_t next_literal; /* offset in `layout` */
} Rebuild;

/* A sink that refuses to take more than `room` bytes. */
typedef struct {
    Sink next;
    uint64_t room;
    bool overflowed;
} Allowance;

static bool damaged(const Rebuild *rebuild, Error *error)
{
    return error_format(error, "%s: the layout is damaged, or was not made for %s",
                        rebuild->layout->name, rebuild->old->source->name);
}

static bool read_header(Source *layout, uint64_t *target_size, size_t *packed_size, Error *error)
{
    uint8_t bytes[HEADER_BYTES];
    if (!source_read(layout, 0, bytes, sizeof bytes, error))
        return false;
    if (memcmp(bytes, LAYOUT_MAGIC, LAYOUT_MAGIC_BYTES) != 0)
        return error_format(error, "%s: not a package layout", layout->name);
    Cursor cursor = {.bytes = bytes, .size = sizeof bytes, .at = LAYOUT_MAGIC_BYTES};
    const unsigned version = (unsigned)cursor_le(&cursor, 1);
    if (version != LAYOUT_VERSION)
        return error_format(error, "%s: layout format %u is unknown; update shipdiff", layout->name,
                            version);
    *target_size = cursor_le(&cursor, 8);
    *packed_size = cursor_le(&cursor, 4);
    return *packed_size <= DESCRIPTION_LIMIT ||
           error_format(error, "%s: the layout is damaged", layout->name);
}

bool layout_target_size(Source *layout, uint64_t *size, Error *error)
{
    size_t packed_size = 0;
    return read_header(layout, size, &packed_size, error);
}

/* Whether the steps ask only for what the old package and the layout hold, and for all literals. */
static bool steps_fit(const Rebuild *rebuild)
{
    const Package *old = rebuild->old;
    uint64_t literals = 0;
    for (size_t i = 0; i < rebuild->skeleton.extents.count; i++) {
        const Step *step = &rebuild->steps[i];
        const uint64_t size = rebuild->skeleton.extents.items[i].stored_size;
        if (step->kind == STEP_LITERAL)
            literals += size;
        else if (!step_uses_edit(step) && step->index >= old->members.count)
            return false;
        if (step->kind == STEP_COPY && old->members.items[step->index].stored.stored_size != size)
            return false;
    }
    return literals == rebuild->layout->size - rebuild->next_literal;
}

static bool parse_description(Rebuild *rebuild, const Buffer *description, uint64_t target_size)
{
    Cursor cursor = {.bytes = description->bytes, .size = description->size};
    if (!skeleton_read(&cursor, &rebuild->skeleton) || rebuild->skeleton.size != target_size)
        return false;
    const size_t count = rebuild->skeleton.extents.count;
    rebuild->steps = memory_zeroed(count, sizeof *rebuild->steps);
    return recipe_read(&cursor, rebuild->steps, count) && cursor.at == cursor.size &&
           steps_fit(rebuild);
}

static bool read_description(Rebuild *rebuild, Error *error)
{
    uint64_t target_size = 0;
    size_t packed_size = 0;
    Buffer prefix = {0}, packed = {0}, description = {0};
    bool ok = read_header(rebuild->layout, &target_size, &packed_size, error) &&
              source_append(rebuild->layout, HEADER_BYTES, packed_size, &packed, error) &&
              skeleton_write(rebuild->old, &prefix, error) &&
              (prefixed_decompress(&prefix, &packed, DESCRIPTION_LIMIT, &description) ||
               damaged(rebuild, error));
    buffer_free(&prefix);
    buffer_free(&packed);
    rebuild->next_literal = HEADER_BYTES + packed_size;
    ok = ok && (parse_description(rebuild, &description, target_size) || damaged(rebuild, error));
    buffer_free(&description);
    return ok;
}

/* An overflow fails without touching `error`. */
static bool write_allowed(void *state, const void *bytes, size_t size, Error *error)
{
    Allowance *allowance = state;
    allowance->overflowed = size > allowance->room;
    if (allowance->overflowed)
        return false;
    allowance->room -= size;
    return sink_write(allowance->next, bytes, size, error);
}

static bool recompress_content(const Rebuild *rebuild, const Step *step, Source *content,
                               uint64_t size, Sink sink, Error *error)
{
    CrcCounter counter;
    Allowance allowance = {.next = crc_start(&counter, sink), .room = size};
    const bool finished = deflate_write(content, step->deflate, (Sink){write_allowed, &allowance},
                                        rebuild->work, error);
    if (!finished && !allowance.overflowed)
        return false;
    return (finished && counter.size == size && counter.crc == step->crc) ||
           error_set(error,
                     "%s: this machine's zlib compresses %s differently from the one that built "
                     "the patch; it needs a patch built with --no-recompress",
                     rebuild->old->source->name, content->name);
}

static bool write_from_content(const Rebuild *rebuild, const Step *step, uint64_t size, Sink sink,
                               Error *error)
{
    Source *content = NULL;
    if (!step_uses_edit(step))
        content = package_open_member_through(rebuild->old, step->index, rebuild->old_window);
    else if (!rebuild->payloads.open(rebuild->payloads.context, step->index, &content, error))
        return false;
    const bool ok = step_compresses(step)
                        ? recompress_content(rebuild, step, content, size, sink, error)
                        : (content->size == size || damaged(rebuild, error)) &&
                              source_copy(content, sink, rebuild->work, error);
    source_release(content);
    return ok;
}

static bool write_extent(void *context, size_t index, uint64_t size, Sink sink, Error *error)
{
    Rebuild *rebuild = context;
    const Step *step = &rebuild->steps[index];
    if (step->kind == STEP_COPY) {
        const uint64_t offset = rebuild->old->members.items[step->index].stored.offset;
        return source_copy_range(rebuild->old_window, offset, size, sink, rebuild->work, error);
    }
    if (step->kind == STEP_LITERAL) {
        const uint64_t offset = rebuild->next_literal;
        rebuild->next_literal += size;
        return source_copy_range(rebuild->layout, offset, size, sink, rebuild->work, error);
    }
    return write_from_content(rebuild, step, size, sink, error);
}

bool layout_rebuild(const Package *old, Source *layout, ContentOpener payloads, Sink sink,
                    Work *work, Error *error)
{
    Rebuild rebuild = {.old = old,
                       .old_window = window_open(old->source),
                       .layout = layout->sequential ? source_retain(layout) : window_open(layout),
                       .payloads = payloads,
                       .work = work};
    const bool ok = read_description(&rebuild, error) &&
                    skeleton_assemble(&rebuild.skeleton, write_extent, &rebuild, sink, error);
    source_release(rebuild.old_window);
    source_release(rebuild.layout);
    skeleton_free(&rebuild.skeleton);
    memory_free(rebuild.steps);
    return ok;
}
