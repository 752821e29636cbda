/* What matters in the head of an HTTP reply. Reading it allocates nothing. */
#ifndef SHIPDIFF_PLAYER_NET_HEAD_H
#define SHIPDIFF_PLAYER_NET_HEAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HEAD_LINE_BYTES = 8192 /* a longer line is ignored */
};

/* Starts zeroed. A number that the server does not give is 0. */
typedef struct {
    unsigned status;
    uint64_t length;
    bool has_range;
    uint64_t range_start, range_total;
    bool is_page;
    uint64_t retry_seconds;
    int64_t retry_date, date; /* in seconds since 1970 */
    char location[HEAD_LINE_BYTES];
} ReplyHead;

/* A status line starts it afresh. */
void head_read_line(ReplyHead *head, const char *line, size_t size);
/* How long Retry-After asks to wait. A date counts by the server's clock, if it tells that. */
uint64_t head_wait_seconds(const ReplyHead *head);

#endif
