/*
 * The lane of edits. For each byte of a block that has any, it codes whether the byte differs, then
 * whether it is each guess in turn, and only then its bits.
 */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/model_address.h"
#include "core/delta/model_bucket.h"
#include "core/delta/model_lane.h"
#include "core/delta/model_word.h"

enum {
    BLOCK_BYTES = 512,
    MARGIN = WORD_MOST_BYTES, /* of the base, on both sides of a block */
    FIELD_BYTES = 4,
    QUIET_CHANCE = CHANCE_ONE / 200, /* below this, a byte is not worth the mixer's time */
    SURE_DOUBT = CHANCE_ONE / 320,   /* the same, once the guesses are known */
    /* Guesses, in the order that they are tried; those of the address model are in the middle. */
    GUESS_WORD = 0,
    GUESS_ADDRESS,
    GUESS_SURROUNDINGS = GUESS_ADDRESS + ADDRESS_KINDS,
    GUESS_EARLIER_WORD,
    GUESSES
};

typedef struct {
    Lane *lane;
    Edits *decoded;
    size_t next_edit; /* to encode */
    AddressModel *addresses;
    WordModel words;
    BucketTable buckets;
    Counter *counters, *gates;
    uint8_t *replacements; /* the last difference, by the bytes around it */
    unsigned counter_bits, gate_bits;
    Counter block_counters[2][4][16];
    Weights differs_weights[2][FIELD_BYTES][2], guess_weights[2][GUESSES],
        byte_weights[2][FIELD_BYTES];

    uint32_t blocks;  /* a bit for each of the last blocks: had it edits? */
    uint32_t changes; /* the same for bytes */
    uint32_t recent;  /* the last bytes of the target, the latest lowest */
    uint32_t winners; /* four bits for each of the last fields: the guess that was right */
    uint32_t agreed;  /* the guesses that were right for the last edit */
    uint8_t last_difference, last_unguessed, last_unguessed_difference;
    Field field;
    FieldGuesses field_guesses;
    unsigned field_at; /* 0 unless a field has begun before the byte at hand */
    uint32_t field_value;
} EditModel;

/* What is known of the byte at hand. */
typedef struct {
    const uint8_t *old;
    bool is_text;
    uint32_t word_state;
    uint8_t *replacement;
    uint8_t guesses[GUESSES];
    uint32_t offered; /* a bit for each guess that there is */
    uint32_t trusts;  /* two bits for each address guess */
} Site;

/* `purpose` is any number that keeps one use of the table apart from the others. */
static Counter *counter_for(const EditModel *model, uint32_t purpose, uint32_t first,
                            uint32_t second)
{
    const uint32_t hash = hash_pair(first + purpose * HASH_SPREAD, second);
    return &model->counters[hash >> (32 - model->counter_bits)];
}

/* The counters that are consulted most often have a table small enough to stay in the cache. */
static Counter *gate_counter(const EditModel *model, uint32_t first, uint32_t second)
{
    return &model->gates[hash_pair(first, second) >> (32 - model->gate_bits)];
}

/* Whether the bytes around are ASCII, with no zeros among them. */
static bool is_text(const uint8_t *old)
{
    const uint32_t before = bytes_load32(old - 4), after = bytes_load32(old);
    return ((before | after | (before - 0x09090909U) | (after - 0x09090909U)) & 0x80808080U) == 0;
}

static uint32_t word_state(const WordModel *words)
{
    if (!word_is_open(words))
        return 0;
    return MIN(words->size, 5) | MIN(words->at, 3) << 3 | (unsigned)(words->renaming != 0) << 5 |
           (unsigned)(word_difference(words, words->memo.latest) != 0) << 6 |
           (unsigned)words->memo.repeats << 7;
}

/* The bytes that are above a field's low ones tell whether it could be an address. */
static uint32_t field_shape(const uint8_t *old)
{
    return (old[3] == 0      ? 1U
            : old[3] == 0xff ? 2U
                             : 0U) |
           (old[2] == old[3] ? 4U : 0U) | (old[1] == old[3] ? 8U : 0U);
}

