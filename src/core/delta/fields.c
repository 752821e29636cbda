#include "core/delta/fields.h"

#include "core/base/memory.h"
#include "core/delta/field_model.h"
#include "core/delta/model_lane.h"

enum {
    SHORTEST_MOVE = 16,
    CODERS = 2,                       /* of a lane: for its fields, and for its surprises */
    MOST_EDITS_IN_ONE_LANE = 1 << 16, /* a second lane has to learn everything again */
    OVERHANG = 4,                     /* by which a stretch's last field may pass its end */
    WINDOW_BYTES = STRETCH_BYTES + OVERHANG + 2 * FIELD_MARGIN,
};

/* At DELTA_FAST, the tables are small enough for a processor's cache. */
typedef struct {
    uint32_t lead_chance, sure_doubt;
    unsigned change_bits, counter_bits, bucket_bits;
} Effort;

static const Effort efforts[] = {
    [DELTA_FAST] = {CHANCE_ONE / 8 * 7, CHANCE_ONE / 24, 15, 16, 12},
    [DELTA_MAX] = {CHANCE_ONE, CHANCE_ONE / 2048, 17, 20, 15},
};

/* A lane has a range of the matches, and is coded without the other. */
typedef struct {
    const Segment *segment;
    Source *base;
    Work *work;
    DeltaLevel level;
    Moves moves;
    size_t bounds[FIELD_LANES + 1];
    const Surveyor *surveyors; /* NULL when decoding */
    size_t first_edits[FIELD_LANES];
    Buffer outputs[FIELD_LANES * CODERS];
    Cursor inputs[FIELD_LANES * CODERS];
    Edits decoded[FIELD_LANES];
} Job;

/* One lane's way through its matches. */
typedef struct {
    FieldModel model;
    Lane lane; /* for reading the base */
    Surveyor surveyor;
    Edits *decoded; /* NULL when encoding */
    size_t next_edit;
    uint32_t busy; /* a bit for each of the last stretches: had it edits? */
    uint8_t old[WINDOW_BYTES], new[WINDOW_BYTES];
} Walk;

Change field_move_of(FieldModel *model, uint32_t goal)
{
    const uint64_t place = model->base + (uint64_t)(int32_t)(goal - (uint32_t)model->base);
    const Move *move = model->last_move;
    if (!move || place - move->start >= move->size)
        move = moves_find(model->moves, place);
    if (!move)
        return (Change){0};
    model->last_move = move;
    const uint16_t trust = place - move->start >= move->size ? 1 : move->size < 256 ? 2 : 3;
    return (Change){.change = move->shift, .trust = trust};
}

static uint32_t code_setting(FieldModel *model, uint32_t which, unsigned bits, uint32_t last,
                             uint32_t value)
{
    if (!coder_counted(&model->coder, field_counter(model, 13, which, 0), value != last))
        return last;
    uint32_t node = 1;
    for (unsigned at = bits; at-- > 0;)
        node = node << 1 |
               coder_counted(&model->coder, field_counter(model, 14, which | last << 2, node),
                             value >> at & 1);
    return node - (1U << bits);
}

static void code_layout(Walk *walk, const Stretch *stretch)
{
    FieldModel *model = &walk->model;
    CodeLayout *layout = &model->layout, given = *layout;
    if (!walk->decoded)
        walk->surveyor.survey(walk->surveyor.state, stretch, &given);
    layout->kind = (CodeKind)code_setting(model, 0, 2, layout->kind, given.kind);
    if (layout->kind != CODE_ARM64)
        return;
    layout->old_phase = code_setting(model, 1, ARM64_PAGE_BITS, layout->old_phase, given.old_phase);
    layout->new_phase = code_setting(model, 2, ARM64_PAGE_BITS, layout->new_phase, given.new_phase);
}

/* Returns how many bytes are settled, which is at least `end`. */
static uint32_t code_stretch(FieldModel *model, const Stretch *stretch, uint32_t end)
{
    uint32_t at = 0;
    memset(model->marks, 0, end + OVERHANG);
    if (model->layout.kind == CODE_ARM64) {
        Stretch head = *stretch;
        head.size = MIN(-(stretch->base + model->layout.old_phase) % 4, end);
        at = field_code_arm64(model, stretch, field_code_numbers(model, &head, 0, head.size), end);
    }
    return field_code_numbers(model, stretch, at, end);
}

