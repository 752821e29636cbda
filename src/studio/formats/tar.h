/*
 * Tar, as ustar, GNU and pax have it. An entry is a header block and its content, padded to a
 * block. Entries before it may carry a longer name, link target or size. A block of zeros ends all.
 */
#ifndef SHIPDIFF_STUDIO_FORMATS_TAR_H
#define SHIPDIFF_STUDIO_FORMATS_TAR_H

#include "core/package/format.h"

enum {
    TAR_BLOCK_BYTES = 512
};

typedef enum {
    TAR_FILE,
    TAR_FOLDER,
    TAR_SYMLINK,
    TAR_HARD_LINK,
    TAR_PREAMBLE, /* no member: a global pax header, or the folder "." */
    TAR_END,
} TarKind;

typedef struct {
    uint64_t offset, size;
} TarRange;

/* Starts zeroed, and may be read into again. Positions count from the archive's start. */
typedef struct {
    TarKind kind;
    uint64_t mode;
    Buffer name; /* without a leading "./"; a folder's ends in a slash */
    Buffer link; /* a hard link's target, spelled likewise */
    TarRange content, link_text;
    TarRange pax, pax_size_record; /* empty if it has none */
    uint64_t end;                  /* where the next entry starts */
} TarEntry;

MUST_CHECK bool tar_entry_read(Source *source, uint64_t position, TarEntry *entry, Error *error);
void tar_entry_free(TarEntry *entry);

/* Whether the block has the signature of ustar or of GNU tar. */
bool tar_header_has_signature(const uint8_t *header);
/* Keeps the checksum right. */
void tar_header_set_size(uint8_t *header, uint64_t size);

MUST_CHECK bool tar_compose(const Package *model, const Pick *picks, size_t count,
                            ContentOpener contents, Sink sink, Work *work, Error *error);

#endif
