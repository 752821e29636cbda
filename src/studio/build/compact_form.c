#include "studio/build/compact_form.h"

#include <fcntl.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/delta/delta.h"
#include "core/expand/expand.h"
#include "studio/build/compact_hints.h"
#include "studio/build/target.h"
#include "studio/encode/cost_meter.h"
#include "studio/encode/expansion.h"
#include "studio/encode/manifest_write.h"
#include "studio/show/compact_costs.h"

typedef struct {
    PatchBuilder *builder;
    Work *work;
    Compact compact;
    Source **composed; /* by action: packages that are too costly to make at every opening */
    Hasher hasher;     /* of all that is written */
    Sink sink;
} Packing;

/* The old or the new files of some actions, and after them any unchanged ones. */
typedef struct {
    const Packing *packing;
    ActionIds actions;
    Side side;
    size_t unchanged_count;
} Files;

static bool compose_output(Packing *packing, size_t index, Error *error)
{
    const PatchBuilder *builder = packing->builder;
    Action *action = &builder->script.actions.items[index];
    Source **content = &packing->composed[index];
    if (!action_has_output(action) || action->new_hash.kind == DIGEST_SHA256)
        return true;
    if (!target_open(builder->plan, builder->entry_of[index], content, packing->work, error))
        return false;
    action->new_size = (*content)->size;
    return digest_of_source(DIGEST_SHA256, *content, &action->new_hash, packing->work, error);
}

static bool check_distinguishable(const Action *action, Error *error)
{
    const Digest start = digest_shorten(&action->new_hash);
    return !digest_matches(&action->old_hash, &start) ||
           digest_equal(&action->old_hash, &action->new_hash) || !action_has_output(action) ||
           error_set(error,
                     "%s: its old and new hashes begin alike, so a compact patch could not tell "
                     "them apart; --force this file",
                     action->path);
}

static bool open_file(void *context, size_t index, Source **content, Error *error)
{
    const Files *files = context;
    const PatchBuilder *builder = files->packing->builder;
    if (index >= files->actions.count) {
        const Tree *old = builder->plan->tree[SIDE_OLD];
        const KnownFile *unchanged =
            &files->packing->compact.unchanged_bases.items[index - files->actions.count];
        return tree_open_content(old, tree_find(old, unchanged->path), content, error);
    }
    const uint32_t action = files->actions.items[index];
    const bool is_old = files->side == SIDE_OLD;
    if (!is_old && files->packing->composed[action]) {
        *content = source_retain(files->packing->composed[action]);
        return true;
    }
    return plan_open_content(builder->plan, builder->entry_of[action],
                             is_old ? SIDE_OLD : builder_shipped_side(builder, action), content,
                             error);
}

static FileList list_of(Files *files)
{
    return (FileList){files->actions.count + files->unchanged_count, {open_file, files}, NULL};
}

/* A deleted file may go from the bases, unless it is copied and so needed anyway. */
static bool *find_spare_bases(const Packing *packing, const Files *bases)
{
    const Actions *actions = &packing->builder->script.actions;
    bool *is_copied = memory_zeroed(actions->count, sizeof *is_copied);
    for (size_t i = 0; i < actions->count; i++)
        if (packing->compact.origins[i].from == FROM_OLD_FILE)
            is_copied[packing->compact.origins[i].action] = true;
    bool *spare = memory_zeroed(bases->actions.count + bases->unchanged_count, sizeof *spare);
    for (size_t i = 0; i < bases->actions.count; i++) {
        const uint32_t action = bases->actions.items[i];
        spare[i] = actions->items[action].kind == ACTION_DELETE && !is_copied[action];
    }
    free(is_copied);
    return spare;
}

static uint64_t extent_of(const uint64_t *ends, size_t file)
{
    return ends[file] - (file > 0 ? ends[file - 1] : 0);
}

