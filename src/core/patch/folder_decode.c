/* Decoding the folder form: whole payloads, and packages from their members. */
#include "core/base/memory.h"
#include "core/io/beneath.h"
#include "core/package/member_map.h"
#include "core/patch/folder.h"

typedef struct {
    const Patch *patch;
    const Decoding *decoding;
    Beneath *payloads; /* by thread */
    Work *work;
} Decoder;

/* One action being decoded. */
typedef struct {
    const Decoder *decoder;
    const Action *action;
    unsigned thread;
    ARRAY(const Action *) sources; /* by pick: the member action that brings its content */
} Job;

typedef ARRAY(Pick) Picks;

static bool produce_payload(void *context, Sink sink, Error *error)
{
    const Job *job = context;
    const Decoder *decoder = job->decoder;
    Source *payload = NULL;
    const bool ok = beneath_open(&decoder->payloads[job->thread], decoder->patch->resources_path,
                                 job->action->payload, &payload, error) &&
                    source_copy(payload, sink, decoder->work, error);
    source_release(payload);
    return ok;
}

static const Action *member_action(const Job *job, size_t index)
{
    return &job->decoder->patch->script.members.items[job->action->first_member + index];
}

static bool open_edit(void *context, size_t index, Source **content, Error *error)
{
    const Job *job = context;
    if (index >= job->action->member_count || !member_action(job, index)->payload)
        return error_format(error, "its Layout needs a payload that the script does not list");
    return folder_open_payload(job->decoder->patch, member_action(job, index), content,
                               job->decoder->work, error);
}

static bool rebuild_by_layout(Job *job, Source *base, Sink sink, Error *error)
{
    Work *work = job->decoder->work;
    Source *file = NULL, *layout = NULL;
    Package *old = NULL;
    const bool ok = folder_open_payload(job->decoder->patch, job->action, &file, work, error) &&
                    member_map_open_base(file, base, &old, work, error) &&
                    member_map_skip(file, &layout, error) &&
                    layout_rebuild(old, layout, (ContentOpener){open_edit, job}, sink, work, error);
    package_free(old);
    source_release(layout);
    source_release(file);
    return ok;
}

static bool open_pick(void *context, size_t index, Source **content, Error *error)
{
    const Job *job = context;
    return folder_open_payload(job->decoder->patch, job->sources.items[index], content,
                               job->decoder->work, error);
}

static void add_pick(Job *job, Picks *picks, Pick pick, const Action *source)
{
    array_push(picks, pick);
    array_push(&job->sources, source);
}

/* Members keep their places, and new ones come last. */
static bool compose_by_actions(Job *job, const Package *old, Sink sink, Error *error)
{
    const Action **action_on = memory_zeroed(old->members.count, sizeof *action_on);
    bool *absent = job->decoder->decoding->absent_members;
    for (uint32_t i = 0; i < job->action->member_count; i++) {
        const uint32_t member = package_find(old, member_action(job, i)->path);
        if (member != NO_MEMBER)
            action_on[member] = member_action(job, i);
        else if (absent)
            absent[job->action->first_member + i] = true;
    }
    Picks picks = {0};
    for (uint32_t member = 0; member < old->members.count; member++) {
        const Action *action = action_on[member];
        if (!action || !action_removes(action))
            add_pick(job, &picks,
                     (Pick){.package = old,
                            .name = old->members.items[member].name,
                            .member = member,
                            .replaced = action != NULL},
                     action);
    }
    for (uint32_t i = 0; i < job->action->member_count; i++) {
        const Action *action = member_action(job, i);
        if (!action_removes(action) && package_find(old, action->path) == NO_MEMBER)
            add_pick(job, &picks,
                     (Pick){.name = action->path, .member = NO_MEMBER, .replaced = true}, action);
    }
    const bool ok = package_compose(old, picks.items, picks.count, (ContentOpener){open_pick, job},
                                    sink, job->decoder->work, error);
    array_free(&picks);
    array_free(&job->sources);
    memory_free(action_on);
    return ok;
}

static bool produce_package(void *context, Sink sink, Error *error)
{
    Job *job = context;
    const Decoding *decoding = job->decoder->decoding;
    Source *base = NULL;
    Package *old = NULL;
    const bool ok =
        decoding->open_base(decoding->context, job->action->path, job->thread, &base, error) &&
        (job->action->payload
             ? rebuild_by_layout(job, base, sink, error)
             : package_open(base, &format_1_reading, NULL, &old, job->decoder->work, error) &&
                   compose_by_actions(job, old, sink, error));
    package_free(old);
    source_release(base);
    if (ok || error->kind == ERROR_CANCELLED)
        return ok;
    if (job->action->payload)
        return error_prefix(error, "package %s", job->action->path);
    return error_prefix(error, "%s: line %u: package %s", job->decoder->patch->script_path,
                        job->action->line, job->action->path);
}

static bool is_wanted(const Decoder *decoder, size_t index)
{
    const bool *wanted = decoder->decoding->wanted;
    return action_has_output(&decoder->patch->script.actions.items[index]) &&
           (!wanted || wanted[index]);
}

static bool decode_action(void *context, size_t index, unsigned thread, Error *error)
{
    const Decoder *decoder = context;
    if (!is_wanted(decoder, index))
        return true;
    Job job = {.decoder = decoder,
               .action = &decoder->patch->script.actions.items[index],
               .thread = thread};
    const bool is_package = job.action->kind == ACTION_PACKAGE;
    char *origin = job.action->payload
                       ? string_format("%s/%s", decoder->patch->resources_path, job.action->payload)
                       : string_copy(decoder->patch->script_path);
    const Output output = {.action = job.action,
                           .origin = origin,
                           .produce = is_package ? produce_package : produce_payload,
                           .context = &job};
    const bool ok = decoder->decoding->store(decoder->decoding->context, index, &output, error);
    memory_free(origin);
    return ok && work_advance(decoder->work, 1, 0, error);
}

bool folder_decode(const Patch *patch, const Decoding *decoding, Work *work, Error *error)
{
    Decoder decoder = {.patch = patch,
                       .decoding = decoding,
                       .payloads = beneath_for_threads(patch->resources, work),
                       .work = work};
    const bool ok = work_each(work, patch->script.actions.count, decode_action, &decoder, error);
    beneath_free_all(decoder.payloads);
    return ok;
}
