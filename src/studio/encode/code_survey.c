#include "studio/encode/code_survey.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/arm64.h"
#include "core/delta/bytes.h"

enum {
    WORD_BYTES = 4,
    PAGE_WORDS = ARM64_PAGE_BYTES / WORD_BYTES,
    SAMPLE_BYTES = 1024,
    FEWEST_BYTES = 64, /* a shorter stretch is taken to be like the one before */
    VOTES_PER_COUNT = 48,
};

/*
 * Finds where pages begin. Of two ADRPs that name one page, the second counts one page less if a
 * page begins between them, and the same if none does.
 */
typedef struct {
    int32_t steps[PAGE_WORDS + 1]; /* the votes for each word, less those for the word before */
    unsigned fresh;
    uint32_t first_word; /* of a page, by the last count */
} PageVotes;

typedef struct {
    PageVotes old, new;
} Survey;

/* Whether it is the top byte of one of the commonest instructions. */
static bool is_common_arm64(uint8_t byte)
{
    static const bool common[256] = {
        [0x14] = true, [0x17] = true, [0x2a] = true, [0x34] = true, [0x35] = true, [0x39] = true,
        [0x52] = true, [0x54] = true, [0x90] = true, [0x91] = true, [0x94] = true, [0x97] = true,
        [0xa9] = true, [0xaa] = true, [0xb0] = true, [0xb4] = true, [0xb9] = true, [0xd0] = true,
        [0xd2] = true, [0xd6] = true, [0xf0] = true, [0xf9] = true};
    return common[byte];
}

/* The offset of the first instruction, or WORD_BYTES if this is not ARM64 code. */
static uint32_t arm64_start(const Stretch *stretch, bool likely)
{
    uint32_t counts[WORD_BYTES] = {0}, best = 0;
    uint8_t seen[WORD_BYTES][256] = {0};
    uint32_t kinds[WORD_BYTES] = {0};
    for (uint32_t at = 3; at < MIN(stretch->size, 4 * SAMPLE_BYTES); at++) {
        const uint32_t start = (at + 1) % WORD_BYTES;
        const uint8_t byte = stretch->old[at];
        counts[start] += is_common_arm64(byte);
        kinds[start] += is_common_arm64(byte) & !seen[start][byte];
        seen[start][byte] = 1;
    }
    for (uint32_t start = 1; start < WORD_BYTES; start++)
        best = counts[start] > counts[best] ? start : best;
    const uint32_t words = MIN(stretch->size, 4 * SAMPLE_BYTES) / WORD_BYTES;
    const bool found =
        likely ? counts[best] * 4 > words : counts[best] * 5 > words * 2 && kinds[best] >= 8;
    return found ? best : WORD_BYTES;
}

/* WebAssembly is full of `local.get` with a small index. */
static bool is_webassembly(const Stretch *stretch)
{
    const uint32_t size = MIN(stretch->size, SAMPLE_BYTES);
    uint32_t count = 0;
    for (uint32_t at = 0; at + 1 < size; at++)
        count += stretch->old[at] == 0x20 && stretch->old[at + 1] < 0x20;
    return count * 24 > size;
}

/* Older votes fade, since the next program has its own pages. */
static void count_votes(PageVotes *votes)
{
    int32_t sum = 0, most = INT32_MIN, held = 0;
    uint32_t best = 0;
    for (uint32_t word = 0; word < PAGE_WORDS; word++) {
        const int32_t faded_before = sum - sum / 16;
        sum += votes->steps[word];
        votes->steps[word] = sum - sum / 16 - faded_before;
        held = word == votes->first_word ? sum : held;
        if (sum > most) {
            most = sum;
            best = word;
        }
    }
    votes->first_word = most > held ? best : votes->first_word;
    votes->fresh = 0;
}

/* `offset` is that of `code`, which starts with an instruction. Returns the phase. */
static uint32_t vote(PageVotes *votes, const uint8_t *code, uint32_t size, uint32_t offset)
{
    struct {
        uint32_t pages, word;
    } recent[64] = {0};
    for (uint32_t at = 0; at + WORD_BYTES <= size; at += WORD_BYTES) {
        if (!arm64_is_adrp(bytes_load32(code + at)))
            continue;
        const uint32_t pages = arm64_pages(bytes_load32(code + at));
        const uint32_t word = (offset + at) / WORD_BYTES;
        for (uint32_t crossed = 0; crossed < 2; crossed++) {
            const size_t slot = (pages + crossed) % COUNT_OF(recent);
            if (recent[slot].pages != pages + crossed || word - recent[slot].word > PAGE_WORDS / 4)
                continue;
            const int32_t weight = crossed ? 256 : -256;
            const uint32_t from = recent[slot].word % PAGE_WORDS + 1, to = word % PAGE_WORDS + 1;
            votes->steps[from] += weight;
            votes->steps[to] -= weight;
            votes->steps[0] += to < from ? weight : 0;
            votes->fresh++;
            break;
        }
        recent[pages % COUNT_OF(recent)].pages = pages;
        recent[pages % COUNT_OF(recent)].word = word;
    }
    votes->steps[PAGE_WORDS] = 0;
    if (votes->fresh >= VOTES_PER_COUNT)
        count_votes(votes);
    return -(votes->first_word * WORD_BYTES + offset % WORD_BYTES) % ARM64_PAGE_BYTES;
}

static void survey_stretch(void *state, const Stretch *stretch, CodeLayout *layout)
{
    Survey *survey = state;
    if (stretch->size < FEWEST_BYTES)
        return;
    const uint32_t start = arm64_start(stretch, layout->kind == CODE_ARM64);
    if (start == WORD_BYTES) {
        layout->kind = is_webassembly(stretch) ? CODE_LEB128 : CODE_PLAIN;
        return;
    }
    const uint32_t size = stretch->size - start;
    *layout = (CodeLayout){
        .kind = CODE_ARM64,
        .old_phase = vote(&survey->old, stretch->old + start, size, stretch->base + start),
        .new_phase = vote(&survey->new, stretch->new + start, size, stretch->target + start)};
}

bool code_survey_encode(const Segment *segment, Source *base, DeltaLevel level, Buffer *out,
                        Work *work, Error *error)
{
    Survey *surveys = memory_zeroed(FIELD_LANES, sizeof *surveys);
    Surveyor surveyors[FIELD_LANES];
    for (size_t lane = 0; lane < FIELD_LANES; lane++)
        surveyors[lane] = (Surveyor){survey_stretch, &surveys[lane]};
    const bool ok = fields_encode(segment, base, level, surveyors, out, work, error);
    memory_free(surveys);
    return ok;
}
