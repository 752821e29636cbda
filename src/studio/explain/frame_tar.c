/* A tar keeps all of its headers but the times, and what follows from them. */
#include <string.h>

#include "core/base/binary.h"
#include "studio/explain/frame.h"
#include "studio/formats/tar.h"

enum {
    SIZE_FIELD = 124,
    TIME_FIELD = 136,
    CHECKSUM_END = 156,
};

/* All from `ignored` to the end of the checksum is left out. */
static bool keep_header(Frame *frame, uint64_t start, size_t ignored, Error *error)
{
    frame_account(frame, start, TAR_BLOCK_BYTES);
    return frame_keep_part(frame, start, ignored, error) &&
           frame_keep_part(frame, start + CHECKSUM_END, TAR_BLOCK_BYTES - CHECKSUM_END, error);
}

static bool is_time(const char *key)
{
    return key[0] && strchr("acm", key[0]) && strncmp(key + 1, "time=", strlen("time=")) == 0;
}

/* Each record starts with its length and a space, as opening the package has checked. */
static bool keep_pax_records(Frame *frame, TarRange pax, Error *error)
{
    Buffer records = {0};
    bool ok = source_append(frame->file, pax.offset, (size_t)pax.size, &records, error);
    for (size_t at = 0; ok && at < records.size;) {
        const char *record = buffer_text(&records) + at;
        char *space = NULL;
        const uint64_t size = strtoull(record, &space, 10);
        ok =
            (*space == ' ' && size > 0 && size <= records.size - at) || frame_not_understood(error);
        if (ok && !is_time(space + 1))
            frame_keep(frame, record, (size_t)size);
        at += (size_t)size;
    }
    frame_keep_number(frame, 0);
    frame_account(frame, pax.offset, pax.size);
    buffer_free(&records);
    return ok;
}

static bool keep_entry(Frame *frame, uint64_t start, const TarEntry *entry, Error *error)
{
    const uint64_t header = entry->content.offset - TAR_BLOCK_BYTES;
    const TarRange pax = entry->pax;
    frame_keep_number(frame, pax.size > 0);
    if (pax.size > 0) {
        const uint64_t pax_header = pax.offset - TAR_BLOCK_BYTES;
        if (!frame_keep_part(frame, start, pax_header - start, error) ||
            !keep_header(frame, pax_header, SIZE_FIELD, error) ||
            !keep_pax_records(frame, pax, error))
            return false;
        start = pax.offset + binary_aligned(pax.size, TAR_BLOCK_BYTES);
    }
    return frame_keep_part(frame, start, header - start, error) &&
           keep_header(frame, header, TIME_FIELD, error);
}

bool frame_read_tar(Frame *frame, Error *error)
{
    const Package *package = frame->package;
    TarEntry entry = {0};
    bool has_hard_link = false;
    bool ok = tar_entry_read(frame->file, 0, &entry, error);
    if (ok && entry.kind == TAR_PREAMBLE && entry.content.size == 0)
        ok = keep_entry(frame, 0, &entry, error);
    for (size_t i = 0; ok && i < package->members.count; i++) {
        const uint64_t start = frame_member(frame, i)->start;
        ok = tar_entry_read(frame->file, start, &entry, error) &&
             keep_entry(frame, start, &entry, error) && work_advance(frame->work, 0, 0, error);
        has_hard_link |= entry.kind == TAR_HARD_LINK;
    }
    /* A hard link must follow its target, so there the order matters. */
    for (size_t i = 0; has_hard_link && i < package->members.count; i++)
        frame_keep_number(frame, package->by_name[i]);
    tar_entry_free(&entry);
    return ok;
}
