#include "player/update/ways.h"

#include <string.h>

#include "player/install/patch_input.h"
#include "player/update/chain.h"
#include "player/update/pieces_input.h"
#include "player/update/route.h"

#define CHECKED_ALL ", so every file was checked"

enum {
    KEPT_LISTING_BYTES = 16 << 10, /* at least */
    /* A listing is fetched just to compare costs only if a chain costs this many times as much. */
    CHAIN_TO_LISTING = 20
};

/* Starts zeroed. */
typedef struct {
    Listing listing;
    Retired retired;
    bool is_from_elsewhere; /* the channel may never have had the installed version */
    ObjectRef pruned_paths; /* of the installed version, if it is pruned */
    PiecesInput *input;     /* NULL until it is planned */
} PiecesWay;

/* A large listing is kept in the install, or it would be most of what a repair downloads. */
static bool open_listing(const Follower *follower, Source **source, Error *error)
{
    const ObjectRef *listing = &follower->channel.version.listing;
    *source = record_open_listing(&follower->install, listing);
    if (*source)
        return true;
    if (!remote_object(follower->remote, listing, source, error))
        return false;
    Error harmless;
    if (!follower->apply->dry_run && listing->size >= KEPT_LISTING_BYTES)
        (void)!record_keep_listing(&follower->install, *source, &harmless);
    return true;
}

/* Appends them. */
static bool read_paths(const Follower *follower, const ObjectRef *object, Retired *paths,
                       Error *error)
{
    Source *source = NULL;
    const bool ok =
        !object_is_set(object) || (remote_object(follower->remote, object, &source, error) &&
                                   retired_read(source, paths, error));
    source_release(source);
    return ok;
}

/* The version as this channel has it. Both start zeroed, and are to be freed after a failure too.
 */
static bool read_target(const Follower *follower, Listing *listing, Retired *retired, Error *error)
{
    Source *source = NULL;
    const bool ok = read_paths(follower, &follower->channel.retired, retired, error) &&
                    open_listing(follower, &source, error) && listing_read(source, listing, error);
    if (ok)
        retired_mark_kept(retired, listing);
    source_release(source);
    return ok;
}

static bool gather_installed(const Follower *follower, Retired *retired, Error *error)
{
    const ObjectRef *object = &follower->installed.listing;
    Source *source = record_open_listing(&follower->install, object);
    Listing listing = {0};
    const bool ok = (source || remote_object(follower->remote, object, &source, error)) &&
                    listing_read(source, &listing, error);
    if (ok)
        retired_gather(retired, &listing);
    listing_free(&listing);
    source_release(source);
    return ok;
}

/*
 * A channel file knows only the paths of its own past. If the feed does not have those of the
 * installed version, as when that is another feed's, its files stay.
 */
static bool retire_installed(const Follower *follower, PiecesWay *way, Error *error)
{
    const bool ok = object_is_set(&way->pruned_paths)
                        ? read_paths(follower, &way->pruned_paths, &way->retired, error)
                        : gather_installed(follower, &way->retired, error);
    retired_join_repeats(&way->retired);
    return ok || error->kind == ERROR_FORMAT;
}

static bool plan_pieces(const Follower *follower, PiecesWay *way, Error *error)
{
    const PiecesRequest request = {.install = &follower->install,
                                   .listing = &way->listing,
                                   .retired = &way->retired,
                                   .remote = follower->remote,
                                   .work = follower->work};
    return way->input || (read_target(follower, &way->listing, &way->retired, error) &&
                          (!way->is_from_elsewhere || retire_installed(follower, way, error)) &&
                          pieces_input_new(&request, &way->input, error));
}

static bool take_pieces(const Follower *follower, PiecesWay *way, Error *error)
{
    if (!plan_pieces(follower, way, error))
        return false;
    UpdateInput input = pieces_input_for_update(way->input);
    input.old_version = follower->installed.name ? follower->installed.name : "";
    input.new_version = follower->channel.version.name.text;
    return update_run(&follower->install, &input, follower->apply, follower->applied,
                      follower->work, error);
}

