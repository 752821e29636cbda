/* Remembers what each word of the base last became, because minifiers rename consistently. */
#ifndef SHIPDIFF_CORE_DELTA_MODEL_WORD_H
#define SHIPDIFF_CORE_DELTA_MODEL_WORD_H

#include <stdbool.h>
#include <stdint.h>

enum {
    WORD_MOST_BYTES = 16, /* a longer word counts as several */
    WORD_RENAMED_BYTES = 4,
};

/* A renaming is the differences of a word's first bytes, with the first in the low byte. */
typedef struct {
    uint32_t latest, earlier;
    uint16_t check;
    uint8_t repeats; /* a 1, then a bit for each of the last sightings: was it `latest` again? */
    uint32_t seen;   /* how many words had come before its last sighting */
} WordMemo;

typedef struct {
    WordMemo *memos;
    unsigned memo_bits;
    uint32_t count;
    /* The word being coded, if `at` is below `size`. */
    unsigned at, size;
    uint32_t hash, renaming;
    WordMemo memo;     /* zeroed if it was never renamed */
    unsigned age;      /* 0 to 7, as the logarithm of the words since `memo.seen` */
    uint32_t outcomes; /* two bits for each of the last words with a memo or a renaming */
} WordModel;

/* `bytes` is how many may have edits. */
void word_model_init(WordModel *model, uint64_t bytes);
void word_model_free(WordModel *model);

/* Starts on the word at `old`, where WORD_MOST_BYTES can be read. */
void word_start(WordModel *model, const uint8_t *old);
/* Learns from the word that has ended. */
void word_finish(WordModel *model);

static inline bool is_word_byte(uint8_t byte)
{
    return (unsigned)((byte | 0x20) - 'a') < 26 || (unsigned)(byte - '0') < 10 || byte == '_' ||
           byte == '$';
}

static inline uint32_t word_hash_on(uint32_t hash, uint8_t byte)
{
    return hash * 773 + byte;
}

static inline bool word_is_open(const WordModel *model)
{
    return model->at < model->size;
}

/* What a renaming adds to the byte at hand. */
static inline uint8_t word_difference(const WordModel *model, uint32_t renaming)
{
    return word_is_open(model) && model->at < WORD_RENAMED_BYTES
               ? (uint8_t)(renaming >> (8 * model->at))
               : 0;
}

static inline void word_advance(WordModel *model, uint8_t difference)
{
    if (!word_is_open(model))
        return;
    if (model->at < WORD_RENAMED_BYTES)
        model->renaming |= (uint32_t)difference << (8 * model->at);
    if (++model->at == model->size)
        word_finish(model);
}

#endif
