#include "core/expand/lzma_window.h"

#include <zlib.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"

enum {
    HASHED_BYTES = 4,
    PAIR_HEADS = 1 << 10,
    TRIPLE_HEADS = 1 << 16,
    FEWEST_ROOTS = 1 << 16,
    FARTHEST_SEARCH = 4 << 20, /* the tree takes eight times this */
    BYTES_AHEAD = LZMA_LOOKAHEAD + 2 * LZMA_LONGEST,
    LEAST_READ_BYTES = 1 << 16,
};

typedef uint32_t Link; /* a position plus one, or 0 */

typedef struct {
    Link lesser, greater;
} Branches;

typedef struct LzmaIndex {
    uint32_t next;  /* the first position that is not in it */
    uint32_t reach; /* the greatest distance */
    uint32_t root_mask;
    unsigned depth; /* the most nodes that a search visits */
    Link pairs[PAIR_HEADS], triples[TRIPLE_HEADS], *roots;
    Branches *tree; /* a ring of reach + 1, in which `next` has the place `turn` */
    uint32_t turn;
    LzmaToken *lists; /* a ring of LZMA_LOOKAHEAD, each with room for depth + 2 */
    uint8_t counts[LZMA_LOOKAHEAD];
    const z_crc_t *scatter;
} Index;

typedef struct {
    const uint8_t *here;
    unsigned limit;
    LzmaToken *found;
    unsigned count;
} Search;

void lzma_window_start(LzmaWindow *window, Source *content, uint32_t dictionary, unsigned enough)
{
    const uint32_t size = (uint32_t)content->size, searched = MIN(dictionary, FARTHEST_SEARCH);
    uint32_t roots = FEWEST_ROOTS;
    while (2 * roots < searched)
        roots *= 2;
    Index *index = memory_zeroed(1, sizeof *index);
    index->reach = MIN(searched, size);
    index->root_mask = roots - 1;
    index->depth = 16 + enough / 2;
    index->roots = memory_zeroed(roots, sizeof *index->roots);
    index->tree = memory_zeroed(index->reach + 1, sizeof *index->tree);
    index->lists =
        memory_zeroed(MIN(size + 1ULL, LZMA_LOOKAHEAD), (index->depth + 2) * sizeof *index->lists);
    index->scatter = get_crc_table();
    *window = (LzmaWindow){.content = content, .size = size, .enough = enough, .index = index};
    window->dictionary = MIN(dictionary, size);
    window->capacity = window->dictionary + window->dictionary / 4 + BYTES_AHEAD + LEAST_READ_BYTES;
    window->bytes = memory_alloc(window->capacity);
}

void lzma_window_free(LzmaWindow *window)
{
    if (window->index) {
        memory_free(window->index->roots);
        memory_free(window->index->tree);
        memory_free(window->index->lists);
    }
    memory_free(window->index);
    memory_free(window->bytes);
}

/* 0 if the link is empty or out of reach. */
static uint32_t distance_to(const Index *index, Link link)
{
    const uint32_t distance = index->next + 1 - link;
    return link != 0 && distance <= index->reach ? distance : 0;
}

static void offer(Search *search, uint32_t distance, unsigned length, unsigned shortest)
{
    if (length >= shortest &&
        (search->count == 0 || length > search->found[search->count - 1].length))
        search->found[search->count++] = (LzmaToken){distance, (uint16_t)length, LZMA_MATCH};
}

static void search_head(const Index *index, Link *head, unsigned shortest, Search *search)
{
    const uint32_t distance = distance_to(index, *head);
    *head = index->next + 1;
    if (distance > 0 && (search->count == 0 || search->found[0].distance != distance))
        offer(search, distance, lzma_agreement(search->here, distance, 0, search->limit), shortest);
}

/* The new position becomes the root, and the old tree is split beneath it on the way down. */
static void search_tree(Index *index, Link *root, Search *search)
{
    Link link = *root;
    *root = index->next + 1;
    Link *lesser = &index->tree[index->turn].lesser, *greater = &index->tree[index->turn].greater;
    unsigned lesser_length = 0, greater_length = 0;
    Branches rest = {0};
    uint32_t distance = 0;
    for (unsigned left = index->depth; left > 0 && (distance = distance_to(index, link)); left--) {
        Branches *node =
            &index->tree[index->turn - distance + (distance > index->turn ? index->reach + 1 : 0)];
        const unsigned length = lzma_agreement(search->here, distance,
                                               MIN(lesser_length, greater_length), search->limit);
        offer(search, distance, length, HASHED_BYTES);
        if (length == search->limit) {
            rest = *node;
            break;
        }
        if ((search->here - distance)[length] < search->here[length]) {
            *lesser = link;
            lesser = &node->greater;
            lesser_length = length;
            link = *lesser;
        } else {
            *greater = link;
            greater = &node->lesser;
            greater_length = length;
            link = *greater;
        }
    }
    *lesser = rest.lesser;
    *greater = rest.greater;
}

static LzmaToken *list_at(const Index *index, uint32_t position)
{
    return index->lists + (size_t)(position % LZMA_LOOKAHEAD) * (index->depth + 2);
}

static void index_until(LzmaWindow *window, uint32_t end)
{
    for (Index *index = window->index; index->next < end; index->next++) {
        const uint8_t *here = lzma_window_at(window, index->next);
        Search search = {.here = here,
                         .limit = MIN(window->enough, window->size - index->next),
                         .found = list_at(index, index->next)};
        if (search.limit >= HASHED_BYTES) {
            const uint32_t pair = index->scatter[here[0]] ^ here[1];
            const uint32_t triple = pair ^ (uint32_t)here[2] << 8;
            const uint32_t quad = triple ^ index->scatter[here[3]] << 5;
            search_head(index, &index->pairs[pair % PAIR_HEADS], 2, &search);
            search_head(index, &index->triples[triple % TRIPLE_HEADS], 3, &search);
            search_tree(index, &index->roots[quad & index->root_mask], &search);
        }
        index->counts[index->next % LZMA_LOOKAHEAD] = (uint8_t)search.count;
        index->turn = index->turn == index->reach ? 0 : index->turn + 1;
    }
}

LzmaMatches lzma_window_matches(LzmaWindow *window, uint32_t position)
{
    index_until(window, position + 1);
    return (LzmaMatches){list_at(window->index, position),
                         window->index->counts[position % LZMA_LOOKAHEAD]};
}

bool lzma_window_move(LzmaWindow *window, uint32_t position, Error *error)
{
    index_until(window, position);
    if (window->end == window->size || window->end - position >= BYTES_AHEAD)
        return true;
    const uint32_t start = position - MIN(position, window->dictionary), kept = window->end - start;
    const uint32_t added = MIN(window->capacity - kept, window->size - window->end);
    memmove(window->bytes, lzma_window_at(window, start), kept);
    window->start = start;
    window->end += added;
    return source_read(window->content, window->end - added, window->bytes + kept, added, error);
}
