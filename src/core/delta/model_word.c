#include "core/delta/model_word.h"

#include "core/base/memory.h"
#include "core/delta/model_coder.h"

void word_model_init(WordModel *model, uint64_t bytes)
{
    *model = (WordModel){.memo_bits = table_bits(bytes / 16, 17)};
    model->memos = memory_zeroed((size_t)1 << model->memo_bits, sizeof *model->memos);
}

void word_model_free(WordModel *model)
{
    memory_free(model->memos);
}

static WordMemo *memo_place(const WordModel *model)
{
    return &model->memos[model->hash >> (32 - model->memo_bits)];
}

void word_start(WordModel *model, const uint8_t *old)
{
    /* A property is not the variable of the same name. */
    uint32_t hash = old[-1] == '.';
    unsigned size = 0;
    for (; size < WORD_MOST_BYTES && is_word_byte(old[size]); size++)
        hash = word_hash_on(hash, old[size]);
    model->at = 0;
    model->size = size;
    model->hash = hash_pair(size, hash);
    model->renaming = 0;
    model->count++;
    const WordMemo *memo = memo_place(model);
    model->memo = memo->check == (uint16_t)model->hash ? *memo : (WordMemo){0};
    model->age = 0;
    if (model->memo.repeats != 0)
        for (uint32_t since = model->count - memo->seen; since > 3 && model->age < 7; since >>= 2)
            model->age++;
}

void word_finish(WordModel *model)
{
    WordMemo memo = model->memo;
    if (memo.repeats == 0 && model->renaming == 0)
        return;
    const bool repeated = model->renaming == memo.latest;
    model->outcomes = model->outcomes << 2 | (unsigned)repeated << 1 | (model->renaming != 0);
    if (!repeated) {
        memo.earlier = memo.latest;
        memo.latest = model->renaming;
    }
    const unsigned repeats = (unsigned)memo.repeats << 1 | repeated;
    memo.repeats = (uint8_t)(memo.repeats == 0 ? 1 : repeats < 16 ? repeats : (repeats & 7) | 8);
    memo.check = (uint16_t)model->hash;
    memo.seen = model->count;
    *memo_place(model) = memo;
}
