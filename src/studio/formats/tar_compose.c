/* Writing a tar. An entry is copied with all its headers; new content changes only their sizes. */

#include "core/base/binary.h"
#include "core/io/buffered.h"
#include "core/package/raw_members.h"
#include "studio/formats/tar.h"

enum {
    END_BYTES = 2 * TAR_BLOCK_BYTES,
    RECORD_BYTES = 20 * TAR_BLOCK_BYTES, /* tar writes a whole number of these */
};

typedef struct {
    RawPicks picks;
    Gatherer gatherer;
    TarEntry entry;               /* the one at hand */
    ARRAY(const char *) linkable; /* the names of all written so far */
    ARRAY(size_t) hard_links;     /* picks */
} Composer;

static bool write_zeros(Composer *composer, size_t least, size_t alignment, Error *error)
{
    static const uint8_t zeros[END_BYTES + RECORD_BYTES];
    const uint64_t size = composer->gatherer.size;
    return sink_write(gatherer_sink(&composer->gatherer), zeros,
                      binary_aligned(size + least, alignment) - size, error);
}

static bool copy(Composer *composer, Source *source, uint64_t start, uint64_t end, Error *error)
{
    return source_copy_range(source, start, end - start, gatherer_sink(&composer->gatherer),
                             composer->picks.work, error);
}

static bool copy_resized_header(Composer *composer, Source *source, uint64_t position,
                                uint64_t size, Error *error)
{
    uint8_t header[TAR_BLOCK_BYTES];
    if (!source_read(source, position, header, sizeof header, error))
        return false;
    tar_header_set_size(header, size);
    return sink_write(gatherer_sink(&composer->gatherer), header, sizeof header, error);
}

/* Copies what precedes the entry's own header, less a pax size, which would override that. */
static bool copy_extensions(Composer *composer, Source *source, uint64_t start, Error *error)
{
    const TarRange pax = composer->entry.pax, stale = composer->entry.pax_size_record;
    const uint64_t end = composer->entry.content.offset - TAR_BLOCK_BYTES;
    if (stale.size == 0)
        return copy(composer, source, start, end, error);
    const uint64_t header = pax.offset - TAR_BLOCK_BYTES, pax_end = pax.offset + pax.size;
    return copy(composer, source, start, header, error) &&
           (pax.size == stale.size ||
            copy_resized_header(composer, source, header, pax.size - stale.size, error)) &&
           copy(composer, source, pax.offset, stale.offset, error) &&
           copy(composer, source, stale.offset + stale.size, pax_end, error) &&
           write_zeros(composer, 0, TAR_BLOCK_BYTES, error) &&
           copy(composer, source, binary_aligned(pax_end, TAR_BLOCK_BYTES), end, error);
}

static bool read_entry(Composer *composer, size_t index, Error *error)
{
    const Pick *pick = &composer->picks.picks[index];
    if (!pick->package)
        return error_format(error, "\"%s\" has no header in a tar", pick->name);
    return tar_entry_read(pick->package->source, raw_pick_member(pick)->record, &composer->entry,
                          error);
}

static bool write_entry(Composer *composer, size_t index, Error *error)
{
    const Pick *pick = &composer->picks.picks[index];
    Source *source = pick->package->source, *content = NULL;
    const uint64_t start = raw_pick_member(pick)->record;
    if (!pick->replaced)
        return copy(composer, source, start, composer->entry.end, error);
    const uint64_t header = composer->entry.content.offset - TAR_BLOCK_BYTES;
    const bool ok = raw_pick_open(&composer->picks, index, &content, error) &&
                    copy_extensions(composer, source, start, error) &&
                    copy_resized_header(composer, source, header, content->size, error) &&
                    copy(composer, content, 0, content->size, error) &&
                    write_zeros(composer, 0, TAR_BLOCK_BYTES, error);
    source_release(content);
    return ok;
}

static bool write_preamble(Composer *composer, const Package *model, Error *error)
{
    TarEntry *entry = &composer->entry;
    Source *window = window_open(model->source);
    bool ok = true;
    for (uint64_t at = 0; ok && entry->kind != TAR_END; at = entry->end)
        ok = tar_entry_read(window, at, entry, error) &&
             (entry->kind != TAR_PREAMBLE || copy(composer, window, at, entry->end, error));
    source_release(window);
    return ok;
}

static bool write_all_but_hard_links(Composer *composer, Error *error)
{
    for (size_t i = 0; i < composer->picks.count; i++) {
        if (!read_entry(composer, i, error))
            return false;
        if (composer->entry.kind == TAR_HARD_LINK)
            array_push(&composer->hard_links, i);
        else if (write_entry(composer, i, error))
            array_push(&composer->linkable, raw_pick_member(&composer->picks.picks[i])->name);
        else
            return false;
    }
    return true;
}

/* They come last, since each must follow its target. */
static bool write_hard_links(Composer *composer, Error *error)
{
    array_sort(&composer->linkable, order_texts);
    for (size_t i = 0; i < composer->hard_links.count; i++) {
        if (!read_entry(composer, composer->hard_links.items[i], error))
            return false;
        const char *target = buffer_text(&composer->entry.link);
        if (composer->linkable.count == 0 ||
            !bsearch(&target, composer->linkable.items, composer->linkable.count, sizeof target,
                     order_texts))
            return error_format(error,
                                "\"%s\" is a hard link to \"%s\", which it would not hold; "
                                "hold both or neither",
                                buffer_text(&composer->entry.name), target);
        if (!write_entry(composer, composer->hard_links.items[i], error))
            return false;
    }
    return true;
}

bool tar_compose(const Package *model, const Pick *picks, size_t count, ContentOpener contents,
                 Sink sink, Work *work, Error *error)
{
    Composer composer = {.picks = {picks, count, contents, work}, .gatherer = {.next = sink}};
    const bool ok = write_preamble(&composer, model, error) &&
                    write_all_but_hard_links(&composer, error) &&
                    write_hard_links(&composer, error) &&
                    write_zeros(&composer, END_BYTES, RECORD_BYTES, error);
    tar_entry_free(&composer.entry);
    array_free(&composer.linkable);
    array_free(&composer.hard_links);
    return gatherer_finish(&composer.gatherer, ok, error);
}
