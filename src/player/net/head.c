#include "player/net/head.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/text.h"

static const char *value_of(const char *line, const char *name)
{
    if (!text_starts_with(line, name))
        return NULL;
    line += strlen(name);
    return line + strspn(line, " \t");
}

/* Moves past the digits, and one separator after them. */
static uint64_t take_number(const char **text)
{
    const size_t digits = strspn(*text, "0123456789");
    const uint64_t number = digits > 0 ? strtoull(*text, NULL, 10) : 0;
    *text += digits + ((*text)[digits] != '\0');
    return number;
}

/* "Sun, 06 Nov 1994 08:49:37 GMT", or 0. Neither strptime nor timegm is on every system. */
static int64_t read_date(const char *text)
{
    static const char months[] = "MarAprMayJunJulAugSepOctNovDecJanFeb";
    if (strlen(text) != strlen("Sun, 06 Nov 1994 08:49:37 GMT"))
        return 0;
    text += strlen("Sun, ");
    const uint64_t day = take_number(&text);
    uint64_t month = 0;
    while (month < 12 && strncmp(text, months + 3 * month, 3) != 0)
        month++;
    if (month == 12 || text[3] != ' ')
        return 0;
    text += strlen("Nov ");
    /* A year that begins in March has its leap day at the end. */
    const uint64_t year = take_number(&text) - (month >= 10);
    const uint64_t days =
        year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719469;
    uint64_t time = days * 24 + take_number(&text);
    time = time * 60 + take_number(&text);
    time = time * 60 + take_number(&text);
    return time <= INT64_MAX ? (int64_t)time : 0;
}

static void read_range(ReplyHead *head, const char *value)
{
    value = value_of(value, "bytes");
    if (!value)
        return;
    head->has_range = true;
    head->range_start = take_number(&value);
    take_number(&value);
    head->range_total = take_number(&value);
}

static void read_field(ReplyHead *head, const char *line)
{
    const char *length = value_of(line, "Content-Length:");
    const char *range = value_of(line, "Content-Range:");
    const char *type = value_of(line, "Content-Type:");
    const char *location = value_of(line, "Location:");
    const char *date = value_of(line, "Date:");
    const char *retry = value_of(line, "Retry-After:");
    if (length)
        head->length = take_number(&length);
    if (range)
        read_range(head, range);
    if (type)
        head->is_page = text_starts_with(type, "text/html");
    if (location)
        memcpy(head->location, location, strlen(location) + 1);
    if (date)
        head->date = read_date(date);
    if (retry) {
        head->retry_date = read_date(retry);
        head->retry_seconds = take_number(&retry);
    }
}

void head_read_line(ReplyHead *head, const char *line, size_t size)
{
    char text[HEAD_LINE_BYTES];
    while (size > 0 && strchr(" \t\r\n", line[size - 1]))
        size--;
    if (size >= sizeof text)
        return;
    memcpy(text, line, size);
    text[size] = '\0';
    if (!text_starts_with(text, "HTTP/")) {
        read_field(head, text);
        return;
    }
    const char *status = text + strcspn(text, " ");
    status += strspn(status, " ");
    *head = (ReplyHead){.status = (unsigned)take_number(&status)};
}

uint64_t head_wait_seconds(const ReplyHead *head)
{
    const int64_t now = head->date > 0 ? head->date : (int64_t)time(NULL);
    return head->retry_date > now ? (uint64_t)(head->retry_date - now) : head->retry_seconds;
}