static Counter *gate_for(const EditModel *model, const Site *site)
{
    const uint8_t *old = site->old;
    const uint32_t busy = (model->changes & 3) | (unsigned)((model->changes & 0xfc) != 0) << 2;
    if (site->is_text)
        return gate_counter(model, busy + 8, site->word_state ? site->word_state << 8 : old[0]);
    return gate_counter(model, busy, (model->recent & 0x3fff) | field_shape(old) << 16);
}

static void offer(Site *site, unsigned guess, uint8_t byte, bool offered)
{
    site->guesses[guess] = byte;
    site->offered |= (unsigned)offered << guess;
}

static void gather_guesses(EditModel *model, Site *site)
{
    const uint8_t *old = site->old;
    const WordModel *words = &model->words;
    const bool known = word_is_open(words) && words->memo.repeats != 0;
    offer(site, GUESS_WORD, (uint8_t)(*old + word_difference(words, words->memo.latest)), known);
    offer(site, GUESS_EARLIER_WORD, (uint8_t)(*old + word_difference(words, words->memo.earlier)),
          known);
    const uint32_t around = hash_pair(model->recent & 0xffff, bytes_load32(old) & 0xffff);
    site->replacement = &model->replacements[around >> (32 - model->gate_bits)];
    offer(site, GUESS_SURROUNDINGS, (uint8_t)(*old + *site->replacement), *site->replacement != 0);
    if (site->is_text && model->field_at == 0)
        return;
    for (unsigned kind = 0; kind < ADDRESS_KINDS; kind++) {
        const uint32_t trust = model->field_guesses.trusts[kind];
        const uint32_t value = model->field_guesses.values[kind];
        offer(site, GUESS_ADDRESS + kind, (uint8_t)(value >> (8 * model->field_at)), trust != 0);
        site->trusts |= trust << (2 * kind);
    }
}

/* A bit for each guess that is `byte`. */
static uint32_t votes_for(const Site *site, uint8_t byte)
{
    uint32_t votes = 0;
#pragma GCC unroll 16
    for (unsigned guess = 0; guess < GUESSES; guess++)
        votes |= (unsigned)(site->guesses[guess] == byte) << guess;
    return votes & site->offered;
}

static bool code_differs(EditModel *model, const Site *site, Counter *gate, bool differs)
{
    const uint8_t *old = site->old;
    const WordModel *words = &model->words;
    const uint32_t against = site->offered & ~votes_for(site, *old);
    const uint32_t votes = against | site->offered << GUESSES | model->field_at << 24;
    const uint32_t leading = (against & 0xf) | model->field_at << 4;
    const uint32_t word = site->word_state, changes = model->changes, recent = model->recent;
    const bool text = site->is_text;
    Counter *first =
        gate_counter(model, votes + (1U << 28),
                     text ? word | (words->outcomes & 3) << 16
                          : (site->trusts & 0x3f) | (changes & 7) << 8 |
                                (unsigned)(counter_chance(*gate) < CHANCE_ONE / 32) << 12);
    if (counter_is_sure(*first, SURE_DOUBT)) {
        differs = coder_counted(&model->lane->coder, first, differs);
        counter_learn(&model->lane->coder, gate, differs, COUNTER_MOST);
        return differs;
    }
    Counter *const counters[] = {
        gate,
        first,
        counter_for(model, 2, leading, changes),
        counter_for(model, 3, leading, (recent & 0xffffff) | (uint32_t)*old << 24),
        counter_for(model, 4, leading | (changes & 1) << 8, bytes_load32(old)),
        text ? counter_for(model, 5, word | words->age << 16, words->outcomes & 0xff)
             : counter_for(model, 6, votes, (recent & 0xff) | field_shape(old) << 8),
        text ? counter_for(model, 7, word ? words->hash : *old, word | (words->outcomes & 3) << 16)
             : counter_for(model, 8, leading | (changes & 0xff) << 8,
                           bytes_load32(old - 1) & 0xffff),
        text ? counter_for(model, 9, (word & 0x7f) | words->age << 8, bytes_load32(old - 4) >> 8)
             : counter_for(model, 10, against, (model->winners & 0xff) | (changes & 0x808888) << 8),
    };
    return coder_mixed(&model->lane->coder, counters, COUNT_OF(counters),
                       &model->differs_weights[text][model->field_at][against & 1],
                       (Pace){.count_limit = 127, .rate = 12, .eager = 2}, differs);
}

