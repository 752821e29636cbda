#include "core/deflate/predictor.h"

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/deflate/tables.h"

enum {
    MOST_EMPTIES = 16,
    USUAL_HASH_BITS = 15,
    LONG_STREAM_BYTES = 4096,
    FIRST_LITERAL_PRICE = 8,
    FIRST_OTHER_PRICE = 5,
};

/* How the last piece ended. */
typedef enum {
    ENDED_FULL,
    ENDED_EARLY,
    ENDED_BARE, /* stored, without a prediction of its tokens */
    ENDED_EMPTY,
} Ending;

static bool damaged(Error *error)
{
    return error_format(error, "damaged: the corrections to a deflate stream are malformed");
}

static bool unfit(Error *error)
{
    return error_format(error, "a deflate stream was not made with these settings");
}

Predictor *predictor_new(Source *content, Prediction prediction, Buffer *out, Cursor in)
{
    Predictor *predictor = memory_zeroed(1, sizeof *predictor);
    predictor->prediction = prediction;
    predictor->block.tokens = piece_tokens_new(content->size);
    history_start(&predictor->history, content,
                  prediction.enough ? USUAL_HASH_BITS : prediction.settings.memory_level + 7U);
    corrections_start(&predictor->corrections, out, in, content->size);
    if (prediction.enough == 0) {
        chained_start(&predictor->chained, &predictor->history, prediction.settings);
        predictor->bare_size = prediction.settings.level == 0 ? UINT16_MAX : 0;
        return predictor;
    }
    corrections_engage(&predictor->corrections);
    predictor->modelled =
        modelled_new(&predictor->history, &predictor->corrections, prediction.enough);
    BlockCodes *codes = &predictor->last_codes;
    memset(codes->main.lengths, FIRST_OTHER_PRICE, MAIN_SYMBOLS);
    memset(codes->main.lengths, FIRST_LITERAL_PRICE, END_OF_BLOCK);
    memset(codes->distance.lengths, FIRST_OTHER_PRICE, DISTANCE_SYMBOLS);
    predictor->modelled_size = UINT32_MAX;
    return predictor;
}

void predictor_free(Predictor *predictor)
{
    modelled_free(predictor->modelled);
    corrections_free(&predictor->corrections);
    history_free(&predictor->history);
    memory_free(predictor->block.tokens);
    buffer_free(&predictor->block.out);
    memory_free(predictor);
}

static uint64_t bytes_left(const Predictor *predictor)
{
    return predictor->history.size - predictor->history.at;
}

static bool code_flag(Predictor *predictor, Question question, unsigned context, bool expected,
                      bool flag)
{
    return expected !=
           corrections_miss(&predictor->corrections, question, context, flag != expected);
}

/* The size of a piece, which is probably the same as `*last`, or all that is left. */
static bool code_size(Predictor *predictor, uint32_t *last, uint32_t actual, uint32_t most)
{
    const uint32_t left = (uint32_t)MIN(bytes_left(predictor), most);
    Corrections *corrections = &predictor->corrections;
    if (!corrections_miss(corrections, ASK_SIZE, predictor->ending, actual != MIN(*last, left)))
        *last = MIN(*last, left);
    else
        *last = corrections_value(corrections, ASK_SIZE, QUESTION_CONTEXTS - 1, left, actual);
    return *last <= left;
}

/* Whether the encoder has forgotten all before this piece, as after a full flush. */
static bool stands_alone(const Piece *piece)
{
    uint32_t size = 0;
    for (uint32_t i = 0; i < piece->count; i++) {
        if (piece->tokens[i].distance >= MAX(size, 1U))
            return false;
        size += deflate_token_size(piece->tokens[i]);
    }
    return size > piece->count;
}

/* What to do about a miss. An encoder that is flushed, or near its end, sees less far ahead. */
static bool tolerates_token(const Predictor *predictor, const Piece *actual)
{
    const uint64_t at = predictor->history.at;
    return !predictor->is_strict || (at + MATCHER_MARGIN > predictor->start + actual->size &&
                                     (!actual->is_last || at > LONG_STREAM_BYTES));
}

/* A flush can end a block anywhere, but hardly where other settings would. */
static bool tolerates_end(const Predictor *predictor, const Piece *actual, bool ends)
{
    const uint32_t count = predictor->block.count;
    const bool is_round = count >= 127 && ((count & (count + 1)) == 0 || count % 4096 == 0);
    return !predictor->is_strict || (ends && !is_round && actual->form.kind != BLOCK_STORED);
}