static void apply_edits(const Walk *walk, const Stretch *stretch)
{
    const Edits *edits = &walk->lane.segment->edits;
    for (size_t i = walk->next_edit;
         i < edits->count && edits->items[i].target - stretch->target < stretch->size; i++)
        stretch->new[edits->items[i].target - stretch->target] += edits->items[i].difference;
}

static bool collect_edits(Walk *walk, const Stretch *stretch, uint32_t size, Error *error)
{
    const uint8_t *old = stretch->old, *new = stretch->new;
    for (uint32_t at = 0;
         (at += (uint32_t)bytes_common_prefix(old + at, new + at, size - at)) < size; at++) {
        if (walk->next_edit++ == SEGMENT_MOST_EDITS)
            return error_format(error, "a segment of the delta has too many edits");
        if (walk->decoded)
            array_push(walk->decoded, (Edit){stretch->target + at, (uint8_t)(new[at] - old[at])});
    }
    return true;
}

static bool code_has_edits(Walk *walk, uint32_t end, bool whole_match)
{
    const Edits *edits = &walk->lane.segment->edits;
    const bool given = walk->next_edit < edits->count && edits->items[walk->next_edit].target < end;
    const bool any = coder_counted(
        &walk->model.coder, field_counter(&walk->model, 15, whole_match, walk->busy & 7), given);
    walk->busy = walk->busy << 1 | any;
    return any;
}

static bool code_match(Walk *walk, const Match *match, Error *error)
{
    FieldModel *model = &walk->model;
    for (uint32_t at = 0, done; at < match->size; at += done) {
        done = MIN(match->size - at, STRETCH_BYTES);
        if (!code_has_edits(walk, match->target + at + done, done == match->size))
            continue;
        model->base = match->base + at;
        const Stretch stretch = {.base = (uint32_t)model->base,
                                 .target = match->target + at,
                                 .size = MIN(match->size - at, STRETCH_BYTES + OVERHANG),
                                 .old = walk->old + FIELD_MARGIN,
                                 .new = walk->new + FIELD_MARGIN};
        const size_t window = stretch.size + 2 * FIELD_MARGIN;
        if (coder_overrun(&model->coder) || coder_overrun(&model->surprises))
            return error_format(error, "the delta's fields are cut short");
        if (!work_advance(walk->lane.work, 0, 0, error) ||
            !lane_read(&walk->lane, (int64_t)model->base - FIELD_MARGIN, walk->old, window, error))
            return false;
        memcpy(walk->new, walk->old, window);
        if (!walk->decoded)
            apply_edits(walk, &stretch);
        code_layout(walk, &stretch);
        done = code_stretch(model, &stretch, done);
        if (!collect_edits(walk, &stretch, done, error))
            return false;
    }
    return true;
}

static Walk *walk_new(const Job *job, size_t lane)
{
    const Segment *segment = job->segment;
    const Effort *effort = &efforts[job->level];
    uint64_t bytes = 0;
    for (size_t i = job->bounds[lane]; i < job->bounds[lane + 1]; i++)
        bytes += segment->matches.items[i].has_edits ? segment->matches.items[i].size : 0;
    Walk *walk = memory_zeroed(1, sizeof *walk);
    FieldModel *model = &walk->model;
    walk->lane = (Lane){.segment = segment, .base = job->base, .work = job->work};
    model->level = job->level;
    model->moves = &job->moves;
    model->lead_chance = effort->lead_chance;
    model->sure_doubt = effort->sure_doubt;
    model->change_bits = table_bits(bytes, effort->change_bits);
    model->changes = memory_zeroed((size_t)1 << model->change_bits, sizeof *model->changes);
    model->counter_bits = table_bits(bytes * 4 + 4096, effort->counter_bits);
    model->counters = memory_zeroed((size_t)1 << model->counter_bits, sizeof *model->counters);
    model->buckets = bucket_table_new(table_bits(bytes / 4, effort->bucket_bits));
    return walk;
}

static void walk_free(Walk *walk)
{
    memory_free(walk->model.changes);
    memory_free(walk->model.counters);
    bucket_table_free(&walk->model.buckets);
    memory_free(walk);
}

