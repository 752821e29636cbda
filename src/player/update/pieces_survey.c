/* Comparing an install with a listing, and the actions that make up the difference. */

#include "core/base/text.h"
#include "core/feed/blocks.h"
#include "core/feed/tiny_files.h"
#include "core/io/path.h"
#include "player/update/pieces_state.h"

typedef struct {
    PiecesInput *input;
    Beneath *beneath;         /* by thread */
    ARRAY(const char *) only; /* sorted */
    Digest *digests;          /* by entry: what the install has, if its kind and size are right */
} Survey;

static bool has_path(const void *sorted, size_t count, const char *path)
{
    return count > 0 && bsearch((const void *)&path, sorted, count, sizeof path, order_texts);
}

static bool is_asked_for(const Survey *survey, const char *path)
{
    return !survey->input->request.only ||
           has_path((const void *)survey->only.items, survey->only.count, path);
}

static bool compare(const PiecesRequest *request, Beneath *beneath, const ListingEntry *entry,
                    const Seen *seen, Found *found, Digest *digest, Error *error)
{
    static const SeenKind kinds[] = {
        [LISTED_FILE] = SEEN_FILE, [LISTED_LINK] = SEEN_LINK, [LISTED_FOLDER] = SEEN_FOLDER};
    const bool is_file = entry->kind == LISTED_FILE;
    *found = is_file && seen->kind == SEEN_FILE ? FOUND_OTHER_CONTENT : FOUND_WRONG;
    if (entry->kept && seen->kind != SEEN_NOTHING && seen->kind != SEEN_BLOCKED &&
        seen->kind != SEEN_FOLDER) {
        *found = FOUND_PLAYERS;
        return true;
    }
    if (seen->kind != kinds[entry->kind] || (is_file && seen->size != entry->size))
        return true;
    if (entry->kind == LISTED_FOLDER) {
        *found = FOUND_RIGHT;
        return true;
    }
    if (!install_digest(request->install, beneath, entry->path, seen->kind, DIGEST_SHA256, digest,
                        request->work, error))
        return false;
    const Digest expected =
        is_file ? entry->sha256 : digest_of_bytes(DIGEST_SHA256, entry->target, entry->size);
    const OsDisk *disk = &request->install->disk;
    const bool has_other_mode = is_file && !entry->mode_unknown &&
                                (disk->is_native || disk->may_store_modes) &&
                                entry->executable != seen_is_executable(seen);
    /* A tiny file passes until judge_tiny_files. */
    if (entry->tiny || digest_equal(digest, &expected))
        *found = has_other_mode ? FOUND_OTHER_MODE : FOUND_RIGHT;
    return true;
}

static bool survey_entry(void *context, size_t index, unsigned thread, Error *error)
{
    const Survey *survey = context;
    const PiecesRequest *request = &survey->input->request;
    const ListingEntry *entry = &request->listing->entries.items[index];
    if (!is_asked_for(survey, entry->path))
        return true;
    Seen seen;
    Found found = FOUND_WRONG;
    /* The update's own check refuses by name what this system cannot hold. */
    const bool ok =
        path_fault_on_disk(entry->path) ||
        (install_look(request->install, &survey->beneath[thread], entry->path, &seen, error) &&
         compare(request, &survey->beneath[thread], entry, &seen, &found, &survey->digests[index],
                 error));
    survey->input->found[index] = (uint8_t)found;
    return ok && work_advance(request->work, 1, 0, error);
}

static bool get_block(void *context, const ListingBlock *block, Buffer *stored, Error *error)
{
    const PiecesRequest *request = context;
    const RemotePart part = pieces_part_of(request->listing, block);
    return remote_get_part(request->remote, &part, stored, error);
}

/* A tiny file may have become the player's. Its neighbours are then judged with the feed's copy. */
static bool hash_players_files(const Survey *survey, const TinyFiles *files, Error *error)
{
    const Listing *listing = survey->input->request.listing;
    BlockCache cache = {.listing = listing, .read = get_block, .context = &survey->input->request};
    bool is_any_judged = false, ok = true;
    for (size_t i = 0; i < files->count; i++)
        is_any_judged |= survey->input->found[files->entries[i]] == FOUND_RIGHT ||
                         survey->input->found[files->entries[i]] == FOUND_OTHER_MODE;
    for (size_t i = 0; ok && is_any_judged && i < files->count; i++) {
        const ListingEntry *entry = &listing->entries.items[files->entries[i]];
        const ListingPiece *piece = &listing->pieces.items[entry->first_piece];
        const uint8_t *bytes = NULL;
        if (!entry->kept)
            continue;
        ok = block_cache_piece(&cache, piece, &bytes, error);
        if (ok)
            survey->digests[files->entries[i]] = digest_of_bytes(DIGEST_SHA256, bytes, piece->size);
    }
    block_cache_free(&cache);
    return ok;
}

