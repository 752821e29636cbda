#include "core/deflate/corrections.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

enum {
    LEARNED_NODES = 8, /* the bits of a number below its top four have even odds */
    LEAST_TABLE_ITEMS = 1 << 12,
    MOST_TABLE_BITS = 17,
};

struct Learned {
    Coder coder;
    Counter answers[QUESTIONS][QUESTION_CONTEXTS];
    struct {
        Counter is_wider, nodes[LEARNED_NODES];
    } widths[QUESTIONS][NUMBER_BITS + 1];
    Weights weights[QUESTIONS];
    Counter hashed[];
};

void corrections_start(Corrections *corrections, Buffer *out, Cursor in, uint64_t size)
{
    *corrections = (Corrections){
        .out = out, .in = in, .table_bits = table_bits(size + LEAST_TABLE_ITEMS, MOST_TABLE_BITS)};
    if (!out)
        corrections->hits = in.at == in.size ? UINT64_MAX : cursor_varint(&corrections->in);
}

void corrections_engage(Corrections *corrections)
{
    corrections->learned =
        memory_zeroed(1, sizeof(Learned) + (sizeof(Counter) << corrections->table_bits));
    corrections->coder = &corrections->learned->coder;
    if (corrections->out) {
        binary_append_varint(corrections->out, corrections->hits);
        coder_start_encoding(corrections->coder, corrections->out);
    } else {
        coder_start_decoding(corrections->coder, corrections->in);
    }
}

bool corrections_finish(Corrections *corrections)
{
    return !corrections->in.overrun &&
           (corrections->coder ? coder_finish(corrections->coder)
                               : corrections->in.at == corrections->in.size);
}

void corrections_free(Corrections *corrections)
{
    memory_free(corrections->learned);
}

bool corrections_overrun(const Corrections *corrections)
{
    return corrections->coder && coder_overrun(corrections->coder);
}

bool corrections_ask(Corrections *corrections, Question question, unsigned context, bool miss)
{
    if (corrections->coder)
        return coder_counted(corrections->coder, &corrections->learned->answers[question][context],
                             miss);
    corrections_engage(corrections);
    return true;
}

uint32_t corrections_number(Corrections *corrections, Question question, uint32_t number)
{
    Coder *coder = corrections->coder;
    const uint32_t whole = number + 1;
    unsigned width = 0;
    while (width < NUMBER_BITS &&
           coder_counted(coder, &corrections->learned->widths[question][width].is_wider,
                         whole >> (width + 1) != 0))
        width++;
    Counter *nodes = corrections->learned->widths[question][width].nodes;
    uint32_t coded = 1;
    while (width-- > 0) {
        const bool bit = whole >> width & 1;
        coded = 2 * coded + (coded < LEARNED_NODES ? coder_counted(coder, &nodes[coded], bit)
                                                   : coder_bit(coder, CHANCE_ONE / 2, bit));
    }
    return coded - 1;
}

bool corrections_mixed(Corrections *corrections, Question question,
                       const uint32_t contexts[MIXED_CONTEXTS], bool bit)
{
    static const Pace pace = {.count_limit = COUNTER_MOST, .rate = 2, .eager = 1};
    Learned *learned = corrections->learned;
    Counter *counters[MIXED_CONTEXTS];
    for (unsigned i = 0; i < MIXED_CONTEXTS; i++) {
        const uint32_t hash = hash_pair(question * MIXED_CONTEXTS + i, contexts[i]);
        counters[i] = &learned->hashed[hash >> (32 - corrections->table_bits)];
    }
    return coder_mixed(corrections->coder, counters, MIXED_CONTEXTS, &learned->weights[question],
                       pace, bit);
}
