#include "studio/encode/recipe_find.h"

#include "studio/encode/batch.h"

#define NO_EDIT UINT32_MAX

enum {
    /* Stored bytes this few cost no more than the step that would make them. */
    LITERAL_ANYWAY_BYTES = 6,
    /*
     * A failed search compresses the start of a member many times, which for a small one is all
     * of it. After this many failures in a row, small members get only the last good settings.
     */
    MISSES_BEFORE_GIVING_UP = 4,
    ALWAYS_SEARCHED_BYTES = 1 << 20,
};

typedef struct {
    const uint32_t *edit_of; /* for each member of the target */
    bool recompress;
    Step *steps;
} Search;

/* What a batch has learnt of the compressor that made its members. */
typedef struct {
    DeflateSettings last;
    unsigned misses;
} Experience;

static bool prove_deflate(const Batch *batch, Source *content, Source *stored,
                          Experience *experience, Step *step, bool *proved, Error *error)
{
    const bool searches =
        experience->misses < MISSES_BEFORE_GIVING_UP || stored->size >= ALWAYS_SEARCHED_BYTES;
    const bool ok =
        searches
            ? deflate_find_settings(content, stored, &experience->last, proved, batch->work, error)
            : deflate_try_settings(content, stored, experience->last, proved, batch->work, error);
    if (!ok)
        return false;
    experience->misses = *proved ? 0 : experience->misses + 1;
    if (!*proved)
        return true;
    CrcCounter counter;
    if (!source_copy(stored, crc_start(&counter, sink_to_nowhere()), batch->work, error))
        return false;
    step->deflate = experience->last;
    step->crc = counter.crc;
    return true;
}

/* Whether `step`, which takes a content, makes the stored bytes of the target's `member`. */
static bool prove_step(const Batch *batch, uint32_t member, Experience *experience, Step *step,
                       bool *proved, Error *error)
{
    *proved = step->kind == STEP_STORE_EDIT;
    if (*proved)
        return true;
    const Stored *wanted = &batch->target->members.items[member].stored;
    Source *content = step_uses_edit(step)
                          ? package_open_member_through(batch->target, member, batch->target_window)
                          : package_open_member_through(batch->old, step->index, batch->old_window);
    Source *stored =
        source_slice(batch->target_window, wanted->offset, wanted->stored_size, content->name);
    const bool ok = step_compresses(step)
                        ? prove_deflate(batch, content, stored, experience, step, proved, error)
                        : source_equal(content, stored, proved, batch->work, error);
    source_release(content);
    source_release(stored);
    return ok;
}

/* A player has no other codec. */
static bool is_plain_or_deflated(const Member *member)
{
    return member->stored.codec == CODEC_NONE || member->stored.codec == CODEC_DEFLATE;
}

static bool choose_step(const Search *search, const Batch *batch, uint32_t member,
                        Experience *experience, Step *step, Error *error)
{
    const Member *wanted = &batch->target->members.items[member];
    const uint32_t old_member = package_find(batch->old, wanted->name);
    const uint32_t edit = search->edit_of[member];
    bool proved = false;
    *step = (Step){.kind = STEP_COPY, .index = old_member};
    if (old_member != NO_MEMBER && !batch_stored_equal(batch, old_member, member, &proved, error))
        return false;
    if (proved)
        return true;

    const bool is_deflated = wanted->stored.codec == CODEC_DEFLATE;
    const bool has_content =
        wanted->stored.size > 0 && is_plain_or_deflated(wanted) &&
        (edit != NO_EDIT ||
         (old_member != NO_MEMBER && is_plain_or_deflated(&batch->old->members.items[old_member])));
    if (has_content && wanted->stored.stored_size > LITERAL_ANYWAY_BYTES &&
        (!is_deflated || search->recompress)) {
        if (edit != NO_EDIT)
            *step =
                (Step){.kind = is_deflated ? STEP_DEFLATE_EDIT : STEP_STORE_EDIT, .index = edit};
        else
            step->kind = is_deflated ? STEP_DEFLATE_OLD : STEP_STORE_OLD;
        if (!prove_step(batch, member, experience, step, &proved, error))
            return false;
    }
    if (!proved)
        *step = (Step){.kind = STEP_LITERAL};
    return true;
}

static bool search_batch(void *context, const Batch *batch, Error *error)
{
    const Search *search = context;
    /* Several settings can fit a member, so experience from another thread must not choose one. */
    Experience experience = {.last = DEFLATE_USUAL};
    for (size_t place = batch->first; place < batch->stop; place++)
        if (!choose_step(search, batch, batch->target->by_offset[place], &experience,
                         &search->steps[place], error))
            return false;
    return true;
}

bool recipe_find(const Package *old, const Package *target, const MemberEdits *edits,
                 bool recompress, Step *steps, Work *work, Error *error)
{
    uint32_t *edit_of = memory_zeroed(target->members.count, sizeof *edit_of);
    for (size_t i = 0; i < target->members.count; i++)
        edit_of[i] = NO_EDIT;
    for (size_t i = 0; i < edits->count; i++)
        if (edits->items[i].new_member != NO_MEMBER)
            edit_of[edits->items[i].new_member] = (uint32_t)i;
    Search search = {.edit_of = edit_of, .recompress = recompress, .steps = steps};
    const bool ok = batch_each(old, target, search_batch, &search, work, error);
    free(edit_of);
    return ok;
}

void recipe_write(const Step *steps, size_t count, Buffer *out)
{
    int64_t next_old = 0, next_edit = 0;
    for (size_t i = 0; i < count; i++) {
        const Step *step = &steps[i];
        buffer_append_byte(out, step->kind);
        if (step->kind == STEP_LITERAL)
            continue;
        int64_t *next = step_uses_edit(step) ? &next_edit : &next_old;
        binary_append_signed(out, step->index - *next);
        *next = (int64_t)step->index + 1;
        if (step_compresses(step)) {
            deflate_settings_write(step->deflate, out);
            binary_append_le(out, 4, step->crc);
        }
    }
}