static void free_pieces(PiecesWay *way)
{
    pieces_input_free(way->input);
    retired_free(&way->retired);
    listing_free(&way->listing);
}

static bool read_catalog(const Follower *follower, Catalog *catalog, Error *error)
{
    Source *source = NULL;
    Buffer text = {0};
    const bool ok =
        (follower->channel.catalog.size <= CATALOG_BYTES ||
         error_format(error, "%s: its catalog is too large", remote_name(follower->remote))) &&
        remote_object(follower->remote, &follower->channel.catalog, &source, error) &&
        source_append(source, 0, (size_t)source->size, &text, error) &&
        catalog_parse((const uint8_t *)buffer_text(&text), text.size, catalog, error);
    buffer_free(&text);
    source_release(source);
    return ok;
}

/* Another feed's version may have the same name. A pruned one cannot be compared. */
static bool is_of_this_feed(const Follower *follower, const Catalog *catalog)
{
    const FeedVersion *listed = catalog_find(catalog, follower->installed.name);
    return listed && (object_is_set(&listed->listing)
                          ? object_equal(&listed->listing, &follower->installed.listing)
                          : follower->knows_channel);
}

static bool find_route(const Follower *follower, ObjectRefs *route, ObjectRef *owned,
                       PiecesWay *pieces, Error *error)
{
    const Channel *channel = &follower->channel;
    if (object_equal(&follower->installed.listing, &channel->version.listing))
        return true;
    if (follower->knows_channel && object_is_set(&channel->patch.object) &&
        strcmp(channel->patch.from.text, follower->installed.name) == 0) {
        array_push(route, channel->patch.object);
        return true;
    }
    Catalog catalog = {0};
    const bool ok = read_catalog(follower, &catalog, error);
    const bool is_ours = ok && is_of_this_feed(follower, &catalog);
    const ObjectRef *pruned = catalog_find_pruned_paths(&catalog, &follower->installed.listing);
    pieces->is_from_elsewhere =
        !is_ours || !follower->knows_channel ||
        !record_knows_only(&follower->install, &channel->key, channel->name.text);
    pieces->pruned_paths = ok && pruned ? *pruned : (ObjectRef){0};
    *owned = catalog.owned;
    if (is_ours)
        *route = route_find(&catalog, follower->installed.name, channel->version.name.text);
    catalog_free(&catalog);
    return ok;
}

/* Empties a route that costs more than pieces do. */
static bool weigh_route(const Follower *follower, ObjectRefs *route, PiecesWay *pieces,
                        Error *error)
{
    const FeedVersion *version = &follower->channel.version;
    const uint64_t bytes = route_bytes(route);
    if (bytes >= version->download_bytes)
        route->count = 0;
    if (route->count < 2 ||
        bytes / CHAIN_TO_LISTING < version->listing.size + follower->channel.retired.size)
        return true;
    if (!plan_pieces(follower, pieces, error))
        return false;
    if (pieces_input_download_bytes(pieces->input) <= bytes)
        route->count = 0;
    return true;
}

static bool fetch_chain(const Follower *follower, const ObjectRefs *route, Chain *chain,
                        Error *error)
{
    RemotePart *parts = memory_zeroed(route->count, sizeof *parts);
    for (size_t i = 0; i < route->count; i++)
        parts[i] = remote_whole(&route->items[i]);
    work_begin(follower->work, "downloading", 0, route_bytes(route));
    bool ok = remote_fetch(follower->remote, parts, route->count, error);
    for (size_t i = 0; ok && i < route->count; i++) {
        Source *source = NULL;
        Patch *patch = NULL;
        ok = remote_open_part(follower->remote, &parts[i], &source, error) &&
             patch_open_source(source, &patch, follower->work, error);
        if (ok)
            array_push(chain, patch);
        source_release(source);
    }
    memory_free(parts);
    return ok;
}

