#include "studio/pair/sketch.h"

#include <ctype.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/formats/formats.h"
#include "studio/pair/mix.h"
#include "studio/pair/name_shape.h"

enum {
    RUN_BYTES = 2 * sizeof(uint64_t),
    /* How much more is sampled of a file that repeats itself, and so gave too few features. */
    WIDENING = 16,
    /* Of a member that has no checksum. */
    MEMBER_READ_BYTES = 4096
};

static int order_features(const void *left, const void *right)
{
    return ORDER_OF(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void keep_least(Sketch *sketch, size_t most)
{
    uint64_t *features = sketch->features.items;
    size_t kept = 0;
    array_sort(&sketch->features, order_features);
    for (size_t i = 0; i < sketch->features.count && kept < most; i++)
        if (kept == 0 || features[i] != features[kept - 1])
            features[kept++] = features[i];
    sketch->features.count = kept;
    if (kept > 0 && kept == most)
        sketch->limit = features[kept - 1];
}

static void offer(Sketch *sketch, uint64_t feature, size_t most)
{
    const size_t count = sketch->features.count;
    if (feature > sketch->limit || (count > 0 && sketch->features.items[count - 1] == feature))
        return;
    array_push(&sketch->features, feature);
    if (count >= 2 * most)
        keep_least(sketch, most);
}

/* Past the comment that starts at `text`, or NULL if none does. */
static const char *skip_comment(const char *text)
{
    static const struct {
        const char *start, *end;
    } comments[] = {{"/*", "*/"}, {"<!--", "-->"}, {"<?xml", "?>"}, {"//", "\n"},
                    {"# ", "\n"}, {"#\n", "\n"},   {"#\r", "\n"},   {"##", "\n"},
                    {"#!", "\n"}, {"--", "\n"},    {";", "\n"}};
    for (size_t i = 0; i < COUNT_OF(comments); i++)
        if (strncmp(text, comments[i].start, strlen(comments[i].start)) == 0) {
            const char *end = strstr(text + 1, comments[i].end);
            return end ? end + strlen(comments[i].end) : NULL;
        }
    return NULL;
}

/* The comments at the top are mostly a licence, which unrelated files share. */
static size_t measure_heading(const Buffer *content)
{
    const char *start = buffer_text(content), *at = start;
    for (const char *next = at; next; next = skip_comment(at))
        at = next + strspn(next, " \t\r\n");
    return (size_t)(at - start);
}

static void sample_runs(const uint8_t *bytes, size_t size, size_t most, Sketch *sketch)
{
    for (size_t one_in = MAX(size / most, 1);; one_in = MAX(one_in / WIDENING, 1)) {
        sketch->limit = UINT64_MAX / one_in;
        for (size_t at = 0; at + RUN_BYTES <= size; at++) {
            uint64_t run[2];
            memcpy(run, bytes + at, sizeof run);
            const uint64_t feature = mix(run[0], run[1]);
            if (feature <= sketch->limit)
                offer(sketch, feature, most);
        }
        keep_least(sketch, most);
        if (one_in == 1 || sketch->features.count >= most / 2)
            return;
    }
}

static bool sketch_bytes(Source *content, size_t most, Sketch *sketch, Work *work, Error *error)
{
    Buffer bytes = {0};
    const bool ok =
        source_append(content, 0, (size_t)MIN(content->size, SKETCH_READ_BYTES), &bytes, error) &&
        work_advance(work, 0, bytes.size, error);
    if (ok && bytes.size > 0) {
        const size_t heading = measure_heading(&bytes);
        sample_runs(bytes.bytes + heading, bytes.size - heading, most, sketch);
    }
    buffer_free(&bytes);
    return ok;
}

static bool hash_member(const Package *package, uint32_t member, uint64_t *hash, Error *error)
{
    const Stored *stored = &package->members.items[member].stored;
    *hash = mix(stored->size, stored->has_crc ? stored->crc : 0);
    if (stored->has_crc)
        return true;
    uint64_t words[MEMBER_READ_BYTES / sizeof(uint64_t)] = {0};
    const size_t size = (size_t)MIN(stored->size, sizeof words);
    Source *content = package_open_member(package, member);
    const bool ok = source_read(content, 0, words, size, error);
    source_release(content);
    for (size_t i = 0; i < DIVIDE_UP(size, sizeof *words); i++)
        *hash = mix(*hash, words[i]);
    return ok;
}

static bool sketch_members(const Package *package, size_t most, Sketch *sketch, Work *work,
                           Error *error)
{
    for (size_t i = 0; i < package->members.count; i++) {
        const uint32_t index = package->by_offset[i];
        const Member *member = &package->members.items[index];
        uint64_t content = 0;
        if (member->kind != MEMBER_FILE)
            continue;
        if (!work_advance(work, 0, 0, error) || !hash_member(package, index, &content, error))
            return false;
        /* Content counts twice, so that equal names alone do not make two packages one. */
        const uint64_t name = name_shape_of(member->name).strict;
        offer(sketch, name, most);
        offer(sketch, content, most);
        offer(sketch, mix(name, content), most);
    }
    keep_least(sketch, most);
    return true;
}

static bool sketch_content(Source *content, const PackageReading *reading, bool may_be_package,
                           size_t most, Sketch *sketch, Work *work, Error *error)
{
    const PackageFormat *format = NULL;
    Package *package = NULL;
    if (may_be_package && !package_recognise(content, reading, &format, error))
        return false;
    if (format && !formats_open_in_tree(content, reading, NULL, &package, work, error) &&
        error->kind != ERROR_FORMAT)
        return false;
    const bool ok = package ? sketch_members(package, most, sketch, work, error)
                            : sketch_bytes(content, most, sketch, work, error);
    package_free(package);
    return ok;
}

bool sketch_make(const Plan *plan, EntryId entry, Side side, size_t most, Sketch *sketch,
                 Work *work, Error *error)
{
    Source *content = NULL;
    *sketch = (Sketch){.limit = UINT64_MAX};
    const bool ok =
        plan_open_content(plan, entry, side, &content, error) &&
        sketch_content(content, plan->tree[side]->reading,
                       !plan_entry(plan, entry)->compared.object, most, sketch, work, error);
    source_release(content);
    if (!ok)
        array_free(&sketch->features);
    return ok || error->kind != ERROR_CANCELLED;
}