static bool code_is_guess(EditModel *model, const Site *site, unsigned guess, uint32_t open,
                          bool right)
{
    const WordModel *words = &model->words;
    const uint8_t byte = site->guesses[guess], difference = (uint8_t)(byte - *site->old);
    const uint32_t votes = votes_for(site, byte) | model->field_at << GUESSES;
    const bool text = site->is_text;
    Counter *first = gate_counter(model, votes | open << 16 | 1U << 29,
                                  text ? site->word_state : site->trusts & 0xff);
    if (counter_is_sure(*first, SURE_DOUBT / 2))
        return coder_counted(&model->lane->coder, first, right);
    Counter *const counters[] = {
        first,
        counter_for(model, 12, votes, model->recent & 0xffff),
        text ? counter_for(model, 13, votes | words->age << 16,
                           (words->outcomes & 0x3f) | site->word_state << 8)
             : counter_for(model, 14, votes, model->winners & 0xfff),
        counter_for(model, 15, model->field_at, difference | (uint32_t)model->last_difference << 8),
        counter_for(model, 16, guess, byte | (uint32_t)*site->old << 8),
        counter_for(model, 17, votes | model->agreed << 16, model->changes & 0xffff),
    };
    return coder_mixed(&model->lane->coder, counters, COUNT_OF(counters),
                       &model->guess_weights[text][guess],
                       (Pace){.count_limit = 60, .rate = 8, .eager = 1}, right);
}

/* Text is spelled as it is, and anything else as its difference. */
static uint8_t code_unguessed(EditModel *model, const Site *site, uint8_t byte)
{
    const uint8_t *old = site->old;
    const bool text = site->is_text;
    const uint32_t recent = model->recent, place = text ? site->word_state & 0x3f : model->field_at;
    const uint8_t origin = text ? 0 : *old;
    const uint8_t rival = text ? site->guesses[GUESS_WORD]
                               : (uint8_t)(site->guesses[GUESS_ADDRESS + ADDRESS_MATCHED] - origin);
    const uint32_t contexts[] = {
        place,
        *old | place << 8,
        model->last_difference | (model->changes & 0xf) << 8,
        text ? model->last_unguessed | place << 8 : model->last_unguessed_difference | place << 8,
        (recent & 0xff) | (uint32_t)origin << 8,
        text ? recent & 0xffffff : (recent & 0xffff) | (uint32_t)origin << 16,
        rival | place << 8,
        text ? (uint8_t)(*old + model->last_unguessed_difference) : bytes_load32(old) & 0xffff,
    };
    const unsigned symbol = (uint8_t)(byte - origin);
    uint32_t node = 1, half = 1;
    Bucket *buckets[COUNT_OF(contexts)];
    for (int at = 7; at >= 0; at--) {
        if (at % 4 == 3) {
            bucket_table_find(&model->buckets, contexts, COUNT_OF(contexts),
                              node | (unsigned)text << 5, buckets);
            half = 1;
        }
        Counter *counters[COUNT_OF(contexts)];
        for (uint32_t i = 0; i < COUNT_OF(contexts); i++)
            counters[i] = &buckets[i]->nodes[half - 1];
        const bool bit = coder_mixed(&model->lane->coder, counters, COUNT_OF(counters),
                                     &model->byte_weights[text][text ? place >> 3 & 3 : place],
                                     (Pace){.count_limit = 10, .rate = 8}, symbol >> at & 1);
        node = node << 1 | bit;
        half = half << 1 | bit;
    }
    byte = (uint8_t)(node + origin);
    if (!text || (place >> 3 & 3) == 0) {
        model->last_unguessed = byte;
        model->last_unguessed_difference = (uint8_t)(byte - *old);
    }
    return byte;
}