static void note_extents(Packing *packing, const Expansion *expansion, const ActionIds *bases,
                         const ActionIds *outputs)
{
    for (size_t i = 0; i < bases->count; i++) {
        CompactOrigin *origin = &packing->compact.origins[bases->items[i]];
        origin->is_base = !expansion->spare[i];
        origin->base_extent = extent_of(expansion->base_ends, i);
    }
    for (size_t i = 0; i < outputs->count; i++)
        packing->compact.origins[outputs->items[i]].output_extent =
            extent_of(expansion->target_ends, i);
}

/* Writes the delta, and notes what each output costs in it. */
static bool encode_expansion(Packing *packing, const Expansion *expansion, const ActionIds *bases,
                             const ActionIds *outputs, Error *error)
{
    const DeltaLevel level =
        packing->builder->options->form == FORM_COMPACT_MAX ? DELTA_MAX : DELTA_FAST;
    uint64_t *costs = memory_zeroed(outputs->count, sizeof *costs);
    DeltaHints hints = {0};
    CostMeter *meter = cost_meter_new(expansion->target_ends, costs, outputs->count);
    const bool ok = (packing->compact.format == COMPACT_FORMAT_1 ||
                     compact_hints_find(packing->builder, expansion, bases, outputs, &hints,
                                        packing->work, error)) &&
                    delta_encode_observed(packing->compact.format, expansion->base,
                                          expansion->target, level, packing->sink, &hints,
                                          cost_meter_observer(meter), packing->work, error);
    for (size_t i = 0; i < outputs->count; i++)
        packing->compact.origins[outputs->items[i]].cost =
            (uint32_t)MIN(costs[i] / COMPACT_COST_UNIT, UINT32_MAX);
    cost_meter_free(meter);
    array_free(&hints);
    free(costs);
    return ok;
}

static bool encode(Packing *packing, Files *bases, Files *targets, CompactDelta *delta,
                   Error *error)
{
    const BuildOptions *options = packing->builder->options;
    const uint64_t start = packing->hasher.size;
    const bool chooses_bases = packing->compact.format != COMPACT_FORMAT_1 &&
                               delta == &packing->compact.deltas[FROM_MAIN_DELTA];
    bool *spare = chooses_bases ? find_spare_bases(packing, bases) : NULL;
    Expansion expansion = {.spare = spare};
    work_begin(packing->work, "opening compressed data", 0, 0);
    bool ok = expand_both(packing->compact.format, list_of(bases), list_of(targets),
                          !options->no_recompress, &expansion, packing->work, error);
    if (ok && chooses_bases)
        note_extents(packing, &expansion, &bases->actions, &targets->actions);
    if (ok) {
        delta->target_size = expansion.target->size;
        buffer_append(&delta->span_choices, buffer_text(&expansion.span_choices),
                      expansion.span_choices.size);
        work_begin(packing->work, "making deltas", 0, delta->target_size);
        ok = encode_expansion(packing, &expansion, &bases->actions, &targets->actions, error);
    }
    delta->stored_size = packing->hasher.size - start;
    expansion_free(&expansion);
    free(spare);
    return ok;
}

static bool write_delta(Packing *packing, Provenance which, Error *error)
{
    const Script *script = &packing->builder->script;
    Files bases = {.packing = packing, .side = SIDE_OLD};
    Files targets = {.packing = packing,
                     .actions = compact_delta_outputs(script, &packing->compact, which),
                     .side = SIDE_NEW};
    if (which == FROM_MAIN_DELTA) {
        bases.actions = compact_delta_bases(script, &packing->compact);
        bases.unchanged_count = packing->compact.unchanged_bases.count;
    }
    const bool ok = targets.actions.count == 0 ||
                    encode(packing, &bases, &targets, &packing->compact.deltas[which], error);
    array_free(&bases.actions);
    array_free(&targets.actions);
    return ok;
}