static bool correct_token(Predictor *predictor, DeflateToken expected, DeflateToken *token)
{
    Corrections *corrections = &predictor->corrections;
    History *history = &predictor->history;
    if (expected.distance > 0 &&
        !corrections_ask(corrections, ASK_MATCH, expected.value > MATCH_MIN, token->distance > 0)) {
        *token = (DeflateToken){.value = *history_bytes(history, history->at)};
        return true;
    }
    const uint32_t usual = expected.distance > 0 ? expected.value : MATCH_MIN;
    const uint32_t length =
        MATCH_MIN + corrections_value(corrections, ASK_LENGTH, expected.distance > 0,
                                      usual - MATCH_MIN, token->value - (uint32_t)MATCH_MIN);
    if (length > MIN(bytes_left(predictor), MATCH_MAX))
        return false;
    token->value = (uint16_t)length;
    token->distance =
        (uint16_t)history_code_distance(history, corrections, length, token->distance);
    return token->distance > 0;
}

/* A stored block shows no tokens, so it is taken to have had those that are expected. */
static DeflateToken true_token(const Predictor *predictor, const Piece *actual,
                               DeflateToken expected)
{
    const History *history = &predictor->history;
    if (actual->form.kind != BLOCK_STORED)
        return actual->tokens[predictor->block.count];
    if (history->at + deflate_token_size(expected) <= predictor->start + actual->size)
        return expected;
    return (DeflateToken){.value = *history_bytes(history, history->at)};
}

static bool code_chained_token(Predictor *predictor, const Piece *actual, Error *error)
{
    if (!history_look(&predictor->history, error))
        return false;
    const DeflateToken expected = chained_predict(&predictor->chained);
    DeflateToken token =
        predictor->corrections.out ? true_token(predictor, actual, expected) : expected;
    const bool differs = !deflate_tokens_equal(token, expected);
    if (differs && !tolerates_token(predictor, actual))
        return unfit(error);
    const unsigned context = MIN(deflate_token_size(expected), 5U);
    if (corrections_miss(&predictor->corrections, ASK_TOKEN, context, differs) &&
        !correct_token(predictor, expected, &token))
        return damaged(error);
    deflate_block_add(&predictor->block, token);
    chained_accept(&predictor->chained, token);
    return true;
}

static bool code_chained_tokens(Predictor *predictor, const Piece *actual, Error *error)
{
    const DeflateBlock *block = &predictor->block;
    const History *history = &predictor->history;
    if (predictor->ending == ENDED_EMPTY &&
        corrections_miss(&predictor->corrections, ASK_FLOOR, 0, stands_alone(actual)))
        predictor->chained.floor = history->at;
    for (;;) {
        predictor->is_full = chained_block_is_full(&predictor->chained, block, predictor->start);
        if (history->at == history->size || block->count == PIECE_TOKENS)
            return true;
        const bool ends = history->at == predictor->start + actual->size;
        if (ends != predictor->is_full && !tolerates_end(predictor, actual, ends))
            return unfit(error);
        if (code_flag(predictor, ASK_END, predictor->is_full + 2U * (block->count == 0),
                      predictor->is_full, ends))
            return true;
        if (!code_chained_token(predictor, actual, error))
            return false;
    }
}

static bool code_modelled_tokens(Predictor *predictor, const Piece *actual, Error *error)
{
    History *history = &predictor->history;
    DeflateBlock *block = &predictor->block;
    if (!code_size(predictor, &predictor->modelled_size, actual->size, PIECE_TOKENS * MATCH_MAX))
        return damaged(error);
    const uint64_t stop = history->at + predictor->modelled_size;
    route_set_prices(&predictor->modelled->route, &predictor->last_codes);
    while (history->at < stop) {
        DeflateToken token = actual->tokens ? actual->tokens[block->count] : (DeflateToken){0};
        if (!history_look(history, error))
            return false;
        if (block->count == PIECE_TOKENS || !modelled_code(predictor->modelled, stop, &token))
            return damaged(error);
        deflate_block_add(block, token);
        history->at += deflate_token_size(token);
    }
    return true;
}

/* For an encoder that chose the tokens by the prices of their own block. */
static bool code_form_first(Predictor *predictor, const Piece *actual)
{
    BlockForm *form = &predictor->form;
    if (code_flag(predictor, ASK_KIND, BLOCK_DYNAMIC, false, actual->form.kind == BLOCK_FIXED)) {
        form->kind = BLOCK_FIXED;
        deflate_fixed_codes(&predictor->last_codes);
        /* These two are in no dynamic code, which may be predicted from this one. */
        predictor->last_codes.main.lengths[MAIN_SYMBOLS] =
            predictor->last_codes.main.lengths[MAIN_SYMBOLS + 1] = 0;
        return true;
    }
    form->kind = BLOCK_DYNAMIC;
    form->codes = predictor->last_codes;
    const bool ok = tables_code(&predictor->corrections, NULL, &actual->form, form);
    predictor->last_codes = form->codes;
    return ok;
}