/* It is not known which of them are wrong. Staging will drop those that it finds to be right. */
static bool judge_tiny_files(void *context, const TinyFiles *files, Error *error)
{
    const Survey *survey = context;
    if (!hash_players_files(survey, files, error))
        return false;
    const ListingBlock *block = &survey->input->request.listing->blocks.items[files->block];
    const Digest hash = tiny_files_hash(files, survey->digests);
    const bool are_right = digest_equal(&hash, &block->tiny_sha256);
    for (size_t i = 0; !are_right && i < files->count; i++) {
        uint8_t *found = &survey->input->found[files->entries[i]];
        if (*found == FOUND_RIGHT || *found == FOUND_OTHER_MODE)
            *found = FOUND_OTHER_CONTENT;
    }
    return true;
}

static bool add_removal(const Survey *survey, const RetiredPath *retired, Error *error)
{
    PiecesInput *input = survey->input;
    if (retired->was & RETIRED_KEPT || !is_asked_for(survey, retired->path) ||
        path_fault_on_disk(retired->path) || listing_find(input->request.listing, retired->path))
        return true;
    Seen seen;
    if (!install_look(input->request.install, survey->beneath, retired->path, &seen, error))
        return false;
    const bool is_folder = seen.kind == SEEN_FOLDER;
    if (is_folder
            ? !(retired->was & RETIRED_FOLDER)
            : !(retired->was & RETIRED_FILE) || (seen.kind != SEEN_FILE && seen.kind != SEEN_LINK))
        return true;
    Action action = action_new(is_folder ? ACTION_DELETE_FOLDER : ACTION_DELETE, retired->path);
    action.forced = !is_folder;
    array_push(&input->actions, action);
    Place place;
    input->changes += !is_folder || (beneath_find(survey->beneath, retired->path, &place) &&
                                     path_is_empty_folder(place.folder, place.leaf));
    return true;
}

static Action action_for(const ListingEntry *entry)
{
    static const ActionKind kinds[] = {
        [LISTED_FILE] = ACTION_ADD, [LISTED_LINK] = ACTION_LINK, [LISTED_FOLDER] = ACTION_FOLDER};
    const bool is_file = entry->kind == LISTED_FILE;
    Action action =
        action_new(is_file && entry->kept ? ACTION_KEEP : kinds[entry->kind], entry->path);
    action.forced = !entry->kept;
    action.kept = entry->kept;
    action.target = entry->target;
    if (is_file) {
        action.new_hash = entry->sha256;
        action.new_size = entry->size;
        action.executable = entry->executable;
        action.keeps_mode = entry->mode_unknown;
    }
    return action;
}

static char *fold(const char *path)
{
    Buffer folded = {0};
    text_fold(&folded, path);
    return buffer_take_text(&folded);
}

/*
 * Where a disk takes a retired path for a listed one, removing the first would remove both. The
 * update sees that if it has an action for each.
 */
static bool is_namesake(const Notes *removed, const char *path)
{
    if (removed->count == 0)
        return false;
    char *folded = fold(path);
    const bool is_one = has_path((const void *)removed->items, removed->count, folded);
    memory_free(folded);
    return is_one;
}

static void add_creations(PiecesInput *input)
{
    const Listing *listing = input->request.listing;
    Notes removed = {0};
    for (size_t i = 0; i < input->removals; i++)
        array_push(&removed, fold(input->actions.items[i].path));
    array_sort(&removed, order_texts);
    for (size_t i = 0; i < listing->entries.count; i++) {
        const bool differs = input->found[i] >= FOUND_OTHER_MODE;
        input->changes += differs;
        const ListingEntry *entry = &listing->entries.items[i];
        /* A folder that the removals empty goes with them, unless an action names it. */
        const bool may_be_emptied = entry->kind == LISTED_FOLDER && input->removals > 0;
        if (differs || may_be_emptied || is_namesake(&removed, entry->path))
            array_push(&input->actions, action_for(entry));
    }
    notes_free(&removed);
}

bool pieces_survey(PiecesInput *input, Error *error)
{
    const PiecesRequest *request = &input->request;
    const size_t count = request->listing->entries.count;
    Survey survey = {input,
                     beneath_for_threads(request->install->root, request->work),
                     {0},
                     memory_zeroed(count + 1, sizeof(Digest))};
    for (size_t i = 0; request->only && i < request->only->count; i++)
        array_push(&survey.only, request->only->items[i]);
    array_sort(&survey.only, order_texts);
    input->found = memory_zeroed(count + 1, sizeof *input->found);
    work_begin(request->work, "checking the install", request->only ? survey.only.count : count, 0);
    bool ok = work_each(request->work, count, survey_entry, &survey, error) &&
              tiny_files_each(request->listing, judge_tiny_files, &survey, error);
    memory_free(survey.digests);
    for (size_t i = 0; ok && request->retired && i < request->retired->paths.count; i++)
        ok = add_removal(&survey, &request->retired->paths.items[i], error);
    input->removals = input->actions.count;
    if (ok)
        add_creations(input);
    array_free(&survey.only);
    beneath_free_all(survey.beneath);
    return ok && script_check(&(Script){.actions = input->actions}, error);
}