static bool code_matches(Walk *walk, size_t first, size_t end, Error *error)
{
    FieldModel *model = &walk->model;
    const Match *matches = walk->lane.segment->matches.items;
    if (walk->decoded)
        field_code_calm(model);
    for (size_t i = first; i < end; i++)
        if (matches[i].has_edits && !code_match(walk, &matches[i], error))
            return false;
    if (!walk->decoded)
        field_code_calm(model);
    return (coder_finish(&model->coder) && coder_finish(&model->surprises)) ||
           error_format(error, "the delta's fields have the wrong length");
}

static bool run_lane(void *context, size_t lane, unsigned thread, Error *error)
{
    (void)thread;
    Job *job = context;
    Walk *walk = walk_new(job, lane);
    Coder *const coders[CODERS] = {&walk->model.coder, &walk->model.surprises};
    if (job->surveyors) {
        walk->surveyor = job->surveyors[lane];
        walk->next_edit = job->first_edits[lane];
    } else {
        walk->decoded = &job->decoded[lane];
    }
    for (size_t i = 0; i < CODERS; i++) {
        if (walk->decoded)
            coder_start_decoding(coders[i], job->inputs[lane * CODERS + i]);
        else
            coder_start_encoding(coders[i], &job->outputs[lane * CODERS + i]);
    }
    const bool ok = code_matches(walk, job->bounds[lane], job->bounds[lane + 1], error);
    walk_free(walk);
    return ok;
}

/* `split` is the first match of the second lane, or 0 if there is one lane. */
static size_t plan_lanes(Job *job, size_t split)
{
    job->bounds[1] = split > 0 ? split : job->segment->matches.count;
    job->bounds[2] = job->segment->matches.count;
    return split > 0 ? 2 : 1;
}

static bool run_lanes(Job *job, size_t lanes, Error *error)
{
    job->moves = moves_of_matches(&job->segment->matches, SHORTEST_MOVE);
    const bool ok = work_each(lanes > 1 ? job->work : NULL, lanes, run_lane, job, error);
    array_free(&job->moves);
    return ok;
}

/* The match that has the middle edit begins the second lane. */
static size_t choose_split(const Segment *segment, size_t *first_edit)
{
    const Edit *edits = segment->edits.items;
    const Match *matches = segment->matches.items;
    size_t split = 0, edit = segment->edits.count / 2;
    while (matches[split].target + matches[split].size <= edits[edit].target)
        split++;
    while (edit > 0 && edits[edit - 1].target >= matches[split].target)
        edit--;
    *first_edit = edit;
    return split;
}

bool fields_encode(const Segment *segment, Source *base, DeltaLevel level,
                   const Surveyor surveyors[FIELD_LANES], Buffer *out, Work *work, Error *error)
{
    Job job = {
        .segment = segment, .base = base, .work = work, .level = level, .surveyors = surveyors};
    const size_t split = level == DELTA_FAST && segment->edits.count > MOST_EDITS_IN_ONE_LANE
                             ? choose_split(segment, &job.first_edits[1])
                             : 0;
    const size_t lanes = plan_lanes(&job, split);
    const bool ok = run_lanes(&job, lanes, error);
    binary_append_varint(out, split);
    for (size_t i = 0; i < lanes * CODERS; i++) {
        binary_append_varint(out, job.outputs[i].size);
        buffer_append(out, job.outputs[i].bytes, job.outputs[i].size);
        buffer_free(&job.outputs[i]);
    }
    return ok;
}

bool fields_decode(Cursor *in, Source *base, DeltaLevel level, Segment *segment, Work *work,
                   Error *error)
{
    Job job = {.segment = segment, .base = base, .work = work, .level = level};
    const uint64_t split = cursor_varint(in);
    const size_t lanes = plan_lanes(&job, (size_t)split);
    for (size_t i = 0; i < lanes * CODERS; i++) {
        const uint64_t size = cursor_varint(in);
        job.inputs[i] = (Cursor){.bytes = cursor_bytes(in, size), .size = (size_t)size};
    }
    if (in->overrun || in->at != in->size || split > segment->matches.count)
        return error_format(error, "the delta's fields are damaged");
    const bool ok = run_lanes(&job, lanes, error) &&
                    (job.decoded[0].count + job.decoded[1].count <= SEGMENT_MOST_EDITS ||
                     error_format(error, "a segment of the delta has too many edits"));
    array_free(&segment->edits);
    segment->edits = job.decoded[0];
    for (size_t i = 0; ok && i < job.decoded[1].count; i++)
        array_push(&segment->edits, job.decoded[1].items[i]);
    array_free(&job.decoded[1]);
    return ok;
}