/* Codes a byte that is known to differ. */
static uint8_t code_replacement(EditModel *model, const Site *site, uint8_t byte)
{
    uint32_t open = site->offered & ~votes_for(site, *site->old);
    unsigned guess = 0;
    for (; guess < GUESSES; guess++) {
        if ((open >> guess & 1) == 0)
            continue;
        if (code_is_guess(model, site, guess, open, byte == site->guesses[guess]))
            break;
        open &= ~votes_for(site, site->guesses[guess]);
    }
    byte = guess < GUESSES ? site->guesses[guess] : code_unguessed(model, site, byte);
    if (model->field_at == 0)
        model->winners = model->winners << 4 | guess;
    model->agreed = votes_for(site, byte);
    model->last_difference = (uint8_t)(byte - *site->old);
    return byte;
}

/* A field begins at an edit, or where a trusted guess changes only its higher bytes. */
static bool begins_field(const EditModel *model, uint8_t byte)
{
    if (byte != (uint8_t)model->field.old)
        return true;
    const FieldGuesses *guesses = &model->field_guesses;
    for (unsigned kind = 0; kind <= ADDRESS_MATCHED; kind++)
        if (guesses->trusts[kind] > 1)
            return guesses->values[kind] != model->field.old &&
                   (uint8_t)guesses->values[kind] == byte;
    return false;
}

static void advance_field(EditModel *model, uint8_t byte)
{
    FieldGuesses *guesses = &model->field_guesses;
    const unsigned shift = 8 * model->field_at;
    model->field_value = model->field_value >> 8 | (uint32_t)byte << 24;
    for (unsigned kind = 0; kind < ADDRESS_KINDS; kind++) {
        if ((uint8_t)(guesses->values[kind] >> shift) == byte)
            continue;
        /* These are seldom far out, so their higher bytes remain worth having. */
        const bool near = kind == ADDRESS_MATCHED || kind == ADDRESS_NEAR_VALUE;
        if (near && shift == 0 && guesses->trusts[kind] > 0) {
            guesses->values[kind] += ((byte - guesses->values[kind] + 128) & 0xff) - 128;
            guesses->trusts[kind] = 1;
        } else {
            guesses->trusts[kind] = 0;
        }
    }
    model->field_at = (model->field_at + 1) % FIELD_BYTES;
    if (model->field_at == 0 && model->field_value != model->field.old)
        address_learn(model->addresses, &model->field, model->field_value);
}

/* `place` has the byte's offset in the base, and its match's shift. */
static uint8_t code_byte(EditModel *model, const uint8_t *old, Field place, uint8_t byte)
{
    if (!word_is_open(&model->words) && is_word_byte(*old) && is_text(old))
        word_start(&model->words, old);
    Site site = {.old = old, .is_text = is_text(old), .word_state = word_state(&model->words)};
    Counter *gate = gate_for(model, &site);
    const bool in_field = model->field_at > 0;
    const bool quiet = !in_field && counter_chance(*gate) < QUIET_CHANCE;
    if (quiet && !coder_counted(&model->lane->coder, gate, byte != *old))
        return *old;
    if (!in_field && !site.is_text) {
        model->field = place;
        model->field.old = bytes_load32(old);
        address_guess(model->addresses, &model->field, &model->field_guesses);
    }
    gather_guesses(model, &site);
    if (in_field)
        gate = gate_counter(model, model->field_at | 1U << 30, model->changes & 0xff);
    byte = quiet || code_differs(model, &site, gate, byte != *old)
               ? code_replacement(model, &site, byte)
               : *old;
    *site.replacement = (uint8_t)(byte - *old);
    if (in_field || (!site.is_text && begins_field(model, byte)))
        advance_field(model, byte);
    return byte;
}

/* The next edit to encode, if it lies before `end`. */
static const Edit *pending_edit(const EditModel *model, uint32_t end)
{
    const Edits *edits = &model->lane->segment->edits;
    if (model->decoded || model->next_edit == edits->count)
        return NULL;
    const Edit *edit = &edits->items[model->next_edit];
    return edit->target < end ? edit : NULL;
}