/*
 * The catalog's patches know nothing of this channel, and must not cost players a file that pieces
 * would leave them. At a path where they might, both ways agree only if the file is the studio's.
 */
static bool check_chain(const Follower *follower, const Chain *chain, const ObjectRef *owned,
                        bool *is_safe, Error *error)
{
    Retired paths = {0}, retired = {0};
    Notes risks = {0};
    Listing listing = {0};
    bool ok = read_paths(follower, owned, &paths, error);
    if (ok)
        chain_list_risks(chain, &paths, &risks);
    ok = ok && (risks.count == 0 || read_target(follower, &listing, &retired, error));
    for (size_t i = 0; ok && *is_safe && i < risks.count; i++) {
        const ListingEntry *entry = listing_find(&listing, risks.items[i]);
        *is_safe = entry && !entry->kept;
    }
    listing_free(&listing);
    notes_free(&risks);
    retired_free(&retired);
    retired_free(&paths);
    return ok;
}

/* Empties a route that is not safe, and changes nothing then. The channel's own patch is safe. */
static bool take_patches(const Follower *follower, ObjectRefs *route, const ObjectRef *owned,
                         Error *error)
{
    Chain chain = {0};
    bool is_safe = true;
    bool ok = fetch_chain(follower, route, &chain, error) &&
              ((chain.count == 1 && !object_is_set(owned)) ||
               check_chain(follower, &chain, owned, &is_safe, error));
    if (!is_safe)
        route->count = 0;
    else if (ok && chain.count == 1)
        ok = patch_input_run(chain.items[0], &follower->install, follower->apply, follower->applied,
                             follower->work, error);
    else if (ok)
        ok = chain_run(&chain, &follower->install, follower->apply, follower->applied,
                       follower->work, error);
    follower->report->patches = ok ? route->count : 0;
    for (size_t i = 0; i < chain.count; i++)
        patch_free(chain.items[i]);
    array_free(&chain);
    return ok;
}

/*
 * Pieces need no base and no patch. They do need the network and the disk. `cause` gets the note
 * that is true once they have succeeded.
 */
static bool may_fall_back(ApplyReport *applied, size_t notes_before, const Error *error,
                          char **cause)
{
    if (error->kind != ERROR_MISMATCH && error->kind != ERROR_FORMAT)
        return false;
    while (applied->notes.count > notes_before)
        memory_free(applied->notes.items[--applied->notes.count]);
    applied->written = applied->removed = 0;
    *cause = error->kind == ERROR_MISMATCH
                 ? string_copy("some files were not as the patch expects" CHECKED_ALL)
                 : string_format("no patch could be used" CHECKED_ALL ": %s", error->message);
    return true;
}

bool way_take_cheapest(Follower *follower, bool repair, Error *error)
{
    ObjectRefs route = {0};
    ObjectRef owned = {0};
    PiecesWay pieces = {0};
    char *cause = NULL;
    const size_t notes = follower->applied->notes.count;
    bool ok = !follower->installed.name || find_route(follower, &route, &owned, &pieces, error) ||
              may_fall_back(follower->applied, notes, error, &cause);
    if (repair)
        route.count = 0;
    ok = ok && weigh_route(follower, &route, &pieces, error);
    if (ok && route.count > 0 && !take_patches(follower, &route, &owned, error)) {
        ok = may_fall_back(follower->applied, notes, error, &cause);
        route.count = 0;
    }
    ok = ok && (route.count > 0 || take_pieces(follower, &pieces, error));
    if (ok && cause)
        notes_add(&follower->applied->notes, "%s", cause);
    memory_free(cause);
    free_pieces(&pieces);
    array_free(&route);
    return ok;
}

bool way_find_changes(const Follower *follower, bool *has_changes, Error *error)
{
    PiecesWay pieces = {0};
    const bool ok = plan_pieces(follower, &pieces, error);
    *has_changes = ok && pieces_input_changes(pieces.input) > 0;
    free_pieces(&pieces);
    return ok;
}