static bool write_manifest(const Packing *packing, Error *error)
{
    Buffer manifest = {0};
    compact_write_manifest(&packing->builder->script, &packing->compact, &manifest);
    binary_append_le(&manifest, COMPACT_LENGTH_BYTES, manifest.size);
    const bool ok = sink_write(packing->sink, manifest.bytes, manifest.size, error);
    buffer_free(&manifest);
    return ok;
}

static bool write_contents(Packing *packing, Sink file, Error *error)
{
    const uint8_t format = (uint8_t)packing->compact.format;
    packing->sink = hasher_start(&packing->hasher, DIGEST_SHA256, file);
    const bool ok = sink_write(packing->sink, COMPACT_MAGIC, COMPACT_MAGIC_BYTES, error) &&
                    sink_write(packing->sink, &format, sizeof format, error) &&
                    write_delta(packing, FROM_MAIN_DELTA, error) &&
                    write_delta(packing, FROM_BASELESS_DELTA, error) &&
                    write_manifest(packing, error);
    const Digest checksum = hasher_finish(&packing->hasher);
    return ok && sink_write(file, checksum.bytes, COMPACT_CHECKSUM_BYTES, error);
}

static bool prepare(Packing *packing, Error *error)
{
    const Actions *actions = &packing->builder->script.actions;
    work_begin(packing->work, "composing packages", 0, 0);
    for (size_t i = 0; i < actions->count; i++)
        if (!compose_output(packing, i, error) || !check_distinguishable(&actions->items[i], error))
            return false;
    return compact_form_choose_origins(packing->builder, packing->compact.origins, packing->work,
                                       error) &&
           (packing->compact.format == COMPACT_FORMAT_1 ||
            (compact_form_find_relatives(packing->builder, &packing->compact, packing->work,
                                         error) &&
             builder_state_digests(packing->builder, packing->work, error)));
}

static bool write_file(Packing *packing, const char *path, Error *error)
{
    FileWriter writer;
    return file_create(&writer, AT_FDCWD, path, 0666, packing->builder->options->output, error) &&
           file_close(&writer, write_contents(packing, file_sink(&writer), error), error);
}

/* The builder knows the costs in either format, although format 1 does not state them. */
static void report_costs(const Packing *packing, BuildReport *report)
{
    const PatchBuilder *builder = packing->builder;
    Compact stating = packing->compact;
    stating.format = COMPACT_FORMAT_NEWEST;
    MeasuredCost *costs = compact_costs(&builder->script, &stating, report->patch_bytes);
    for (size_t i = 0; i < builder->script.actions.count; i++) {
        costs[i].entry = builder->entry_of[i];
        array_push(&report->costs, costs[i]);
    }
    free(costs);
}

bool compact_form_write(PatchBuilder *builder, const char *path, BuildReport *report, Work *work,
                        Error *error)
{
    const size_t count = builder->script.actions.count;
    const Tree *old = builder->plan->tree[SIDE_OLD];
    Packing packing = {.builder = builder,
                       .work = work,
                       .compact.format = builder->options->format ? builder->options->format
                                                                  : COMPACT_FORMAT_NEWEST,
                       .compact.origins = memory_zeroed(count, sizeof(CompactOrigin)),
                       .composed = memory_zeroed(count, sizeof(Source *))};
    const bool ok =
        prepare(&packing, error) && (path ? write_file(&packing, path, error)
                                          : write_contents(&packing, sink_to_nowhere(), error));
    report->patch_bytes += packing.hasher.size + COMPACT_CHECKSUM_BYTES;
    if (ok && builder->options->reports_costs)
        report_costs(&packing, report);
    if (tree_is_listed(old))
        notes_add(&report->notes,
                  "%s is %s, with no bytes to make deltas from, so the patch holds whole files; "
                  "the old tree itself would give a smaller one",
                  old->path, old->is_md5_list ? "an MD5 list" : "a snapshot");
    for (size_t i = 0; i < count; i++)
        source_release(packing.composed[i]);
    free(packing.composed);
    compact_clear(&packing.compact);
    return ok;
}
