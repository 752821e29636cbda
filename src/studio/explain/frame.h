/*
 * What a package has besides its members' content, sorted into what matters and what is only its
 * packing: compression, the order of members, times, padding and offsets. Each format accounts for
 * the bytes that it understands, and repacked.c for all others.
 */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_FRAME_H
#define SHIPDIFF_STUDIO_EXPLAIN_FRAME_H

#include "core/package/package.h"

typedef struct {
    uint64_t start, end;
} FramePart;

typedef struct {
    Source *file; /* seekable, and quick to read in small pieces */
    const Package *package;
    Work *work;
    Buffer kept; /* all that matters, in an order that does not depend on the packing */
    ARRAY(FramePart) accounted; /* the bytes that are kept, or are packing; they may overlap */
} Frame;

void frame_account(Frame *frame, uint64_t start, uint64_t size);
/* Each piece is kept with its size, so that two different lists of pieces never look alike. */
void frame_keep(Frame *frame, const void *bytes, size_t size);
void frame_keep_number(Frame *frame, uint64_t number);
/* Keeps a part of the file, and accounts for it. */
MUST_CHECK bool frame_keep_part(Frame *frame, uint64_t start, uint64_t size, Error *error);

/* The member that is at `rank` in the order of names. */
const Member *frame_member(const Frame *frame, size_t rank);
bool frame_is_padding(const uint8_t *bytes, size_t size);
/* Fails with the ERROR_FORMAT that means that there is no proof. */
MUST_CHECK bool frame_not_understood(Error *error);

/* One for each format. The members' stored bytes are accounted for already. */
typedef bool FrameReader(Frame *frame, Error *error);
FrameReader frame_read_asar, frame_read_godot_executable, frame_read_pak, frame_read_pck,
    frame_read_tar, frame_read_unity, frame_read_zip;

#endif
