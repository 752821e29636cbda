/*
 * A container without the spans that lie in it, and without the numbers that follow from them.
 * The folder form has core/package/skeleton.h for this, in a stored format of its own: that takes
 * out only offsets, and needs every size before it can write, where a frame is filled as spans
 * come.
 */
#ifndef SHIPDIFF_CORE_EXPAND_FRAME_H
#define SHIPDIFF_CORE_EXPAND_FRAME_H

#include "core/base/array.h"
#include "core/base/binary.h"
#include "core/base/memory.h"

/*
 * A container with more than this, table included, gets no frame; in format 1 it then stays plain.
 * Both limits halve with each level of nesting, which bounds the memory of a collapse.
 */
#define FRAME_LIMIT_BYTES MIB(16)
#define FRAME_LIMIT_SPANS KIB(128)

/* The numbers are part of the format. Types 1 to 8 are offsets of that many bytes. */
typedef enum {
    MARK_WIDEST_OFFSET = 8,
    MARK_ZIP_SUMS, /* CRC, stored size, size */
    MARK_GZIP_SUMS /* CRC, size */
} MarkType;

enum {
    MARKS_PER_SPAN = 4
};

/* A place in the frame's bytes whose value follows from one span. */
typedef struct {
    uint32_t position;
    uint8_t type; /* MarkType */
} Mark;

typedef struct {
    uint32_t start, end;  /* of the frame's bytes between the span before and this one */
    uint64_t stored_size; /* once written and read, known only if the frame is `sized` */
    Mark marks[MARKS_PER_SPAN];
    uint8_t mark_count;
} Gap;

/* Starts zeroed. */
typedef struct {
    ARRAY(Gap) gaps; /* one before each span */
    Buffer bytes;
    bool sized; /* some offset is needed before the spans that decide it have been made */
} Frame;

typedef struct {
    uint32_t crc;
    uint64_t stored_size, size;
} Sums;

size_t frame_mark_width(uint8_t type);
/* Marks the span after `gap`. Leaves out sums that would be needed before the span is reached. */
void frame_mark(Frame *frame, Gap *gap, uint8_t type, uint64_t position);

void frame_write(const Frame *frame, Buffer *out);
/* Reads all of `written` into a zeroed frame. False if that is damaged. */
MUST_CHECK bool frame_read(const Buffer *written, uint64_t span_count, Frame *frame);
void frame_free(Frame *frame);

/* Adds `amount` to a span's offsets, modulo their widths. */
void frame_add_offset(Frame *frame, const Gap *gap, uint64_t amount);
/* Adds to all offsets where their gaps start in the container, or takes that away. */
void frame_shift_offsets(Frame *frame, bool add);
/* Takes a span's sums out of the frame, or puts them back. */
void frame_toggle_sums(Frame *frame, const Gap *gap, Sums sums);
/* Whether any of a span's sums stand before it. */
bool frame_sums_come_first(const Gap *gap);

#endif
