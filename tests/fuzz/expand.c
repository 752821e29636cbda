/*
 * Expansion. The input is two 16-bit sizes, an old and a new file of those sizes, and damage. The
 * new file must come back from its expansion. The damage is then XORed onto the target stream and
 * onto the span choices or the description, which may be refused.
 */
#include "core/base/binary.h"
#include "core/expand/description.h"
#include "core/split/span_choices.h"
#include "studio/encode/expansion.h"
#include "tests/fuzz/fuzz.h"

enum {
    HEADER_BYTES = 4
};

static Work one_thread = {.jobs = 1};

static bool open_only_file(void *file, size_t index, Source **content, Error *error)
{
    (void)error;
    REQUIRE(index == 0);
    *content = source_retain(file);
    return true;
}

static FileList list_of(Source *file)
{
    return (FileList){1, {open_only_file, file}, NULL};
}

static Buffer read_all(Source *source)
{
    Error error;
    Buffer bytes = {0};
    REQUIRE(source_copy(source, sink_to_buffer(&bytes), NULL, &error));
    return bytes;
}

static void require_equal(Source *left, Source *right)
{
    Error error;
    bool equal = false;
    REQUIRE(source_equal(left, right, &equal, NULL, &error) && equal);
}

static bool expand_again(CompactFormat format, Source *old, const Buffer *span_choices,
                         Source **base, Error *error)
{
    return format == COMPACT_FORMAT_1
               ? span_choices_expand(list_of(old), span_choices, base, &one_thread, error)
               : description_expand(list_of(old), span_choices, base, &one_thread, error);
}

static void check_round_trip(CompactFormat format, const Expansion *expansion, Source *old,
                             Source *new)
{
    Error error;
    Source *base = NULL;
    REQUIRE(expand_again(format, old, &expansion->span_choices, &base, &error));
    require_equal(base, expansion->base);
    source_release(base);

    Buffer bytes = {0};
    uint64_t collapsed_to = 0, skipped_to = 0;
    REQUIRE(expand_collapse(expansion->target, &collapsed_to, sink_to_buffer(&bytes), &one_thread,
                            &error));
    REQUIRE(expand_skip(expansion->target, &skipped_to, NULL, &error) &&
            skipped_to == collapsed_to);
    Source *collapsed = source_from_buffer(&bytes, "collapsed");
    require_equal(collapsed, new);
    source_release(collapsed);
}

static void damage_target(const Expansion *expansion, const uint8_t *damage, size_t size)
{
    Error error;
    Buffer good = read_all(expansion->target), altered = overlay(&good, damage, size);
    Source *target = source_from_buffer(&altered, "target");
    uint64_t collapsed_to = 0, skipped_to = 0;
    const bool skipped = expand_skip(target, &skipped_to, NULL, &error);
    if (expand_collapse(target, &collapsed_to, sink_to_nowhere(), &one_thread, &error))
        REQUIRE(skipped && skipped_to == collapsed_to && collapsed_to <= target->size);
    source_release(target);
    buffer_free(&good);
}

static void damage_span_choices(CompactFormat format, const Expansion *expansion, Source *old,
                                const uint8_t *damage, size_t size)
{
    Error error;
    Source *base = NULL;
    Buffer span_choices = overlay(&expansion->span_choices, damage, size);
    if (!expand_again(format, old, &span_choices, &base, &error) ||
        !source_copy(base, sink_to_nowhere(), NULL, &error))
        REQUIRE(error.kind == ERROR_FORMAT);
    source_release(base);
    buffer_free(&span_choices);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < HEADER_BYTES)
        return 0;
    const size_t old_size = MIN(binary_load_le(bytes, 2), size - HEADER_BYTES);
    const size_t new_size = MIN(binary_load_le(bytes + 2, 2), size - HEADER_BYTES - old_size);
    const size_t damage_at = HEADER_BYTES + old_size + new_size;
    Source *old = source_from_copy(bytes + HEADER_BYTES, old_size, "old");
    Source *new = source_from_copy(bytes + HEADER_BYTES + old_size, new_size, "new");
    Error error;
    for (CompactFormat format = COMPACT_FORMAT_1; format <= COMPACT_FORMAT_NEWEST; format++) {
        Expansion expansion = {0};
        REQUIRE(
            expand_both(format, list_of(old), list_of(new), true, &expansion, &one_thread, &error));
        check_round_trip(format, &expansion, old, new);
        damage_target(&expansion, bytes + damage_at, size - damage_at);
        damage_span_choices(format, &expansion, old, bytes + damage_at, size - damage_at);
        expansion_free(&expansion);
    }
    source_release(old);
    source_release(new);
    return 0;
}