static bool code_form_after(Predictor *predictor, const Piece *actual)
{
    Corrections *corrections = &predictor->corrections;
    BlockForm *form = &predictor->form;
    BlockUses uses;
    const uint32_t size = (uint32_t)(predictor->history.at - predictor->start);
    deflate_block_plan(&predictor->block, !predictor->modelled, size, form, &uses);
    const uint32_t kind =
        corrections_value(corrections, ASK_KIND, form->kind, form->kind, actual->form.kind);
    if (kind > BLOCK_DYNAMIC || (kind == BLOCK_STORED && size > UINT16_MAX))
        return false;
    form->kind = (BlockKind)kind;
    const bool ok =
        kind != BLOCK_DYNAMIC ||
        !corrections_miss(corrections, ASK_TABLES, 0, !tables_equal(form, &actual->form)) ||
        tables_code(corrections, &uses, &actual->form, form);
    if (predictor->modelled && size > 0)
        predictor->last_codes = form->codes;
    return ok;
}

static bool code_tokens_and_form(Predictor *predictor, const Piece *actual, Error *error)
{
    const bool has_form = predictor->goes_on, is_form_first = predictor->prediction.has_own_prices;
    if (!has_form && is_form_first && !code_form_first(predictor, actual))
        return damaged(error);
    if (!(predictor->modelled ? code_modelled_tokens : code_chained_tokens)(predictor, actual,
                                                                            error))
        return false;
    predictor->ending = predictor->is_full ? ENDED_FULL : ENDED_EARLY;
    return has_form || is_form_first || code_form_after(predictor, actual) || damaged(error);
}

static bool code_content(Predictor *predictor, const Piece *actual, Error *error)
{
    const bool only_stores = !predictor->modelled && predictor->prediction.settings.level == 0;
    const bool is_bare = actual->form.kind == BLOCK_STORED &&
                         (only_stores || predictor->modelled || actual->size == 0);
    if (predictor->is_strict && only_stores && !is_bare && actual->size > 0)
        return unfit(error);
    if (predictor->goes_on ||
        !code_flag(predictor, ASK_BARE, predictor->ending, only_stores, is_bare))
        return code_tokens_and_form(predictor, actual, error);
    if (!code_size(predictor, &predictor->bare_size, actual->size, UINT16_MAX))
        return damaged(error);
    predictor->history.at += predictor->bare_size;
    predictor->form.kind = BLOCK_STORED;
    predictor->ending = ENDED_BARE;
    return true;
}

/* A full block is followed by an empty one, unless its last literal was held back until the end. */
static bool expects_last(const Predictor *predictor)
{
    const DeflateBlock *block = &predictor->block;
    return bytes_left(predictor) == 0 &&
           (!predictor->is_full ||
            (predictor->chained.is_lazy && block->tokens[block->count - 1].distance == 0));
}

static bool code_piece(Predictor *predictor, const Piece *actual, Error *error)
{
    Corrections *corrections = &predictor->corrections;
    predictor->start = predictor->history.at;
    predictor->is_full = false;
    deflate_block_clear(&predictor->block);
    if (!history_look(&predictor->history, error) || !code_content(predictor, actual, error) ||
        !history_look(&predictor->history, error))
        return false;
    const bool is_empty = predictor->history.at == predictor->start;
    const bool is_stored = predictor->form.kind == BLOCK_STORED;
    predictor->empties = is_empty ? predictor->empties + 1 : 0;
    if (is_empty)
        predictor->ending = ENDED_EMPTY;
    if (!predictor->goes_on)
        predictor->is_last = code_flag(predictor, ASK_LAST, bytes_left(predictor) == 0,
                                       expects_last(predictor), actual->is_last);
    predictor->goes_on = !is_stored && predictor->block.count == PIECE_TOKENS;
    if (is_stored)
        predictor->form.padding =
            corrections_value(corrections, ASK_PADDING, 0, 0, actual->form.padding) & 127;
    predictor->has_ended = predictor->is_last && !predictor->goes_on;
    if (predictor->has_ended)
        predictor->end_padding =
            corrections_value(corrections, ASK_PADDING, 1, 0, actual->end_padding) & 127;
    const bool ok =
        predictor->empties <= MOST_EMPTIES && !corrections_overrun(corrections) &&
        (!predictor->has_ended || (bytes_left(predictor) == 0 && corrections_finish(corrections)));
    return ok || damaged(error);
}

bool predictor_describe(Predictor *predictor, const Piece *actual, Error *error)
{
    return code_piece(predictor, actual, error);
}

bool predictor_rebuild(Predictor *predictor, Sink sink, Error *error)
{
    DeflateBlock *block = &predictor->block;
    const bool has_started = predictor->goes_on;
    if (!code_piece(predictor, &predictor->nothing, error))
        return false;
    const History *history = &predictor->history;
    const bool is_stored = predictor->form.kind == BLOCK_STORED;
    if (!has_started)
        deflate_block_put_start(block, &predictor->form, predictor->is_last);
    deflate_block_put_body(block, &predictor->form,
                           is_stored ? history_bytes(history, predictor->start) : NULL,
                           (uint32_t)(history->at - predictor->start), !predictor->goes_on);
    if (predictor->has_ended)
        deflate_block_pad(block, predictor->end_padding);
    const bool ok =
        block->out.size == 0 || sink_write(sink, block->out.bytes, block->out.size, error);
    buffer_truncate(&block->out, 0);
    return ok;
}
