/*
 * Where a container's spans lie, in terms that name no format. The builder gets a map from a
 * parser, and a player from the patch's description; both make the same Split of it.
 */
#ifndef SHIPDIFF_CORE_EXPAND_SPAN_MAP_H
#define SHIPDIFF_CORE_EXPAND_SPAN_MAP_H

#include "core/expand/split.h"

/* What a map says of each span. The numbers are part of the format. */
typedef enum {
    ROW_RECORD, /* where its entry in the directory is */
    ROW_FIELD,  /* where the offset is that moves with it */
    ROW_HEADER, /* where its own header is */
    ROW_START,  /* of its stored bytes */
    ROW_END,
    ROW_PLACES,                   /* those above are places in the container */
    ROW_FIELD_WIDTH = ROW_PLACES, /* 0 if it has no such offset */
    ROW_SIZE,                     /* of its content; 0 if there is nothing to open */
    ROW_VALUES
} RowValue;

typedef struct {
    uint64_t values[ROW_VALUES];
    uint32_t crc; /* of the stored bytes, if `has_crc` */
    bool has_crc;
    uint8_t tag; /* of its SpanCoder */
} SpanRow;

/* Where each span's sums may stand. */
typedef struct {
    uint8_t type;     /* MARK_ZIP_SUMS or MARK_GZIP_SUMS */
    uint8_t place;    /* RowValue, below ROW_PLACES */
    uint8_t distance; /* after that */
} SumsPlace;

/* Starts zeroed. */
typedef struct {
    ARRAY(SpanRow) rows; /* in the order of the container's directory */
    bool framed;         /* if not, only the rows' starts, ends and sizes count */
    SumsPlace sums[MARKS_PER_SPAN];
    uint8_t sums_count;
} SpanMap;

/* The rows' indices in the order of their stored bytes. The caller frees them. */
NEVER_NULL uint32_t *span_map_order(const SpanMap *map);

/* Fills a zeroed split. Spans that overlap, or a frame past the limit, are an ERROR_FORMAT. */
MUST_CHECK bool span_map_split(const SpanMap *map, Source *file, Split *split, Error *error);

#endif
