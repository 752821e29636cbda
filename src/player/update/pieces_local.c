/* Finding the wanted pieces in the files that an install has. */
#include "core/base/scope.h"
#include "player/update/pieces_state.h"

typedef struct {
    PiecesInput *input;
    Beneath *beneath; /* by thread */
    Lock lock;        /* of the input's `local` */
} Search;

static void offer(PiecesInput *input, const ListingPiece *piece, const char *path, uint64_t offset)
{
    const ListingPiece *wanted = pieces_find(&input->wanted, piece);
    if (wanted && !input->local[wanted - input->wanted.items].path)
        input->local[wanted - input->wanted.items] = (LocalPiece){path, offset};
}

static void offer_file(PiecesInput *input, const char *path, const ListingPiece *pieces,
                       size_t count)
{
    uint64_t offset = 0;
    for (size_t i = 0; i < count; offset += pieces[i++].size)
        offer(input, &pieces[i], path, offset);
}

/* Damage may move a cut, and so hide a sound piece from pieces_cut. Here it hides only its own. */
static bool search_in_place(Search *search, const ListingEntry *entry, Source *content,
                            size_t *missed, Error *error)
{
    PiecesInput *input = search->input;
    uint8_t *bytes = memory_alloc(PIECE_MOST_BYTES);
    uint64_t offset = 0;
    bool ok = true;
    *missed = 0;
    for (uint32_t i = 0; ok && i < entry->piece_count; i++) {
        const ListingPiece *piece = &input->request.listing->pieces.items[entry->first_piece + i];
        ok = source_read(content, offset, bytes, piece->size, error) &&
             work_advance(input->request.work, 0, piece->size, error);
        if (ok && piece_hash_bytes(bytes, piece->size) == piece->hash) {
            lock_take(&search->lock);
            offer(input, piece, entry->path, offset);
            lock_release(&search->lock);
        } else {
            ++*missed;
        }
        offset += piece->size;
    }
    memory_free(bytes);
    return ok;
}

static bool search_anywhere(Search *search, const char *path, Source *content, Error *error)
{
    Pieces pieces = {0};
    const bool ok = pieces_cut(content, &pieces, NULL, search->input->request.work, error);
    lock_take(&search->lock);
    offer_file(search->input, path, pieces.items, pieces.count);
    lock_release(&search->lock);
    array_free(&pieces);
    return ok;
}

static bool search_file(Search *search, const char *path, const ListingEntry *entry,
                        Beneath *beneath, Error *error)
{
    const Install *install = search->input->request.install;
    Seen seen;
    if (!install_look(install, beneath, path, &seen, error))
        return false;
    if (seen.kind != SEEN_FILE)
        return true;
    Source *content = NULL;
    size_t missed = SIZE_MAX;
    bool ok = beneath_open(beneath, install->path, path, &content, error);
    if (ok && entry && entry->piece_count > 1 && entry->size == content->size)
        ok = search_in_place(search, entry, content, &missed, error);
    if (ok && missed > 1)
        ok = search_anywhere(search, path, content, error);
    source_release(content);
    return ok;
}

static size_t entry_number(const PiecesInput *input, const ListingEntry *entry)
{
    return (size_t)(entry - input->request.listing->entries.items);
}

/* What an action removes or replaces may hold pieces, also of a file at another path. */
static bool search_action(void *context, size_t index, unsigned thread, Error *error)
{
    Search *search = context;
    const PiecesInput *input = search->input;
    const char *path = input->actions.items[index].path;
    const ListingEntry *entry = listing_find(input->request.listing, path);
    const bool may_hold = !entry || input->found[entry_number(input, entry)] == FOUND_OTHER_CONTENT;
    return (!may_hold || search_file(search, path, entry, &search->beneath[thread], error)) &&
           work_advance(input->request.work, 1, 0, error);
}

static void list_wanted(PiecesInput *input)
{
    const Listing *listing = input->request.listing;
    for (size_t i = input->removals; i < input->actions.count; i++) {
        const ListingEntry *entry = listing_find(listing, input->actions.items[i].path);
        for (uint32_t at = 0; at < entry->piece_count; at++)
            array_push(&input->wanted, listing->pieces.items[entry->first_piece + at]);
    }
    pieces_sort_unique(&input->wanted);
    input->local = memory_zeroed(input->wanted.count + 1, sizeof *input->local);
}

bool pieces_find_local(PiecesInput *input, Error *error)
{
    const PiecesRequest *request = &input->request;
    list_wanted(input);
    if (input->wanted.count == 0)
        return true;
    for (size_t i = 0; i < request->listing->entries.count; i++) {
        const ListingEntry *entry = &request->listing->entries.items[i];
        if (input->found[i] == FOUND_RIGHT || input->found[i] == FOUND_OTHER_MODE)
            offer_file(input, entry->path, request->listing->pieces.items + entry->first_piece,
                       entry->piece_count);
    }
    Search search = {.input = input,
                     .beneath = beneath_for_threads(request->install->root, request->work)};
    lock_init(&search.lock);
    work_begin(request->work, "looking for pieces", input->actions.count, 0);
    const bool ok = work_each(request->work, input->actions.count, search_action, &search, error);
    lock_destroy(&search.lock);
    beneath_free_all(search.beneath);
    return ok;
}

const LocalPiece *pieces_local(const PiecesInput *input, const ListingPiece *piece)
{
    const ListingPiece *wanted = pieces_find(&input->wanted, piece);
    const LocalPiece *local = wanted ? &input->local[wanted - input->wanted.items] : NULL;
    return local && local->path ? local : NULL;
}