/* `block` is a part of a match. Unless it `continues` the last one, the contexts start over. */
static bool code_block(EditModel *model, const Match *block, bool continues, Error *error)
{
    uint8_t window[MARGIN + BLOCK_BYTES + MARGIN], differences[BLOCK_BYTES] = {0};
    if (!lane_check(model->lane, error) || !lane_read(model->lane, (int64_t)block->base - MARGIN,
                                                      window, block->size + 2 * MARGIN, error))
        return false;
    const uint8_t *old = window + MARGIN;
    if (!continues) {
        model->recent = __builtin_bswap32(bytes_load32(old - 4));
        model->changes = model->field_at = model->words.size = 0;
    }
    for (const Edit *edit; (edit = pending_edit(model, block->target + block->size));
         model->next_edit++)
        differences[edit->target - block->target] = edit->difference;
    for (uint32_t i = 0; i < block->size; i++) {
        const Field place = {.base = block->base + i,
                             .shift = block->target - (uint32_t)block->base};
        const uint8_t byte = code_byte(model, old + i, place, (uint8_t)(old[i] + differences[i]));
        const uint8_t difference = (uint8_t)(byte - old[i]);
        word_advance(&model->words, difference);
        model->recent = model->recent << 8 | byte;
        model->changes = model->changes << 1 | (difference != 0);
        if (difference == 0 || !model->decoded)
            continue;
        if (model->decoded->count == SEGMENT_MOST_EDITS)
            return error_format(error, "a segment of the delta has too many edits");
        array_push(model->decoded, (Edit){block->target + i, difference});
    }
    return true;
}

static bool code_match(EditModel *model, const Match *match, Error *error)
{
    for (uint32_t at = 0; at < match->size; at += BLOCK_BYTES) {
        const Match block = {.base = match->base + at,
                             .target = match->target + at,
                             .size = MIN(match->size - at, BLOCK_BYTES)};
        const unsigned length = block.size == match->size ? 0 : 1 + block.size / (BLOCK_BYTES / 2);
        Counter *counter = &model->block_counters[at == 0][length][model->blocks & 15];
        const bool continues = at > 0 && (model->blocks & 1);
        const bool has_edits = coder_counted(
            &model->lane->coder, counter, pending_edit(model, block.target + block.size) != NULL);
        model->blocks = model->blocks << 1 | has_edits;
        if (has_edits && !code_block(model, &block, continues, error))
            return false;
    }
    return true;
}

bool lane_code_edits(Lane *lane, Edits *decoded, Error *error)
{
    const Matches *matches = &lane->segment->matches;
    uint64_t bytes = 0;
    for (size_t i = 0; i < matches->count; i++)
        bytes += matches->items[i].has_edits ? matches->items[i].size : 0;
    if (bytes == 0)
        return true;
    EditModel model = {.lane = lane,
                       .decoded = decoded,
                       .addresses = address_model_new(matches, bytes),
                       .counter_bits = table_bits(bytes * 16, 21),
                       .buckets =
                           bucket_table_new(table_bits(MIN(bytes, 1 << 14) + bytes / 64, 16)),
                       .gate_bits = table_bits(bytes * 4, 18)};
    word_model_init(&model.words, bytes);
    model.counters = memory_zeroed((size_t)1 << model.counter_bits, sizeof *model.counters);
    model.gates = memory_zeroed((size_t)1 << model.gate_bits, sizeof *model.gates);
    model.replacements = memory_zeroed((size_t)1 << model.gate_bits, 1);
    bool ok = true;
    for (size_t i = 0; ok && i < matches->count; i++)
        ok = !matches->items[i].has_edits || code_match(&model, &matches->items[i], error);
    address_model_free(model.addresses);
    word_model_free(&model.words);
    memory_free(model.counters);
    memory_free(model.gates);
    bucket_table_free(&model.buckets);
    memory_free(model.replacements);
    return ok;
}
